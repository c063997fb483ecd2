"""What the model is sent, and what it was sent."""

import json
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field
from threading import Lock
from typing import Any
from uuid import UUID

from django.db.models import Min, Q, QuerySet, TextField
from django.db.models.functions import Cast, Length

from playground.domain.messages import AssistantMessage, Message, load_message
from playground.domain.states import CallState, StepStatus
from playground.domain.tools import Effect
from playground.domain.trimming import Learnt, Trim, size_of
from playground.models.calls import ToolCall
from playground.models.prepared import prepared
from playground.models.sessions import Step, StoredMessage, Turn

_Row = tuple[int, int, Any, int]
"""A stored message's id, position, body and length."""

MOST_BYTES = 100_000_000
"""For the kept histories of all sessions together. Those used longest ago make room."""
_BYTES_OF_AN_OBJECT = 800
_UNREAD = AssistantMessage()


@dataclass(frozen=True)
class History:
    messages: list[Message]
    positions: list[int]
    sizes: list[int]
    memo: dict[str, Any] = field(default_factory=dict)
    """For `StepRequest.memo`."""

    @property
    def ranges(self) -> list[list[int]]:
        """Where the messages are stored, as inclusive ranges of positions."""
        positions, ranges, start = self.positions, [], 0
        while start < len(positions):
            # Within a range, position less index stays the same.
            end = bisect(range(len(positions)), positions[start] - start, key=lambda at: positions[at] - at)
            ranges.append([positions[start], positions[end - 1]])
            start = end
        return ranges

    def until(self, end: int) -> "History":
        return History(self.messages[:end], self.positions[:end], self.sizes[:end], self.memo)

    def size_with(self, trim: Trim) -> int:
        """`size_of(trim.apply(messages))`, for one of today's trims. It measures only what that changes."""
        start, messages = trim.dropped + 1, self.messages
        cut = (at for at in {*trim.clips, *trim.unseen} if start <= at < len(messages))
        saved = sum(self.sizes[at] - size_of([trim.sent_as(at, messages[at])]) for at in cut)
        return size_of(trim.apply(messages[:start])) + sum(self.sizes[start:]) - saved


@dataclass(frozen=True)
class _Kept:
    history: History
    terms: tuple[int, int]
    """How many messages were left unread, and how many turns had been rewound."""
    last_id: int = 0
    size: int = 0


_kept: dict[UUID, _Kept] = {}
_kept_bytes = 0
_lock = Lock()


def history_of(session_id: UUID, *, dropped: int = 0) -> History:
    """Of the first `dropped` messages only the user's are read, so that a step costs no more as its session grows.

    Stored messages never change, so only those are read that the session's last step did not have. The database is
    asked every time whether the others still stand, so a rewind or another worker needs no telling.
    """
    terms, kept = (dropped, len(_rewound_turns(session_id))), _kept.get(session_id)
    rows = _messages_from(session_id, kept.history.positions[-1]) if kept and kept.terms == terms else []
    if kept and rows and rows[0][0] == kept.last_id:
        kept = _extended(kept, rows[1:])
    else:
        kept = _extended(_Kept(History([], [], []), terms), _all_rows(session_id, dropped))
    _keep(session_id, kept)
    return kept.history


def _all_rows(session_id: UUID, dropped: int) -> list[_Row]:
    if not dropped:
        return _messages_from(session_id, 0)
    stored = StoredMessage.objects.filter(session_id=session_id, turn__dropped="")
    early = list(stored.order_by("position").values_list("pk", "position")[:dropped])
    openings = stored.values("turn").annotate(first=Min("position")).values("first")
    inherited = Q(session__replay_of__isnull=False)  # A replay's one turn holds the openings of many.
    said = stored.filter(Q(position__in=openings) | inherited, position__lte=early[-1][1])
    read = {row[0]: row for row in _rows_of(said)}
    return [*(read.get(pk, (pk, at, None, 0)) for pk, at in early), *_messages_from(session_id, early[-1][1] + 1)]


def _extended(kept: _Kept, rows: list[_Row]) -> _Kept:
    if not rows:
        return kept
    old, new = kept.history, [load_message(body) if body else _UNREAD for _, _, body, _ in rows]
    positions, sizes = [row[1] for row in rows], [size_of([message]) for message in new]
    # Each is held twice: as it is, and in the memo as its provider takes it.
    size = sum(2 * length + _BYTES_OF_AN_OBJECT for *_, length in rows)
    history = History(old.messages + new, old.positions + positions, old.sizes + sizes, old.memo)
    return _Kept(history, kept.terms, rows[-1][0], kept.size + size)


