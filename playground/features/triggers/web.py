"""Triggers in the Configuration panel and on their own pages, and the address that a sender posts to."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters

from playground.domain.clashes import Clash, merged
from playground.domain.config_diff import reach_changes
from playground.domain.errors import Invalid, NotFound, Refusal, TooMany, or_not_found
from playground.domain.text import counted
from playground.features.triggers import queries
from playground.features.triggers.actions import setup
from playground.features.triggers.actions.deliveries import receive
from playground.features.triggers.domain.schedules import parse_schedule, zone_names
from playground.features.triggers.domain.senders import SENDERS
from playground.features.triggers.domain.webhooks import BODY_BYTES
from playground.features.triggers.models import Delivery, Trigger
from playground.models.agents import Agent
from playground.queries.address import absolute_url
from playground.queries.agents import agent_of
from playground.web.requests import PageRequest, Routes, page_asked, typed_over

IN_PANEL = 3
PER_PAGE = 50
FIELDS = ("name", "message", "cron", "timezone", "events", "sender")
_CHANGED = {"HX-Trigger": "changed:triggers"}
route = Routes()


@dataclass(frozen=True)
class Shown:
    trigger: Trigger
    deliveries: list[Delivery]
    url: str

    @property
    def turned_away(self) -> tuple[datetime, str] | None:
        """When the latest request came and why it started nothing, if it didn't."""
        trigger = self.trigger
        latest = trigger.deliveries.only("created_at", "reason", "trigger").order_by("created_at").last()
        if trigger.refused_at and (latest is None or trigger.refused_at > latest.created_at):
            return trigger.refused_at, trigger.refused_why
        return (latest.created_at, latest.reason) if latest and latest.reason else None

    @property
    def differences(self) -> str:
        """Someone who has tightened the agent must not assume that its triggers have followed."""
        return reach_changes(self.trigger.revision.config, self.trigger.agent.config)


@route("GET", "agents/<uuid:agent_id>/trigger-list", "trigger_list")
def listing(request: PageRequest, agent_id: UUID) -> HttpResponse:
    agent = agent_of(request.user, agent_id)
    shown = [
        Shown(
            each,
            list(queries.deliveries_of(agent).filter(trigger=each)[:IN_PANEL]),
            absolute_url(request, each.hook_path),
        )
        for each in queries.triggers_of(agent)
    ]
    return render(request, "features/triggers/_list.html", {"agent": agent, "triggers": shown})


@route("GET", "triggers/<uuid:trigger_id>", "trigger")
def page(request: PageRequest, trigger_id: UUID) -> HttpResponse:
    trigger = queries.trigger_of(request.user, trigger_id)
    log = page_asked(request, queries.deliveries_of(trigger.agent).filter(trigger=trigger), PER_PAGE)
    shown = Shown(trigger, list(log), absolute_url(request, trigger.hook_path))
    return render(request, "features/triggers/page.html", {"shown": shown, "trigger": trigger, "log": log})


@route("GET", "triggers/<uuid:trigger_id>/secret", "trigger_secret")
def secret(request: PageRequest, trigger_id: UUID) -> HttpResponse:
    """No page holds the secret until it is asked for."""
    trigger = queries.trigger_of(request.user, trigger_id)
    if (stored := trigger.secret) is None or trigger.secret_is_theirs:
        raise NotFound("This trigger has no secret to show.")
    if request.htmx:
        return render(request, "features/triggers/_secret.html", {"secret": stored.reveal()})
    return HttpResponse(stored.reveal(), "text/plain; charset=utf-8")


def summary(agent: Agent) -> str:
    found = list(queries.triggers_of(agent).values_list("kind", "paused"))
    kinds, paused = Counter(kind for kind, _ in found), sum(paused for _, paused in found)
    nouns = {"schedule": "schedule", "subscription": "webhook"}
    parts = [counted(kinds[kind], noun) for kind, noun in nouns.items() if kinds[kind]]
    return ", ".join([*parts, f"{paused} paused"] if paused else parts) or "None"


@route("GET POST", "agents/<uuid:agent_id>/schedules", "schedule_new", kind="schedule")
@route("GET POST", "agents/<uuid:agent_id>/subscriptions", "subscription_new", kind="subscription")
def new(request: PageRequest, agent_id: UUID, kind: str) -> HttpResponse:
    trigger = setup.new_trigger(agent_of(request.user, agent_id), kind)
    zones = queries.existing_triggers().filter(agent__user=request.user, kind=kind).values_list("zone", flat=True)
    trigger.cron = "0 9 * * 1-5"
    trigger.zone = zone_names().get(request.GET.get("zone", "").lower()) or zones.last() or "UTC"
    return _form(request, trigger, is_new=True)


@route("GET POST", "triggers/<uuid:trigger_id>/edit", "trigger_edit")
def edit(request: PageRequest, trigger_id: UUID) -> HttpResponse:
    return _form(request, queries.trigger_of(request.user, trigger_id), is_new=False)


