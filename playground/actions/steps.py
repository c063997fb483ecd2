"""Stores each model request and its answer."""

import json
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from playground.actions.calls import Assessment, gate_call, record_call
from playground.actions.log import Claim, append_event, holding
from playground.actions.queue import release_next
from playground.actions.transcript import append_message, store_blob
from playground.actions.turns import end_turn
from playground.domain.messages import CallRequest
from playground.domain.states import EventKind, StepStatus, TurnStatus
from playground.domain.steps import Reply, StepRequest
from playground.domain.trimming import Learnt, Trim
from playground.models.prepared import insert, update_rows
from playground.models.sessions import Turn
from playground.models.steps import Part, Step, StoredMessage
from playground.queries.loop import unanswered_steps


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
