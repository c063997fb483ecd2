"""Adds to what a session says: the model's history, the agent's words as they stream, errors, notices and annotations.

A function that takes a turn needs its session locked, but for `annotate`.
"""

import hashlib
from uuid import UUID

from playground.actions.log import Claim, append_event, append_quietly, holding, locked
from playground.bus.nudges import signal_user
from playground.domain import limits, results
from playground.domain.fences import ErrorBlock
from playground.domain.messages import Image, Message, ToolMessage, dump_message
from playground.domain.states import CallState, EventKind, TurnStatus
from playground.domain.text import storable, storable_json
from playground.models.agents import Agent
from playground.models.calls import Annotation, ToolCall
from playground.models.events import ErrorEvent
from playground.models.prepared import add_to, insert, update_rows
from playground.models.sessions import Blob, Part, StoredMessage, Turn
from playground.queries.loop import blob_by_digest, last_position, streaming_parts, unreported_calls


def store_blob(session_id: UUID, text: str) -> Blob:
    text = storable(text)
    digest = hashlib.sha256(text.encode()).hexdigest()
    found = blob_by_digest(session_id, digest)
    return found[0] if found else Blob.objects.create(session_id=session_id, digest=digest, text=text)


def append_message(turn: Turn, message: Message) -> StoredMessage:
    last = max(last_position(turn.session_id), default=0)
    body = storable_json(dump_message(message))
    return insert(StoredMessage(session_id=turn.session_id, turn=turn, position=last + 1, body=body))


def report_results(turn: Turn) -> None:
    """Give each finished call its one result, in the order in which the model asked."""
    for call in unreported_calls(turn.pk):
        append_message(turn, result_of(call))
        update_rows(ToolCall, {"id": call.pk}, reported=True)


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


def open_part(claim: Claim, step_id: UUID | None, kind: Part.Kind, text: str) -> Part:
    with holding(claim) as turn:
        part = Part(turn=turn, step_id=step_id, kind=kind, text=text)
        part.seq = part.changed = append_event(turn, EventKind(kind), part=str(part.pk), offset=0, text=text)
        return insert(part)


def extend_part(claim: Claim, part_id: UUID, text: str, *, close: bool = False) -> None:
    """`text` is all of the part so far, so a write that arrives late changes nothing."""
    with holding(claim) as turn:
        for pk, kind, stored in streaming_parts(turn.pk):
            if pk == part_id:
                _extend(turn, pk, kind, stored, text[stored:], close=close)


def relabel_as_reasoning(claim: Claim, step_id: UUID) -> None:
    """The parts must be closed. The log gets each one again, from its start, as reasoning."""
    with holding(claim) as turn:
        for part in turn.parts.filter(step_id=step_id, kind=Part.Kind.TEXT).order_by("seq"):
            seq = append_event(turn, EventKind.REASONING, part=str(part.pk), offset=0, text=part.text, last=True)
            Part.objects.filter(pk=part.pk).update(kind=Part.Kind.REASONING, changed=seq)


def keep_last_words(claim: Claim, part_id: UUID, text: str) -> None:
    """Stop closes a part as it was last stored. Add what the user had seen since."""
    with locked(claim.session_id):
        part = Part.objects.filter(pk=part_id, turn__status=TurnStatus.STOPPED).first()
        if part and len(text) > len(part.text):
            _extend(part.turn, part.pk, part.kind, len(part.text), text[len(part.text) :], close=True)


def close_parts(turn: Turn) -> None:
    for pk, kind, stored in streaming_parts(turn.pk):
        _extend(turn, pk, kind, stored, "", close=True)


def _extend(turn: Turn, part_id: UUID, kind: str, offset: int, added: str, *, close: bool) -> None:
    if not added and not close:
        return
    # Pages have had these words from the writer, so only the end of a part is worth their reading the log.
    append = append_event if close else append_quietly
    seq = append(turn, EventKind(kind), part=str(part_id), offset=offset, text=added, last=close)
    add_to(Part, part_id, "text", added)
    if close:
        update_rows(Part, {"id": part_id}, streaming=False, changed=seq)


def log_error(turn: Turn, headline: str, detail: str, *, source: str = "system", fingerprint: str = "") -> None:
    append_event(turn, EventKind.ERROR, headline=headline, detail=detail, source=source, fingerprint=fingerprint)
    signal_user(turn.session.user_id, "sessions")


def report_error(claim: Claim, block: ErrorBlock) -> None:
    """Record what the agent reported. The log remembers it, so a restatement is recognised after a restart too."""
    with holding(claim) as turn:
        earlier = ErrorEvent.objects.filter(session_id=turn.session_id, data__fingerprint=block.fingerprint).first()
        if earlier is None:
            log_error(turn, block.headline, block.detail, source="agent", fingerprint=block.fingerprint)
        else:
            first = {"first_seq": earlier.seq, "first_turn": str(earlier.turn_id)}
            append_event(turn, EventKind.ERROR_REPEATED, headline=block.headline, call=None, **first)


def give_notice(claim: Claim, text: str, *, topic: str = "") -> None:
    """Say something in the transcript. A turn gets at most one notice on a `topic`."""
    with holding(claim) as turn:
        if not (topic and turn.events.filter(kind=EventKind.NOTICE, data__topic=topic).exists()):
            append_event(turn, EventKind.NOTICE, text=text, topic=topic)


def advise(claim: Claim, text: str) -> None:
    """A notice of something that stays true, so a session gets it once."""
    with holding(claim) as turn:
        if not turn.session.events.filter(kind=EventKind.NOTICE, turn__dropped="", data__text=text).exists():
            append_event(turn, EventKind.NOTICE, text=text, topic="advice")


def annotate(turn: Turn, *, by: Agent, call_id: UUID, score: float | None, note: str) -> Annotation:
    with locked(turn.session_id) as session:
        signal_user(session.user_id, "annotations")
        return turn.annotations.create(score=score, note=storable(note), author=by.name, call_id=call_id)
