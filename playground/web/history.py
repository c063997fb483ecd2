"""Finding a session again: the Sessions page, search, and news for notifications."""

import time
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from playground.models.sessions import Session
from playground.queries.inbox import news_for
from playground.queries.search import search
from playground.queries.sessions import errors_by_session, listed_sessions, waiting_session_ids, with_status
from playground.web.requests import PageRequest, id_from, page_asked

PER_PAGE = 30


@require_GET
def page(request: PageRequest) -> HttpResponse:
    archived = "archived" in request.GET
    if not (context := _found(request)):
        sessions = listed_sessions(request.user).filter(archived=archived)
        shown = page_asked(request, sessions, PER_PAGE)
        context = _listed(request, list(shown)) | {"page": shown}
    template = "sessions/_history.html" if request.htmx else "sessions/list.html"
    return render(request, template, context | {"archived": archived})


@require_GET
def finder(request: PageRequest) -> HttpResponse:
    """Hits for `q`. Without it, the latest sessions: of one `agent`, or of all."""
    sessions = listed_sessions(request.user).filter(archived=False)
    if agent := request.GET.get("agent"):
        sessions = sessions.filter(agent=id_from(agent))
    return render(request, "sessions/_found.html", _found(request) or _listed(request, list(sessions[:PER_PAGE])))


@require_GET
def shortcuts(request: PageRequest) -> HttpResponse:
    return render(
        request, "sessions/_shortcuts.html", {"mod": "⌘" if "Mac" in request.headers.get("User-Agent", "") else "Ctrl"}
    )


@require_GET
def news(request: PageRequest) -> HttpResponse:
    items = [
        {
            "key": one.key,
            "at": one.at,
            "title": str(one.session),
            "body": one.text,
            "url": one.session.get_absolute_url(),
        }
        for one in news_for(request.user)
    ]
    return JsonResponse({"now": time.time(), "items": items})


def _found(request: PageRequest) -> dict[str, Any]:
    query = request.GET.get("q", "").strip()
    return {"query": query, "found": search(request.user, query)} if query else {}


def _listed(request: PageRequest, sessions: list[Session]) -> dict[str, Any]:
    errors = errors_by_session(sessions)
    return {"rows": [(tab, errors[tab.session.pk]) for tab in with_status(sessions, waiting_session_ids(request.user))]}
