"""Sessions, turns and calls as the API shows them. The words are the ones that the pages use."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest
from pydantic import BaseModel, Field

from playground.domain.limits import RESULT_CHARS
from playground.domain.states import CallState, TurnStatus, WaitsFor
from playground.models.sessions import IDLE, Session, Turn
from playground.queries.address import absolute_url
from playground.queries.rows import CallRow
from playground.queries.sessions import count_with_retried
from playground.queries.transcript import TurnView, views_of

NEWEST_TURNS = 50


class CallOut(BaseModel):
    id: UUID
    session: UUID
    turn: UUID
    name: str
    tool: str
    input: Any
    original_input: Any = Field(description="The model's arguments, if the user edited them.")
    undeclared: list[str] = Field(description="The arguments that the tool does not list, and may ignore.")
    output: str
    output_truncated: bool = Field(description="If true, `GET /api/calls/{id}` has the whole output.")
    state: CallState
    waits_for: WaitsFor | None
    preview: dict[str, Any] | None = Field(description="What the dock shows, while it waits for approval.")
    question: dict[str, Any] | None
    sentence: str
    detail: str
    summary: str
    gist: str = Field(description="What a shell command does, in a few words. Else blank.")
    effects: list[str] | None = Field(description="A shell command's effects; empty if it only reads. Else null.")
    changes: list[str] = Field(description="The files that it changed in the workspace, up to 10,000.")
    grant_label: str
    grantable: bool
    allowance: str | None = Field(description="While it waits: the kind of call that can be allowed for its session.")
    grant: UUID | None = Field(description="The grant that let it run.")
    reason: str = Field(description="Why it was allowed, held or denied.")
    note: str


class ErrorOut(BaseModel):
    headline: str
    detail: str
    source: Literal["agent", "system"]


class UsageOut(BaseModel):
    input_tokens: int
    cached_tokens: int = Field(description="Those of `input_tokens` that the provider read from its cache.")
    output_tokens: int
    cost: float | None = Field(description="US dollars. Null where the price is unknown.")


class TurnOut(BaseModel):
    id: UUID
    session: UUID
    message: str
    reply: str
    status: TurnStatus
    paused: bool = Field(description="Queued, but held back since Stop.")
    at_ceiling: bool = Field(description="It reached its limit of steps or cost, and can be continued.")
    dropped: str | None = Field(description="`removed` from the queue, or `rewound`.")
    errors: list[ErrorOut]
    calls: list[CallOut]
    tokens: int
    usage: UsageOut
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None


class SessionBrief(BaseModel):
    id: UUID
    agent: UUID
    url: str
    title: str
    status: str = Field(description="`idle`, `running` or `waiting`.")
    origin: str = Field(description="`playground`, or for an imported session `claude`, `codex` or `pi`.")
    archived: bool
    created_at: datetime
    active_at: datetime


class SessionOut(SessionBrief):
    seq: int = Field(description="Everything up to this event is included. Follow on with `events?after=`.")
    error_count: int
    turns: list[TurnOut]


def show_call(row: CallRow, *, whole: bool = False) -> CallOut:
    """Here and below, a field that is not given is the column of that name, or the resolver's word."""
    call = row.call
    whole = whole or call.output_chars <= 2 * RESULT_CHARS or not call.overflow_id
    given = {
        "session": call.session_id,
        "turn": call.turn_id,
        "grant": call.grant_id,
        "tool": call.tool,
        "output": call.whole_output if whole else call.output,
        "output_truncated": not whole,
        "waits_for": call.waits_for or None,
        "preview": call.preview if call.waits_for == WaitsFor.APPROVAL else None,
        "changes": call.data.get("changes", []),
        "sentence": row.sentence,
        "summary": row.summary,
        "allowance": row.allowance,
    }
    return CallOut.model_validate(vars(call) | row.words._asdict() | given)


def show_turns(turns: Iterable[Turn]) -> list[TurnOut]:
    return [_show_turn(view) for view in views_of(turns)]


def _show_turn(view: TurnView) -> TurnOut:
    given = {
        "session": view.turn.session_id,
        "dropped": view.turn.dropped or None,
        "reply": view.reply,
        "errors": [error.data for error in view.errors],
        "calls": [show_call(row) for row in view.rows],
        "tokens": view.tokens,
        "usage": vars(view.usage),
    }
    return TurnOut.model_validate(vars(view.turn) | given)


def show_brief(request: HttpRequest, session: Session) -> SessionBrief:
    given = {"agent": session.agent_id, "url": absolute_url(request, session.get_absolute_url())}
    return SessionBrief.model_validate(vars(session) | given)


def show_session(request: HttpRequest, session: Session) -> SessionOut:
    """Its newest turns, oldest first: those that have started, and then the queue."""
    newest = session.turns.exclude(dropped=Turn.Dropped.REMOVED).order_by("-position")[:NEWEST_TURNS]
    turns = sorted(newest, key=lambda turn: (turn.started_at is None, turn.position))
    # The turns were read after the session, and the two must not disagree.
    active = next((turn.status for turn in turns if turn.is_active), None)
    status = active or (session.status if turns and turns[0].started_at is None else IDLE)
    brief: dict[str, Any] = dict(show_brief(request, session)) | {"status": status}
    return SessionOut(**brief, seq=session.seq, turns=show_turns(turns), error_count=count_with_retried(session))
