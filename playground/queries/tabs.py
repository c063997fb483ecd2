"""Which sessions have a tab, and which of them need the user."""

from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from playground.domain.states import CallState, TurnStatus
from playground.models.calls import ToolCall
from playground.models.sessions import IDLE, Session
from playground.queries.sessions import sessions_of

MOST_RECENT = 30


@dataclass(frozen=True)
class Tab:
    session: Session
    status: str


def waiting_session_ids(user: User) -> set[UUID]:
    """Those whose dock shows something. A test run's request shows in the session that started it."""
    calls = ToolCall.objects.filter(session__user=user, state=CallState.WAITING)
    return {root or own for own, root in calls.values_list("session_id", "session__root_id")}


def with_status(sessions: list[Session], waiting: set[UUID]) -> list[Tab]:
    return [Tab(session, TurnStatus.WAITING if session.pk in waiting else session.status) for session in sessions]


def tabs_beside(current: Session, waiting: set[UUID]) -> list[Tab]:
    """The agent's open sessions in a steady order, pinned ones first. One that needs the user always has a tab."""
    own = Session.objects.filter(agent_id=current.agent_id, parent_call=None)
    opened = own.filter(archived=False, closed_tab=None)
    recent = list(opened.filter(revision=None).order_by("-active_at").values_list("pk", flat=True)[:MOST_RECENT])
    others = opened.filter(Q(pinned=True) | ~Q(status=IDLE)) | own.filter(pk__in=[*recent, *waiting])
    return with_status(sorted({current, *others}, key=lambda one: (not one.pinned, one.created_at)), waiting)


def neighbour_of(session: Session) -> Session | None:
    """The tab to show when this one goes."""
    sessions = [tab.session for tab in tabs_beside(session, set())]
    place = sessions.index(session)
    return next(iter(sessions[place + 1 :] + sessions[:place][::-1]), None)


def listed_sessions(user: User) -> QuerySet[Session]:
    """Without test runs, and without sessions in which nothing has happened."""
    sessions = sessions_of(user).filter(parent_call=None).exclude(seq=0, title="", pinned=False, archived=False)
    return sessions.order_by("-pinned", "-active_at")
