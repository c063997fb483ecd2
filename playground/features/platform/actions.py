"""A test run: one turn in a child session, while the call that started it waits as rows.

A parent's session is locked before its child's, never after. So a child's end reaches the parent only once it has
committed, and `sweep_test_runs` repeats that step for a process that died in between.
"""

import json
from contextlib import suppress
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from playground.actions.calls import expect_late_result, give_late_result, still_running
from playground.actions.log import locked
from playground.actions.queue import send_message
from playground.actions.sessions import create_session
from playground.actions.turns import stop_session
from playground.domain.errors import NotFound
from playground.domain.states import ACTIVE_TURN, EventKind, TurnStatus
from playground.domain.titles import title_for
from playground.domain.tools import PLAYGROUND, LateResult, ToolResult
from playground.features.platform.queries import run_report
from playground.models.agents import Agent
from playground.models.calls import ToolCall
from playground.models.prepared import prepared
from playground.models.sessions import Turn
from playground.queries.transcript import views_of

KEY = "playground:test_run"
WAITING_HOURS = 24
"""The limit on the whole, waits for the user included."""
_SEE = "See how far it got with query_spans."
_SUMMARIES = {TurnStatus.COMPLETED: "completed", TurnStatus.FAILED: "failed"}


def start_test_run(agent: Agent, session_id: UUID, call_id: UUID, message: str, *, seconds: int) -> LateResult:
    with still_running(session_id, call_id) as call:
        child = create_session(agent, title=f"Test: {title_for(message)}", revision=agent.revision, parent_call=call)
        send_message(child, message, key=KEY)
        too_late = f"The test run gave no result within {WAITING_HOURS} hours, and was given up. {_SEE}"
        return expect_late_result(
            call, LateResult(WAITING_HOURS * 3600, too_late, child.get_absolute_url()), seconds=seconds
        )


def on_turn_end(turn: Turn) -> None:
    if turn.idempotency_key == KEY and (call_id := turn.session.parent_call_id):
        transaction.on_commit(lambda: _settle(call_id), robust=True)


@prepared
def _awaiting_test_runs() -> QuerySet[ToolCall, UUID]:
    waiting = ToolCall.objects.filter(result_due_at__isnull=False, source=PLAYGROUND, tool_name="test_run")
    return waiting.values_list("pk", flat=True)


@prepared
def _active_test_runs() -> QuerySet[Turn]:
    return Turn.objects.filter(status__in=ACTIVE_TURN, idempotency_key=KEY).select_related("session__parent_call")


def sweep_test_runs() -> None:
    for call_id in _awaiting_test_runs():
        _settle(call_id)
    for turn in _active_test_runs():
        call = turn.session.parent_call
        # Where the parent had its report, the user has retried the turn since, and it is theirs.
        if call and not call.is_open and not call.data.get("reported"):
            _stop(turn)


def _settle(call_id: UUID) -> None:
    call = ToolCall.objects.filter(pk=call_id, result_due_at__isnull=False).first()
    if call is None:
        return
    turn = Turn.objects.filter(session__parent_call=call, idempotency_key=KEY).select_related("revision").first()
    with suppress(NotFound):  # the parent has just been deleted
        if turn is None:
            give_late_result(call, ToolResult("The user deleted the test run before it ended.", is_error=True))
        elif not turn.is_active:
            give_late_result(call, _report(turn))
        elif _seconds_at_work(turn) > (limit := call.data["seconds"]):
            text = f"The test run was stopped at its limit of {limit} seconds. {_SEE} Its run is {turn.pk}."
            if give_late_result(call, ToolResult(text, is_error=True)):
                _stop(turn)


def _report(turn: Turn) -> ToolResult:
    stopped = turn.status == TurnStatus.STOPPED
    outcome = "was stopped by the user" if stopped else _SUMMARIES[TurnStatus(turn.status)]
    report = {"summary": f"{turn.revision} {outcome}"} | run_report(views_of([turn])[0])
    return ToolResult(json.dumps(report, ensure_ascii=False), is_error=stopped, data={"reported": True})


def _seconds_at_work(turn: Turn) -> float:
    """The time that the user takes to decide is not the agent's."""
    moves = (EventKind.TURN_STARTED, EventKind.TURN_RUNNING, EventKind.TURN_WAITING)
    events = list(turn.events.filter(kind__in=moves).order_by("seq").values_list("kind", "created_at"))
    ends = [*(at for _, at in events[1:]), timezone.now()]
    spans = (end - at for (kind, at), end in zip(events, ends, strict=False) if kind != EventKind.TURN_WAITING)
    return sum(span.total_seconds() for span in spans)


def _stop(turn: Turn) -> None:
    with suppress(NotFound), locked(turn.session_id) as session:
        if session.turns.filter(pk=turn.pk, status__in=ACTIVE_TURN).exists():
            stop_session(session)
