"""Every write about outside harnesses: adding one, and the rows of its turns and calls.

Its own steps are hidden from us, so each prompt is stored as one step. Unlike a native call, each of its calls is
stored before its input is whole.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from playground.actions.calls import Assessment, end_call, end_with, gate_call, record_call
from playground.actions.log import Claim, append_event, holding, move_call, update_call, wake_turn
from playground.actions.secrets import store_secret
from playground.actions.transcript import append_message, log_error, result_of
from playground.actions.turns import finish_step
from playground.domain import results
from playground.domain.config import NATIVE
from playground.domain.errors import Conflict, Invalid
from playground.domain.gate import Basis, Subject
from playground.domain.messages import AssistantMessage, CallRequest
from playground.domain.states import ALLOWED_CALL, OPEN_CALL, CallState, EventKind
from playground.domain.steps import Reply
from playground.domain.text import counted, storable, storable_json
from playground.domain.tools import Preview, ToolResult
from playground.features.harnesses.engine.presets import PRESETS
from playground.features.harnesses.models import Harness, HarnessSession
from playground.features.harnesses.queries import agents_on, require_staff
from playground.models.calls import ToolCall
from playground.models.sessions import Part, Turn

UNASKED = {"basis": Basis.UNASKED, "reason": "It ran without asking: its harness never sent it to the gate."}


def add_harness(*, by: User, slug: str, name: str, command: Sequence[str], env: Mapping[str, str]) -> Harness:
    """Nothing is started until an agent that uses it gets a message."""
    require_staff(by)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", slug):
        raise Invalid("slug: use up to 40 lower-case letters, digits, hyphens and underscores.")
    if slug == NATIVE or slug in PRESETS:
        raise Invalid(f"slug: {slug} is the name of a built-in harness.")
    if len(name) > 100:
        raise Invalid("name: use at most 100 characters.")
    if not command or not command[0].strip():
        raise Invalid("command: give the program and its arguments.")
    if bad := [variable for variable in env if not variable or "=" in variable]:
        raise Invalid(f"env: {bad[0]!r} is not the name of a variable.")
    try:
        with transaction.atomic():
            secret = store_secret(json.dumps(dict(env))) if env else None
            return Harness.objects.create(slug=slug, name=name.strip() or slug, command=list(command), env=secret)
    except IntegrityError:
        raise Conflict(f"There is already a harness called {slug}.") from None


@transaction.atomic
def remove_harness(harness: Harness, *, by: User) -> None:
    require_staff(by)
    if users := agents_on(harness).count():
        raise Conflict(f"{harness.name} is still the harness of {counted(users, 'agent')}. Choose another there first.")
    secret = harness.env
    harness.delete()
    if secret:
        secret.delete()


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


def open_call(claim: Claim, step_id: UUID, request: CallRequest, subject: Subject) -> UUID:
    with holding(claim) as turn:
        return record_call(turn, step_id, request, subject, live=True).pk


def fill_in_call(claim: Claim, call_id: UUID, request: CallRequest, subject: Subject, *, begun: bool) -> None:
    """Once the gate has seen a call, nothing that its harness says changes what the row names."""
    with holding(claim) as turn:
        if call := turn.calls.filter(pk=call_id, state=CallState.PENDING).first():
            # A harness that may not ask could be running it already, and Stop must not say that it never started.
            update_call(call, started_at=timezone.now() if begun else None, **_naming(request, subject))


def gate_outside_call(claim: Claim, call_id: UUID, request: CallRequest, assessment: Assessment) -> None:
    with holding(claim) as turn:
        if call := turn.calls.filter(pk=call_id, state=CallState.PENDING).first():
            update_call(call, started_at=None, **_naming(request, assessment.subject))
            gate_call(call, assessment)
            wake_turn(turn)


def confirm_identity(claim: Claim, call_id: UUID, subject: Subject) -> None:
    """A call that only its title named has reached our own tool, so the user's consent is to that tool."""
    with holding(claim) as turn:
        update_call(turn.calls.get(pk=call_id), effect=subject.effect, scope=subject.scope)


def mark_unasked(claim: Claim, call_id: UUID) -> None:
    with holding(claim) as turn:
        if call := turn.calls.filter(pk=call_id, state=CallState.PENDING).first():
            _begin(call)


def finish_call(claim: Claim, call_id: UUID, result: ToolResult, preview: Preview, *, may_have_run: bool) -> ToolCall:
    """Take the harness's word for how a call ended. A denied call stays denied."""
    with holding(claim) as turn:
        call = turn.calls.get(pk=call_id)
        if not call.is_open:
            return call
        shown = {"preview": storable_json(asdict(preview))} if preview.diff and not call.preview else {}
        if result.is_error and call.state == CallState.WAITING:
            _expire(call)
        elif result.is_error and call.state == CallState.PENDING and not may_have_run:
            end_with(call, result, basis=Basis.INVALID, reason="Its harness refused it before asking.")
        else:
            _begin(call)
            end_with(call, result, **shown)
        wake_turn(turn)
        return call


def expire_calls(claim: Claim, call_id: UUID | None = None) -> bool:
    """End what no process waits for any more: one call, or all of the turn's. True if there was any."""
    with holding(claim) as turn:
        calls = turn.calls.filter(state__in=OPEN_CALL).order_by("seq")
        expired = list(calls.filter(pk=call_id) if call_id else calls)
        for call in expired:
            _expire(call)
        wake_turn(turn)
        return bool(expired)


def note_waiting(claim: Claim) -> None:
    """A call that has started may be back in the dock, with a question or because its grant was revoked."""
    with holding(claim) as turn:
        wake_turn(turn)


def report_fault(claim: Claim, headline: str, detail: str) -> None:
    with holding(claim) as turn:
        log_error(turn, headline, detail)


def _expire(call: ToolCall) -> None:
    unanswered = call.state == CallState.WAITING and call.question and not call.live
    if call.started_at and not unanswered:
        _begin(call)
        last = f"\n\nIts last output:\n{call.progress}" if call.progress else ""
        end_call(call, CallState.UNKNOWN, ToolResult(results.UNKNOWN + last))
    else:
        end_call(call, CallState.CANCELLED, ToolResult(results.EXPIRED), reason="It expired with its process.")


def _begin(call: ToolCall) -> None:
    """Bring a call that its harness has run to `running`, from wherever the gate had it."""
    if call.state in (CallState.PENDING, CallState.WAITING):
        move_call(call, CallState.APPROVED, told=UNASKED, **UNASKED)
    if call.state in ALLOWED_CALL:
        move_call(call, CallState.RUNNING, started_at=call.started_at or timezone.now())


def _naming(request: CallRequest, subject: Subject) -> dict[str, Any]:
    return {
        "name": storable(request.name),
        "source": subject.source,
        "tool_name": storable(subject.name),
        "effect": subject.effect,
        "input": storable_json(request.arguments),
    }
