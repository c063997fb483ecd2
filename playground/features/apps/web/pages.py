"""The list of apps, one app with its tools, the forms of staff, and connecting from an app's page or the dock."""

from contextlib import suppress
from uuid import UUID

from asgiref.sync import async_to_sync
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from playground.actions.decisions import answer_call
from playground.domain.errors import Conflict, Invalid, NotFound
from playground.domain.text import counted
from playground.features.apps import queries
from playground.features.apps.actions import connecting
from playground.features.apps.actions.reaching import try_app
from playground.features.apps.actions.setup import add_app, change_app, import_apps, remove_app, require_staff
from playground.features.apps.models import App
from playground.features.apps.web.forms import AppForm
from playground.queries.address import absolute_url
from playground.queries.sessions import call_of
from playground.web.requests import PageRequest, Routes, done, page_asked

TOOLS_ON_A_PAGE = 100
RULES = {"": "Default", "allow": "Allow", "ask": "Ask", "deny": "Deny"}
route = Routes()


@route("GET", "apps", "apps")
def index(request: PageRequest) -> HttpResponse:
    return render(request, "features/apps/index.html", {"user_apps": queries.user_apps(request.user)})


@route("POST", "apps/<slug:slug>/test", "app_test")
def test(request: PageRequest, slug: str) -> HttpResponse:
    async_to_sync(try_app)(request.user, queries.app_for(request.user, slug=slug))
    return app_page(request, slug)


@route("POST", "apps/<slug:slug>/rule", "app_rule")
def rule(request: PageRequest, slug: str) -> HttpResponse:
    app = queries.app_for(request.user, slug=slug)
    connecting.set_rule(request.user, app, request.POST.get("tool", ""), request.POST.get("rule", "missing"))
    return done()


@route("GET", "apps/<slug:slug>", "app")
def app_page(request: PageRequest, slug: str, *, fault: str = "") -> HttpResponse:
    user_app = queries.user_app_of(request.user, queries.app_for(request.user, slug=slug))
    query = request.GET.get("q", "").strip()
    page = page_asked(request, queries.matching_tools(user_app, query), TOOLS_ON_A_PAGE)
    context = {
        "user_app": user_app,
        "app": user_app.app,
        "connection": user_app.connection,
        "app_rule": user_app.connection.rules.get(f"{slug}:*", ""),
        "rules": RULES,
        "query": query,
        "page": page,
        "rows": queries.tool_rows(user_app, list(page)),
        "waiting": queries.waiting_card(request.user, user_app.app),
        "fault": fault,
    }
    return render(request, "features/apps/app.html", context)


@route("GET POST", "apps/add/json", "app_add_json")
def paste(request: PageRequest) -> HttpResponse:
    require_staff(request.user)
    text = request.POST.get("text", "")
    if request.method == "GET":
        return render(request, "features/apps/paste.html", {"by": "json"})
    try:
        added, passed_over = import_apps(text, by=request.user)
    except (Invalid, Conflict) as fault:
        context = {"by": "json", "text": text, "fault": str(fault)}
        return render(request, "features/apps/paste.html", context, status=422)
    for notice in (f"Added {counted(len(added), 'app')}.", *passed_over):
        messages.info(request, notice)
    return redirect("app", added[0].slug) if len(added) == 1 else redirect("apps")


@route("POST", "apps/<slug:slug>/remove", "app_remove")
def remove(request: PageRequest, slug: str) -> HttpResponse:
    require_staff(request.user)
    app = queries.app_for(request.user, slug=slug)
    remove_app(app, by=request.user)
    messages.info(request, f"Removed {queries.name_of(app)}.")
    return redirect("apps")


