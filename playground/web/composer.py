"""Sending a message with its files, and what can be done with one while it is queued and once it has started."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from playground.actions.attachments import Upload, discard_upload, redeem, store_upload
from playground.actions.queue import checked_message, edit_queued, remove_queued, resume_queue, send_message
from playground.actions.restarts import continue_turn, retry_turn, rewind_to, send_now
from playground.domain.attachments import FILE_MB, MB, MOST_FILES, OPAQUE, Attachment, media_type_of
from playground.domain.config import AgentConfig
from playground.domain.errors import Conflict, Invalid, NotFound, TooLarge
from playground.domain.feature import installed
from playground.domain.text import storable
from playground.models.agents import Agent
from playground.models.sessions import Session
from playground.queries.rows import rows_of
from playground.queries.sessions import session_of, side_effects_from, turn_of
from playground.queries.transcript import views_of
from playground.queries.workspaces import content_of
from playground.web.live.feed import shown_config
from playground.web.requests import PageRequest, Routes, done, mode_of, typed_over

route = Routes()


def build_mode_setup(request: PageRequest, session: Session) -> dict[str, Any]:
    """Build mode tries out the agent's draft, and may lend it the build kit."""
    if mode_of(request) != "build":
        return {}
    draft = None if session.agent.draft is None else shown_config(session, "build")
    return {"draft": draft, "build_kit": session.agent.build_kit}


@route("POST", "sessions/<uuid:session_id>/messages", "session_send")
def send(request: PageRequest, session_id: UUID) -> HttpResponse:
    session = session_of(request.user, session_id)
    text, key = request.POST.get("text", ""), storable(request.POST.get("key", ""))
    attachments = _attachments(request, session)
    send_message(session, text, key=key, attachments=attachments, **build_mode_setup(request, session))
    return done()


def _attachments(request: PageRequest, session: Session) -> list[dict[str, Any]]:
    tickets = request.POST.getlist("file")
    if len(tickets) > MOST_FILES:
        raise TooLarge(f"A message can have at most {MOST_FILES} files.")
    uploads = [redeem(session, ticket) for ticket in tickets]
    for upload in uploads:
        if upload.folder != str(session.agent.folder_for(shown_config(session, mode_of(request)))):
            raise Conflict(f"The workspace has changed since {upload.attachment['name']} was added. Attach it again.")
    return [dict(upload.attachment) for upload in uploads]


@route("GET POST", "queue/<uuid:turn_id>/edit", "queue_edit")
def edit(request: PageRequest, turn_id: UUID) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    if request.method == "GET":
        return render(request, "queue/_edit.html", {"turn": turn})
    edit_queued(turn, request.POST.get("text", ""), was=typed_over(request))
    return HttpResponse()


@route("POST", "queue/<uuid:turn_id>/remove", "queue_remove")
def remove(request: PageRequest, turn_id: UUID) -> HttpResponse:
    remove_queued(turn_of(request.user, turn_id))
    return done()


@route("POST", "queue/<uuid:turn_id>/now", "queue_now")
def now(request: PageRequest, turn_id: UUID) -> HttpResponse:
    send_now(turn_of(request.user, turn_id))
    return HttpResponse(status=204, headers={"HX-Trigger": "message-sent"})


@route("POST", "sessions/<uuid:session_id>/queue/resume", "queue_resume")
def resume(request: PageRequest, session_id: UUID) -> HttpResponse:
    resume_queue(session_of(request.user, session_id))
    return done()


@route("GET POST", "sessions/<uuid:session_id>/uploads", "session_uploads")
def uploads(request: PageRequest, session_id: UUID) -> HttpResponse:
    """POST stores a file. GET draws the files of a restored draft again, from their tickets."""
    session, config = _setting(request, session_id)
    found: list[Upload] = []
    if request.method == "POST":
        if not (files := request.FILES.getlist("file")):
            raise Invalid("No file came with the request.")
        found = [store_upload(session, config, files[0])]
    for ticket in request.GET.getlist("file"):
        with suppress(Invalid):
            found.append(redeem(session, ticket))
    tickets = [(upload.attachment, upload.ticket(session)) for upload in found]
    context = {"session": session, "config": config, "mode": mode_of(request), "uploads": tickets}
    return render(request, "composer/_uploads.html", context)


