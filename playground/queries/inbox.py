"""Everything that needs one user, across agents: the inbox, and the news for desktop notifications."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Right

from playground.domain.states import LONG_TURN, TRIGGERED, TurnStatus, WaitsFor
from playground.models.events import ErrorEvent
from playground.models.sessions import IDLE, FailedRun, Part, Session, Turn
from playground.queries.rows import CallRow, rows_of
from playground.queries.sessions import calls_waiting_for, sessions_of

WHY_CHARS = 400
MOST_NEWS = 20
_ENDINGS: dict[str, str] = {TurnStatus.COMPLETED: "has finished.", TurnStatus.FAILED: "couldn't finish."}


@dataclass(frozen=True)
class Item:
    """A waiting call, which has a `row`, or a failed run."""

    id: UUID
    since: datetime
    session: Session
    turn: Turn
    row: CallRow | None = None
    why: str = ""
    """The last thing that the agent said before the call."""
    error: ErrorEvent | None = None

    @property
    def task(self) -> str:
        """A trigger's message is followed by paragraphs that only the model needs."""
        return self.turn.message.partition("\n\n")[0] if self.turn.idempotency_key == TRIGGERED else self.turn.message


def was_unattended(turn: Turn) -> bool:
    """For a turn that has ended. A test run reports to the turn that started it, and a replay to its own page."""
    if not turn.started_at or not turn.ended_at:
        return False
    unwatched = turn.idempotency_key == TRIGGERED or turn.ended_at - turn.started_at >= LONG_TURN
    return unwatched and not turn.session.parent_call_id and not turn.session.is_read_only


def ids_in_inbox(user: User) -> list[UUID]:
    """Only ids, as there may be thousands and a page shows a few."""
    calls = calls_waiting_for(user).values_list("created_at", "pk")
    failures = _failures_of(user).values_list("created_at", "pk")
    return [pk for _, pk in sorted([*calls, *failures], key=lambda found: found[0])]


def inbox_items(user: User, ids: list[UUID]) -> list[Item]:
    said = Part.objects.filter(turn=OuterRef("turn"), seq__lt=OuterRef("seq"), kind=Part.Kind.TEXT, discarded=False)
    last_said = said.order_by("-seq").values(end=Right("text", WHY_CHARS + 1))[:1]
    calls = list(
        calls_waiting_for(user).filter(pk__in=ids).select_related("session__root").annotate(why=Subquery(last_said))
    )
    items = [
        Item(call.pk, call.created_at, call.session.root or call.session, call.turn, row, _ending(call.why or ""))
        for call, row in zip(calls, rows_of(calls), strict=True)
    ]
    failures = list(_failures_of(user).filter(pk__in=ids).select_related("turn__session__agent"))
    logged = ErrorEvent.objects.filter(turn__in=[failure.turn_id for failure in failures]).order_by("seq")
    errors = {error.turn_id: error for error in logged}
    items += [
        Item(each.pk, each.created_at, each.turn.session, each.turn, error=errors.get(each.turn_id))
        for each in failures
    ]
    return sorted(items, key=lambda item: item.since)


def _failures_of(user: User) -> QuerySet[FailedRun]:
    """Less those that the user has taken up: by a retry, a rewind, a new message or archiving."""
    later = Turn.objects.filter(session=OuterRef("turn__session"), created_at__gt=OuterRef("created_at"))
    failures = FailedRun.objects.filter(turn__session__user=user, turn__status=TurnStatus.FAILED, turn__dropped="")
    return failures.filter(turn__session__archived=False).exclude(Exists(later))


def _ending(text: str) -> str:
    return f"…{text[-WHY_CHARS:].split(' ', 1)[-1]}" if len(text) > WHY_CHARS else text.strip()


def news_for(user: User) -> list[dict[str, object]]:
    """For `notifications.js`."""
    news = []
    for row in rows_of(calls_waiting_for(user).select_related("session__root").reverse()[:MOST_NEWS]):
        call, session = row.call, row.call.session
        need = f"your approval before {row.words.action}" if call.waits_for == WaitsFor.APPROVAL else "your answer"
        text = f"{session.agent.name} needs {need}."
        news.append(_news(f"{call.pk}:{call.waits_for}", session.root or session, text, session.active_at.timestamp()))
    last = Turn.objects.filter(session=OuterRef("pk"), ended_at__isnull=False, dropped="").order_by("-position")
    idle = sessions_of(user).filter(parent_call=None, status=IDLE).annotate(last=Subquery(last.values("pk")[:1]))
    turns = Turn.objects.filter(pk__in=list(idle.values_list("last", flat=True)[:MOST_NEWS]), status__in=_ENDINGS)
    for turn in turns.select_related("session__agent"):
        ending = "stopped at its limit." if turn.at_ceiling else _ENDINGS[turn.status]
        at = (turn.ended_at or turn.created_at).timestamp()
        news.append(_news(f"{turn.pk}:{at}", turn.session, f"{turn.session.agent.name} {ending}", at))
    return news


def _news(key: str, session: Session, text: str, at: float) -> dict[str, object]:
    """The key stays the same for as long as it is the same news."""
    return {"key": key, "at": at, "title": str(session), "body": text, "url": session.get_absolute_url()}
