"""The one place that counts a session's errors."""

from collections.abc import Iterable
from uuid import UUID

from playground.models.events import ErrorEvent
from playground.models.sessions import Session


def errors_by_session(sessions: Iterable[Session]) -> dict[UUID, list[ErrorEvent]]:
    """Every error of each session, oldest first."""
    found: dict[UUID, list[ErrorEvent]] = {session.pk: [] for session in sessions}
    for error in ErrorEvent.objects.filter(session__in=found).order_by("seq"):
        found[error.session_id].append(error)
    return found


def errors_of(session: Session) -> list[ErrorEvent]:
    return errors_by_session([session])[session.pk]
