"""What every change to a session goes through: its lock, its log, and the state tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from playground.bus.nudges import nudge_session, signal_user
from playground.domain.errors import Conflict, NotFound
from playground.domain.events import EventKind
from playground.domain.states import ACTIVE_TURN, CALL_MOVES, TURN_MOVES, CallState, TurnStatus
from playground.domain.text import storable_json
from playground.models.calls import ToolCall
from playground.models.events import Event
from playground.models.sessions import IDLE, Session, Turn


@dataclass(frozen=True)
class Claim:
    """A worker's right to write to a turn."""

    session_id: UUID
    turn_id: UUID
    attempt: int


class Superseded(Exception):
    """The turn was stopped, or another worker has taken it over."""


@contextmanager
def locked(session_id: UUID) -> Iterator[Session]:
    """Changes to one session happen one at a time, so its events commit in the order of their numbers."""
    with transaction.atomic():
        # SQLite ignores the row lock, but there every transaction is IMMEDIATE.
        session = Session.objects.select_for_update(no_key=True).filter(pk=session_id).first()
        if session is None:
            raise NotFound("This session has been deleted.")
        yield session


@contextmanager
def holding(claim: Claim) -> Iterator[Turn]:
    """Lock the session, provided that the claim still stands."""
    with transaction.atomic():
        session = Session.objects.select_for_update(no_key=True).filter(pk=claim.session_id).first()
        held = {"pk": claim.turn_id, "attempt": claim.attempt, "status__in": ACTIVE_TURN}
        turn = session.turns.filter(**held).first() if session else None
        if turn is None:
            raise Superseded
        yield turn


def append_event(turn: Turn, kind: EventKind, *, call: ToolCall | None = None, **data: Any) -> int:
    """Log a change and return its seq. The session must be locked."""
    session = Session.objects.filter(pk=turn.session_id)
    session.update(seq=F("seq") + 1, active_at=timezone.now())
    seq, root_id = session.values_list("seq", "root_id").get()
    Event.objects.create(session_id=turn.session_id, seq=seq, kind=kind, turn=turn, call=call, data=storable_json(data))
    nudge_session(turn.session_id)
    if root_id and call:
        nudge_session(root_id)
    return seq


def move_call(call: ToolCall, state: CallState, *, told: dict[str, Any] | None = None, **fields: Any) -> None:
    """Move a call, set `fields` on it, and log that with `told` as the event's data."""
    if state not in CALL_MOVES.get(CallState(call.state), ()):
        raise Conflict(f"This call is already {call.state}.")
    fields = {"state": state, "waits_for": "", **fields}
    fields["changed"] = append_event(call.turn, EventKind(f"call_{state}"), call=call, **(told or {}))
    # Whoever read this call without the lock may be too late; the row count says so, and the event is rolled back.
    if not ToolCall.objects.filter(pk=call.pk, state=call.state).update(**fields):
        raise Conflict("This call has moved on in the meantime.")
    if CallState.WAITING in (call.state, state):
        signal_user(call.turn.session.user_id, "sessions")
    _assign(call, fields)


def update_call(call: ToolCall, **fields: Any) -> None:
    """Change what a row shows without moving it."""
    fields["changed"] = append_event(call.turn, EventKind.CALL_UPDATED, call=call)
    ToolCall.objects.filter(pk=call.pk).update(**fields)
    _assign(call, fields)


def move_turn(turn: Turn, status: TurnStatus, *, kind: EventKind | None = None, **fields: Any) -> int:
    if status not in TURN_MOVES.get(TurnStatus(turn.status), ()):
        raise Conflict(f"This turn is already {turn.status}.")
    fields["status"] = status
    if not Turn.objects.filter(pk=turn.pk, status=turn.status).update(**fields):
        raise Conflict("This turn has moved on in the meantime.")
    if turn.is_active or status in ACTIVE_TURN:
        Session.objects.filter(pk=turn.session_id).update(status=status if status in ACTIVE_TURN else IDLE)
        signal_user(turn.session.user_id, "sessions")
    _assign(turn, fields)
    return append_event(turn, kind or EventKind(f"turn_{status}"))


def update_turn(turn: Turn, **fields: Any) -> None:
    Turn.objects.filter(pk=turn.pk).update(**fields)
    _assign(turn, fields)


def _assign(row: Turn | ToolCall, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(row, name, value)
