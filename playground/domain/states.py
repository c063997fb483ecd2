"""The states of turns and calls, and the only moves between them."""

from enum import StrEnum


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
