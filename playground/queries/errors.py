"""The one place that counts a session's errors."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from playground.domain.states import EventKind
from playground.models.events import ErrorEvent, Event
from playground.models.prepared import prepared
from playground.models.sessions import Session

RETRY = "retry"
"""The topic of the notice that Retry leaves."""


def errors_by_session(sessions: Iterable[Session]) -> dict[UUID, list[ErrorEvent]]:
    """The errors of each session, oldest first, less the failures that have been retried."""
    found: dict[UUID, list[ErrorEvent]] = {session.pk: [] for session in sessions}
    for error in _standing_errors(list(found)):
        found[error.session_id].append(error)
    return found


@prepared
def _standing_errors(session_ids: list[UUID]) -> QuerySet[ErrorEvent]:
    notices = Event.objects.filter(session=OuterRef("session"), kind=EventKind.NOTICE, seq__gt=OuterRef("seq"))
    retried = Exists(notices.filter(turn=OuterRef("turn"), data__topic=RETRY))
    return ErrorEvent.objects.filter(session__in=session_ids).exclude(retried, data__source="system").order_by("seq")


def errors_of(session: Session) -> list[ErrorEvent]:
    return errors_by_session([session])[session.pk]


def count_with_retried(session: Session) -> int:
    """The API lists every error of each turn, and counts the same."""
    return ErrorEvent.objects.filter(session=session).count()
