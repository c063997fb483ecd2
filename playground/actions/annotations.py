from uuid import UUID

from playground.actions.log import locked
from playground.bus.nudges import signal_user
from playground.domain.text import storable
from playground.models.agents import Agent
from playground.models.calls import Annotation
from playground.models.sessions import Turn


def annotate(turn: Turn, *, by: Agent, call_id: UUID, score: float | None, note: str) -> Annotation:
    with locked(turn.session_id) as session:
        signal_user(session.user_id, "annotations")
        return turn.annotations.create(score=score, note=storable(note), author=by.name, call_id=call_id)