def _form(request: PageRequest, trigger: Trigger, *, is_new: bool) -> HttpResponse:
    values, fault = _texts_of(trigger), ""
    was = values | {name: texts[-1] for name, texts in typed_over(request).items()}
    if request.method == "POST":
        values = {name: request.POST.get(name, "") for name in FIELDS}
        try:
            with transaction.atomic():
                trigger = trigger if is_new else setup.lock_trigger(trigger)
                _save(trigger, merged(values, was=typed_over(request), now=_texts_of(trigger)))
        except Clash:
            raise
        except Refusal as refusal:
            fault = str(refusal)
        else:
            return HttpResponse(headers=_CHANGED)  # an empty slot is a closed form
    context = {"trigger": trigger, "values": values, "was": was, "fault": fault, "is_new": is_new, "senders": SENDERS}
    if trigger.is_schedule:
        context |= {"zones": zone_names().values(), **({} if fault else _forecast(values))}
    return render(request, "features/triggers/_form.html", context)


def _texts_of(trigger: Trigger) -> dict[str, str]:
    stored = (trigger.name, trigger.message, trigger.cron, trigger.zone, ", ".join(trigger.events), trigger.sender)
    return dict(zip(FIELDS, stored, strict=True))


def _save(trigger: Trigger, texts: Mapping[str, str]) -> None:
    fields = dict(texts)
    zone, events = fields.pop("timezone"), fields.pop("events").replace(",", " ").split()
    setup.save_trigger(setup.fill_trigger(trigger, zone=zone, events=events, **fields))


@route("GET", "triggers/forecast", "trigger_forecast")
def forecast(request: PageRequest) -> HttpResponse:
    return render(request, "features/triggers/_forecast.html", _forecast(request.GET.dict()))


def _forecast(values: Mapping[str, Any]) -> dict[str, Any]:
    try:
        schedule = parse_schedule(values.get("cron", ""), values.get("timezone", ""))
    except Invalid as error:
        return {"doubt": str(error)}
    return {"words": schedule.words, "runs": [schedule.local(run) for run in schedule.runs_after(timezone.now())]}


@route("POST", "triggers/<uuid:trigger_id>/pause", "trigger_pause", paused=True)
@route("POST", "triggers/<uuid:trigger_id>/resume", "trigger_resume", paused=False)
def pause(request: PageRequest, trigger_id: UUID, paused: bool) -> HttpResponse:
    setup.set_paused(queries.trigger_of(request.user, trigger_id), paused=paused)
    return HttpResponse(status=204, headers=_CHANGED)


@route("POST", "triggers/<uuid:trigger_id>/pin/<int:number>", "trigger_pin")
def pin(request: PageRequest, trigger_id: UUID, number: int) -> HttpResponse:
    """By number and not "the latest", so that it is the revision that the button named."""
    trigger = queries.trigger_of(request.user, trigger_id)
    revision = or_not_found(trigger.agent.revisions.filter(number=number).first(), f"This agent has no v{number}.")
    setup.pin_trigger(trigger, revision)
    return HttpResponse(status=204, headers=_CHANGED)


@route("POST", "triggers/<uuid:trigger_id>/renew", "trigger_renew")
def renew(request: PageRequest, trigger_id: UUID) -> HttpResponse:
    secret = setup.set_secret(queries.trigger_of(request.user, trigger_id))
    return render(request, "features/triggers/_secret.html", {"secret": secret})


@route("GET POST", "triggers/<uuid:trigger_id>/their-secret", "trigger_their_secret")
@sensitive_post_parameters("secret")
def their_secret(request: PageRequest, trigger_id: UUID) -> HttpResponse:
    """A form of its own, as what is typed into the trigger's form is kept in the browser."""
    trigger = queries.trigger_of(request.user, trigger_id)
    if request.method == "GET":
        return render(request, "features/triggers/_their_secret.html")
    setup.set_secret(trigger, request.POST.get("secret", ""))
    return HttpResponse(headers=_CHANGED)


@route("POST", "triggers/<uuid:trigger_id>/remove", "trigger_remove")
def remove(request: PageRequest, trigger_id: UUID) -> HttpResponse:
    setup.remove_trigger(queries.trigger_of(request.user, trigger_id))
    return HttpResponse(status=204, headers=_CHANGED)


@route("POST", "hooks/<uuid:trigger_id>", "hook")
@login_not_required
@csrf_exempt
def receive_request(request: HttpRequest, trigger_id: UUID) -> JsonResponse:
    try:
        # One byte more than fits shows that a body is too large, whatever Content-Length says.
        answer, status = receive(queries.subscription_at(trigger_id), request.headers, request.read(BODY_BYTES + 1))
    except Refusal as refusal:
        headers = {"Retry-After": "60"} if isinstance(refusal, TooMany) else {}
        return JsonResponse({"detail": str(refusal)}, status=refusal.status, headers=headers)
    return JsonResponse(answer, status=status)