@route("GET POST", "apps/add/command", "app_add_command", by="command")
@route("GET POST", "apps/add/url", "app_add_url", by="url")
@route("GET POST", "apps/<slug:slug>/settings", "app_edit")
def edit(request: PageRequest, by: str = "", slug: str = "") -> HttpResponse:
    """Adds an app `by` its command or URL, or changes the one with this slug."""
    require_staff(request.user)
    if app := queries.app_for(request.user, slug=slug) if slug else None:
        by = request.GET.get("by") or ("url" if queries.readable_address(app).url else "command")
    by = "url" if by == "url" else "command"
    form, fault = AppForm(request.POST if request.method == "POST" else None, by=by, app=app), ""
    if form.is_valid():
        try:
            settings = form.settings()
            saved = change_app(app, settings, by=request.user) if app else add_app(settings, by=request.user)
            return redirect("app", saved.slug)
        except (Invalid, Conflict) as refusal:
            fault = str(refusal)
    context = {"form": form, "fault": fault, "by": by, "app": app, "name": queries.name_of(app) if app else ""}
    return render(request, "features/apps/form.html", context, status=422 if form.is_bound else 200)


@route("POST", "apps/<slug:slug>/connect", "app_connect")
def connect(request: PageRequest, slug: str) -> HttpResponse:
    app = queries.app_for(request.user, slug=slug)
    try:
        match request.POST.get("action"):
            case "sign_in":
                return _to_consent_page(request, app, note="")
            case "disconnect":
                connecting.disconnect(request.user, app)
            case _:
                connecting.enter_keys(request.user, app, _keys(request))
    except Invalid as fault:
        return app_page(request, slug, fault=str(fault))
    return app_page(request, slug)


@route("POST", "calls/<uuid:call_id>/connection", "call_connection")
def card(request: PageRequest, call_id: UUID) -> HttpResponse:
    call, action, fault = connecting.waiting_for_card(call_of(request.user, call_id)), request.POST.get("action"), ""
    try:
        if action in ("accept", "keep", "decline"):
            keys = _keys(request) if action == "accept" else {}
            connecting.answer_card(
                call, by=request.user, action="decline" if action == "decline" else "accept", content=keys
            )
            return done()
        if action == "sign_in" and (user_app := queries.card_of(call).user_app):
            return _to_consent_page(request, user_app.app, note=str(call.pk))
    except Invalid as refusal:
        fault = str(refusal)
    return render(request, "features/apps/_connection_card.html", {"call": call, "fault": fault})


@route("GET", "apps/<slug:slug>/oauth/<slug:issuer>", "app_callback")
def callback(request: PageRequest, slug: str, issuer: str) -> HttpResponse:
    """Where the app's consent page sends the browser back to."""
    app, url = queries.app_for(request.user, slug=slug), absolute_url(request, request.get_full_path())
    try:
        note = connecting.finish_sign_in(request.user, app, callback_url=url, browser=_browser(request))
    except Invalid as fault:
        messages.error(request, str(fault))
        return redirect("app", slug)
    if note:
        # The turn may have been stopped meanwhile. The sign-in stands all the same.
        with suppress(Conflict, NotFound):
            call = connecting.waiting_for_card(call_of(request.user, UUID(note)))
            connecting.settle_connected(call, queries.card_of(call), by=request.user)
            return redirect("session", call.session.root_id or call.session_id)
    return redirect("app", slug)


@route("POST", "calls/<uuid:call_id>/page", "call_app_page")
def page_visited(request: PageRequest, call_id: UUID) -> HttpResponse:
    answer_call(call_of(request.user, call_id), by=request.user, action=request.POST.get("action", ""))
    return done()


def _to_consent_page(request: PageRequest, app: App, *, note: str) -> HttpResponse:
    back = absolute_url(request, reverse("app_callback", args=[app.slug, "x"])).removesuffix("x") + "{issuer_hash}"
    # The page goes there itself, as our policy lets no form be redirected to another site.
    url = connecting.start_sign_in(request.user, app, redirect_uri=back, browser=_browser(request), note=note)
    return HttpResponseClientRedirect(url)


def _browser(request: PageRequest) -> str:
    return request.session.session_key or ""


def _keys(request: PageRequest) -> dict[str, object]:
    return {name.removeprefix("key."): value for name, value in request.POST.items() if name.startswith("key.")}
