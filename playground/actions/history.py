"""Adds to what the model will be sent. The session must be locked."""

import hashlib
from uuid import UUID

from django.db.models import Max

from playground.domain import limits, results
from playground.domain.messages import Image, Message, ToolMessage, dump_message
from playground.domain.states import CallState
from playground.domain.text import storable, storable_json
from playground.models.calls import ToolCall
from playground.models.sessions import Turn
from playground.models.steps import Blob, StoredMessage


def store_blob(session_id: UUID, text: str) -> Blob:
    text = storable(text)
    digest = hashlib.sha256(text.encode()).hexdigest()
    found = Blob.objects.filter(session_id=session_id, digest=digest).defer("text").first()
    return found or Blob.objects.create(session_id=session_id, digest=digest, text=text)


def append_message(turn: Turn, message: Message) -> StoredMessage:
    last = StoredMessage.objects.filter(session_id=turn.session_id).aggregate(last=Max("position"))["last"] or 0
    body = storable_json(dump_message(message))
    return StoredMessage.objects.create(session_id=turn.session_id, turn=turn, position=last + 1, body=body)


def report_results(turn: Turn) -> None:
    """Give each finished call its one result, in the order in which the model asked."""
    calls = turn.calls.filter(reported=False, step__response__isnull=False)
    for call in calls.order_by("seq"):
        append_message(turn, result_of(call))
    calls.update(reported=True)


def result_of(call: ToolCall) -> ToolMessage:
    """What the model is told of a finished call."""
    text = call.output if call.output.strip() else results.NO_OUTPUT
    if call.output_chars > limits.RESULT_CHARS:
        text = results.capped(text, call.output_chars)
    if call.original_input is not None:
        text = results.edited(call.input, text)
    if call.note and call.state != CallState.DENIED:
        text = results.noted(call.note, text)
    return ToolMessage(
        call_id=call.wire_id,
        name=call.name,
        text=text,
        is_error=call.state != CallState.SUCCEEDED,
        images=tuple(Image(**image) for image in call.images),
    )
