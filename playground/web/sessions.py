"""The session page with its strip of tabs, what the user does to a session as a whole, and finding one again."""

import time
from typing import Any
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from playground.actions import sessions as actions
from playground.actions.sessions import create_session
from playground.actions.turns import stop_session
from playground.models.sessions import Session
from playground.queries import sessions as queries
from playground.queries.agents import agent_of
from playground.queries.inbox import news_for
from playground.queries.search import search
from playground.queries.sessions import session_of, turn_of
from playground.queries.transcript import views_of
from playground.web.live.feed import regions_context, shown_config
from playground.web.requests import MODE_COOKIE, PageRequest, Routes, done, go_to, id_from, mode_of, page_asked

TURNS_PER_PAGE = 10
PER_PAGE = 30
route = Routes()


@route("GET", "sessions/<uuid:session_id>", "session")
def page(request: PageRequest, session_id: UUID) -> HttpResponse:
    session, mode = session_of(request.user, session_id), mode_of(request)
    context = {"agent": session.agent, "config": shown_config(session, mode)}
    context |= _turns(request, session) | regions_context(session, mode)
    response = render(request, "sessions/page.html", context)
    if "mode" in request.GET:
        response.set_cookie(MODE_COOKIE, mode, max_age=365 * 24 * 3600, samesite="Lax", httponly=True)
    return response


@route("GET", "sessions/<uuid:session_id>/older", "session_older")
def older(request: PageRequest, session_id: UUID) -> HttpResponse:
    return render(request, "turns/_page.html", _turns(request, session_of(request.user, session_id)))


def _turns(request: PageRequest, session: Session) -> dict[str, Any]:
    """The newest page of turns, or the one `before` a turn. It reaches back as far as `turn`, if that is given."""
    turns = queries.started_turns(session).reverse()
    if before := request.GET.get("before"):
        turns = turns.filter(position__lt=turn_of(request.user, id_from(before)).position)
    count = TURNS_PER_PAGE
    if wanted := request.GET.get("turn"):
        count = max(count, turns.filter(position__gte=turn_of(request.user, id_from(wanted)).position).count())
    found = list(turns[: count + 1])
    views = views_of(reversed(found[:count]))
    return {"session": session, "mode": mode_of(request), "views": views, "has_older": len(found) > count}


@route("POST", "agents/<uuid:agent_id>/sessions", "session_new")
def new(request: PageRequest, agent_id: UUID) -> HttpResponse:
    return go_to(request, create_session(agent_of(request.user, agent_id)).get_absolute_url())


@route("GET", "agents/<uuid:agent_id>/open", "agent_open")
def open_agent(request: PageRequest, agent_id: UUID) -> HttpResponse:
    """The agent's latest session that a person started, or a first one."""
    agent = agent_of(request.user, agent_id)
    own = queries.sessions_of(request.user).filter(agent=agent, archived=False, parent_call=None, revision=None)
    url = (own.first() or create_session(agent)).get_absolute_url()
    return redirect(f"{url}?mode={mode_of(request)}" if "mode" in request.GET else url)


@route("POST", "sessions/<uuid:session_id>/stop", "session_stop")
def stop(request: PageRequest, session_id: UUID) -> HttpResponse:
    stop_session(session_of(request.user, session_id))
    return done()


@route("GET", "sessions/<uuid:session_id>/tabs", "session_tabs", name="strip")
@route("GET", "sessions/<uuid:session_id>/menu", "session_menu", name="menu")
def fragment(request: PageRequest, session_id: UUID, name: str) -> HttpResponse:
    context = {"session": session_of(request.user, session_id), "mode": mode_of(request)}
    return render(request, f"sessions/_{name}.html", context)


@route("GET POST", "sessions/<uuid:session_id>/rename", "session_rename")
def rename(request: PageRequest, session_id: UUID) -> HttpResponse:
    if request.method == "GET":
        return fragment(request, session_id, "rename")
    actions.rename_session(session_of(request.user, session_id), request.POST.get("title", ""))
    return HttpResponse()


