"""What a toolset module offers, what its tools are given, and how one that is only database code is declared."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from playground.domain.config import AgentConfig, Rule
from playground.domain.feature import installed
from playground.domain.gate import Basis
from playground.domain.overwrites import Seen, SeenSpan, Terms
from playground.domain.tools import PLAYGROUND, Effect, Outcome, Preview, Question, Schema, ToolSpec, record
from playground.engine.workspace import Workspace
from playground.models.agents import Agent
from playground.models.calls import ToolCall
from playground.models.sessions import Session, Turn
from playground.queries.loop import call_by_id

Arguments = dict[str, Any]


@dataclass(frozen=True)
class TurnContext:
    """The rows are as they were when the worker took the turn. Query again for anything that may have changed."""

    user: User
    agent: Agent
    session: Session
    turn: Turn
    config: AgentConfig
    workspace: Workspace

    def has(self, toolset: str) -> bool:
        return toolset in self.config.toolsets or (toolset == "platform" and self.turn.build_kit)


@dataclass(frozen=True)
class RunningCall:
    id: UUID
    arguments: Arguments
    progress: Callable[[str], None]
    """Adds text to what the row shows while it runs. Call it on the event loop."""
    ask: Callable[[Question], Awaitable[dict[str, Any]]]
    """Asks the user without returning; the answer has "action" and maybe "content". It dies with the process."""
    read_only: bool = False
    """The gate let it through only as a read, and the tool must hold it to that."""
    approved: bool = False
    """The user approved this very call."""


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    run: Callable[[RunningCall], Awaitable[Outcome]]
    preview: Callable[[Arguments], Awaitable[Preview]] | None = None
    always_asks: Callable[[Arguments], Awaitable[str]] | None = None
    """Gives a reason when this call must ask whatever the mode, rules and grants allow; else ""."""
    scope: str = ""
    rules: Mapping[str, Rule] = field(default_factory=dict)
    """`scope` and `rules` are as in `domain.gate.Subject`."""
    hidden: bool = False
    """Callable, but not listed to the model."""
    confines: Callable[[Arguments], Awaitable[bool]] | None = None
    """Whether this call only reads, and `run` can enforce that when it is told `read_only`."""
    preview_again: Callable[[Arguments], Awaitable[Preview]] | None = None
    """For a tool whose previews have marks: the change as the call starts. If another was shown, it asks again."""


async def tools_for(context: TurnContext) -> list[Tool]:
    return [tool for offer in installed().tools for tool in await offer(context)]


async def prompt_sections(context: TurnContext) -> list[str]:
    return [text for section in installed().prompts if (text := await section(context))]


def seen_in(session_id: UUID) -> Seen:
    """For `domain.overwrites`. A tool stores its part in its result's data."""
    calls = ToolCall.objects.filter(session_id=session_id, turn__dropped="", data__has_key="seen").order_by("seq")
    spans, changes = [], []
    for data, effect, step, reported in calls.values_list("data", "effect", "step", "reported"):
        in_this_step = step is not None and not reported
        # The model wrote this step's calls before it had the result of any read among them.
        if not (in_this_step and effect == Effect.READ):
            spans += [SeenSpan(*span) for span in data["seen"]]
        if in_this_step and "change" in data:
            changes.append(data["change"])
    return Seen(spans, changes)


def terms_of(call_id: UUID) -> Terms:
    (call,) = call_by_id(call_id)
    return Terms(
        seen_in(call.session_id) if call.effect == Effect.WRITE else Seen(),
        Preview(**call.preview) if call.preview else None,
        edited=call.original_input is not None,
        approved=call.basis == Basis.USER,
    )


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
