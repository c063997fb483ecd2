"""A turn on an outside harness. Its own steps are hidden from us, so each prompt is stored as one step."""

import re
from datetime import datetime
from uuid import UUID

from playground.actions.log import Claim, append_event, holding
from playground.actions.transcript import append_message, result_of
from playground.actions.turns import finish_step
from playground.domain.config import NATIVE
from playground.domain.messages import AssistantMessage, CallRequest
from playground.domain.states import OPEN_CALL, EventKind
from playground.domain.steps import Reply
from playground.domain.text import storable
from playground.features.harnesses.models import HarnessSession
from playground.models.sessions import Part, Turn


def remember_session(claim: Claim, remote_id: str, cost: float) -> None:
    with holding(claim) as turn:
        facts = {"remote_id": storable(remote_id), "turn": turn, "cost": cost}
        HarnessSession.objects.update_or_create(session_id=turn.session_id, defaults=facts)


def show_plan(claim: Claim, step_id: UUID, text: str) -> None:
    """A harness sends its whole plan each time, so the step keeps one and replaces it."""
    with holding(claim) as turn:
        part = turn.parts.filter(step_id=step_id, kind=Part.Kind.PLAN).first()
        part = part or Part(turn=turn, step_id=step_id, kind=Part.Kind.PLAN, streaming=False, seq=0)
        part.text = storable(text)
        part.changed = append_event(turn, EventKind.PLAN, part=str(part.pk), offset=0, text=part.text, last=True)
        part.seq = part.seq or part.changed
        part.save()


def close_step(claim: Claim, step_id: UUID, reply: Reply, first_token_at: datetime | None) -> None:
    with holding(claim) as turn:
        _report_calls(turn)
        response = append_message(turn, reply.message) if reply.message.text.strip() else None
        finish_step(turn, step_id, reply, response, first_token_at)


def on_turn_end(turn: Turn) -> None:
    if turn.config.harness != NATIVE:
        _report_calls(turn)


def _report_calls(turn: Turn) -> None:
    """Put the harness's calls into our history, in a form that another harness, ours included, can go on from."""
    calls = turn.calls.filter(reported=False).exclude(state__in=OPEN_CALL)
    for call in calls.order_by("seq"):
        call.wire_id, call.name = f"call_{call.pk.hex[:24]}", re.sub(r"[^A-Za-z0-9_-]", "_", call.tool_name)[:64]
        request = CallRequest(id=call.wire_id, name=call.name, arguments=call.input)
        append_message(turn, AssistantMessage(calls=(request,)))
        append_message(turn, result_of(call))
    calls.update(reported=True)
