"""A tool of the playground's that is one function of database code, declared above it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playground.domain.tools import PLAYGROUND, Effect, Schema, ToolSpec, record
from playground.toolsets.tool import Arguments


@dataclass(frozen=True)
class Operation:
    spec: ToolSpec
    work: Callable[..., Any]
    """Takes whom it acts for, then the call's arguments by name."""
    prepare: Callable[..., Arguments] | None = None
    """Does a write's long work before a lock is taken, and gives what `work` then takes in place of the arguments."""

    def __call__(self, actor: object, arguments: Arguments) -> Any:
        # JSON Schema lets 40.0 pass for an integer.
        whole = {name: int(arguments[name]) for name in ("offset", "seconds") if name in arguments}
        return self.work(actor, **(arguments | whole))


def declare(
    effect: Effect,
    about: str,
    required: Schema,
    optional: Schema | None = None,
    name: str = "",
    prepare: Callable[..., Arguments] | None = None,
) -> Callable[[Callable[..., Any]], Operation]:
    schema = record(required, optional, closed=True)
    return lambda work: Operation(ToolSpec(PLAYGROUND, name or work.__name__, about, schema, effect), work, prepare)
