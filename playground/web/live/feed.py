"""Renders what a page lacks, from the log, with the partials that a page load uses."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.template.loader import render_to_string

from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.states import ACTIVE_TURN, EventKind, WaitsFor
from playground.models.events import Event
from playground.models.prepared import prepared
from playground.models.sessions import Part, Session
from playground.queries import sessions
from playground.queries.grants import allowances_of
from playground.queries.rows import rows_of
from playground.queries.sessions import session_of
from playground.queries.transcript import views_of
from playground.queries.usage import meter_of, meter_version
from playground.web.text.streaming import StreamingMarkdown


@dataclass(frozen=True)
class Region:
    """A part of the session page, other than its turns, that follows the log. A load and the socket share them."""

    template: str
    version: Callable[[Session, str], Any]
    """Cheap, and different whenever the region would look different."""
    context: Callable[[Session, str], dict[str, Any]]


def shown_config(session: Session, mode: str) -> AgentConfig:
    """What a message sent now, in this mode, would run with."""
    if mode == "build" and session.agent.draft is not None:
        return AgentConfig.model_validate(session.agent.draft)
    return (session.revision or session.agent.revision).config


def _dock(session: Session, mode: str) -> dict[str, Any]:
    rows = rows_of(sessions.waiting_calls(session))
    return {"waiting": rows, "approvals": [row for row in rows if row.call.waits_for == WaitsFor.APPROVAL]}


def _is_demo(session: Session, mode: str) -> bool:
    config = shown_config(session, mode)
    return config.model == DEMO and config.harness == NATIVE


@prepared
def _allowance_ids(session_id: UUID) -> QuerySet[Any, UUID]:
    return allowances_of(session_id).values_list("pk", flat=True)


REGIONS = (
    Region("dock/_dock.html", lambda session, _: sessions.dock_version(session.pk), _dock),
    Region(
        "allowances/_list.html",
        lambda session, _: _allowance_ids(session.pk),
        lambda session, _: {"allowances": list(allowances_of(session.pk))},
    ),
    Region(
        "queue/_queue.html",
        lambda session, _: sessions.queue_version(session.pk),
        lambda session, _: {"queued": list(sessions.queued_turns(session))},
    ),
    Region(
        "sessions/_actions.html",
        lambda session, _: (session.status == "idle", len(sessions.errors_of(session))),
        lambda session, _: {"errors": sessions.errors_of(session)},
    ),
    Region(
        "sessions/_meter.html",
        lambda session, _: meter_version(session.pk),
        lambda session, _: {"meter": meter_of(session)},
    ),
    Region("sessions/_demo.html", _is_demo, lambda session, mode: {"is_demo": _is_demo(session, mode)}),
)


def regions_context(session: Session, mode: str) -> dict[str, Any]:
    return {name: value for region in REGIONS for name, value in region.context(session, mode).items()}


@dataclass(frozen=True)
class Update:
    seq: int
    html: str
    streaming: dict[str, str]
    """The stored text of each part that is still open."""
    redrawn: set[str]
    """Those of them that `html` draws anew."""


@dataclass
class Feed:
    """One page's place in one session's log."""

    user: User
    session_id: UUID
    mode: str
    seq: int
    _versions: dict[str, Any] = field(default_factory=dict)

    def update(self) -> Update:
        # The seq is read before the rows, so a change in between is drawn now and again next time, and never missed.
        session = session_of(self.user, self.session_id)
        since, self.seq = min(self.seq, session.seq), session.seq
        context = {"session": session, "mode": self.mode, "user": self.user, "oob": True}
        fragments = [self._turns(session, since, context)]
        for region in REGIONS:
            version = region.version(session, self.mode)
            if region.template not in self._versions or self._versions[region.template] != version:
                self._versions[region.template] = version
                fragments.append(render_to_string(region.template, context | region.context(session, self.mode)))
        streaming = _streaming(session.pk)
        return Update(
            session.seq,
            "".join(fragments),
            {str(pk): text for pk, text, _ in streaming},
            {str(pk) for pk, _, changed in streaming if changed > since},
        )

    def _turns(self, session: Session, since: int, context: dict[str, Any]) -> str:
        events = _events_after(session.pk, since)
        changed = {turn_id for turn_id, kind, data in events if not _only_adds_text(kind, data)}
        views = views_of(sessions.started_turns(session).filter(pk__in=changed), since=since) if changed else []
        return render_to_string("turns/_changed.html", context | {"views": views}) if views else ""


@prepared
def _streaming(session_id: UUID) -> QuerySet[Part, tuple[UUID, str, int]]:
    parts = Part.objects.filter(turn__session=session_id, turn__status__in=ACTIVE_TURN, streaming=True)
    return parts.values_list("pk", "text", "changed")


@prepared
def _events_after(session_id: UUID, seq: int) -> QuerySet[Event, tuple[UUID, str, dict[str, Any]]]:
    return Event.objects.filter(session=session_id, seq__gt=seq).values_list("turn_id", "kind", "data")


def _only_adds_text(kind: str, data: dict[str, Any]) -> bool:
    return kind in (EventKind.TEXT, EventKind.REASONING) and data.get("offset", 0) > 0 and not data["last"]


class LiveTexts:
    """The streaming parts that one page is showing."""

    def __init__(self) -> None:
        self._texts: dict[str, StreamingMarkdown] = {}
        self._resting_until: dict[str, float] = {}

    def follow(self, update: Update) -> None:
        self._texts = {key: self._texts.get(key) or StreamingMarkdown("") for key in update.streaming}
        self._resting_until = {key: until for key, until in self._resting_until.items() if key in self._texts}
        for key, text in self._texts.items():
            text.receive(0, update.streaming[key])
            if key in update.redrawn:
                text.restart()
                self._resting_until.pop(key, None)

    def receive(self, key: str, offset: int, text: str) -> bool:
        """False if there is a gap, which the database can fill."""
        return key in self._texts and self._texts[key].receive(offset, text)

    async def frames(self) -> dict[str, Any]:
        now, frames = time.monotonic(), {}
        for key, text in self._texts.items():
            if text.has_news and self._resting_until.get(key, 0) <= now:
                frames[key] = text.quick_frame() or await asyncio.to_thread(text.frame)
                self._resting_until[key] = time.monotonic() + text.rest_seconds
        return frames

    def seconds_until_due(self) -> float | None:
        due = [self._resting_until.get(key, 0) for key, text in self._texts.items() if text.has_news]
        return max(0, min(due) - time.monotonic()) if due else None
