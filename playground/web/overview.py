"""What needs the user, across agents: the home page, the inbox, and the banner of conditions."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from playground.actions.agents import create_starter_agent
from playground.actions.conditions import dismiss_failure
from playground.models.sessions import OWN_ORIGIN
from playground.queries.agents import agent_of, agents_of
from playground.queries.conditions import banner_for
from playground.queries.inbox import ids_in_inbox, inbox_items
from playground.queries.rows import rows_of
from playground.queries.sessions import calls_waiting_for, sessions_of, with_errors
from playground.web.requests import PageRequest, Routes, done, page_asked

SHOWN = 20
PER_PAGE = 20
route = Routes()


@route("GET", "", "overview")
def page(request: PageRequest) -> HttpResponse:
    user = request.user
    if not user.agents.filter(holds_imports=False).exists():
        create_starter_agent(user)
    sessions = list(sessions_of(user).filter(origin=OWN_ORIGIN, archived=False, parent_call=None, seq__gt=0)[:SHOWN])
    waiting = calls_waiting_for(user)
    context = {
        "agents": agents_of(user),
        "sessions": with_errors(user, sessions),
        "waiting": rows_of(waiting[:SHOWN]),
        "more_waiting": max(0, waiting.count() - SHOWN),
    }
    return render(request, "overview/_content.html" if request.htmx else "overview/page.html", context)


@route("GET", "inbox", "inbox")
def inbox(request: PageRequest) -> HttpResponse:
    shown = page_asked(request, ids_in_inbox(request.user), PER_PAGE)
    context = {"page": shown, "items": inbox_items(request.user, list(shown))}
    return render(request, "inbox/_content.html" if request.htmx else "inbox/page.html", context)


@route("POST", "inbox/<uuid:failure_id>/dismiss", "inbox_dismiss")
def dismiss(request: PageRequest, failure_id: UUID) -> HttpResponse:
    dismiss_failure(request.user, failure_id)
    return done()


@route("GET", "conditions", "conditions")
@route("GET", "agents/<uuid:agent_id>/conditions", "agent_conditions")
def banner(request: PageRequest, agent_id: UUID | None = None) -> HttpResponse:
    current = banner_for(request.user, agent_of(request.user, agent_id) if agent_id else None)
    if request.GET.get("shown") == current.version:
        # Swapping in the same banner would drop the focus, and a screen reader would say it all again.
        return HttpResponse(status=204)
    return render(request, "conditions/_list.html", {"banner": current})
