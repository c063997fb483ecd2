"""A worker's hold on a turn: taking it, learning what is due, storing each step, and every way in which it ends."""

import json
from collections.abc import Sequence
from datetime import datetime
from enum import Enum, auto
from itertools import takewhile
from uuid import UUID

from django.db.models import Sum
from django.utils import timezone

from playground.actions.calls import Assessment, end_call, gate_call, record_call
from playground.actions.log import Claim, append_event, holding, locked, move_turn, update_turn, wake_turn
from playground.actions.queue import release_next
from playground.actions.transcript import append_message, close_parts, log_error, report_results, store_blob
from playground.bus.nudges import halt_turn
from playground.domain import results
from playground.domain.config import exact_amount, is_spent
from playground.domain.feature import installed
from playground.domain.messages import AssistantMessage, CallRequest
from playground.domain.states import ACTIVE_TURN, ALLOWED_CALL, OPEN_CALL, CallState, EventKind, StepStatus, TurnStatus
from playground.domain.steps import Reply, StepRequest
from playground.domain.text import counted
from playground.domain.tools import Effect, ToolResult
from playground.domain.trimming import Learnt, Trim
from playground.models.calls import ToolCall
from playground.models.prepared import insert, update_rows
from playground.models.sessions import Part, Session, Step, StoredMessage, Turn
from playground.queries.loop import open_calls, replies_of, turn_by_id, unanswered_steps


class Due(Enum):
    STEP = auto()
    NOTHING = auto()


def claim_turn(turn_id: UUID) -> Claim | None:
    """Take a turn that is due, from its last worker if need be. From now on only this claim can write to it."""
    found = turn_by_id(turn_id)
    if not found:
        return None
    with locked(session_id := found[0].session_id) as session:
        turn = next(iter(turn_by_id(turn_id)), None)
        if turn is None or not turn.is_active or turn.suspended:
            return None
        turn.session = session
        if turn.attempt:
            _recover(turn)
        update_turn(turn, attempt=turn.attempt + 1)
        return Claim(session_id, turn_id, turn.attempt)


def _recover(turn: Turn) -> None:
    """Settle whatever a dead worker had in hand, without guessing."""
    for call in turn.calls.filter(state__in=OPEN_CALL, result_due_at=None).order_by("seq"):
        if call.state == CallState.RUNNING or (call.live and call.started_at):
            end_call(call, CallState.UNKNOWN, ToolResult(results.UNKNOWN))
        elif call.live:
            end_call(call, CallState.CANCELLED, ToolResult(results.EXPIRED), reason="It expired with its process.")
    if turn.steps.filter(status=StepStatus.RUNNING).update(status=StepStatus.CUT_SHORT, ended_at=timezone.now()):
        close_parts(turn)
    wake_turn(turn)


def whats_due(claim: Claim) -> list[ToolCall] | Due:
    """The calls that may start now, or a step. With neither, the turn is suspended or ended and the worker leaves.

    This holds the lock that decisions take, so a decision either is seen here or finds the turn suspended.
    """
    with holding(claim) as turn:
        calls = open_calls(turn)
        if calls and calls[0].state in ALLOWED_CALL:
            reads = list(takewhile(lambda call: call.state in ALLOWED_CALL and call.effect == Effect.READ, calls))
            return reads or calls[:1]
        if calls:
            update_turn(turn, suspended=True)
            wake_turn(turn)
            return Due.NOTHING
        report_results(turn)
        if not (limit := _limit_reached(turn)):
            return Due.STEP
        text = f"The agent reached its limit of {limit} for one turn, so it may not have finished."
        append_event(turn, EventKind.NOTICE, text=text, topic="ceiling")
        end_turn(turn, TurnStatus.COMPLETED, at_ceiling=True)
        release_next(turn.session)
        return Due.NOTHING


def _limit_reached(turn: Turn) -> str:
    """A summary counts towards the cost, but is none of the agent's steps."""
    config = turn.config
    if config.max_cost and is_spent(config.max_cost, _spent(turn)):
        return f"${exact_amount(config.max_cost)}"
    if len(replies_of(turn.pk)) >= config.step_ceiling:
        return counted(config.step_ceiling, "step")
    return ""


def _spent(turn: Turn) -> float | None:
    spent: float | None = turn.steps.filter(status=StepStatus.DONE).aggregate(spent=Sum("cost"))["spent"]
    return spent


def end_turn(turn: Turn, status: TurnStatus, *, at_ceiling: bool = False) -> None:
    """Leaves a history that a provider accepts. `turn` was read under the lock, and the caller moves the queue on."""
    for call in open_calls(turn):
        _abandon(call, stopped=status is TurnStatus.STOPPED)
    report_results(turn)
    close_parts(turn)
    running = {"turn": turn, "status": StepStatus.RUNNING}
    update_rows(Step, running, status=StepStatus.CUT_SHORT, ended_at=timezone.now())
    move_turn(turn, status, attempt=turn.attempt + 1, suspended=False, at_ceiling=at_ceiling, ended_at=timezone.now())
    for hook in installed().on_turn_end:
        hook(turn)


def complete_turn(claim: Claim, *, at_ceiling: bool) -> None:
    with holding(claim) as turn:
        end_turn(turn, TurnStatus.COMPLETED, at_ceiling=at_ceiling)
        release_next(turn.session)


def fail_turn(claim: Claim, headline: str, detail: str) -> None:
    with holding(claim) as turn:
        log_error(turn, headline, detail)
        end_turn(turn, TurnStatus.FAILED)
        release_next(turn.session)


