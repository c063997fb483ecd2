"""Sessions, their turns, and the links that share one."""

from typing import Annotated, Any
from uuid import UUID

from django.urls import reverse
from ninja import Header, Query, Router
from pydantic import BaseModel, Field

from playground.actions.queue import checked_message, remove_queued, resume_queue, send_message
from playground.actions.restarts import continue_turn, retry_turn
from playground.actions.sessions import create_session
from playground.actions.shares import LONGEST_LIFE_SECONDS, prepare_share, publish_share, revoke_share
from playground.actions.turns import stop_session
from playground.api.conventions import ApiRequest, Body, Page, Paging, page_of
from playground.api.shapes import SessionBrief, SessionOut, TurnOut, show_brief, show_session, show_turns
from playground.domain.errors import Conflict, NotFound
from playground.domain.states import EventKind
from playground.models.events import Event
from playground.models.sessions import Turn
from playground.queries.address import absolute_url
from playground.queries.agents import agent_of
from playground.queries.sessions import session_of, sessions_of, turn_of
from playground.queries.shares import share_of

router = Router(tags=["Sessions"])


class SessionIn(Body):
    agent: str
    title: str = Field("", max_length=200)


class MessageIn(Body):
    text: str


class Accepted(BaseModel):
    turn: UUID


class EventPaging(BaseModel):
    after: int = Field(0, ge=0, description="Only events with a higher `seq`.")
    cursor: int = Field(0, ge=0, description="The `next` of the page before. It also works as `after`.")
    limit: int = Field(500, ge=1, le=1000)


@router.get("/sessions", response=Page[SessionBrief])
def list_sessions(request: ApiRequest, paging: Query[Paging], agent: UUID | None = None) -> Page[SessionBrief]:
    sessions = sessions_of(request.user).filter(**({"agent": agent} if agent else {}))
    return page_of(sessions, paging, lambda session: show_brief(request, session))


@router.post("/sessions", response={201: SessionOut})
def add_session(request: ApiRequest, body: SessionIn) -> SessionOut:
    try:
        agent_id = UUID(body.agent)
    except ValueError:
        raise NotFound("There is no such agent.") from None
    return show_session(request, create_session(agent_of(request.user, agent_id), title=body.title))


@router.get("/sessions/{session_id}", response=SessionOut)
def get_session(request: ApiRequest, session_id: UUID) -> SessionOut:
    """The session with its newest 50 turns, oldest first."""
    return show_session(request, session_of(request.user, session_id))


@router.post("/sessions/{session_id}/messages", response={202: Accepted})
def add_message(
    request: ApiRequest,
    session_id: UUID,
    body: MessageIn,
    key: Annotated[str, Header(alias="Idempotency-Key")] = "",
) -> Accepted:
    """The message queues behind an unfinished turn. Sent again with the same key, it gives the same turn."""
    turn = send_message(session_of(request.user, session_id), body.text, key=key)
    if turn.message != checked_message(body.text) and not turn.events.filter(kind=EventKind.TURN_EDITED).exists():
        raise Conflict("That Idempotency-Key was used for a different message, so this one was not sent.")
    return Accepted(turn=turn.pk)


@router.post("/sessions/{session_id}/stop", response=SessionOut)
def stop(request: ApiRequest, session_id: UUID) -> SessionOut:
    """Stop the active turn, and pause the messages queued behind it."""
    stop_session(session_of(request.user, session_id))
    return show_session(request, session_of(request.user, session_id))


@router.post("/sessions/{session_id}/resume", response=SessionOut)
def resume(request: ApiRequest, session_id: UUID) -> SessionOut:
    """Send the messages that Stop paused."""
    resume_queue(session_of(request.user, session_id))
    return show_session(request, session_of(request.user, session_id))


@router.get("/sessions/{session_id}/events", response=Page[dict[str, Any]])
def list_events(request: ApiRequest, session_id: UUID, paging: Query[EventPaging]) -> Page[dict[str, Any]]:
    """The log, oldest first. Each event has `seq`, `kind`, `turn`, `call` and `created_at`, and its kind's fields."""
    events = session_of(request.user, session_id).events.filter(seq__gt=max(paging.after, paging.cursor))
    found = list(events.order_by("seq")[: paging.limit + 1])
    shown = found[: paging.limit]
    return Page(items=[_show_event(event) for event in shown], next=str(shown[-1].seq) if found != shown else None)


def _show_event(event: Event) -> dict[str, Any]:
    place = {"seq": event.seq, "kind": event.kind, "turn": event.turn_id, "call": event.call_id}
    return {**place, "created_at": event.created_at, **event.data, **place}


@router.get("/sessions/{session_id}/turns", response=Page[TurnOut], tags=["Turns"])
def list_turns(request: ApiRequest, session_id: UUID, paging: Query[Paging]) -> Page[TurnOut]:
    """Every turn of the session, newest first."""
    turns = session_of(request.user, session_id).turns.exclude(dropped=Turn.Dropped.REMOVED)
    page = page_of(turns, paging, lambda turn: turn)
    return Page(items=show_turns(page.items), next=page.next)


@router.get("/turns/{turn_id}", response=TurnOut, tags=["Turns"])
def get_turn(request: ApiRequest, turn_id: UUID) -> TurnOut:
    return show_turns([turn_of(request.user, turn_id)])[0]


@router.delete("/turns/{turn_id}", response={204: None}, tags=["Turns"])
def remove_turn(request: ApiRequest, turn_id: UUID) -> None:
    """Take a message out of the queue. 409 once it has started."""
    remove_queued(turn_of(request.user, turn_id))


@router.post("/turns/{turn_id}/retry", response={202: Accepted}, tags=["Turns"])
def retry(request: ApiRequest, turn_id: UUID) -> Accepted:
    """Ask the model again after a failure. No tool runs twice."""
    return Accepted(turn=retry_turn(turn_of(request.user, turn_id)).pk)


@router.post("/turns/{turn_id}/continue", response={202: Accepted}, summary="Continue", tags=["Turns"])
def go_on(request: ApiRequest, turn_id: UUID) -> Accepted:
    """Start the successor of a turn that used all its steps."""
    return Accepted(turn=continue_turn(turn_of(request.user, turn_id)).pk)


class ShareIn(Body):
    include_payloads: bool = False
    include_context: bool = False
    signed_in_only: bool = False
    expires_in: Annotated[float, Field(gt=0, le=LONGEST_LIFE_SECONDS, description="Seconds.")] | None = None


class ShareOut(BaseModel):
    id: UUID
    url: str


@router.post("/turns/{turn_id}/shares", response={201: ShareOut}, tags=["Share links"])
def create_share(request: ApiRequest, turn_id: UUID, body: ShareIn | None = None) -> ShareOut:
    """The URL is given only here: the playground keeps just a hash of it."""
    body = body or ShareIn()
    share = prepare_share(turn_of(request.user, turn_id), payloads=body.include_payloads, context=body.include_context)
    token = publish_share(share, expires_in=body.expires_in, signed_in_only=body.signed_in_only)
    return ShareOut(id=share.pk, url=absolute_url(request, reverse("shared", args=[token])))


@router.delete("/shares/{share_id}", response={204: None}, tags=["Share links"])
def delete_share(request: ApiRequest, share_id: UUID) -> None:
    revoke_share(share_of(request.user, share_id))
