"""What a subscription does with a request, and the test that waits for one."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from playground.actions.calls import expect_late_result, give_late_result, still_running
from playground.bus.nudges import signal_user
from playground.domain.errors import Conflict, NotFound, Refusal, TooLarge, TooMany
from playground.domain.tools import LateResult, ToolResult
from playground.features.triggers.actions.deliveries import changing, deliver, skip, why_idle
from playground.features.triggers.domain.webhooks import BODY_BYTES, HookEvent, marked_as_data, verified_event
from playground.features.triggers.models import Delivery, Trigger
from playground.features.triggers.queries import calls_testing

MOST_QUEUED = 25
SAMPLE_CHARS = 20_000
_REFUSAL_GAP = timedelta(seconds=5)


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
        outcome = earlier or _take(current, event)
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


def _take(trigger: Trigger, event: HookEvent) -> Delivery | Refusal:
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
