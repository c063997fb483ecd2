"""One bounded page of a long list of results, and the words that lead to the rest."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from playground.engine.files.budget import OutOfTime

MAX_CHARACTERS = 45_000
MAX_COUNTED = 20_000


def page(rows: Iterable[str], *, offset: int, limit: int, noun: str, if_slow: str) -> list[str]:
    """At most `limit` rows from number `offset` on, then a notice if there are more or time ran out."""
    kept: list[str] = []
    room = MAX_CHARACTERS
    try:
        for row in (rest := islice(rows, offset - 1, None)):
            room -= len(row) + 1
            if len(kept) == limit or (kept and room < 0):
                last = offset + len(kept) - 1
                extent = f"{noun} {offset} to {last} of {_total(last + 1, rest)}"
                return [*kept, f"[These are {extent}. For more, repeat with offset={last + 1}.]"]
            kept.append(row[:MAX_CHARACTERS])
    except OutOfTime as error:
        if not kept:
            raise OutOfTime(if_slow) from error
        return [*kept, f"[The list is not complete. {OutOfTime(if_slow)}]"]
    if offset > 1 and not kept:
        return [f"There are fewer than {offset} {noun}. Use a smaller offset."]
    return kept


def _total(seen: int, rest: Iterable[str]) -> str:
    """Counting the rest has a bound of its own, and never costs the rows that are already found."""
    count = 0
    with suppress(OutOfTime):
        for _ in islice(rest, MAX_COUNTED):
            count += 1
        if count < MAX_COUNTED:
            return str(seen + count)
    return f"at least {seen + count}"
