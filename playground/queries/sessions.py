"""Sessions, their tabs, turns, calls and errors. They are private: another user's are not found."""

from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from playground.domain.errors import NotFound, or_not_found
from playground.domain.gate import Basis
from playground.domain.states import ACTIVE_TURN, CallState, EventKind, TurnStatus
from playground.domain.tools import Effect
from playground.models.calls import ToolCall
from playground.models.events import ErrorEvent, Event
from playground.models.prepared import prepared
from playground.models.sessions import IDLE, Session, Turn

MOST_RECENT = 30
RETRY = "retry"
"""The topic of the notice that Retry leaves."""


def sessions_of(user: User) -> QuerySet[Session]:
    """For lists, which leave out the sessions that hold replays."""
    return Session.objects.filter(user=user, replay_of=None).select_related("agent__head").order_by("-active_at")


def session_of(user: User, session_id: UUID) -> Session:
    return or_not_found(next(iter(_session(user.pk, UUID(str(session_id)))), None), "There is no such session.")


@prepared
def _session(user_id: int, session_id: UUID) -> QuerySet[Session]:
    return Session.objects.filter(user=user_id, pk=session_id).select_related("agent__head")


def turn_of(user: User, turn_id: UUID) -> Turn:
    return or_not_found(next(iter(_turn(user.pk, UUID(str(turn_id)))), None), "There is no such turn.")


@prepared
def _turn(user_id: int, turn_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(session__user=user_id, pk=turn_id).select_related("session__agent", "revision")


def call_of(user: User, call_id: UUID) -> ToolCall:
    call = ToolCall.objects.filter(session__user=user, pk=call_id).select_related("turn").first()
    return or_not_found(call, "There is no such call.")


def calls_of(user: User, call_ids: list[UUID]) -> list[ToolCall]:
    calls = list(ToolCall.objects.filter(session__user=user, pk__in=call_ids).order_by("created_at", "seq"))
    if len(calls) != len(set(call_ids)):
        raise NotFound("There is no such call.")
    return calls


def started_turns(session: Session) -> QuerySet[Turn]:
    """The transcript's turns, oldest first, rewound ones included."""
    return session.turns.filter(started_at__isnull=False).order_by("position")


def queued_turns(session: Session) -> QuerySet[Turn]:
    return session.turns.filter(status=TurnStatus.QUEUED).order_by("position")


@prepared
def queue_version(session_id: UUID) -> QuerySet[Turn, tuple[UUID, str, bool]]:
    queued = Turn.objects.filter(session=session_id, status=TurnStatus.QUEUED)
    return queued.order_by("position").values_list("pk", "message", "paused")


def due_turn_ids() -> list[UUID]:
    """Turns that a worker should be running now."""
    return list(Turn.objects.filter(status__in=ACTIVE_TURN, suspended=False).values_list("pk", flat=True))


def waiting_calls(session: Session) -> QuerySet[ToolCall]:
    """What the session's dock shows: its own calls, and those of the sessions that it started."""
    return _docked(session.pk).select_related("turn")


@prepared
def dock_version(session_id: UUID) -> QuerySet[ToolCall, tuple[UUID, int]]:
    return _docked(session_id).values_list("pk", "changed")


def _docked(session_id: UUID) -> QuerySet[ToolCall]:
    docked = Session.objects.filter(Q(pk=session_id) | Q(root=session_id))
    return ToolCall.objects.filter(session__in=docked, state=CallState.WAITING).order_by("created_at", "seq")


def calls_waiting_for(user: User) -> QuerySet[ToolCall]:
    calls = ToolCall.objects.filter(session__user=user, state=CallState.WAITING)
    return calls.select_related("turn", "session__agent").order_by("created_at", "seq")


def side_effects_from(turn: Turn) -> QuerySet[ToolCall]:
    """Calls that may have changed something, in this turn and those after it."""
    calls = turn.session.calls.filter(turn__position__gte=turn.position, turn__dropped="")
    calls = calls.exclude(basis=Basis.READ_ONLY)
    return calls.filter(effect=Effect.WRITE, started_at__isnull=False).select_related("turn").order_by("seq")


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


@prepared
def _unretried_errors(session_ids: list[UUID]) -> QuerySet[ErrorEvent]:
    """Oldest first, less the failures that have been retried."""
    notices = Event.objects.filter(session=OuterRef("session"), kind=EventKind.NOTICE, seq__gt=OuterRef("seq"))
    retried = Exists(notices.filter(turn=OuterRef("turn"), data__topic=RETRY))
    return ErrorEvent.objects.filter(session__in=session_ids).exclude(retried, data__source="system").order_by("seq")


def with_errors(user: User, sessions: list[Session]) -> list[tuple[Tab, list[ErrorEvent]]]:
    """The rows of a list of sessions."""
    errors: dict[UUID, list[ErrorEvent]] = {session.pk: [] for session in sessions}
    for error in _unretried_errors(list(errors)):
        errors[error.session_id].append(error)
    return [(tab, errors[tab.session.pk]) for tab in with_status(sessions, waiting_session_ids(user))]


def errors_of(session: Session) -> list[ErrorEvent]:
    return _unretried_errors([session.pk])


def count_with_retried(session: Session) -> int:
    """The API lists every error of each turn, and counts the same."""
    return ErrorEvent.objects.filter(session=session).count()