@route("POST", "sessions/<uuid:session_id>/pin", "session_pin", pinned=True)
@route("POST", "sessions/<uuid:session_id>/unpin", "session_unpin", pinned=False)
def pin(request: PageRequest, session_id: UUID, pinned: bool) -> HttpResponse:
    actions.pin_session(session_of(request.user, session_id), pinned=pinned)
    return done()


@route("POST", "sessions/<uuid:session_id>/archive", "session_archive", archived=True)
@route("POST", "sessions/<uuid:session_id>/unarchive", "session_unarchive", archived=False)
def archive(request: PageRequest, session_id: UUID, archived: bool) -> HttpResponse:
    session = session_of(request.user, session_id)
    actions.archive_session(session, archived=archived)
    return _leave(request, session) if archived else done()


@route("POST", "sessions/<uuid:session_id>/close", "session_close")
def close(request: PageRequest, session_id: UUID) -> HttpResponse:
    session = session_of(request.user, session_id)
    actions.close_tab(session)
    return _leave(request, session)


@route("POST", "sessions/<uuid:session_id>/reopen", "session_reopen")
def reopen(request: PageRequest, session_id: UUID) -> HttpResponse:
    actions.open_tab(session_of(request.user, session_id))
    return done()


@route("GET POST", "sessions/<uuid:session_id>/delete", "session_delete")
def delete(request: PageRequest, session_id: UUID) -> HttpResponse:
    if request.method == "GET":
        return fragment(request, session_id, "delete")
    session = session_of(request.user, session_id)
    response = _leave(request, session)
    actions.delete_session(session)
    return response


def _leave(request: PageRequest, session: Session) -> HttpResponse:
    """If the request came from this session's own page, go to the next tab."""
    if session.get_absolute_url() not in (request.htmx.current_url or ""):
        return done()
    following = queries.neighbour_of(session)
    if session.agent.archived or (session.is_imported and not following):
        return HttpResponseClientRedirect(reverse("sessions"))
    following = following or actions.create_session(session.agent)
    return HttpResponseClientRedirect(f"{following.get_absolute_url()}?mode={mode_of(request)}")


@route("GET", "sessions", "sessions")
def history(request: PageRequest) -> HttpResponse:
    archived = "archived" in request.GET
    if not (context := _found(request)):
        sessions = queries.listed_sessions(request.user).filter(archived=archived)
        shown = page_asked(request, sessions, PER_PAGE)
        context = {"rows": queries.with_errors(request.user, list(shown)), "page": shown}
    template = "sessions/_history.html" if request.htmx else "sessions/list.html"
    return render(request, template, context | {"archived": archived})


@route("GET", "sessions/find", "sessions_find")
def finder(request: PageRequest) -> HttpResponse:
    """Hits for `q`. Without it, the latest sessions: of one `agent`, or of all."""
    sessions = queries.listed_sessions(request.user).filter(archived=False)
    if agent := request.GET.get("agent"):
        sessions = sessions.filter(agent=id_from(agent))
    context = _found(request) or {"rows": queries.with_errors(request.user, list(sessions[:PER_PAGE]))}
    return render(request, "sessions/_found.html", context)


@route("GET", "shortcuts", "shortcuts")
def shortcuts(request: PageRequest) -> HttpResponse:
    return render(
        request, "sessions/_shortcuts.html", {"mod": "⌘" if "Mac" in request.headers.get("User-Agent", "") else "Ctrl"}
    )


@route("GET", "sessions/news", "sessions_news")
def news(request: PageRequest) -> HttpResponse:
    return JsonResponse({"now": time.time(), "items": news_for(request.user)})


def _found(request: PageRequest) -> dict[str, Any]:
    query = request.GET.get("q", "").strip()
    return {"query": query, "found": search(request.user, query)} if query else {}
