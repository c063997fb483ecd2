"""The tools with which an agent lists, creates, pauses, removes and tests its own triggers."""

import re
from functools import partial
from typing import Any

from django.conf import settings
from django.utils import timezone

from playground.domain.errors import Conflict, Invalid, NotFound, TooMany
from playground.domain.tools import LateResult, Preview, ToolResult, array, choice, integer, string
from playground.features.platform.queries import excerpt
from playground.features.platform.tools.operations import Operation, Plan, plan_to_run, text, tool_for
from playground.features.platform.tools.results import OFFSET, PAGED, PART_CHARS, id_in, listing, result
from playground.features.triggers.actions.hooks import SAMPLE_CHARS, start_test
from playground.features.triggers.actions.setup import (
    MESSAGE_CHARS,
    NAME_CHARS,
    fill_trigger,
    new_trigger,
    remove_trigger,
    save_trigger,
    set_paused,
)
from playground.features.triggers.domain.marking import marked_as_data
from playground.features.triggers.domain.senders import SENDERS, SOURCES
from playground.features.triggers.domain.webhooks import MOST_EVENTS
from playground.features.triggers.models import Delivery, Trigger
from playground.features.triggers.queries import deliveries_of, triggers_of
from playground.models.agents import Agent
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext

SHOWN_CHARS = 500
SCHEDULE, SUBSCRIPTION = Trigger.Kind.SCHEDULE.value, Trigger.Kind.SUBSCRIPTION.value
WAIT_SECONDS = 600
_NEW = {
    "name": text("A short name, not used by another of this agent's triggers.", NAME_CHARS),
    "message": text("What the agent is told to do each time.", MESSAGE_CHARS),
}
_PINNED = "It is pinned to the latest saved revision, so use commit_revision first."


def trigger_named(agent: Agent, kind: str, name: str) -> Trigger:
    """With a blank `kind`, either will do."""
    triggers = triggers_of(agent).filter(kind=kind) if kind else triggers_of(agent)
    found = triggers.filter(name=" ".join(name.split())).first() or triggers.filter(pk__in=id_in(name)).first()
    if found is None:
        lists = f"list_{kind}s" if kind else "list_schedules and list_subscriptions"
        raise NotFound(f"This agent has no {kind or 'trigger'} “{name}”. See them with {lists}.")
    return found


def trigger_facts(trigger: Trigger, *, whole: bool = False) -> dict[str, Any]:
    """Never the secret."""
    facts = {"id": trigger.pk, "name": trigger.name, "paused": trigger.paused, "revision": trigger.revision.number}
    facts["starts_with"] = trigger.message if whole else excerpt(trigger.message, SHOWN_CHARS)
    if trigger.is_schedule:
        return facts | {"cron": trigger.cron, "when": trigger.words, "next_runs": trigger.next_runs}
    facts |= {
        "sender": trigger.sender or "any",
        "events": trigger.events or "all",
        "url": settings.PLAYGROUND_ORIGIN + trigger.hook_path,
    }
    facts["setup"] = f"The user finds the whole URL, the secret and the steps at {trigger.get_absolute_url()}"
    if trigger.refused_at:
        facts["last_refused"] = {"at": trigger.refused_at, "why": trigger.refused_why}
    return facts


def _discover(context: TurnContext, call: RunningCall) -> ToolResult:
    words = set(re.findall(r"[a-z]{3,}", call.arguments.get("query", "").lower()))
    best_first = sorted(SOURCES, key=lambda source: -sum(word in str(source).lower() for word in words))
    return result(f"{len(SOURCES)} kinds", kinds=best_first)


def _list(kind: str, nouns: tuple[str, str], context: TurnContext, call: RunningCall) -> ToolResult:
    if name := call.arguments.get("name"):
        return result(**trigger_facts(trigger_named(context.agent, kind, name), whole=True))
    triggers = triggers_of(context.agent).filter(kind=kind)
    return listing(triggers, call.arguments, lambda page: [trigger_facts(trigger) for trigger in page], nouns)


