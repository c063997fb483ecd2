"""Tells pages and running turns to look at the database again, once the change is committed."""

from functools import partial
from typing import Literal, get_args
from uuid import UUID

from django.db import transaction

from playground.bus.topics import publish, session_topic, turn_topic, user_topic

LOG = "log"
HALT = "halt"
SIGNAL = "signal:"
TEXT = "text:"
PROGRESS = "progress:"

Signal = Literal[
    "sessions", "agent", "draft", "grants", "conditions", "apps", "notes", "skills", "triggers", "annotations"
]
SIGNALS: tuple[str, ...] = get_args(Signal)


def nudge_session(session_id: UUID) -> None:
    transaction.on_commit(partial(publish, session_topic(session_id), LOG))


def halt_turn(turn_id: UUID) -> None:
    transaction.on_commit(partial(publish, turn_topic(turn_id), HALT))


def signal_user(user_id: int, name: Signal) -> None:
    """Fire the DOM event `changed:<name>` on the body of each of the user's live pages."""
    transaction.on_commit(partial(publish, user_topic(user_id), SIGNAL + name))
