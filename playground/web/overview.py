"""The home page: what waits for you, your agents, and recent sessions."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from playground.actions.agents import create_starter_agent
from playground.models.sessions import OWN_ORIGIN
from playground.queries.agents import agents_of
from playground.queries.rows import rows_of
from playground.queries.sessions import calls_waiting_for, errors_by_session, sessions_of
from playground.web.requests import PageRequest

SHOWN = 20


@require_GET
def page(request: PageRequest) -> HttpResponse:
    user = request.user
    if not user.agents.filter(holds_imports=False).exists():
        create_starter_agent(user)
    sessions = list(sessions_of(user).filter(origin=OWN_ORIGIN, archived=False, parent_call=None, seq__gt=0)[:SHOWN])
    errors, waiting = errors_by_session(sessions), calls_waiting_for(user)
    context = {
        "agents": agents_of(user),
        "sessions": [(session, errors[session.pk]) for session in sessions],
        "waiting": rows_of(waiting[:SHOWN]),
        "more_waiting": max(0, waiting.count() - SHOWN),
    }
    return render(request, "overview/_content.html" if request.htmx else "overview/page.html", context)
