"""Making and changing triggers."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from playground.actions.agents import lock_agent
from playground.actions.secrets import replace_secret, store_secret
from playground.bus.nudges import signal_user
from playground.domain.errors import Conflict, Invalid, TooMany
from playground.domain.text import storable, without_escapes
from playground.domain.tools import ToolResult
from playground.features.triggers.actions.deliveries import changing, end_tests, next_run, start_queued
from playground.features.triggers.domain.schedules import parse_schedule
from playground.features.triggers.domain.senders import SENDERS
from playground.features.triggers.domain.webhooks import checked_events, checked_secret, new_secret
from playground.features.triggers.models import Delivery, Trigger
from playground.features.triggers.queries import existing_triggers, triggers_of
from playground.models.agents import Agent, Revision

MOST_TRIGGERS = 50
NAME_CHARS = 100
MESSAGE_CHARS = 20_000
_EDITED = ["name", "message", "cron", "zone", "events", "sender"]


def new_trigger(agent: Agent, kind: str) -> Trigger:
    """Not stored yet. It is pinned to the agent's latest revision."""
    return Trigger(agent=agent, revision=agent.revision, kind=kind)


def fill_trigger(
    trigger: Trigger,
    *,
    name: str,
    message: str,
    cron: str = "",
    zone: str = "",
    events: Sequence[str] = (),
    sender: str = "",
) -> Trigger:
    """Check these values and set them, storing nothing."""
    trigger.name = " ".join(storable(without_escapes(name)).split())
    trigger.message = storable(message.replace("\r\n", "\n")).strip()
    for label, value, most in (("name", trigger.name, NAME_CHARS), ("message", trigger.message, MESSAGE_CHARS)):
        if not value:
            raise Invalid(f"The {label} is empty.")
        if len(value) > most:
            raise Invalid(f"The {label} can hold at most {most:,} characters.")
    if trigger.is_schedule:
        schedule = parse_schedule(storable(cron), storable(zone))
        trigger.cron, trigger.zone = schedule.cron, schedule.zone
    else:
        if sender not in SENDERS:
            raise Invalid(f"The sender must be one of {', '.join(filter(None, SENDERS))}, or blank for any.")
        trigger.events, trigger.sender = checked_events(events), sender
    _check_room(trigger)
    return trigger


def lock_trigger(trigger: Trigger) -> Trigger:
    """The trigger as it is now, and as it stays until the transaction ends. Its agent comes first, as in a save."""
    lock_agent(trigger.agent)
    with changing(trigger.pk) as stored:
        return stored


@transaction.atomic
def save_trigger(trigger: Trigger) -> Trigger:
    """Store what `fill_trigger` has set."""
    lock_agent(trigger.agent)
    _check_room(trigger)
    if trigger._state.adding:
        trigger.secret = None if trigger.is_schedule else store_secret(new_secret())
        trigger.next_run_at = next_run(trigger, timezone.now())
        trigger.save()
        signal_user(trigger.agent.user_id, "triggers")
        return trigger
    with changing(trigger.pk) as stored:
        retimed = stored.schedule != trigger.schedule
        for field in _EDITED:
            setattr(stored, field, getattr(trigger, field))
        if retimed:
            stored.next_run_at = next_run(stored, timezone.now())
        stored.save(update_fields=[*_EDITED, "next_run_at"])
    return stored


def set_paused(trigger: Trigger, *, paused: bool) -> Trigger:
    """Slots that pass during a pause are not made up for. Events that were queued before it are kept."""
    with changing(trigger.pk) as trigger:
        if trigger.paused != paused:
            trigger.paused = paused
            trigger.next_run_at = next_run(trigger, timezone.now())
            trigger.save(update_fields=["paused", "next_run_at"])
            start_queued(trigger)
    return trigger


def pin_trigger(trigger: Trigger, revision: Revision) -> None:
    with changing(trigger.pk) as trigger:
        trigger.revision = revision
        trigger.save(update_fields=["revision"])


def set_secret(trigger: Trigger, theirs: str | None = None) -> str:
    """The one that the sender issued, or else a new one of ours."""
    secret = new_secret() if theirs is None else checked_secret(theirs)
    with changing(trigger.pk) as trigger:
        if trigger.secret is None:
            raise Invalid("A schedule has no secret.")
        replace_secret(trigger.secret, secret)
        trigger.secret_is_theirs = theirs is not None
        trigger.save(update_fields=["secret_is_theirs"])
    return secret


def remove_trigger(trigger: Trigger) -> None:
    """The sessions that it has started go on."""
    with changing(trigger.pk) as trigger:
        secret, trigger.secret = trigger.secret, None
        trigger.removed_at, trigger.next_run_at = timezone.now(), None
        trigger.save(update_fields=["secret", "removed_at", "next_run_at"])
        if secret:
            secret.delete()
        queued = trigger.deliveries.filter(status=Delivery.Status.QUEUED)
        queued.update(status=Delivery.Status.SKIPPED, reason="The trigger was removed.")
        end_tests(trigger, ToolResult("The trigger was removed before an event came.", is_error=True))


def _check_room(trigger: Trigger) -> None:
    others = triggers_of(trigger.agent).exclude(pk=trigger.pk)
    if others.filter(name=trigger.name).exists():
        raise Conflict(f"This agent already has a trigger called “{trigger.name}”. Choose another name.")
    if others.count() >= MOST_TRIGGERS:
        raise TooMany(f"An agent can have at most {MOST_TRIGGERS} triggers. Remove one first.")


def pause_all_of(user: User) -> None:
    for trigger in existing_triggers().filter(agent__user=user):
        set_paused(trigger, paused=True)
        queued = trigger.deliveries.filter(status=Delivery.Status.QUEUED)
        queued.update(status=Delivery.Status.SKIPPED, reason="The agent's owner was deactivated.")
