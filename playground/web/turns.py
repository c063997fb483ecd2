"""What the user can do with a turn that has started."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from playground.actions.queue import checked_message, continue_turn, retry_turn, rewind_to
from playground.domain.feature import installed
from playground.queries.rows import rows_of
from playground.queries.sessions import side_effects_from, turn_of
from playground.queries.transcript import views_of
from playground.web.composer import trial
from playground.web.requests import PageRequest, done, mode_of


@require_POST
def retry(request: PageRequest, turn_id: UUID) -> HttpResponse:
    retry_turn(turn_of(request.user, turn_id), in_build_mode=mode_of(request) == "build")
    return done()


@require_POST
def go_on(request: PageRequest, turn_id: UUID) -> HttpResponse:
    continue_turn(turn_of(request.user, turn_id))
    return done()


@require_http_methods(["GET", "POST"])
def rewind(request: PageRequest, turn_id: UUID) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    if request.method == "GET":
        # A call is `contained` when all that it could do was recorded, and its undo is on offer.
        effects = rows_of(call for call in side_effects_from(turn) if not call.data.get("contained"))
        return render(request, "turns/_rewind.html", {"turn": turn, "effects": effects})
    # Whatever can refuse the message does so before a feature acts on the rewind.
    text = checked_message(request.POST.get("text", ""), may_be_blank=bool(turn.attachments))
    setup = trial(request, turn.session)
    for hook in installed().before_rewind:
        hook(turn, request.user, request.POST)
    rewind_to(turn, text, **setup)
    return HttpResponse(headers={"HX-Trigger": "message-sent"})


@require_GET
def source(request: PageRequest, turn_id: UUID, which: str) -> HttpResponse:
    """The Markdown behind a message or a reply, for Copy."""
    turn = turn_of(request.user, turn_id)
    text = turn.message if which == "message" else views_of([turn])[0].reply
    return HttpResponse(text, content_type="text/plain; charset=utf-8")
