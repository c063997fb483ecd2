"""Share links, and what one shows. Every field is named here: nothing reaches a reader by being left in."""

import json
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from playground.domain.errors import or_not_found
from playground.domain.feature import installed
from playground.domain.masking import Masker
from playground.domain.messages import AssistantMessage, Message, ToolMessage
from playground.domain.text import indented_json
from playground.domain.trimming import Quote, Summary
from playground.models.accounts import digest_of
from playground.models.sessions import Share, Turn
from playground.queries.history import messages_sent
from playground.queries.rows import CallRow, masked_rows
from playground.queries.secrets import masker
from playground.queries.timeline import Entry, timeline_of
from playground.queries.transcript import TurnView, views_of
from resolver import strip_fence

SNAPSHOT_FORMAT = 1
PAYLOAD_CHARS = 20_000
_OF_AN_ENTRY = ("kind", "at", "text", "detail", "state", "status", "gist", "caveats", "spans")
_OUR_OWN = ("kind", "state", "status", "at", "taken_at")


def share_of(user: User, share_id: UUID) -> Share:
    share = Share.objects.filter(user=user, pk=share_id, revoked_at=None).select_related("turn").first()
    return or_not_found(share, "There is no such share link. It may have been revoked, or replaced by a newer preview.")


def share_behind(token: str) -> Share | None:
    """None for an expired, revoked or unknown token alike."""
    share = Share.objects.filter(digest=digest_of(token), user__is_active=True).first()
    return share if share and share.opens else None


def open_shares(turn: Turn) -> list[Share]:
    return [share for share in turn.shares.defer("snapshot").order_by("-created_at") if share.opens]


def snapshot_of(turn: Turn, *, payloads: bool, context: bool) -> dict[str, Any]:
    mask = masker()
    timeline = timeline_of(masked_view(views_of([turn])[0], mask), person="The user", payloads=payloads)
    entries = [entry for entry in timeline.entries if context or entry.kind != "reasoning"]
    snapshot = {
        "format": SNAPSHOT_FORMAT,
        "agent": turn.config.name,
        "status": turn.status,
        "taken_at": timezone.now().isoformat(),
        "seconds": timeline.seconds,
        "totals": timeline.totals,
        "stretches": timeline.stretches,
        "entries": [_entry(entry, payloads) for entry in entries],
        "context": _context(turn, mask, payloads) if context else None,
        **{name: part(turn, payloads) for name, part in installed().share_parts.items()},
    }
    masked: dict[str, Any] = mask.record(snapshot, fixed=_OUR_OWN)
    return masked


def masked_view(view: TurnView, mask: Masker) -> TurnView:
    rows = {row.call.pk: row for row in masked_rows((row.call for row in view.rows), mask)}
    return replace(view, items=[replace(item, row=rows[item.row.call.pk]) if item.row else item for item in view.items])


def _entry(entry: Entry, payloads: bool) -> dict[str, Any]:
    shown = {name: getattr(entry, name) for name in _OF_AN_ENTRY}
    shown["reasons"] = [{"text": why.text, "at": why.at and why.at.isoformat()} for why in entry.reasons]
    if row := entry.row:
        shown |= {"chip": row.words.chip, "via": row.words.via}
        shown["payloads"] = _payloads(entry.kind, row) if payloads else []
    return shown


def _payloads(kind: str, row: CallRow) -> list[list[str]]:
    call = row.call
    if kind == "result":
        return [["output", _clipped(strip_fence(call.output), call.output_chars)]]
    shown = [["tool", call.wire_name], ["input", _json(call.input)]]
    shown += [["before the edit", _json(call.original_input)]] if call.original_input is not None else []
    return shown + ([["note", call.note]] if call.note else [])


def _context(turn: Turn, mask: Masker, payloads: bool) -> dict[str, Any] | None:
    """What the last step was sent, which holds what the earlier ones were."""
    step = turn.steps.order_by("seq").last()
    if step is None:
        return None
    return {
        "model": step.model,
        "system": step.system.text,
        "messages": [[message.role, _message(message, mask, payloads)] for message in messages_sent(step)],
        "tools": [[tool["name"], tool["description"]] for tool in json.loads(step.tools.text)],
    }


def _message(message: Message, mask: Masker, payloads: bool) -> str:
    # A summary repeats what tools said, and a quote holds a note, an answer or a record of calls.
    if isinstance(message, ToolMessage | Summary | Quote) and not payloads:
        return "(output not shared)"
    lines = [mask.text(message.text)]
    if isinstance(message, AssistantMessage):
        lines += [f"{call.name} {_json(mask.json(call.arguments)) if payloads else ''}" for call in message.calls]
    return _clipped("\n".join(lines).strip())


def _json(value: Any) -> str:
    return _clipped(indented_json(value))


def _clipped(text: str, whole_chars: int = 0) -> str:
    if len(text) <= PAYLOAD_CHARS:
        return text
    return f"{text[:PAYLOAD_CHARS]}\n[The first {PAYLOAD_CHARS:,} of {whole_chars or len(text):,} characters.]"