def _list_deliveries(context: TurnContext, call: RunningCall) -> ToolResult:
    deliveries = deliveries_of(context.agent)
    if wanted := call.arguments.get("delivery"):
        if (delivery := deliveries.filter(pk__in=id_in(wanted)).first()) is None:
            raise NotFound(f"This agent has no delivery “{wanted}”. See them with list_deliveries.")
        offset = int(call.arguments.get("offset", 0))
        payload = marked_as_data(delivery.payload, offset=offset, most=PART_CHARS, rest="Go on with")
        return ToolResult(payload if delivery.payload else "This delivery has no stored payload.")
    if name := call.arguments.get("name"):
        deliveries = deliveries.filter(trigger=trigger_named(context.agent, "", name))
    return listing(deliveries, call.arguments, lambda page: list(map(_facts, page)), ("delivery", "deliveries"))


def _facts(delivery: Delivery) -> dict[str, Any]:
    facts = {"delivery": delivery.pk, "trigger": delivery.trigger.name, "at": delivery.created_at}
    facts |= {"event": delivery.event, "status": delivery.status, "reason": delivery.reason}
    if delivery.count > 1:
        facts["times_in_a_row"] = delivery.count
    if delivery.turn:
        facts |= {"run": delivery.turn.pk, "run_status": delivery.turn.status}
    return {name: value for name, value in facts.items() if value}


def _filled(kind: str, context: TurnContext, arguments: Arguments) -> Trigger:
    values = {"zone" if name == "timezone" else name: value for name, value in arguments.items()}
    try:
        return fill_trigger(new_trigger(context.agent, kind), **values)
    except Invalid as error:
        raise Invalid(f"{error} discover_triggers has examples.") from None
    except (Conflict, TooMany) as error:
        raise Conflict(f"{error} See them with list_schedules and list_subscriptions.") from None


def _plan_create(kind: str, context: TurnContext, arguments: Arguments) -> Plan:
    trigger = _filled(kind, context, arguments)
    note = "starts a session each time"
    if trigger.is_schedule:
        note += f", first on {trigger.schedule.local(trigger.schedule.runs_after(timezone.now())[0])}"
    return plan_to_run(context, trigger.revision, Preview(subject=trigger.words, note=note))


def _create(kind: str, context: TurnContext, call: RunningCall) -> ToolResult:
    return _told(save_trigger(_filled(kind, context, call.arguments)))


def _plan_pause(kind: str, paused: bool, context: TurnContext, arguments: Arguments) -> Plan:
    trigger = trigger_named(context.agent, kind, arguments["name"])
    if trigger.paused == paused:
        raise Conflict(f"“{trigger}” is {'paused already' if paused else 'not paused'}. See list_{kind}s.")
    preview = _preview(trigger, "" if paused else f"runs {trigger.revision}")
    return Plan(preview) if paused else plan_to_run(context, trigger.revision, preview)


def _pause(kind: str, paused: bool, context: TurnContext, call: RunningCall) -> ToolResult:
    return _told(set_paused(trigger_named(context.agent, kind, call.arguments["name"]), paused=paused))


def _plan_plainly(kind: str, note: str, context: TurnContext, arguments: Arguments) -> Plan:
    return Plan(_preview(trigger_named(context.agent, kind, arguments["name"]), note))


def _remove(kind: str, context: TurnContext, call: RunningCall) -> ToolResult:
    trigger = trigger_named(context.agent, kind, call.arguments["name"])
    remove_trigger(trigger)
    return result(removed=trigger.name)


def _test(context: TurnContext, call: RunningCall) -> LateResult:
    trigger = trigger_named(context.agent, SUBSCRIPTION, call.arguments["name"])
    return start_test(trigger, context.session.pk, call.id, seconds=int(call.arguments.get("seconds", WAIT_SECONDS)))


def _preview(trigger: Trigger, note: str) -> Preview:
    return Preview(subject=f"{trigger.name}: {trigger.words}", note=note)


