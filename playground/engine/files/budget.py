"""The bounds on a file tool: its time, and one page of results, with the words that lead to the rest."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from playground.domain.tools import ToolError

SECONDS = 30
MAX_CHARACTERS = 45_000
MAX_COUNTED = 20_000


class OutOfTime(ToolError):
    def __init__(self, advice: str) -> None:
        super().__init__(f"The tool was ended at its time limit of {SECONDS} seconds. {advice}")


class Budget:
    """How a tool, which runs in a thread, learns that it was stopped or is out of time."""

    def __init__(self) -> None:
        self._spent = False
        self._interrupts: list[Callable[[], None]] = []

    def end(self) -> None:
        self._spent = True
        for interrupt in self._interrupts:
            interrupt()

    def check(self, advice: str = "Ask for less, or use bash.") -> None:
        if self._spent:
            raise OutOfTime(advice)

    def on_end(self, interrupt: Callable[[], None]) -> None:
        """For work that blocks, and so can't call `check`."""
        self._interrupts.append(interrupt)
        if self._spent:
            interrupt()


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
