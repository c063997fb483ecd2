"""Turns with all that they show, in order, in a number of queries that does not depend on how many there are."""

import json
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Case, Count, JSONField, Q, QuerySet, TextField, Value, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Coalesce, Concat

from playground.domain.states import OPEN_CALL, CallState, EventKind, StepStatus
from playground.domain.text import counted
from playground.domain.tools import BUILTIN
from playground.models.calls import Grant, ToolCall
from playground.models.events import Event
from playground.models.prepared import prepared
from playground.models.sessions import Part, Step, Turn
from playground.queries.rows import CallRow, rows_of
from playground.queries.sessions import RETRY
from playground.queries.usage import SUMS, Usage

NOTICES = (EventKind.NOTICE, EventKind.ERROR, EventKind.ERROR_REPEATED, EventKind.GRANT_CREATED)
_UNSHOWN = ("images", "schema", "preview")
_MISHAPS = (CallState.FAILED, CallState.DENIED, CallState.CANCELLED, CallState.UNKNOWN)
_NOUNS = {"read": "file", "ran": "command", "edited": "file"}
_ID = Cast("pk", TextField())
_FILE = Coalesce(
    *(KeyTextTransform(key, Cast("input", JSONField())) for key in ("path", "file_path", "files")),
    _ID,
    output_field=TextField(),
)
_SUCCEEDED = Q(source=BUILTIN, state=CallState.SUCCEEDED)
_RAN = _SUCCEEDED | Q(source=BUILTIN, state=CallState.FAILED, started_at__isnull=False)
# The database works it out, as a live page is sent a fold's words without its unchanged calls being loaded.
DEED = Case(
    When(_RAN, tool_name="bash", then=Concat(Value("ran "), _ID, output_field=TextField())),
    When(_SUCCEEDED, tool_name="read", then=Concat(Value("read "), _FILE, output_field=TextField())),
    When(_SUCCEEDED, tool_name__in=("edit", "write"), then=Concat(Value("edited "), _FILE, output_field=TextField())),
    default=Value(""),
    output_field=TextField(),
)


@dataclass
class Item:
    """`kind` is "call", a part's kind or one of `NOTICES`. With no row, part or event, the reader has it already."""

    kind: str
    id: str
    seq: int
    state: str = ""
    row: CallRow | None = None
    part: Part | None = None
    event: Event | None = None
    grant_is_active: bool = False
    retried: bool = False
    deed: str = ""


@dataclass
class Group:
    """Calls, and the reasoning between them, that Chat mode folds together."""

    items: list[Item]
    workspace: str = ""
    kind = "group"

    @property
    def deeds(self) -> str:
        return in_words((item.deed for item in self.items), self.workspace)

    @property
    def call_count(self) -> int:
        return sum(item.kind == "call" for item in self.items)

    @property
    def is_unfinished(self) -> bool:
        return any(item.kind == "call" and item.state in OPEN_CALL for item in self.items)

    @property
    def mishaps(self) -> list[tuple[CallState, int]]:
        counts = Counter(item.state for item in self.items)
        return [(state, counts[state]) for state in _MISHAPS if counts[state]]


@dataclass
class TurnView:
    turn: Turn
    items: list[Item] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    is_summarising: bool = False
    facts: dict[str, Any] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        return self.usage.input_tokens + self.usage.output_tokens

    @property
    def cost(self) -> float | None:
        return self.usage.cost

    @property
    def blocks(self) -> list[Item | Group]:
        blocks: list[Item | Group] = []
        for item in self.items:
            if item.kind not in ("call", Part.Kind.REASONING):
                blocks.append(item)
            elif blocks and isinstance(blocks[-1], Group):
                blocks[-1].items.append(item)
            else:
                blocks.append(Group([item], self.turn.workspace))
        return blocks

    @property
    def rows(self) -> list[CallRow]:
        return [item.row for item in self.items if item.kind == "call" and item.row]

    @property
    def reply(self) -> str:
        texts = (item.part.text.strip("\n") for item in self.items if item.part and item.kind == Part.Kind.TEXT)
        return "\n\n".join(texts)

    @property
    def errors(self) -> list[Event]:
        """Each one's data has headline, detail and source."""
        return [item.event for item in self.items if item.event and item.kind == EventKind.ERROR]

    @property
    def has_text(self) -> bool:
        return any(item.kind == Part.Kind.TEXT for item in self.items)

    @property
    def seconds(self) -> float | None:
        started, ended = self.turn.started_at, self.turn.ended_at
        return (ended - started).total_seconds() if started and ended else None


