"""Decisions made and answers given in the dock, and taking back a grant or an allowance."""

import json
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from playground.actions import decisions
from playground.actions.grants import revoke_allowance, revoke_grant
from playground.domain.errors import Invalid
from playground.domain.questions import FORM, STEPS
from playground.domain.questions.answers import BadAnswers
from playground.domain.states import WaitsFor
from playground.domain.text import storable, with_line_feeds
from playground.models.calls import ToolCall
from playground.queries.grants import allowance_of, grant_of, grants_of
from playground.queries.rows import labelled
from playground.queries.sessions import call_of, calls_of
from playground.web.questions import FormCard, StepsCard
from playground.web.requests import PageRequest, Routes, done, id_from

route = Routes()


@route("POST", "calls/<uuid:call_id>/decision", "call_decide")
def decide(request: PageRequest, call_id: UUID) -> HttpResponse:
    call, form = call_of(request.user, call_id), request.POST
    if _allows(request):
        shown = _seq(form.get("shown"))
        decisions.approve_call(
            call,
            by=request.user,
            always="always" in form,
            for_session="for_session" in form,
            input=_edited(request, call),
            shown=shown,
        )
    else:
        decisions.deny_call(call, by=request.user, note=form.get("note", ""))
    return done()


@route("POST", "calls/decisions", "calls_decide")
def decide_all(request: PageRequest) -> HttpResponse:
    """The form names each call that it showed, so one that has arrived since is not covered."""
    form = request.POST
    choices = [
        decisions.Choice(
            call,
            shown=_seq(form.get(f"shown.{call.pk}")),
            always=f"always.{call.pk}" in form,
            for_session=f"for_session.{call.pk}" in form,
            note=form.get(f"note.{call.pk}") or form.get("note", ""),
        )
        for call in calls_of(request.user, [id_from(text) for text in form.getlist("call")])
    ]
    decisions.decide_calls(choices, by=request.user, allow=_allows(request), tab=_tab(request))
    return done()


@route("POST DELETE", "calls/<uuid:call_id>/editor", "call_editor")
def editor(request: PageRequest, call_id: UUID) -> HttpResponse:
    call = decisions.set_editing(call_of(request.user, call_id), tab=_tab(request), editing=request.method == "POST")
    return render(request, "dock/_editor.html", {"call": call}) if request.method == "POST" else done()


def _tab(request: PageRequest) -> str:
    return storable(request.headers.get("Playground-Tab", ""))[:64]


def _seq(text: str | None) -> int | None:
    try:
        return None if text is None else int(text)
    except ValueError:
        raise Invalid("The page did not say what it showed. Reload it and try again.") from None


def _allows(request: PageRequest) -> bool:
    if request.POST.get("decision") not in ("allow", "deny"):
        raise Invalid("The decision must be allow or deny.")
    return request.POST["decision"] == "allow"


def _edited(request: PageRequest, call: ToolCall) -> dict[str, Any]:
    return {name: _argument(name, old, request.POST.get(f"argument.{name}")) for name, old in call.input.items()}


def _argument(name: str, old: Any, typed: str | None) -> Any:
    if typed is None:
        return old
    if isinstance(old, str):
        # A text area has only one kind of line end, which must not count as an edit or leak into one.
        typed = typed.replace("\r\n", "\n")
        if typed == with_line_feeds(old):
            return old
        return typed.replace("\n", "\r\n") if "\r\n" in old else typed
    try:
        return json.loads(typed)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"“{name}” must be JSON: {error}.") from None


@route("POST", "calls/<uuid:call_id>/reply", "question_answer")
def answer(request: PageRequest, call_id: UUID) -> HttpResponse:
    call = decisions.still_waiting(call_of(request.user, call_id), WaitsFor.ANSWER)
    action = request.POST.get("action", "accept")
    question: dict[str, Any] = call.question or {}
    if action != "accept":
        decisions.answer_call(call, by=request.user, action=action)
        return done()
    if question["kind"] not in (FORM, STEPS):
        raise Invalid("This request is answered on its own card.")
    form, only_drawn = request.POST.copy(), "redraw" in request.GET
    if only_drawn:
        form["go"] = form.get("at", "")
    card = (FormCard if question["kind"] == FORM else StepsCard)(question["data"], form)
    if card.is_submitted and not only_drawn:
        try:
            decisions.answer_call(call, by=request.user, action=action, content=card.content)
        except BadAnswers as refusal:
            card.show_faults(refusal.faults)
        else:
            return done()
    return render(request, f"questions/_{question['kind']}.html", {"call": call, "question": question, "posted": card})


@route("GET", "grants", "grants")
def grants(request: PageRequest) -> HttpResponse:
    return render(request, "grants/page.html", {"grants": labelled(grants_of(request.user))})


@route("POST", "grants/<uuid:grant_id>/revoke", "grant_revoke")
def revoke(request: PageRequest, grant_id: UUID) -> HttpResponse:
    revoke_grant(grant_of(request.user, grant_id), by=request.user)
    return HttpResponse(status=204, headers={"HX-Trigger": "changed:grants"})


@route("POST", "allowances/<uuid:allowance_id>/revoke", "allowance_revoke")
def end_allowance(request: PageRequest, allowance_id: UUID) -> HttpResponse:
    revoke_allowance(allowance_of(request.user, allowance_id), by=request.user)
    return done()
