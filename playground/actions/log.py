"""What every change to a session goes through: its lock, its log, and the state tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from playground.bus.jobs import dispatch
from playground.bus.nudges import nudge_session, signal_user
from playground.domain.config import NATIVE
from playground.domain.errors import Conflict, NotFound
from playground.domain.feature import installed
from playground.domain.states import ACTIVE_TURN, CALL_MOVES, TURN_MOVES, CallState, EventKind, TurnStatus
from playground.domain.text import storable_json
from playground.models.calls import ToolCall
from playground.models.events import Event
from playground.models.prepared import add_to, insert, prepared, update_rows
from playground.models.sessions import IDLE, Session, Turn
from playground.queries.loop import open_calls, turn_by_id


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
        session = _lock(session_id)
        if session is None:
            raise NotFound("This session has been deleted.")
        yield session


@contextmanager
def holding(claim: Claim) -> Iterator[Turn]:
    """Lock the session, provided that the claim still stands."""
    with transaction.atomic():
        session = _lock(claim.session_id)
        turn = next(iter(turn_by_id(claim.turn_id)), None) if session else None
        if session is None or turn is None or turn.attempt != claim.attempt or not turn.is_active:
            raise Superseded
        turn.session = session
        yield turn


def _lock(session_id: UUID) -> Session | None:
    return next(iter(_locked_session(session_id)), None)


@prepared
def _locked_session(session_id: UUID) -> QuerySet[Session]:
    # SQLite has no row locks, but there every transaction is IMMEDIATE.
    return Session.objects.select_for_update(no_key=True).filter(pk=session_id)


@prepared
def _log_of(session_id: UUID) -> QuerySet[Session, tuple[int, UUID | None]]:
    return Session.objects.filter(pk=session_id).values_list("seq", "root")


def append_event(turn: Turn, kind: EventKind, *, call: ToolCall | None = None, **data: Any) -> int:
    """Log a change and return its seq. The session must be locked."""
    seq = append_quietly(turn, kind, call=call, **data)
    nudge_session(turn.session_id)
    return seq


def append_quietly(turn: Turn, kind: EventKind, *, call: ToolCall | None = None, **data: Any) -> int:
    """For what the session's pages have been sent already."""
    add_to(Session, turn.session_id, "seq", 1, active_at=(now := timezone.now()))
    ((seq, root_id),), data = _log_of(turn.session_id), storable_json(data)
    place = {"session_id": turn.session_id, "turn_id": turn.pk, "call_id": call.pk if call else None}
    insert(Event(seq=seq, kind=kind, data=data, created_at=now, **place))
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
    if not update_rows(ToolCall, {"id": call.pk, "state": call.state}, **fields):
        raise Conflict("This call has moved on in the meantime.")
    if CallState.WAITING in (call.state, state):
        signal_user(call.turn.session.user_id, "sessions")
    _assign(call, fields)
    if state == CallState.WAITING:
        for hook in installed().on_wait:
            hook(call)


def update_call(call: ToolCall, **fields: Any) -> None:
    """Change what a row shows without moving it."""
    fields["changed"] = append_event(call.turn, EventKind.CALL_UPDATED, call=call)
    update_rows(ToolCall, {"id": call.pk}, **fields)
    _assign(call, fields)


def move_turn(turn: Turn, status: TurnStatus, *, kind: EventKind | None = None, **fields: Any) -> int:
    if status not in TURN_MOVES.get(TurnStatus(turn.status), ()):
        raise Conflict(f"This turn is already {turn.status}.")
    fields["status"] = status
    if not update_rows(Turn, {"id": turn.pk, "status": turn.status}, **fields):
        raise Conflict("This turn has moved on in the meantime.")
    if turn.is_active or status in ACTIVE_TURN:
        update_rows(Session, {"id": turn.session_id}, status=status if status in ACTIVE_TURN else IDLE)
        signal_user(turn.session.user_id, "sessions")
    _assign(turn, fields)
    return append_event(turn, kind or EventKind(f"turn_{status}"))


def update_turn(turn: Turn, **fields: Any) -> None:
    update_rows(Turn, {"id": turn.pk}, **fields)
    _assign(turn, fields)


def _assign(row: Turn | ToolCall, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(row, name, value)


def wake_turn(turn: Turn) -> None:
    """Let a turn go on after a wait. The session must be locked. A worker that still holds it will look by itself."""
    if not turn.is_active:
        return
    calls = open_calls(turn)
    blocked = bool(calls) and (calls[0].state == CallState.WAITING or calls[0].result_due_at is not None)
    # An outside harness keeps its own order, so any of its calls may be the one that it waits on.
    needs_user = any(c.state == CallState.WAITING for c in calls) and (blocked or turn.config.harness != NATIVE)
    status = TurnStatus.WAITING if needs_user else TurnStatus.RUNNING
    if turn.status != status:
        move_turn(turn, status)
    if turn.suspended and not blocked:
        update_turn(turn, suspended=False)
        dispatch(turn.pk)
