"""A turn as it happened, with no protocol noise. The inspector, share links and exports all tell it from here."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count, pairwise
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from playground.domain.gate import Basis
from playground.domain.states import CallState, EventKind, TurnStatus, WaitsFor
from playground.models.events import ToolEvent
from playground.models.sessions import Step, Turn
from playground.queries.rows import CallRow
from playground.queries.transcript import Item, TurnView

TOOL, MODEL, YOU = "tool", "model", "you"
_ANSWERS = {"accept": "answered", "decline": "declined to answer", "cancel": "dismissed the question"}
_WITHOUT_INPUT: dict[str, str] = {
    Basis.ALLOWANCE: "Calls of its kind were allowed for this session.",
    Basis.ALWAYS_ASKS: "A call like this always asks.",
    Basis.TOOL_CHANGED: "Something about it had changed.",
}
"""Stand-ins for the gate's reasons that can name a command or a path."""


class Span(TypedDict):
    """Seconds from the turn's start. It is plain data, as a share's snapshot stores it."""

    kind: str
    start: float
    end: float


@dataclass(frozen=True)
class Reason:
    text: str
    at: datetime | None = None
    """Set when a person decided."""


@dataclass
class Entry:
    """`kind` is message, step, call, result, or the kind of a transcript item."""

    kind: str
    seq: int
    at: float
    text: str = ""
    detail: str = ""
    row: CallRow | None = None
    spans: list[Span] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)
    state: str = ""
    status: str = ""
    gist: str = ""
    caveats: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Timeline:
    entries: list[Entry]
    seconds: float

    @property
    def stretches(self) -> list[Span]:
        """The turn cut into pieces that do not overlap. While a tool runs, nobody is waiting for you."""
        spans = [span for entry in self.entries for span in entry.spans]
        pieces: list[Span] = []
        for start, end in pairwise(sorted({edge for span in spans for edge in (span["start"], span["end"])})):
            kinds = {span["kind"] for span in spans if span["start"] <= start and end <= span["end"]}
            if kind := next((kind for kind in (TOOL, YOU, MODEL) if kind in kinds), ""):
                goes_on = pieces and (pieces[-1]["kind"], pieces[-1]["end"]) == (kind, start)
                pieces.append(Span(kind=kind, start=pieces.pop()["start"] if goes_on else start, end=end))
        return pieces

    @property
    def totals(self) -> dict[str, float]:
        totals = dict.fromkeys((MODEL, TOOL, YOU), 0.0)
        for span in self.stretches:
            totals[span["kind"]] += span["end"] - span["start"]
        return totals


def labelled_steps(turn: Turn) -> list[tuple[str, Step]]:
    numbers, steps = count(1), turn.steps.defer("trim", "learnt").order_by("seq")
    trimmed = steps.annotate(is_trimmed=Q(trim__isnull=False))
    return [("Summary" if step.purpose == Step.Purpose.SUMMARY else f"Step {next(numbers)}", step) for step in trimmed]


def timeline_of(view: TurnView, *, person: str = "", payloads: bool = True) -> Timeline:
    """`person` stands in for whoever decided or answered. Without `payloads`, no words come from a call's own."""
    turn = view.turn
    clock = _Clock(turn.started_at or turn.created_at, turn.ended_at or timezone.now())
    moves: dict[UUID | None, list[ToolEvent]] = defaultdict(list)
    for event in ToolEvent.objects.filter(turn=turn).exclude(kind=EventKind.CALL_UPDATED).order_by("seq"):
        moves[event.call_id].append(event)
    entries = [Entry("message", 0, 0, turn.message)]
    for label, step in labelled_steps(turn):
        span = Span(kind=MODEL, start=clock.at(step.created_at), end=clock.at(step.ended_at))
        entries.append(Entry("step", step.seq, span["start"], label, spans=[span]))
    for item in view.items:
        if item.kind == "call" and item.row:
            entries += _call_entries(item.row, moves[item.row.call.pk], clock, person, payloads)
        else:
            entries.append(_said(item, clock, person))
    entries.sort(key=lambda entry: entry.seq)
    if turn.status == TurnStatus.STOPPED:
        entries.append(Entry(EventKind.NOTICE, entries[-1].seq, clock.at(None), "The turn was stopped."))
    return Timeline(entries, clock.at(None))