def views_of(turns: Iterable[Turn], *, since: int = 0) -> list[TurnView]:
    """With `since`, calls and parts that have not changed after that seq come without their content."""
    views = {turn.pk: TurnView(turn) for turn in turns}
    if not views:
        return []
    _add_calls(views, since)
    _add_parts(views, since)
    _add_notices(views)
    for turn_id, summaries, *sums in _usage(list(views)):
        views[turn_id].usage, views[turn_id].is_summarising = Usage(*sums), bool(summaries)
    for view in views.values():
        view.items.sort(key=lambda item: item.seq)
    return list(views.values())


def _add_calls(views: dict[UUID, TurnView], since: int) -> None:
    # Read first: a call that changes between the two queries is then found by the second.
    known = _known_calls(list(views), since) if since else []
    changed = {call.pk: call for call in _changed_calls(list(views), since)}
    for call in changed.values():
        call.turn = views[call.turn_id].turn
    for row in rows_of(changed.values()):
        call = changed[row.call.pk]
        views[call.turn_id].items.append(Item("call", f"call-{call.pk}", call.seq, call.state, row=row, deed=call.deed))
    for pk, turn_id, seq, state, deed in known:
        if pk not in changed:
            views[turn_id].items.append(Item("call", f"call-{pk}", seq, state, deed=deed))


def _add_parts(views: dict[UUID, TurnView], since: int) -> None:
    for part in _parts(list(views)):
        item = Item(part.kind, f"part-{part.pk}", part.seq, part=part if part.changed > since else None)
        views[part.turn_id].items.append(item)


def _add_notices(views: dict[UUID, TurnView]) -> None:
    events = []
    for event in _notices(list(views)):
        if event.kind == EventKind.TURN_FACTS:
            views[event.turn_id].facts |= event.data
        else:
            events.append(event)
    given = {event.call_id: event.data["grant"] for event in events if event.call_id}
    rows, active = {}, set()
    if given:
        calls = ToolCall.objects.filter(pk__in=given).select_related("turn").defer(*_UNSHOWN)
        rows = {row.call.pk: row for row in rows_of(calls)}
        active = {
            str(pk) for pk in Grant.objects.filter(pk__in=given.values(), revoked_at=None).values_list("pk", flat=True)
        }
    retries = [event for event in events if event.data.get("topic") == RETRY]
    last_retry = {event.turn_id: event.seq for event in retries}
    for event in events:
        item = Item(event.kind, f"event-{event.seq}", event.seq, event=event)
        item.retried = event.data.get("source") == "system" and event.seq < last_retry.get(event.turn_id, 0)
        if event.call_id in rows:
            item.row, item.grant_is_active = rows[event.call_id], event.data["grant"] in active
        views[event.turn_id].items.append(item)


@prepared
def _usage(turn_ids: list[UUID]) -> QuerySet[Step, Any]:
    summarising = Count("pk", filter=Q(purpose=Step.Purpose.SUMMARY, status=StepStatus.RUNNING))
    return Step.objects.filter(turn__in=turn_ids).values_list("turn").annotate(summaries=summarising, **SUMS)


@prepared
def _known_calls(turn_ids: list[UUID], since: int) -> QuerySet[ToolCall, Any]:
    calls = ToolCall.objects.filter(turn__in=turn_ids, changed__lte=since).annotate(deed=DEED)
    return calls.values_list("pk", "turn_id", "seq", "state", "deed")


@prepared
def _changed_calls(turn_ids: list[UUID], since: int) -> QuerySet[Any]:
    return ToolCall.objects.filter(turn__in=turn_ids, changed__gt=since).annotate(deed=DEED).defer(*_UNSHOWN)


@prepared
def _parts(turn_ids: list[UUID]) -> QuerySet[Part]:
    return Part.objects.filter(turn__in=turn_ids, discarded=False)


@prepared
def _notices(turn_ids: list[UUID]) -> QuerySet[Event]:
    return Event.objects.filter(turn__in=turn_ids, kind__in=(*NOTICES, EventKind.TURN_FACTS)).order_by("seq")


def in_words(deeds: Iterable[str], workspace: str) -> str:
    """Each file counts once, however often it was read and however its path was spelled."""
    things: dict[str, set[str]] = defaultdict(set)
    for deed in filter(None, deeds):
        verb, _, what = deed.partition(" ")
        things[verb].update(posixpath.normpath(posixpath.join(workspace, path)) for path in _paths(what))
    return ", ".join(f"{verb} {counted(len(things[verb]), noun)}" for verb, noun in _NOUNS.items() if things[verb])


def _paths(what: str) -> list[str]:
    """A harness's patch lists several files."""
    try:
        return [str(file["path"]) for file in json.loads(what)] if what.startswith("[{") else [what]
    except (ValueError, LookupError, TypeError, RecursionError):
        return [what]
