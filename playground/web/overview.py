"""What needs the user, across agents: the home page, the inbox, and the banner of conditions."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from playground.actions.agents import create_starter_agent
from playground.actions.inbox import dismiss_failure
from playground.models.sessions import OWN_ORIGIN
from playground.queries.agents import agent_of, agents_of
from playground.queries.conditions import banner_for
from playground.queries.inbox import ids_in_inbox, inbox_items
from playground.queries.rows import rows_of
from playground.queries.sessions import calls_waiting_for, errors_by_session, sessions_of
from playground.web.requests import PageRequest, done, page_asked

SHOWN = 20
PER_PAGE = 20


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


@require_GET
def inbox(request: PageRequest) -> HttpResponse:
    shown = page_asked(request, ids_in_inbox(request.user), PER_PAGE)
    context = {"page": shown, "items": inbox_items(request.user, list(shown))}
    return render(request, "inbox/_content.html" if request.htmx else "inbox/page.html", context)


@require_POST
def dismiss(request: PageRequest, failure_id: UUID) -> HttpResponse:
    dismiss_failure(request.user, failure_id)
    return done()


@require_GET
def banner(request: PageRequest, agent_id: UUID | None = None) -> HttpResponse:
    current = banner_for(request.user, agent_of(request.user, agent_id) if agent_id else None)
    if request.GET.get("shown") == current.version:
        # Swapping in the same banner would drop the focus, and a screen reader would say it all again.
        return HttpResponse(status=204)
    return render(request, "conditions/_list.html", {"banner": current})
