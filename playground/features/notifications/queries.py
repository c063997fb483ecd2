"""Who may see a notifier, the words of its messages, and whether they arrive."""

from dataclasses import replace
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from playground.domain.conditions import Finding
from playground.domain.errors import or_not_found
from playground.domain.masking import Masker
from playground.domain.states import TurnStatus, WaitsFor
from playground.features.notifications.domain import MOST_LISTED, Message, Story, message_of
from playground.features.notifications.models import Notice, Notifier
from playground.models.calls import ToolCall
from playground.models.events import ErrorEvent
from playground.models.prepared import prepared
from playground.models.sessions import Turn
from playground.queries.agents import agents_of
from playground.queries.rows import masked_rows
from playground.queries.secrets import masker


def notifiers_for(user: User) -> QuerySet[Notifier]:
    """Staff manage everyone's. Others see, and can remove, those that tell of their own sessions."""
    notifiers = Notifier.objects.select_related("user", "secret").order_by("created_at")
    return notifiers if user.is_staff else notifiers.filter(user=user)


def notifier_of(user: User, notifier_id: UUID) -> Notifier:
    return or_not_found(notifiers_for(user).filter(pk=notifier_id).first(), "There is no such notifier.")


def due_notifier_ids() -> set[UUID]:
    return set(_due_at(timezone.now()))


@prepared
def _due_at(now: datetime) -> QuerySet[Notice, UUID]:
    return Notice.objects.filter(due_at__lte=now, notifier__free_at__lte=now).values_list("notifier", flat=True)


def link_to(notifier: Notifier, path: str) -> str:
    return f"{settings.PLAYGROUND_ORIGIN or notifier.origin}{path}"


def message_for(notifier: Notifier, notices: list[Notice]) -> Message:
    calls_by_turn: dict[UUID, list[UUID]] = {}
    # Waits come first, as a digest lists only a few.
    for notice in sorted(notices, key=lambda notice: notice.call_id is None):
        calls_by_turn.setdefault(notice.turn_id, []).extend([notice.call_id] if notice.call_id else [])
    listed, mask = list(calls_by_turn)[:MOST_LISTED], masker()
    turns = Turn.objects.select_related("session__agent", "session__root").in_bulk(listed)
    stories = [_story(notifier, turns[pk], calls_by_turn[pk], mask) for pk in listed]
    return message_of(stories, total=len(calls_by_turn), inbox=link_to(notifier, reverse("inbox")))


def _story(notifier: Notifier, turn: Turn, call_ids: list[UUID], mask: Masker) -> Story:
    session = turn.session.root or turn.session
    news, lines = _waits(notifier, call_ids, mask) if call_ids else _ending(notifier, turn)
    lines += [f"Session: {session}"] if notifier.include_detail else []
    headline = mask.text(f"{turn.session.agent.name} {news}")
    return Story(headline, [mask.text(line) for line in lines], link_to(notifier, session.get_absolute_url()))


def _waits(notifier: Notifier, call_ids: list[UUID], mask: Masker) -> tuple[str, list[str]]:
    calls = ToolCall.objects.filter(pk__in=call_ids).select_related("turn").order_by("seq")
    rows = masked_rows(calls[:MOST_LISTED], mask)
    lines = [
        " · ".join(filter(None, [row.sentence, row.gist, row.detail])) if notifier.include_detail else row.sentence
        for row in rows
    ]
    lines += [f"And {len(call_ids) - len(rows)} more"] if len(call_ids) > len(rows) else []
    only_asks = all(row.call.waits_for == WaitsFor.ANSWER for row in rows)
    return "needs your answer" if only_asks else "needs your approval", lines


def _ending(notifier: Notifier, turn: Turn) -> tuple[str, list[str]]:
    if turn.status != TurnStatus.FAILED:
        return "stopped at its limit" if turn.at_ceiling else "has finished", []
    error = ErrorEvent.objects.filter(turn=turn).order_by("seq").last()
    return "failed", [error.headline] if error and notifier.include_detail else []


@prepared
def _failing() -> QuerySet[Notifier]:
    return Notifier.objects.exclude(fault="").filter(user__is_active=True).select_related("user")


def findings() -> list[Finding]:
    """Each notifier whose latest message did not arrive."""
    found = []
    for notifier in _failing():
        finding = Finding(
            f"Notifications to {notifier.user.username} through {notifier.service} are not arriving",
            f"{notifier.fault} This clears when a message or a test gets through.",
            subject=str(notifier.pk),
            link=reverse("notifiers"),
            link_text="Notifications",
        )
        # Staff can mend it, and its user must know that silence means nothing.
        found.append(replace(finding, staff_only=True))
        if not notifier.user.is_staff:
            found += [replace(finding, agent_id=pk) for pk in agents_of(notifier.user).values_list("pk", flat=True)]
    return found
