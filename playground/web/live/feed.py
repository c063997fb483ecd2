"""Renders what a page lacks, from the log, with the partials that a page load uses."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.template.loader import render_to_string

from playground.domain.states import ACTIVE_TURN, EventKind
from playground.models.events import Event
from playground.models.prepared import prepared
from playground.models.sessions import Session
from playground.models.steps import Part
from playground.queries.sessions import session_of, started_turns
from playground.queries.transcript import views_of
from playground.web.live.regions import REGIONS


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
        views = views_of(started_turns(session).filter(pk__in=changed), since=since) if changed else []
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