@dataclass(frozen=True)
class _Clock:
    start: datetime
    end: datetime

    def at(self, moment: datetime | None) -> float:
        """None is for what has not ended."""
        return max(0.0, (min(moment or self.end, self.end) - self.start).total_seconds())


def _said(item: Item, clock: _Clock, person: str) -> Entry:
    if item.part:
        return Entry(item.kind, item.seq, clock.at(item.part.created_at), item.part.text)
    assert item.event is not None
    data, at = item.event.data, clock.at(item.event.created_at)
    if item.row:
        return Entry(EventKind.NOTICE, item.seq, at, f"{person or data['by']} chose “{item.row.words.grant_label}”.")
    return Entry(item.kind, item.seq, at, data.get("headline") or data["text"], data.get("detail", ""))


def _call_entries(row: CallRow, moves: list[ToolEvent], clock: _Clock, person: str, payloads: bool) -> list[Entry]:
    """The call, in the present tense, and its result if it had one."""
    call = row.call
    facts: dict[str, Any] = {"row": row, "state": call.state, "status": row.status}
    detail, gist, summary = (row.detail, row.gist, row.summary) if payloads else ("", "", "")
    entry = Entry("call", call.seq, clock.at(call.created_at), row.words.running, detail, gist=gist, **facts)
    for move, following in zip(moves, [*moves[1:], None], strict=False):
        kind = {EventKind.CALL_RUNNING: TOOL, EventKind.CALL_WAITING: YOU}.get(EventKind(move.kind))
        # An imported call is logged as running before its log tells whether it ever did.
        if kind and (kind == YOU or call.started_at):
            end = clock.at(following.created_at if following else None)
            entry.spans.append(Span(kind=kind, start=clock.at(move.created_at), end=end))
        if reason := _reason(move, person, payloads):
            entry.reasons.append(reason)
    why = _gates_reason(call.basis, call.reason, payloads)
    if call.basis != Basis.USER and why and not any(why in reason.text for reason in entry.reasons):
        entry.reasons.append(Reason(why))
    if call.state == CallState.CANCELLED:
        entry.reasons.append(Reason("It was cut off." if call.started_at else "It never ran."))
    if call.state not in (CallState.SUCCEEDED, CallState.FAILED):
        return [entry]
    ended, seq = clock.at(call.ended_at), moves[-1].seq if moves else call.changed
    return [entry, Entry("result", seq, ended, row.sentence, summary, caveats=row.caveats, **facts)]


def _gates_reason(basis: str, reason: str, payloads: bool) -> str:
    return reason if payloads else _WITHOUT_INPUT.get(basis, reason)


def _reason(move: ToolEvent, person: str, payloads: bool) -> Reason | None:
    data = move.data
    who = person or data.get("by")
    if "action" in data:
        return Reason(f"{who} {_ANSWERS[data['action']]}", move.created_at)
    if "by" in data:
        verb = "denied it" if move.kind == EventKind.CALL_DENIED else "approved it"
        if label := data.get("allowance"):
            verb += f", and allowed {label if payloads else 'calls of its kind'} for this session"
        return Reason(f"{who} {'edited the arguments and ' * bool(data.get('edited'))}{verb}", move.created_at)
    if "reason" not in data:
        return None
    why = _gates_reason(data["basis"], data["reason"], payloads)
    if data.get("waits_for") == WaitsFor.APPROVAL:
        return Reason(f"Asked. {why}")
    opening = (
        "Denied. " if move.kind == EventKind.CALL_DENIED else "" if data["basis"] == Basis.UNASKED else "Allowed. "
    )
    return Reason(opening + why)
