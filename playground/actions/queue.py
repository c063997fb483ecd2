"""Messages wait here until the session is free. A message is never a decision on a call."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils import timezone

from playground.actions.log import append_event, locked, move_turn, update_turn
from playground.actions.transcript import append_message
from playground.bus.jobs import dispatch
from playground.bus.nudges import signal_user
from playground.domain import limits
from playground.domain.clashes import merged
from playground.domain.config import AgentConfig
from playground.domain.errors import Conflict, Invalid, TooLarge, TooMany
from playground.domain.feature import installed
from playground.domain.messages import UserMessage
from playground.domain.states import EventKind, TurnStatus
from playground.domain.text import storable
from playground.domain.titles import title_for
from playground.models.agents import agent_by_id
from playground.models.prepared import insert, update_rows
from playground.models.sessions import Session, Turn
from playground.queries.loop import active_turn, next_in_queue, places_in_queue, turn_by_id
from playground.queries.workspaces import user_message


def send_message(
    session: Session,
    text: str,
    *,
    key: str = "",
    attachments: list[dict[str, Any]] | None = None,
    draft: AgentConfig | None = None,
    build_kit: bool = False,
) -> Turn:
    """Queue a turn, and start it if the session is free. The same `key` again gives the same turn."""
    session.refuse_if_read_only()
    text = checked_message(text, may_be_blank=bool(attachments))
    if len(key) > 255:
        raise Invalid("An idempotency key can hold at most 255 characters.")
    with locked(session.pk) as session:
        if key and (sent := session.turns.filter(idempotency_key=key).first()):
            return sent
        # A full queue that Stop has paused must not keep a new message out.
        if len(places_in_queue(session.pk)) >= limits.QUEUE_LENGTH:
            raise TooMany(f"{limits.QUEUE_LENGTH} messages are queued already. Remove one, or wait for the agent.")
        turn = Turn(
            session=session,
            message=text,
            idempotency_key=key,
            attachments=attachments or [],
            draft=draft.model_dump(mode="json") if draft else None,
            build_kit=build_kit,
        )
        update_turn(insert(turn), position=append_event(turn, EventKind.TURN_QUEUED))
        title = session.title or title_for(text or turn.attachments[0]["name"])
        update_rows(Session, {"id": session.pk}, title=title, archived=False)
        signal_user(session.user_id, "sessions")
        release_next(session)
        return turn_by_id(turn.pk)[0]


def checked_message(text: str, *, may_be_blank: bool = False) -> str:
    if len(text) > limits.MESSAGE_CHARS:
        raise TooLarge(f"A message can hold at most {limits.MESSAGE_CHARS:,} characters. Attach it as a file instead.")
    if not text.strip() and not may_be_blank:
        raise Invalid("The message is empty.")
    return storable(text.replace("\r\n", "\n"))


def release_next(session: Session) -> None:
    """Start the first queued turn, if the session is free. The session must be locked."""
    if not active_turn(session.pk):
        for turn in next_in_queue(session.pk):
            turn.session = session
            start_turn(turn)


def start_turn(turn: Turn) -> None:
    """The session must be locked, and free."""
    session = turn.session
    (session.agent,) = agent_by_id(session.agent_id)
    turn.revision = session.revision or session.agent.revision
    seq = move_turn(
        turn,
        TurnStatus.RUNNING,
        kind=EventKind.TURN_STARTED,
        revision=turn.revision,
        workspace=str(session.agent.folder_for(turn.config)),
        paused=False,
        started_at=timezone.now(),
    )
    update_turn(turn, position=seq)
    append_message(turn, noted_message(turn) or user_message(turn))
    dispatch(turn.pk)


def noted_message(turn: Turn) -> UserMessage | None:
    """The turn's message after what features have to tell the model, if they have anything."""
    if not (notes := [note for tell in installed().turn_notes if (note := tell(turn))]):
        return None
    message = user_message(turn)
    return message.model_copy(update={"text": "\n\n".join([*notes, message.text])})


def still_queued(turn: Turn) -> Turn:
    queued = Turn.objects.filter(pk=turn.pk, status=TurnStatus.QUEUED).first()
    if queued is None:
        raise Conflict("That message is no longer queued: it has been sent or removed.")
    return queued


def edit_queued(turn: Turn, text: str, *, was: Mapping[str, Sequence[str]] | None = None) -> None:
    with locked(turn.session_id):
        turn = still_queued(turn)
        text = merged({"text": text}, was=was or {}, now={"text": turn.message})["text"]
        update_turn(turn, message=checked_message(text, may_be_blank=bool(turn.attachments)))
        append_event(turn, EventKind.TURN_EDITED)


def remove_queued(turn: Turn) -> None:
    with locked(turn.session_id):
        move_turn(still_queued(turn), TurnStatus.STOPPED, kind=EventKind.TURN_DROPPED, dropped=Turn.Dropped.REMOVED)


def resume_queue(session: Session) -> None:
    with locked(session.pk) as session:
        paused = session.turns.filter(status=TurnStatus.QUEUED, paused=True)
        if first := paused.order_by("position").first():
            paused.update(paused=False)
            append_event(first, EventKind.QUEUE_RESUMED)
        release_next(session)
