"""A firing's way to its session, from a schedule that is due or from a signed request.

A delivery, its session and its turn are stored in one transaction, under the trigger's lock and a unique key. So
each starts exactly once, however many workers look. Locks go agent, trigger, session, and never the other way.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from playground.actions.calls import expect_late_result, give_late_result, still_running
from playground.actions.queue import send_message
from playground.actions.sessions import create_session
from playground.bus.nudges import signal_user
from playground.domain.errors import Conflict, NotFound, Refusal, TooLarge, TooMany
from playground.domain.states import ACTIVE_TURN, TRIGGERED
from playground.domain.tools import LateResult, ToolResult
from playground.features.triggers.domain.webhooks import BODY_BYTES, HookEvent, marked_as_data, verified_event
from playground.features.triggers.models import Delivery, Trigger
from playground.features.triggers.queries import calls_testing, existing_triggers
from playground.models.prepared import prepared
from playground.models.sessions import Session, Turn

AT_ONCE = {Trigger.Kind.SCHEDULE.value: 1, Trigger.Kind.SUBSCRIPTION.value: 3}
"""How many of one trigger's turns may be unfinished."""
logger = logging.getLogger(__name__)
UNFINISHED = "Its last session had not finished."
MOST_QUEUED = 25
SAMPLE_CHARS = 20_000
_REFUSAL_GAP = timedelta(seconds=5)


@contextmanager
def changing(trigger_id: UUID) -> Iterator[Trigger]:
    with transaction.atomic():
        trigger = existing_triggers().select_for_update(no_key=True).filter(pk=trigger_id).first()
        if trigger is None:
            raise NotFound("This trigger has been removed.")
        yield trigger
        signal_user(trigger.agent.user_id, "triggers")


def why_idle(trigger: Trigger) -> str:
    """Why it may start nothing at all for now, or ""."""
    if trigger.paused:
        return "The trigger is paused."
    if trigger.agent.archived:
        return "The agent is archived."
    return "" if trigger.agent.user.is_active else "The agent's owner has been deactivated."


def room_in(trigger: Trigger) -> int:
    return max(0, AT_ONCE[trigger.kind] - trigger.deliveries.filter(turn__status__in=ACTIVE_TURN).count())


def deliver(trigger: Trigger, key: str, event: str, payload: str = "") -> Delivery:
    """The trigger must be locked."""
    delivery = trigger.deliveries.create(key=key, event=event, payload=payload, status=Delivery.Status.QUEUED)
    start_queued(trigger)
    delivery.refresh_from_db(fields=["status", "turn"])
    return delivery


def skip(trigger: Trigger, event: str, reason: str) -> None:
    """The trigger must be locked. Skips in a row share a delivery, or the log would pile up in the sessions' stead."""
    last = trigger.deliveries.order_by("-created_at").values("pk")[:1]
    alike = Delivery.objects.filter(pk__in=last, status=Delivery.Status.SKIPPED, reason=reason)
    if not alike.update(count=F("count") + 1, event=event, created_at=timezone.now()):
        trigger.deliveries.create(event=event, status=Delivery.Status.SKIPPED, reason=reason)


def start_queued(trigger: Trigger) -> None:
    """The trigger must be locked."""
    if why_idle(trigger):
        return
    for delivery in trigger.deliveries.filter(status=Delivery.Status.QUEUED).order_by("created_at")[: room_in(trigger)]:
        title = f"{trigger.name} · {delivery.event}" if delivery.event else trigger.name
        session = create_session(trigger.agent, title=title[:200], revision=trigger.revision)
        delivery.turn = send_message(session, _message(trigger, delivery), key=TRIGGERED)
        delivery.status = Delivery.Status.STARTED
        delivery.save(update_fields=["turn", "status"])


@prepared
def _with_a_queue() -> QuerySet[Trigger]:
    queued = Delivery.objects.filter(status=Delivery.Status.QUEUED).values("trigger_id")
    return existing_triggers().filter(pk__in=queued).select_related("agent__user")


def release_deliveries() -> None:
    """Makes up for a process that died between a turn's end and the start of the next delivery."""
    for trigger in _with_a_queue():
        if not why_idle(trigger) and room_in(trigger):
            _release(trigger.pk)


def after_turn(turn: Turn) -> None:
    if turn.idempotency_key == TRIGGERED:
        for trigger_id in Delivery.objects.filter(turn=turn).values_list("trigger_id", flat=True):
            transaction.on_commit(partial(_release, trigger_id), robust=True)


def _release(trigger_id: UUID) -> None:
    with suppress(NotFound), changing(trigger_id) as trigger:
        start_queued(trigger)


def _message(trigger: Trigger, delivery: Delivery) -> str:
    if trigger.is_schedule:
        return f"{trigger.message}\n\n[Started by the schedule “{trigger.name}”, which was due on {delivery.event}.]"
    named = f", on the event {delivery.event}" if delivery.event else ""
    rest = f"If you have list_deliveries, it has the rest: delivery={delivery.pk},"
    data = marked_as_data(delivery.payload, rest=rest)
    return f"{trigger.message}\n\n[Started by the trigger “{trigger.name}”{named}.]\n\n{data}"


def forget_payloads(session: Session) -> None:
    """The delivery stays, so that its event is still known as a replay."""
    Delivery.objects.filter(turn__session=session).update(payload="")


def forget_loose_payloads(before: datetime) -> None:
    loose = Delivery.objects.filter(created_at__lt=before, turn=None).exclude(status=Delivery.Status.QUEUED)
    loose.exclude(payload="").update(payload="")


