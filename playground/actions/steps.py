"""Stores each model request and its answer."""

import json
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from playground.actions.calls import Assessment, gate_call, record_call
from playground.actions.endings import end_turn
from playground.actions.history import append_message, store_blob
from playground.actions.log import Claim, append_event, holding
from playground.actions.queue import release_next
from playground.domain.events import EventKind
from playground.domain.messages import CallRequest
from playground.domain.states import StepStatus, TurnStatus
from playground.domain.steps import Reply, StepRequest
from playground.domain.trimming import Trim
from playground.models.sessions import Session
from playground.models.steps import Part, Step


def open_step(claim: Claim, model: str, request: StepRequest, history: list[list[int]], trim: Trim | None) -> Step:
    """Record a request before it is sent. What an earlier try at it had said leaves the transcript."""
    tools = [
        {"name": spec.model_name, "description": spec.description, "schema": spec.schema} for spec in request.tools
    ]
    with holding(claim) as turn:
        cut_short = turn.steps.exclude(status=StepStatus.DONE)
        Part.objects.filter(step__in=cut_short, discarded=False).update(discarded=True, streaming=False)
        cut_short.filter(ended_at=None).update(status=StepStatus.CUT_SHORT, ended_at=timezone.now())
        step = Step(
            turn=turn,
            model=model,
            system=store_blob(turn.session_id, request.system),
            tools=store_blob(turn.session_id, json.dumps(tools, ensure_ascii=False)),
            settings=request.settings,
            history=history,
            trim=trim.model_dump() if trim else None,
        )
        step.seq = append_event(turn, EventKind.STEP_STARTED, step=str(step.pk), model=model)
        step.save(force_insert=True)
        return step


def cut_step_short(claim: Claim, step_id: UUID) -> None:
    with holding(claim) as turn:
        turn.steps.filter(pk=step_id).update(status=StepStatus.CUT_SHORT, ended_at=timezone.now())
        append_event(turn, EventKind.STEP_ENDED, step=str(step_id), status=StepStatus.CUT_SHORT)


def record_reply(
    claim: Claim,
    step_id: UUID,
    reply: Reply,
    calls: Sequence[tuple[CallRequest, Assessment]],
    first_token_at: datetime | None,
) -> None:
    """Store the answer and gate its calls in one transaction, so that they reach the dock together."""
    with holding(claim) as turn:
        usage = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens, "cost": reply.cost}
        response = append_message(turn, reply.message)
        turn.steps.filter(pk=step_id).update(
            status=StepStatus.DONE, response=response, first_token_at=first_token_at, ended_at=timezone.now(), **usage
        )
        append_event(turn, EventKind.STEP_ENDED, call=None, step=str(step_id), status=StepStatus.DONE, **usage)
        for request, assessment in calls:
            gate_call(record_call(turn, step_id, request, assessment.subject), assessment)
        if reply.truncated:
            append_event(turn, EventKind.NOTICE, text="The model reached its output limit, so its reply is cut off.")
        elif not calls and not reply.message.text.strip():
            append_event(turn, EventKind.NOTICE, text="The model ended the turn without a reply.")
        if not calls:
            end_turn(turn, TurnStatus.COMPLETED, at_ceiling=reply.truncated)
            release_next(turn.session)


def remember_budget(claim: Claim, model: str, budget: int) -> None:
    """So that later turns trim before they ask, and not after a refusal."""
    with holding(claim) as turn:
        budgets = turn.session.context_budgets | {model: budget}
        Session.objects.filter(pk=turn.session_id).update(context_budgets=budgets)
