"""The reads that a running turn repeats with every step and call. Each gives a list."""

from uuid import UUID

from django.db.models import QuerySet
from django.db.models.functions import Length

from playground.domain.states import ACTIVE_TURN, OPEN_CALL, CallState, StepStatus, TurnStatus
from playground.models.calls import ToolCall
from playground.models.prepared import prepared
from playground.models.sessions import Blob, Part, Step, StoredMessage, Turn


@prepared
def turn_by_id(turn_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn_id)


@prepared
def active_turn(session_id: UUID) -> QuerySet[Turn, int]:
    return Turn.objects.filter(session=session_id, status__in=ACTIVE_TURN).values_list("position", flat=True)


def _ready(session_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(session=session_id, status=TurnStatus.QUEUED, paused=False).order_by("position")


@prepared
def next_in_queue(session_id: UUID) -> QuerySet[Turn]:
    return _ready(session_id)[:1]


@prepared
def places_in_queue(session_id: UUID) -> QuerySet[Turn, int]:
    """Of the turns that Stop has not paused."""
    return _ready(session_id).values_list("position", flat=True)


@prepared
def call_by_id(call_id: UUID) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(pk=call_id)


@prepared
def _open_calls(turn_id: UUID) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(turn=turn_id, state__in=OPEN_CALL).order_by("seq")


def open_calls(turn: Turn) -> list[ToolCall]:
    calls = _open_calls(turn.pk)
    for call in calls:
        call.turn = turn
    return calls


def call_in(turn: Turn, call_id: UUID) -> ToolCall:
    for call in call_by_id(call_id):
        if call.turn_id == turn.pk:
            call.turn = turn
            return call
    raise ToolCall.DoesNotExist


@prepared
def waiting_before(turn_id: UUID, seq: int) -> QuerySet[ToolCall, int]:
    return ToolCall.objects.filter(turn=turn_id, seq__lt=seq, state=CallState.WAITING).values_list("seq", flat=True)[:1]


@prepared
def unreported_calls(turn_id: UUID) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(turn=turn_id, reported=False, step__response__isnull=False).order_by("seq")


@prepared
def replies_of(turn_id: UUID) -> QuerySet[Step, int]:
    replies = Step.objects.filter(turn=turn_id, status=StepStatus.DONE, purpose=Step.Purpose.REPLY)
    return replies.values_list("seq", flat=True)


@prepared
def unanswered_steps(turn_id: UUID) -> QuerySet[Step, UUID]:
    return Step.objects.filter(turn=turn_id).exclude(status=StepStatus.DONE).values_list("pk", flat=True)


@prepared
def last_position(session_id: UUID) -> QuerySet[StoredMessage, int]:
    return StoredMessage.objects.filter(session=session_id).order_by("-position").values_list("position", flat=True)[:1]


@prepared
def blob_by_digest(session_id: UUID, digest: str) -> QuerySet[Blob]:
    return Blob.objects.filter(session=session_id, digest=digest).defer("text")


@prepared
def streaming_parts(turn_id: UUID) -> QuerySet[Part, tuple[UUID, str, int]]:
    """The id and kind of each, and how many characters of it are stored."""
    return Part.objects.filter(turn=turn_id, streaming=True).values_list("pk", "kind", Length("text"))
