"""An agent's cases, each with its latest run."""

from typing import Any
from uuid import UUID

from django import template
from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from playground.domain.config import AgentConfig
from playground.features.replays.actions.cases import keep_case, remove_case, run_cases, stop_cases
from playground.features.replays.models import Case, Replay
from playground.features.replays.queries.comparisons import differences, sides_of
from playground.features.replays.queries.replays import case_of, cases_of, replays_of
from playground.features.replays.web.comparing import live_page
from playground.models.agents import Agent
from playground.models.sessions import Session
from playground.queries.agents import agent_of
from playground.queries.drafts import Draft
from playground.queries.sessions import turn_of
from playground.web.requests import PageRequest, Routes, done

register = template.Library()
route = Routes()


@register.simple_tag
def case_count(agent: Agent) -> int:
    return cases_of(agent).count()


@route("GET", "agents/<uuid:agent_id>/cases", "cases")
def page(request: PageRequest, agent_id: UUID) -> HttpResponse:
    agent = agent_of(request.user, agent_id)
    cases = list(cases_of(agent))
    latest = dict(Replay.objects.filter(case__in=cases).order_by("created_at").values_list("case", "pk"))
    runs = {replay.case_id: replay for replay in replays_of(request.user).filter(pk__in=latest.values())}

    def context() -> dict[str, Any]:
        draft = Draft(agent)
        lines = [_line(case, runs.get(case.pk), draft.rest) for case in cases]
        current = [line for line in lines if line.get("is_current") and not line["replay"].turn.is_active]
        return {
            "agent": agent,
            "has_draft": bool(draft.changed),
            "lines": lines,
            "running": sum(replay.turn.is_active for replay in runs.values()),
            "judged": len(current),
            "unlike": sum(bool(line["differences"]) for line in current),
        }

    return live_page(request, list(runs.values()), "cases", context)


@route("POST", "turns/<uuid:turn_id>/case", "case_keep")
def keep(request: PageRequest, turn_id: UUID) -> HttpResponse:
    keep_case(turn_of(request.user, turn_id), request.POST.get("name", ""))
    return HttpResponseClientRefresh()


@route("POST", "cases/<uuid:case_id>/remove", "case_remove")
def remove(request: PageRequest, case_id: UUID) -> HttpResponse:
    remove_case(case_of(request.user, case_id))
    return HttpResponseClientRefresh()


@route("POST", "agents/<uuid:agent_id>/cases/run", "cases_run")
def run(request: PageRequest, agent_id: UUID) -> HttpResponse:
    for refusal in run_cases(agent_of(request.user, agent_id)):
        messages.error(request, refusal)
    return HttpResponseClientRedirect(reverse("cases", args=[agent_id]))


@route("POST", "agents/<uuid:agent_id>/cases/stop", "cases_stop")
def stop(request: PageRequest, agent_id: UUID) -> HttpResponse:
    stop_cases(agent_of(request.user, agent_id))
    return done()


def _line(case: Case, replay: Replay | None, setup: AgentConfig) -> dict[str, Any]:
    original, *variants = sides_of(case.turn, [replay] if replay else [])
    line: dict[str, Any] = {"case": case, "before": original.view.usage, "replay": replay}
    for variant in variants:
        line["after"], line["is_current"] = variant.view.usage, variant.view.turn.config == setup
        line["differences"] = differences(original, variant)
        line["same_reply"] = original.view.reply == variant.view.reply
    return line


@register.filter
def case_names(session: Session) -> list[str]:
    return list(Case.objects.filter(turn__session=session).values_list("name", flat=True))
