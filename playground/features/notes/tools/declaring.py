"""How a notes tool is declared, and the pieces that their schemas share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.contrib.auth.models import User

from playground.domain.overwrites import Seen, SeenSpan
from playground.domain.tools import PLAYGROUND, Effect, Schema, ToolSpec, integer, record, string


@dataclass(frozen=True)
class Change:
    """What a write touched, as text that the dock compares."""

    subject: str
    before: str
    after: str
    aside: str = ""
    replaced: Sequence[SeenSpan] = ()
    """What it destroys, as it was. The model must have seen all of it."""
    touched: Sequence[SeenSpan] = ()
    """What it changes and can't lose, such as an empty cell. It must not have changed since the model saw it."""
    edited: Sequence[tuple[str, str, str]] = ()
    """What it changes in part: its key, and its versions before and after."""
    fills_blanks: bool = False
    read_with: str = ""
    """The call that shows what is replaced."""

    def is_outdated(self, seen: Seen) -> bool:
        return any(seen.outdated(span.key, span.version) for span in (*self.replaced, *self.touched))


@dataclass(frozen=True)
class Report:
    summary: str
    """A few words for the row. They come first in the result."""
    result: dict[str, Any]
    link: str = ""
    change: Change = Change("", "", "")
    spans: Sequence[SeenSpan] = ()
    """What the model knows from this call."""


@dataclass(frozen=True)
class NoteTool:
    spec: ToolSpec
    work: Callable[..., Report] = field(repr=False)
    """Takes the owner, then the call's arguments by name."""
    prepare: Callable[..., dict[str, Any]] | None = None
    """Does a write's long work before the lock is taken, and gives what `work` then takes in place of the arguments."""

    def ready(self, owner: User, arguments: dict[str, Any], *, rehearsal: bool = False) -> Callable[[], Report]:
        if self.prepare:
            return partial(self.work, owner, **self.prepare(owner, arguments, rehearsal=rehearsal))
        # JSON Schema lets 40.0 pass for an integer.
        offset = {"offset": int(arguments["offset"])} if "offset" in arguments else {}
        return partial(self.work, owner, **(arguments | offset))


def declare(
    effect: Effect,
    description: str,
    required: Schema,
    optional: Schema | None = None,
    prepare: Callable[..., dict[str, Any]] | None = None,
) -> Callable[[Callable[..., Report]], NoteTool]:
    def wrap(work: Callable[..., Report]) -> NoteTool:
        spec = ToolSpec(PLAYGROUND, work.__name__, description, record(required, optional, closed=True), effect)
        return NoteTool(spec, work, prepare)

    return wrap


def skip(things: str) -> Schema:
    return integer(f"How many {things} to skip. Default 0.", minimum=0, maximum=10**9)


PAGE = string("The page's id, or its title if no other page has it.")
PARENT = string("The id or title of the page to put it in. Leave out for the top level.")
DATABASE = string("The database's id, or its title if no other database has it.")
TO_TRASH = "goes to the trash"