def stop_session(session: Session, *, pause_queue: bool = True) -> None:
    """Stop the active turn, whatever it is doing, and the sessions that it started."""
    with locked(session.pk) as session:
        turn = session.turns.filter(status__in=ACTIVE_TURN).first()
        if turn is None:
            return
        if pause_queue:
            session.turns.filter(status=TurnStatus.QUEUED).update(paused=True)
        cut_short = turn.parts.filter(step__status=StepStatus.RUNNING, kind=Part.Kind.TEXT).order_by("seq")
        said = "\n\n".join(cut_short.values_list("text", flat=True))
        end_turn(turn, TurnStatus.STOPPED)
        if said:
            append_message(turn, AssistantMessage(text=f"{said}\n\n[This reply was stopped here.]"))
        halt_turn(turn.pk)
    for child in Session.objects.filter(parent_call__turn=turn):
        stop_session(child)


def _abandon(call: ToolCall, *, stopped: bool) -> None:
    if not stopped:
        state, text = (
            (CallState.UNKNOWN, results.UNKNOWN) if call.started_at else (CallState.CANCELLED, results.ABANDONED)
        )
    elif call.state == CallState.WAITING and call.question and not call.live:
        state, text = CallState.CANCELLED, results.UNANSWERED
    else:
        state, text = CallState.CANCELLED, results.INTERRUPTED if call.started_at else results.NEVER_STARTED
    end_call(call, state, ToolResult(f"{text}\n\nIts last output:\n{call.progress}" if call.progress else text))


def open_step(
    claim: Claim, model: str, request: StepRequest, history: list[list[int]], trim: Trim | None, notice: str = ""
) -> Step:
    """Record a request before it is sent. What an earlier try at it had said leaves the transcript.

    `notice` tells of a cut that this request is the first to have.
    """
    tools = [
        {"name": spec.model_name, "description": spec.description, "schema": spec.schema} for spec in request.tools
    ]
    with holding(claim) as turn:
        if cut_short := unanswered_steps(turn.pk):
            Part.objects.filter(step__in=cut_short, discarded=False).update(discarded=True, streaming=False)
            turn.steps.filter(pk__in=cut_short, ended_at=None).update(
                status=StepStatus.CUT_SHORT, ended_at=timezone.now()
            )
        step = Step(
            turn=turn,
            purpose=Step.Purpose.SUMMARY if trim and trim.ask else Step.Purpose.REPLY,
            model=model,
            system=store_blob(turn.session_id, request.system),
            tools=store_blob(turn.session_id, json.dumps(tools, ensure_ascii=False)),
            settings=request.settings,
            history=history,
            trim=trim.model_dump(mode="json") if trim else None,
        )
        if notice:
            summarised = {"step": str(step.pk)} if trim and trim.summary else {}
            append_event(turn, EventKind.NOTICE, call=None, text=notice, topic="cut", **summarised)
        step.seq = append_event(turn, EventKind.STEP_STARTED, step=str(step.pk), model=model)
        return insert(step)


def cut_step_short(claim: Claim, step_id: UUID) -> None:
    with holding(claim) as turn:
        turn.steps.filter(pk=step_id).update(status=StepStatus.CUT_SHORT, ended_at=timezone.now())
        append_event(turn, EventKind.STEP_ENDED, step=str(step_id), status=StepStatus.CUT_SHORT)


def finish_step(
    turn: Turn, step_id: UUID, reply: Reply, response: StoredMessage | None, first_token_at: datetime | None
) -> None:
    usage = {name: getattr(reply, name) for name in ("input_tokens", "cached_tokens", "output_tokens", "cost")}
    update_rows(
        Step,
        {"turn": turn, "id": step_id},
        status=StepStatus.DONE,
        response=response,
        context_tokens=reply.context_tokens,
        context_window=reply.context_window,
        first_token_at=first_token_at,
        ended_at=timezone.now(),
        **usage,
    )
    append_event(turn, EventKind.STEP_ENDED, call=None, step=str(step_id), status=StepStatus.DONE, **usage)


def record_summary(claim: Claim, step_id: UUID, reply: Reply) -> None:
    """Only what it cost. The summary is no part of the history: it is stored with each step that sends it."""
    with holding(claim) as turn:
        finish_step(turn, step_id, reply, None, None)


def record_reply(
    claim: Claim,
    step_id: UUID,
    reply: Reply,
    calls: Sequence[tuple[CallRequest, Assessment]],
    first_token_at: datetime | None,
    learnt: Learnt | None = None,
) -> None:
    """Store the answer and gate its calls in one transaction, so that they reach the dock together."""
    with holding(claim) as turn:
        finish_step(turn, step_id, reply, append_message(turn, reply.message), first_token_at)
        if learnt:
            update_rows(Step, {"turn": turn, "id": step_id}, learnt=learnt.model_dump(mode="json"))
        for request, assessment in calls:
            gate_call(record_call(turn, step_id, request, assessment.subject), assessment)
        if reply.truncated:
            append_event(turn, EventKind.NOTICE, text="The model reached its output limit, so its reply is cut off.")
        elif not calls and not reply.message.text.strip():
            append_event(turn, EventKind.NOTICE, text="The model ended the turn without a reply.")
        if not calls:
            end_turn(turn, TurnStatus.COMPLETED, at_ceiling=reply.truncated)
            release_next(turn.session)
