"""Lets a turn go on after something that it waited for."""

from playground.actions.log import move_turn, update_turn
from playground.bus.jobs import dispatch
from playground.domain.config import NATIVE
from playground.domain.states import OPEN_CALL, CallState, TurnStatus
from playground.models.sessions import Turn


def wake_turn(turn: Turn) -> None:
    """The session must be locked. A turn that a worker still holds is not handed out again: the worker will look."""
    if not turn.is_active:
        return
    calls = list(turn.calls.filter(state__in=OPEN_CALL).order_by("seq").values_list("state", "parked_until"))
    blocked = bool(calls) and (calls[0][0] == CallState.WAITING or calls[0][1] is not None)
    # An outside harness keeps its own order, so any of its calls may be the one that it waits on.
    needs_user = any(state == CallState.WAITING for state, _ in calls) and (blocked or turn.config.harness != NATIVE)
    status = TurnStatus.WAITING if needs_user else TurnStatus.RUNNING
    if turn.status != status:
        move_turn(turn, status)
    if turn.parked and not blocked:
        update_turn(turn, parked=False)
        dispatch(turn.pk)
