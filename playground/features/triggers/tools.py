"""The tools with which an agent lists, creates, pauses, removes and tests its own triggers."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from playground.domain.errors import Conflict, Invalid, TooMany, or_not_found
from playground.domain.tools import Effect, Preview, ToolResult, array, choice, integer, string
from playground.features.platform.queries import excerpt
from playground.features.platform.tools.operations import Plan, plan_to_run, text
from playground.features.platform.tools.results import OFFSET, PAGED, PART_CHARS, id_in, listing, result
from playground.features.triggers.actions import setup
from playground.features.triggers.actions.deliveries import SAMPLE_CHARS, start_test
from playground.features.triggers.domain.senders import SENDERS, SOURCES
from playground.features.triggers.domain.webhooks import MOST_EVENTS, marked_as_data
from playground.features.triggers.models import Delivery, Trigger
from playground.features.triggers.queries import deliveries_of, triggers_of
from playground.models.agents import Agent
from playground.toolsets.tool import Operation, TurnContext, declare

SHOWN_CHARS = 500
SCHEDULE, SUBSCRIPTION = Trigger.Kind.SCHEDULE.value, Trigger.Kind.SUBSCRIPTION.value
WAIT_SECONDS = 600
_NEW = {
    "name": text("A short name, not used by another of this agent's triggers.", setup.NAME_CHARS),
    "message": text("What the agent is told to do each time.", setup.MESSAGE_CHARS),
}
_ONE = {"name": text("One trigger's name or id."), **OFFSET}
_PINNED = "It is pinned to the latest saved revision, so use commit_revision first."


def trigger_named(agent: Agent, kind: str, name: str) -> Trigger:
    """With a blank `kind`, either will do."""
    triggers = triggers_of(agent).filter(kind=kind) if kind else triggers_of(agent)
    found = triggers.filter(name=" ".join(name.split())).first() or triggers.filter(pk__in=id_in(name)).first()
    lists = f"list_{kind}s" if kind else "list_schedules and list_subscriptions"
    return or_not_found(found, f"This agent has no {kind or 'trigger'} “{name}”. See them with {lists}.")


def trigger_facts(trigger: Trigger, *, whole: bool = False) -> dict[str, Any]:
    """Never the secret."""
    facts = {"id": trigger.pk, "name": trigger.name, "paused": trigger.paused, "revision": trigger.revision.number}
    facts["starts_with"] = trigger.message if whole else excerpt(trigger.message, SHOWN_CHARS)
    if trigger.is_schedule:
        return facts | {"cron": trigger.cron, "when": trigger.words, "next_runs": trigger.next_runs}
    facts |= {"sender": trigger.sender or "any", "events": trigger.events or "all"}
    facts["url"] = settings.PLAYGROUND_ORIGIN + trigger.hook_path
    facts["setup"] = f"The user finds the whole URL, the secret and the steps at {trigger.get_absolute_url()}"
    if trigger.refused_at:
        facts["last_refused"] = {"at": trigger.refused_at, "why": trigger.refused_why}
    return facts


@declare(
    Effect.READ,
    "List every kind of trigger that can start this agent, best match first, with examples and event names.",
    {},
    {"query": text("What should start it, such as 'a new GitHub issue'.", 500)},
)
def discover_triggers(context: TurnContext, query: str = "") -> ToolResult:
    words = set(re.findall(r"[a-z]{3,}", query.lower()))
    best_first = sorted(SOURCES, key=lambda source: -sum(word in str(source).lower() for word in words))
    return result(f"{len(SOURCES)} kinds", kinds=best_first)


@declare(
    Effect.READ,
    f"List the firings of this agent's triggers, newest first; query_spans has the runs that they started. {PAGED}",
    {},
    _ONE | {"delivery": text(f"Read this one's payload instead, {PART_CHARS:,} characters at a time from offset.")},
)
def list_deliveries(context: TurnContext, name: str = "", delivery: str = "", offset: int = 0) -> ToolResult:
    deliveries = deliveries_of(context.agent)
    if delivery:
        lacking = f"This agent has no delivery “{delivery}”. See them with list_deliveries."
        payload = or_not_found(deliveries.filter(pk__in=id_in(delivery)).first(), lacking).payload
        marked = marked_as_data(payload, offset=offset, most=PART_CHARS, rest="Go on with")
        return ToolResult(marked if payload else "This delivery has no stored payload.")
    if name:
        deliveries = deliveries.filter(trigger=trigger_named(context.agent, "", name))
    return listing(deliveries, offset, lambda page: list(map(_facts, page)), "delivery", "deliveries")


def _facts(delivery: Delivery) -> dict[str, Any]:
    facts = {"delivery": delivery.pk, "trigger": delivery.trigger.name, "at": delivery.created_at}
    facts |= {"event": delivery.event, "status": delivery.status, "reason": delivery.reason}
    if delivery.count > 1:
        facts["times_in_a_row"] = delivery.count
    if delivery.turn:
        facts |= {"run": delivery.turn.pk, "run_status": delivery.turn.status}
    return {name: value for name, value in facts.items() if value}


@declare(
    Effect.WRITE,
    f"Start a session of this agent at set times. {_PINNED}",
    _NEW | {"cron": text("Five fields, such as 0 9 * * 1-5.")},
    {"timezone": text("Such as Europe/Paris. Default UTC; ask the user if the hour matters.", 100)},
)
def create_schedule(context: TurnContext, **values: Any) -> Plan:
    return _create(context, SCHEDULE, zone=values.pop("timezone", ""), **values)


@declare(
    Effect.WRITE,
    "Start a session of this agent for each signed webhook request (discover_triggers lists the senders). "
    f"The user follows the steps on the trigger's page; you never see the secret. {_PINNED}",
    _NEW,
    {
        "events": array(
            string(), "Names from discover_triggers, such as issues.opened. Default: every event.", maxItems=MOST_EVENTS
        ),
        "sender": choice(filter(None, SENDERS), "Default: any."),
    },
)
def create_subscription(context: TurnContext, **values: Any) -> Plan:
    return _create(context, SUBSCRIPTION, **values)


def _create(context: TurnContext, kind: str, **values: Any) -> Plan:
    try:
        trigger = setup.fill_trigger(setup.new_trigger(context.agent, kind), **values)
    except Invalid as error:
        raise Invalid(f"{error} discover_triggers has examples.") from None
    except (Conflict, TooMany) as error:
        raise Conflict(f"{error} See them with list_schedules and list_subscriptions.") from None
    note = "starts a session each time"
    if trigger.is_schedule:
        note += f", first on {trigger.schedule.local(trigger.schedule.runs_after(timezone.now())[0])}"
    plan = Plan(Preview(subject=trigger.words, note=note), lambda _: _told(setup.save_trigger(trigger)))
    return plan_to_run(context, trigger.revision, plan)


@declare(
    Effect.WRITE,
    "Wait for one real event on a subscription, paused or not, without running the agent on it. Tell the user "
    f"first to send one. Gives the first {SAMPLE_CHARS:,} characters of its payload; list_deliveries has the rest.",
    {"name": text("Its name or id, from list_subscriptions.")},
    {"seconds": integer(f"How long to wait. Default {WAIT_SECONDS}.", minimum=1, maximum=86_400)},
    name="test_subscription",
)
def wait_for_event(context: TurnContext, name: str, seconds: int = WAIT_SECONDS) -> Plan:
    trigger = trigger_named(context.agent, SUBSCRIPTION, name)
    wait = partial(start_test, trigger, context.session.pk, seconds=seconds)
    return Plan(_preview(trigger, "takes its next event, which will start no session"), wait)


def _operations_on(kind: str, noun: str, listed: str) -> list[Operation]:
    named = {"name": text(f"Its name or id, from list_{kind}s.")}
    cut = f"Messages are cut at {SHOWN_CHARS} characters unless you give a name."

    @declare(Effect.READ, f"List this agent's {listed}. {PAGED} {cut}", {}, _ONE, name=f"list_{kind}s")
    def list_all(context: TurnContext, name: str = "", offset: int = 0) -> ToolResult:
        if name:
            return result(**trigger_facts(trigger_named(context.agent, kind, name), whole=True))
        triggers = triggers_of(context.agent).filter(kind=kind)
        return listing(triggers, offset, lambda page: list(map(trigger_facts, page)), noun, f"{noun}s")

    def switch(paused: bool, context: TurnContext, name: str) -> Plan:
        trigger = trigger_named(context.agent, kind, name)
        if trigger.paused == paused:
            raise Conflict(f"“{trigger}” is {'paused already' if paused else 'not paused'}. See list_{kind}s.")
        preview = _preview(trigger, "" if paused else f"runs {trigger.revision}")
        plan = Plan(preview, lambda _: _told(setup.set_paused(trigger, paused=paused)))
        return plan if paused else plan_to_run(context, trigger.revision, plan)

    def remove(context: TurnContext, name: str) -> Plan:
        def perform(_: UUID) -> ToolResult:
            setup.remove_trigger(trigger)
            return result(removed=trigger.name)

        trigger = trigger_named(context.agent, kind, name)
        return Plan(_preview(trigger, "can't be undone"), perform)

    writes: list[tuple[str, str, Callable[..., Plan]]] = [
        ("pause", f"Stop a {kind} from firing until resume_{kind}.", partial(switch, True)),
        ("resume", f"Let a paused {kind} fire again. What it missed is not made up for.", partial(switch, False)),
        ("remove", f"Remove a {kind} for good. To stop it for a while, use pause_{kind}.", remove),
    ]
    return [list_all, *(declare(Effect.WRITE, says, named, name=f"{verb}_{kind}")(work) for verb, says, work in writes)]


def _preview(trigger: Trigger, note: str) -> Preview:
    return Preview(subject=f"{trigger.name}: {trigger.words}", note=note)


def _told(trigger: Trigger) -> ToolResult:
    return result("" if trigger.paused else trigger.words, link=trigger.get_absolute_url(), **trigger_facts(trigger))


OPERATIONS = [
    *(discover_triggers, list_deliveries, create_schedule, create_subscription, wait_for_event),
    *_operations_on(SCHEDULE, "schedule", "schedules, with their next runs"),
    *_operations_on(SUBSCRIPTION, "trigger", "webhook subscriptions, with the last request that each refused"),
]
