"""Keeps trouble in front of the user: the banner's conditions, and the failures of unattended turns."""

import hashlib
from collections.abc import Iterable
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from playground.bus.nudges import signal_user
from playground.domain.conditions import Finding
from playground.domain.states import TurnStatus
from playground.domain.text import storable, without_escapes
from playground.models.agents import Agent, Condition
from playground.models.prepared import prepared
from playground.models.sessions import FailedRun, Turn
from playground.queries.inbox import was_unattended

_WORDS = ("headline", "detail", "link", "link_text")
LONGEST_TEXT = 2000


def set_conditions(source: str, findings: Iterable[Finding]) -> None:
    """Make these all of one check's conditions. When nothing has changed, nothing is written and no page is told."""
    found = {row.fingerprint: row for row in (_row(source, finding) for finding in findings)}
    stored = {row.fingerprint: row for row in _stored(source)}
    gone = [row for fingerprint, row in stored.items() if fingerprint not in found]
    changed = [row for fingerprint, row in found.items() if _words(row) != _words(stored.get(fingerprint))]
    if not gone and not changed:
        return
    with transaction.atomic():
        Condition.objects.filter(pk__in=[row.pk for row in gone]).delete()
        # An agent may have been deleted while the check ran.
        agents = {None, *Agent.objects.filter(pk__in=[row.agent_id for row in changed]).values_list("pk", flat=True)}
        # Another machine may store the same finding at the same moment. The earlier "since" stays.
        Condition.objects.bulk_create(
            [row for row in changed if row.agent_id in agents],
            update_conflicts=True,
            unique_fields=["source", "fingerprint"],
            update_fields=_WORDS,
        )
        _announce([*gone, *changed])


def clear_other_sources(sources: Iterable[str]) -> None:
    """A check that an upgrade took away can't clear its own conditions, and nobody can dismiss them."""
    for source in set(_sources()) - set(sources):
        set_conditions(source, [])


@prepared
def _stored(source: str) -> QuerySet[Condition]:
    return Condition.objects.filter(source=source)


@prepared
def _sources() -> QuerySet[Condition, str]:
    return Condition.objects.values_list("source", flat=True)


def _row(source: str, finding: Finding) -> Condition:
    identity = repr((str(finding.agent_id), finding.staff_only, finding.subject))
    return Condition(
        source=source,
        fingerprint=hashlib.sha256(identity.encode()).hexdigest(),
        agent_id=finding.agent_id,
        staff_only=finding.staff_only,
        since=finding.since or timezone.now(),
        **{name: storable(without_escapes(getattr(finding, name)))[:LONGEST_TEXT] for name in _WORDS},
    )


def _words(row: Condition | None) -> list[str]:
    return [getattr(row, name) for name in _WORDS] if row else []


def _announce(rows: list[Condition]) -> None:
    users: QuerySet[User] = User.objects.filter(is_active=True)
    if all(row.agent_id for row in rows):
        users = users.filter(agents__in=[row.agent_id for row in rows]).distinct()
    for user_id in users.values_list("pk", flat=True):
        signal_user(user_id, "conditions")


def note_failure(turn: Turn) -> None:
    if turn.status == TurnStatus.FAILED and was_unattended(turn):
        # A new row after a retry, so that a Dismiss meant for the earlier failure can't hide this one.
        FailedRun.objects.filter(turn=turn).delete()
        FailedRun.objects.create(turn=turn)


def dismiss_failure(user: User, failure_id: UUID) -> None:
    """One that is gone already is no error: another tab was first."""
    FailedRun.objects.filter(pk=failure_id, turn__session__user=user).delete()
    signal_user(user.pk, "sessions")
