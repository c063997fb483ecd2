"""The states of turns and calls, the only moves between them, and what the log can say of both."""

from datetime import timedelta
from enum import StrEnum

TRIGGERED = "playground:delivery"
"""The idempotency key of a turn that no person started."""
LONG_TURN = timedelta(minutes=2)
"""Nobody is likely to be watching when such a turn ends."""


class TurnStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"
    STOPPED = "stopped"


class CallState(StrEnum):
    PENDING = "pending"
    WAITING = "waiting"
    DEFERRED = "deferred"
    APPROVED = "approved"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    DENIED = "denied"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


class WaitsFor(StrEnum):
    APPROVAL = "approval"
    ANSWER = "answer"


class StepStatus(StrEnum):
    RUNNING = "running"
    DONE = "done"
    CUT_SHORT = "cut_short"


_T, _C = TurnStatus, CallState

TURN_MOVES = {
    _T.QUEUED: {_T.RUNNING, _T.STOPPED},
    _T.RUNNING: {_T.WAITING, _T.COMPLETED, _T.FAILED, _T.STOPPED},
    _T.WAITING: {_T.RUNNING, _T.COMPLETED, _T.FAILED, _T.STOPPED},
    _T.FAILED: {_T.RUNNING},  # Retry
}

# An allowed call meets the gate again just before it starts, so it can still go back to the dock or be denied.
_ALLOWED_MOVES = {_C.RUNNING, _C.WAITING, _C.DENIED, _C.FAILED, _C.CANCELLED}
CALL_MOVES = {
    _C.PENDING: {_C.APPROVED, _C.DEFERRED, _C.WAITING, _C.DENIED, _C.FAILED, _C.CANCELLED},
    _C.APPROVED: _ALLOWED_MOVES,
    _C.DEFERRED: _ALLOWED_MOVES,
    # The last four are for a call that asked a question after it had started.
    _C.WAITING: {_C.APPROVED, _C.DENIED, _C.CANCELLED, _C.RUNNING, _C.SUCCEEDED, _C.FAILED, _C.UNKNOWN},
    _C.RUNNING: {_C.SUCCEEDED, _C.FAILED, _C.WAITING, _C.CANCELLED, _C.UNKNOWN},
}

ACTIVE_TURN = (_T.RUNNING, _T.WAITING)
OPEN_CALL = tuple(CALL_MOVES)
ALLOWED_CALL = (_C.APPROVED, _C.DEFERRED)


class EventKind(StrEnum):
    """Large payloads stay on the rows that an event points to."""

    TURN_QUEUED = "turn_queued"
    TURN_EDITED = "turn_edited"
    TURN_DROPPED = "turn_dropped"
    TURN_STARTED = "turn_started"
    TURN_RUNNING = "turn_running"
    TURN_WAITING = "turn_waiting"
    TURN_COMPLETED = "turn_completed"
    TURN_FAILED = "turn_failed"
    TURN_STOPPED = "turn_stopped"
    QUEUE_RESUMED = "queue_resumed"
    TURN_FACTS = "turn_facts"  # What a feature shows with the turn. A later value of a key replaces the earlier.

    STEP_STARTED = "step_started"
    STEP_ENDED = "step_ended"
    TEXT = "text"
    REASONING = "reasoning"
    PLAN = "plan"
    NOTICE = "notice"
    LOG_RECORD = "log_record"
    ERROR = "error"
    ERROR_REPEATED = "error_repeated"

    # A call's move is named after the state that it reaches.
    CALL_PENDING = "call_pending"
    CALL_WAITING = "call_waiting"
    CALL_DEFERRED = "call_deferred"
    CALL_APPROVED = "call_approved"
    CALL_RUNNING = "call_running"
    CALL_SUCCEEDED = "call_succeeded"
    CALL_FAILED = "call_failed"
    CALL_DENIED = "call_denied"
    CALL_CANCELLED = "call_cancelled"
    CALL_UNKNOWN = "call_unknown"
    CALL_UPDATED = "call_updated"

    GRANT_CREATED = "grant_created"
    GRANT_REVOKED = "grant_revoked"
    ALLOWANCE_CREATED = "allowance_created"
    ALLOWANCE_REVOKED = "allowance_revoked"


DECISIONS = (EventKind.CALL_APPROVED, EventKind.CALL_DEFERRED, EventKind.CALL_DENIED)