def _keep(session_id: UUID, kept: _Kept) -> None:
    global _kept_bytes
    with _lock:
        if earlier := _kept.pop(session_id, None):
            _kept_bytes -= earlier.size
        if 0 < kept.size <= MOST_BYTES:
            _kept[session_id], _kept_bytes = kept, _kept_bytes + kept.size
        while _kept_bytes > MOST_BYTES:
            _kept_bytes -= _kept.pop(next(iter(_kept))).size


def _rows_of(stored: QuerySet[StoredMessage]) -> QuerySet[StoredMessage, _Row]:
    return stored.order_by("position").values_list("pk", "position", "body", Length(Cast("body", TextField())))


@prepared
def _messages_from(session_id: UUID, position: int) -> QuerySet[StoredMessage, _Row]:
    return _rows_of(StoredMessage.objects.filter(session=session_id, position__gte=position, turn__dropped=""))


@prepared
def _rewound_turns(session_id: UUID) -> QuerySet[Turn, int]:
    return Turn.objects.filter(session=session_id, dropped=Turn.Dropped.REWOUND).values_list("position", flat=True)


def current_trim(session_id: UUID) -> Trim:
    """The trim of the latest step that was answered, so a request that failed costs none of the history.

    A rewind drops steps with their turns, and so undoes their cuts.
    """
    stored = next(iter(_latest_trim(session_id)), None)
    # A trim from before there were summaries has none to go on from, so the history is cut afresh.
    return Trim.model_validate(stored) if stored and "summary" in stored else Trim()


@prepared
def _latest_trim(session_id: UUID) -> QuerySet[Step, Any]:
    # Only our own loop learns, and each of its steps takes over the trim before it. So the search can end at one.
    ours = Q(trim__isnull=False) | Q(learnt__isnull=False)
    return replies_in(session_id).filter(ours, turn__dropped="").values_list("trim", flat=True)[:1]


def learnt_of(session_id: UUID, model: str) -> Learnt:
    return Learnt.model_validate(next(iter(_latest_learnt(session_id, model)), {}))


@prepared
def _latest_learnt(session_id: UUID, model: str) -> QuerySet[Step, Any]:
    return replies_in(session_id).filter(model=model, learnt__isnull=False).values_list("learnt", flat=True)[:1]


def quotes_in(session_id: UUID, history: History) -> dict[int, str]:
    """What the user said about calls, by the index of the message that made them."""
    answered = Q(effect=Effect.QUESTION, state=CallState.SUCCEEDED, answer__isnull=False)
    calls = ToolCall.objects.filter(answered | ~Q(note=""), session_id=session_id, turn__dropped="").order_by("seq")
    indexes = {position: index for index, position in enumerate(history.positions)}
    quotes = defaultdict(list)
    for call in calls.values("name", "state", "note", "answer", "effect", "step__response__position"):
        if (index := indexes.get(call["step__response__position"])) is None:
            continue
        if call["note"]:
            verb = "denying" if call["state"] == CallState.DENIED else "approving"
            quotes[index].append(f"[The user's note on {verb} a call of {call['name']}:]\n{call['note']}")
        if call["effect"] == Effect.QUESTION and (content := (call["answer"] or {}).get("content")):
            quotes[index].append(f"[The user's answer to {call['name']}:]\n{json.dumps(content, ensure_ascii=False)}")
    return {index: "\n\n".join(texts) for index, texts in quotes.items()}


def history_before_trim(step: Step) -> list[Message]:
    within = Q(pk__in=[])
    for first, last in step.history:
        within |= Q(position__range=(first, last))
    stored = StoredMessage.objects.filter(within, session_id=step.turn.session_id).order_by("position")
    return [load_message(body) for body in stored.values_list("body", flat=True)]


def messages_sent(step: Step) -> list[Message]:
    return Trim.model_validate(step.trim or {}).apply(history_before_trim(step))


def replies_in(session_id: UUID) -> QuerySet[Step]:
    """The steps that were answered, latest first, other than summaries."""
    steps = Step.objects.filter(turn__session_id=session_id, status=StepStatus.DONE, purpose=Step.Purpose.REPLY)
    return steps.order_by("-turn__position", "-seq")  # The index of turns gives this order without reading them all.