@route("POST", "sessions/<uuid:session_id>/uploads/discard", "upload_discard")
def discard(request: PageRequest, session_id: UUID) -> HttpResponse:
    session, config = _setting(request, session_id)
    discard_upload(session, config, redeem(session, request.POST.get("file", "")))
    return done()


@route("GET", "sessions/<uuid:session_id>/uploads/preview", "upload_preview")
def preview(request: PageRequest, session_id: UUID) -> HttpResponse:
    session, config = _setting(request, session_id)
    return _served(session.agent, config, redeem(session, request.GET.get("file", "")).attachment)


@route("GET", "turns/<uuid:turn_id>/attachments/<int:index>", "turn_attachment")
def download(request: PageRequest, turn_id: UUID, index: int) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    if index >= len(turn.attachments):
        raise NotFound("This message has no such file.")
    return _served(turn.session.agent, turn.config, turn.attachments[index])


def _setting(request: PageRequest, session_id: UUID) -> tuple[Session, AgentConfig]:
    session = session_of(request.user, session_id)
    return session, shown_config(session, mode_of(request))


def _served(agent: Agent, config: AgentConfig, attachment: Attachment) -> HttpResponse:
    """Anything but a real image is an opaque download, or an uploaded script could run as one of ours."""
    data = content_of(agent, config, attachment)
    if len(data) > FILE_MB * MB:
        raise TooLarge(f"{attachment['name']} has grown past {FILE_MB} MB in the workspace. Open it there.")
    media_type = media_type_of(data)
    disposition = content_disposition_header(media_type == OPAQUE, attachment["name"]) or ""
    headers = {"Content-Disposition": disposition, "Cache-Control": "private, max-age=300"}
    return HttpResponse(data, content_type=media_type, headers=headers)


@route("POST", "turns/<uuid:turn_id>/retry", "turn_retry")
def retry(request: PageRequest, turn_id: UUID) -> HttpResponse:
    retry_turn(turn_of(request.user, turn_id), in_build_mode=mode_of(request) == "build")
    return done()


@route("POST", "turns/<uuid:turn_id>/continue", "turn_continue")
def go_on(request: PageRequest, turn_id: UUID) -> HttpResponse:
    continue_turn(turn_of(request.user, turn_id))
    return done()


@route("GET POST", "turns/<uuid:turn_id>/rewind", "turn_rewind")
def rewind(request: PageRequest, turn_id: UUID) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    if request.method == "GET":
        # A call is `contained` when all that it could do was recorded, and its undo is on offer.
        effects = rows_of(call for call in side_effects_from(turn) if not call.data.get("contained"))
        return render(request, "turns/_rewind.html", {"turn": turn, "effects": effects})
    # Whatever can refuse the message does so before a feature acts on the rewind.
    text = checked_message(request.POST.get("text", ""), may_be_blank=bool(turn.attachments))
    setup = build_mode_setup(request, turn.session)
    for hook in installed().before_rewind:
        hook(turn, request.user, request.POST)
    rewind_to(turn, text, **setup)
    return HttpResponse(headers={"HX-Trigger": "message-sent"})


@route("GET", "turns/<uuid:turn_id>/message", "turn_message", which="message")
@route("GET", "turns/<uuid:turn_id>/reply", "turn_reply", which="reply")
def source(request: PageRequest, turn_id: UUID, which: str) -> HttpResponse:
    """The Markdown behind a message or a reply, for Copy."""
    turn = turn_of(request.user, turn_id)
    text = turn.message if which == "message" else views_of([turn])[0].reply
    return HttpResponse(text, content_type="text/plain; charset=utf-8")