def fire_due_schedules(now: datetime | None = None) -> None:
    now = now or timezone.now()
    for trigger_id in list(existing_triggers().filter(next_run_at__lte=now).values_list("pk", flat=True)):
        try:
            with suppress(NotFound):
                _fire(trigger_id, now)
        except Exception:  # one schedule must not hold up everyone else's
            logger.exception("Schedule %s could not fire", trigger_id)


def next_run(trigger: Trigger, now: datetime) -> datetime | None:
    runs = trigger.schedule.runs_after(now, 1) if trigger.is_schedule and not trigger.paused else []
    return runs[0] if runs else None


def _fire(trigger_id: UUID, now: datetime) -> None:
    with changing(trigger_id) as trigger:
        slot = trigger.next_run_at
        if slot is None or slot > now:
            return  # another worker was first
        # Counted from now and not from the slot, so that after downtime it fires once.
        trigger.next_run_at = next_run(trigger, now)
        trigger.save(update_fields=["next_run_at"])
        key, due = slot.isoformat(), trigger.schedule.local(slot)
        if reason := why_idle(trigger) or ("" if room_in(trigger) else UNFINISHED):
            skip(trigger, due, reason)
        elif not trigger.deliveries.filter(key=key).exists():  # the system's clock may have been set back
            deliver(trigger, key, due)


def receive(trigger: Trigger, headers: Mapping[str, str], body: bytes) -> tuple[dict[str, object], int]:
    """The answer for the sender, and its status."""
    assert trigger.secret is not None
    try:
        if len(body) > BODY_BYTES:
            raise TooLarge(f"The body is larger than {BODY_BYTES:,} bytes.")
        event = verified_event(trigger.secret.reveal(), headers, body, trigger.sent_by.headers)
    except Refusal as refusal:
        _note_refusal(trigger, str(refusal))
        raise
    with changing(trigger.pk) as current:
        if earlier := _already_taken(current, event):
            _note_refusal(current, "This event had come before, so it was acknowledged and started nothing.")
        outcome = earlier or _take_event(current, event)
    if isinstance(outcome, Refusal):
        raise outcome  # only now, as the skip has to commit
    if event.challenge:
        return {"challenge": event.challenge}, 200
    status, code = ("duplicate", 200) if earlier else (outcome.status, event.status)
    return {"delivery": outcome.pk, "status": status}, code


def start_test(trigger: Trigger, session_id: UUID, call_id: UUID, *, seconds: int) -> LateResult:
    too_late = (
        f"No signed event came within {seconds} seconds. list_subscriptions shows the last request that was refused, "
        "and list_deliveries the events that were ignored."
    )
    with still_running(session_id, call_id) as call:
        return expect_late_result(
            call, LateResult(seconds, too_late, trigger.get_absolute_url()), trigger=str(trigger.pk)
        )


def end_tests(trigger: Trigger, result: ToolResult) -> bool:
    """Whether any test was still waiting."""
    ended = False
    for call in calls_testing(trigger):
        with suppress(NotFound):
            ended |= give_late_result(call, result)
    return ended


def _already_taken(trigger: Trigger, event: HookEvent) -> Delivery | None:
    """An event that started nothing gives up its key, so that it can be sent again once the filter is mended."""
    earlier = trigger.deliveries.filter(key=event.key).defer("payload").first()
    if earlier is None:
        return None
    # Some senders don't sign the event's name, so a known body under another name is a replay dressed up.
    if earlier.status in (Delivery.Status.STARTED, Delivery.Status.QUEUED) or earlier.event not in ("", event.name):
        return earlier
    trigger.deliveries.filter(pk=earlier.pk).update(key="")
    return None


def _take_event(trigger: Trigger, event: HookEvent) -> Delivery | Refusal:
    wanted = event.is_among(trigger.events) or event.is_ping
    if wanted and (tested := _hand_to_tests(trigger, event)):
        return tested
    if event.is_ping or not wanted:
        unwanted = f"The trigger takes only {', '.join(trigger.events)}, and this event is {event.name or 'unnamed'}."
        reason = "It only checks the connection, which works." if event.is_ping else unwanted
        return trigger.deliveries.create(key=event.key, event=event.name, status=Delivery.Status.IGNORED, reason=reason)
    # A skip keeps no key, so the sender can try the same event again later.
    if reason := why_idle(trigger):
        skip(trigger, event.name, reason)
        return Conflict(reason)
    if trigger.deliveries.filter(status=Delivery.Status.QUEUED).count() >= MOST_QUEUED:
        reason = f"{MOST_QUEUED} events were already queued behind unfinished sessions."
        skip(trigger, event.name, reason)
        return TooMany(f"{reason} Send it again later.")
    return deliver(trigger, event.key, event.name, event.payload)


def _hand_to_tests(trigger: Trigger, event: HookEvent) -> Delivery | None:
    delivery = Delivery(trigger=trigger, key=event.key, event=event.name, payload=event.payload)
    rest = f"list_deliveries has the rest: delivery={delivery.pk},"
    sample = marked_as_data(event.payload, most=SAMPLE_CHARS, rest=rest)
    named = f" ({event.name})" if event.name else ""
    if not end_tests(trigger, ToolResult(f"A signed event came{named}. The agent was not run on it.\n{sample}")):
        return None
    delivery.status, delivery.reason = Delivery.Status.TESTED, "It went to a test, so the agent was not run."
    delivery.save()
    return delivery


def _note_refusal(trigger: Trigger, why: str) -> None:
    """Anyone can send a request, so a flood of the same bad one must not become a flood of writes."""
    now = timezone.now()
    if trigger.refused_at is None or why != trigger.refused_why or now - trigger.refused_at > _REFUSAL_GAP:
        Trigger.objects.filter(pk=trigger.pk).update(refused_at=now, refused_why=why)
        signal_user(trigger.agent.user_id, "triggers")
