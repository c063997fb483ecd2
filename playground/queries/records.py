"""Turns as plain data, for the Raw tab and for exports."""

import json
from collections import defaultdict
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from playground.domain.errors import or_not_found
from playground.domain.masking import MASK, Masker
from playground.domain.messages import dump_message
from playground.domain.states import EventKind
from playground.domain.trimming import Trim
from playground.models.events import Event
from playground.models.sessions import Session, Step, StoredMessage, Turn
from playground.queries.history import history_before_trim
from playground.queries.rows import CallRow
from playground.queries.transcript import TurnView

EXPORT_FORMAT = 1
_FIXED = ("kind", "role", "state", "status", "basis", "source", "waits_for", "action", "at", "images")
_IDS = ("call", "step", "part", "grant")
_FOREIGN = ("input", "original_input", "arguments", "schema", "native", "rules")


def step_of(user: User, step_id: UUID) -> Step:
    step = Step.objects.filter(turn__session__user=user, pk=step_id).select_related("turn__revision").first()
    return or_not_found(step, "There is no such step.")


def request_record(step: Step) -> dict[str, Any]:
    """What one step sent, from the rows that were stored before it was sent."""
    history, trim = history_before_trim(step), Trim.model_validate(step.trim or {})
    return {
        **_setup(step.turn),
        "model": step.model,
        "settings": step.settings,
        "system": step.system.text,
        "messages": [dump_message(message) for message in trim.apply(history)],
        "tools": json.loads(step.tools.text),
        "trimmed": trim.account(history),
    }


def event_record(event: Event) -> dict[str, Any]:
    call = {"call": str(event.call_id)} if event.call_id else {}
    return {"seq": event.seq, "kind": event.kind, "at": event.created_at.isoformat(), **call, **event.data}


def export_head(session: Session, mask: Masker) -> dict[str, Any]:
    about = {"id": session.pk, "title": mask.text(session.title), "agent": mask.text(session.agent.name)}
    return {"format": EXPORT_FORMAT, "session": about}


def turn_record(view: TurnView, mask: Masker) -> dict[str, Any]:
    masked: dict[str, Any] = mask.record(_turn(view, mask), fixed=(*_FIXED, *_IDS), foreign=_FOREIGN)
    return masked


def _setup(turn: Turn) -> dict[str, Any]:
    return {"revision": turn.revision.number if turn.revision else None, "draft": turn.draft}


def _turn(view: TurnView, mask: Masker) -> dict[str, Any]:
    turn = view.turn
    stored = StoredMessage.objects.filter(turn=turn).order_by("position")
    return {
        "id": turn.pk,
        **_setup(turn),
        "status": turn.status,
        "rewound": bool(turn.dropped),
        "started_at": turn.started_at,
        "ended_at": turn.ended_at,
        "message": turn.message,
        "attachments": turn.attachments,
        "reply": view.reply,
        "errors": [{name: error.data[name] for name in ("headline", "detail", "source")} for error in view.errors],
        "calls": [_call(row) for row in view.rows],
        "steps": [_step(step) for step in turn.steps.select_related("system", "tools").order_by("seq")],
        "messages": [{"position": message.position, **message.body} for message in stored],
        "events": _events(turn, mask),
    }


def _events(turn: Turn, mask: Masker) -> list[dict[str, Any]]:
    """Text is logged in pieces, and a secret that spans two would be recognised in neither."""
    events = [event_record(event) for event in turn.events.order_by("seq")]
    pieces = defaultdict(list)
    for event in events:
        if event["kind"] in (EventKind.TEXT, EventKind.REASONING):
            pieces[event["part"]].append(event)
    for part in pieces.values():
        texts = [event["text"] for event in part]
        if mask.text("".join(texts)) != "".join(map(mask.text, texts)):
            for event in part:
                event["text"] = MASK
    return events


def _call(row: CallRow) -> dict[str, Any]:
    fields = ("name", "tool", "state", "input", "original_input", "basis", "reason", "note", "started_at", "ended_at")
    facts = {name: getattr(row.call, name) for name in fields}
    return {"id": row.call.pk, "sentence": row.sentence, **facts, "output": row.call.whole_output}


def _step(step: Step) -> dict[str, Any]:
    fields = ("status", "purpose", "model", "settings", "history", "trim")
    usage = ("input_tokens", "cached_tokens", "output_tokens", "cost")
    facts = {name: getattr(step, name) for name in (*fields, *usage, "created_at", "first_token_at", "ended_at")}
    return {"id": step.pk, **facts, "system": step.system.text, "tools": json.loads(step.tools.text)}
