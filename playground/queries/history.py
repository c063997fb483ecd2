"""What the model is sent, and what it was sent."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from playground.domain.messages import Message, load_message
from playground.domain.trimming import Trim
from playground.models.steps import Step, StoredMessage


@dataclass(frozen=True)
class History:
    messages: list[Message]
    ranges: list[list[int]]
    """Where the messages are stored, as inclusive ranges of positions."""


def history_of(session_id: UUID) -> History:
    stored = StoredMessage.objects.filter(session_id=session_id, turn__dropped="").order_by("position")
    history = History([], [])
    for position, body in stored.values_list("position", "body"):
        history.messages.append(load_message(body))
        if history.ranges and history.ranges[-1][1] == position - 1:
            history.ranges[-1][1] = position
        else:
            history.ranges.append([position, position])
    return history


def history_before_trim(step: Step) -> list[Message]:
    within = Q(pk__in=[])
    for first, last in step.history:
        within |= Q(position__range=(first, last))
    stored = StoredMessage.objects.filter(within, session_id=step.turn.session_id).order_by("position")
    return [load_message(body) for body in stored.values_list("body", flat=True)]


def messages_sent(step: Step) -> list[Message]:
    return Trim.model_validate(step.trim or {}).apply(history_before_trim(step))
