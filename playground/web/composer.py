"""Sending a message."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from playground.actions.queue import send_message
from playground.models.sessions import Session
from playground.queries.sessions import session_of
from playground.web.live.regions import shown_config
from playground.web.requests import PageRequest, done, mode_of


def trial(request: PageRequest, session: Session) -> dict[str, Any]:
    """Build mode tries out the agent's draft, and may lend it the build kit."""
    if mode_of(request) != "build":
        return {}
    draft = None if session.agent.draft is None else shown_config(session, "build")
    return {"draft": draft, "build_kit": session.agent.build_kit}


@require_POST
def send(request: PageRequest, session_id: UUID) -> HttpResponse:
    session = session_of(request.user, session_id)
    send_message(session, request.POST.get("text", ""), key=request.POST.get("key", ""), **trial(request, session))
    return done()


urlpatterns = [path("sessions/<uuid:session_id>/messages", send, name="session_send")]