def _told(trigger: Trigger) -> ToolResult:
    return result("" if trigger.paused else trigger.words, link=trigger.get_absolute_url(), **trigger_facts(trigger))


def _name(kind: str) -> dict[str, object]:
    return {"name": text(f"Its name or id, from list_{kind}s.")}


def _changes(kind: str) -> list[Operation]:
    verbs = [
        ("pause", f"Stop a {kind} from firing until resume_{kind}.", True),
        ("resume", f"Let a paused {kind} fire again. What it missed is not made up for.", False),
    ]
    return [
        *(
            Operation(
                f"{verb}_{kind}",
                description,
                partial(_pause, kind, paused),
                _name(kind),
                ("name",),
                partial(_plan_pause, kind, paused),
            )
            for verb, description, paused in verbs
        ),
        Operation(
            f"remove_{kind}",
            f"Remove a {kind} for good. To stop it for a while, use pause_{kind}.",
            partial(_remove, kind),
            _name(kind),
            ("name",),
            partial(_plan_plainly, kind, "can't be undone"),
        ),
    ]


_ONE = {"name": text("One trigger's name or id."), **OFFSET}
_CUT = f"Messages are cut at {SHOWN_CHARS} characters unless you give a name."
OPERATIONS = [
    Operation(
        "discover_triggers",
        "List every kind of trigger that can start this agent, best match first, with examples and event names.",
        _discover,
        {"query": text("What should start it, such as 'a new GitHub issue'.", 500)},
    ),
    Operation(
        "list_schedules",
        f"List this agent's schedules, with their next runs. {PAGED} {_CUT}",
        partial(_list, "schedule", ("schedule", "schedules")),
        _ONE,
    ),
    Operation(
        "list_subscriptions",
        f"List this agent's webhook subscriptions, with the last request that each refused. {PAGED} {_CUT}",
        partial(_list, "subscription", ("trigger", "triggers")),
        _ONE,
    ),
    Operation(
        "list_deliveries",
        f"List the firings of this agent's triggers, newest first; query_spans has the runs that they started. {PAGED}",
        _list_deliveries,
        _ONE | {"delivery": text(f"Read this one's payload instead, {PART_CHARS:,} characters at a time from offset.")},
    ),
    Operation(
        "create_schedule",
        f"Start a session of this agent at set times. {_PINNED}",
        partial(_create, SCHEDULE),
        _NEW
        | {
            "cron": text("Five fields, such as 0 9 * * 1-5."),
            "timezone": text("Such as Europe/Paris. Default UTC; ask the user if the hour matters.", 100),
        },
        ("name", "cron", "message"),
        partial(_plan_create, SCHEDULE),
    ),
    Operation(
        "create_subscription",
        "Start a session of this agent for each signed webhook request (discover_triggers lists the senders). "
        f"The user follows the steps on the trigger's page; you never see the secret. {_PINNED}",
        partial(_create, SUBSCRIPTION),
        _NEW
        | {
            "events": array(
                string(),
                "Names from discover_triggers, such as issues.opened. Default: every event.",
                maxItems=MOST_EVENTS,
            ),
            "sender": choice(filter(None, SENDERS), "Default: any."),
        },
        ("name", "message"),
        partial(_plan_create, SUBSCRIPTION),
    ),
    *_changes(SCHEDULE),
    *_changes(SUBSCRIPTION),
    Operation(
        "test_subscription",
        "Wait for one real event on a subscription, paused or not, without running the agent on it. Tell the user "
        f"first to send one. Gives the first {SAMPLE_CHARS:,} characters of its payload; list_deliveries has the rest.",
        _test,
        _name(SUBSCRIPTION)
        | {"seconds": integer(f"How long to wait. Default {WAIT_SECONDS}.", minimum=1, maximum=86_400)},
        ("name",),
        partial(_plan_plainly, SUBSCRIPTION, "takes its next event, which will start no session"),
    ),
]


async def tools(context: TurnContext) -> list[Tool]:
    return [tool_for(operation, context) for operation in OPERATIONS] if context.has("platform") else []
