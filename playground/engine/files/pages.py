"""One bounded page of a long list of results, and the words that lead to the rest."""

from collections.abc import Iterable
from itertools import islice

from playground.engine.files.budget import OutOfTime

MAX_CHARACTERS = 45_000


def page(rows: Iterable[str], *, offset: int, limit: int, noun: str, if_slow: str) -> list[str]:
    """At most `limit` rows from number `offset` on, then a notice if there are more or time ran out."""
    kept: list[str] = []
    room = MAX_CHARACTERS
    try:
        for row in islice(rows, offset - 1, None):
            room -= len(row) + 1
            if len(kept) == limit or (kept and room < 0):
                last = offset + len(kept) - 1
                return [*kept, f"[These are {noun} {offset} to {last}. For more, repeat with offset={last + 1}.]"]
            kept.append(row[:MAX_CHARACTERS])
    except OutOfTime as error:
        if not kept:
            raise OutOfTime(if_slow) from error
        return [*kept, f"[The list is not complete. {OutOfTime(if_slow)}]"]
    if offset > 1 and not kept:
        return [f"There are fewer than {offset} {noun}. Use a smaller offset."]
    return kept
