"""Turns one session's entries into the rows that a turn of ours would have left.

No turn is ever active and no call open, so no worker takes one up and nothing waits. A call is `unknown` until its
result comes. None of the gate's events is logged, so the audit has nothing of it.
"""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime

from playground.domain import limits
from playground.domain.shapes import Json, text_at
from playground.domain.states import CallState, EventKind, StepStatus, TurnStatus
from playground.domain.text import without_escapes
from playground.domain.titles import MOST_CHARS, title_for
from playground.domain.tools import BUILTIN, Effect
from playground.features.logs.actions.inserts import Values, id_maker, insert
from playground.features.logs.domain import entries as said
from playground.features.logs.domain.edits import from_input
from playground.features.logs.domain.fields import is_deeper, remember
from playground.features.logs.domain.tools import EDITS, READS, STARTERS, tool_of
from playground.features.logs.domain.words import words_in
from playground.features.logs.models import BatchWords, ImportedSession, LoggedEdit
from playground.models.calls import ToolCall
from playground.models.events import Event
from playground.models.sessions import Blob, Part, Step, Turn
from resolver import describe_tool

ASIDE_CHARS = 20_000
DETAIL_CHARS = 100_000
NO_OUTPUT = ("(no output)", "(Bash completed with no output)")
"""These would read as one line of it."""
_FILLED_IN = ("turn_id", "source", "tool_name", "input", "data", "created_at")


@dataclass
class Place:
    """What the next batch must know of this one."""

    system: int
    tools: int
    """The blobs that a step must point to. A log has neither."""
    turn: str = ""
    status: str = ""
    is_blank: bool = False
    """The turn was made only to hold asides, so the first prompt takes it over."""
    step: str = ""
    step_key: str = ""
    calls: Json = field(default_factory=dict)
    """Our id for each recent call."""
    prompts: Json = field(default_factory=dict)
    """The position of the prompt that followed each record."""
    title: str = ""
    title_rank: int = 0


class Writer:
    def __init__(self, imported: ImportedSession) -> None:
        self.imported, self.session, self.place = imported, imported.session, Place(**imported.place)
        self.before = self.now = self.session.active_at
        self.new_id, self.session_id = id_maker(), self.session.pk.hex
        self.has_subagents = False
        self.events: list[Values] = []
        self.parts: list[Values] = []
        self.edits: dict[str, tuple[str, list[said.Edit]]] = {}
        # Rows by their id. One that an earlier batch stored has no "id", and holds what is to be updated.
        self.turns: dict[str, Values] = {}
        self.steps: dict[str, Values] = {}
        self.calls: dict[str, Values] = {}

    def write(self, entries: list[said.Entry], at: datetime | None) -> None:
        self.before, self.now = self.now, at or self.now
        for entry in entries:
            match entry:
                case said.Reply():
                    self._reply(entry)
                case said.Call():
                    self._call(entry)
                case said.Result():
                    self._result(entry)
                case said.Words():
                    self._words(entry)
                case said.Prompt():
                    self._prompt(entry)
                case said.Notice():
                    self._log(EventKind.NOTICE, {"text": entry.text, "detail": entry.detail[:DETAIL_CHARS]})
                    self.place.is_blank = False
                case said.Ending():
                    self._end(entry)
                case said.Rollback():
                    self._roll_back(entry.turns)
                case said.Title():
                    self._name(" ".join(without_escapes(entry.text).split()), rank=3)
                case said.Aside():
                    self._aside(entry)

    def flush(self) -> None:
        if self.steps:  # One event is enough for an open page to read the usage again.
            self._log(EventKind.STEP_ENDED, {"step": self.place.step})
        self._index()
        for pk, row in self.calls.items():
            self._edited(pk, row)
            self.has_subagents |= row["tool_name"] in STARTERS
        if corrected := [pk for pk in self.edits if "id" not in self.calls[pk]]:
            LoggedEdit.objects.filter(call__pk__in=corrected).delete()
        for model, rows in ((Turn, self.turns), (Step, self.steps), (ToolCall, self.calls)):
            insert(model, [row for row in rows.values() if "id" in row])
            for pk, row in rows.items():
                if row and "id" not in row:
                    model._default_manager.filter(pk=pk).update(**row)
        insert(Part, self.parts)
        insert(Event, self.events)
        edits = [
            {"call_id": pk, "turn_id": turn_id, **edit._asdict()}
            for pk, (turn_id, found) in self.edits.items()
            for edit in found
        ]
        insert(LoggedEdit, edits)
        for written in (self.turns, self.steps, self.calls, self.parts, self.events, self.edits):
            written.clear()

    def _index(self) -> None:
        """All that a search can find, which includes the words that are derived for a call."""
        texts = [turn.get("message", "") for turn in self.turns.values()]
        texts += [part["text"] for part in self.parts if part["kind"] == Part.Kind.TEXT]
        errors = (event["data"] for event in self.events if event["kind"] == EventKind.ERROR)
        texts += [f"{error['headline']} {error['detail']}" for error in errors]
        for call in self.calls.values():
            told = describe_tool(call["source"], call["tool_name"], call["input"], root=self.imported.folder)
            texts += [told.running, told.done, told.failed, told.gist, told.detail, told.chip, call.get("output", "")]
        if any(texts):
            batch = {"session_id": self.session_id, "user_id": self.session.user_id, "at": self.now}
            turns = list({event["turn_id"] for event in self.events})
            insert(BatchWords, [batch | {"turns": turns, "words": " ".join(words_in(texts))}])

    def _log(self, kind: EventKind, data: Json, *, turn: str = "", call: str | None = None) -> int:
        turn = turn or self.place.turn or self._open_turn("")
        self.session.seq += 1
        event = {"session_id": self.session_id, "seq": self.session.seq, "kind": kind.value, "turn_id": turn}
        self.events.append(event | {"call_id": call, "data": data, "created_at": self.now})
        return self.session.seq

    def _turn(self, **changes: object) -> None:
        self.turns.setdefault(self.place.turn or self._open_turn(""), {}).update(changes)

    def _open_turn(self, message: str) -> str:
        place = self.place
        if not place.is_blank:
            place.turn = self.new_id()
            self.turns[place.turn] = {"id": place.turn, "session_id": self.session_id}
        place.status, place.step_key, place.is_blank = TurnStatus.COMPLETED.value, "", not message
        self._turn(message=message, status=place.status, workspace=self.imported.folder)
        self._turn(position=self._log(EventKind.TURN_STARTED, {}))
        self._turn(created_at=self.now, started_at=self.now, ended_at=self.now)
        return place.turn

    def _prompt(self, prompt: said.Prompt) -> None:
        place = self.place
        if rewound := place.prompts.get(prompt.follows):
            self._drop_from(rewound)
        self._open_turn(prompt.text)
        place.is_blank = False
        if prompt.follows:
            remember(place.prompts, prompt.follows, self.session.seq)
        if place.title_rank < 2:
            self._name(title_for(prompt.text), rank=1 if prompt.text.startswith(("/", "!")) else 2)

    def _name(self, title: str, *, rank: int) -> None:
        """A message makes a better title than a command, and the program's own title is best. The user's stays."""
        if title:
            if self.session.title == self.place.title:
                self.session.title = title[:MOST_CHARS]
            self.place.title, self.place.title_rank = title[:MOST_CHARS], rank

    def _roll_back(self, count: int) -> None:
        self.flush()
        kept = self.session.turns.filter(dropped="").order_by("-position")
        if positions := list(kept.values_list("position", flat=True)[:count]):
            self._drop_from(positions[-1])

    def _drop_from(self, position: int) -> None:
        self.flush()
        turns = self.session.turns.filter(position__gte=position, dropped="")
        for pk in turns.values_list("pk", flat=True):
            self._log(EventKind.TURN_DROPPED, {}, turn=pk.hex)
        turns.update(dropped=Turn.Dropped.REWOUND)

    def _reply(self, reply: said.Reply) -> None:
        place = self.place
        self._turn(ended_at=self.now)
        if reply.key != place.step_key or not reply.key:
            place.step, place.step_key, place.is_blank = self.new_id(), reply.key, False
            self.steps[place.step] = {
                "id": place.step,
                "turn_id": place.turn,
                "seq": self.session.seq + 1,
                "status": StepStatus.DONE.value,
                "model": reply.model[:200],
                "system_id": place.system,
                "tools_id": place.tools,
                "created_at": min(self.before, self.now),
            }
        step = self.steps.setdefault(place.step, {})
        if usage := reply.usage:
            step.update(input_tokens=usage.input_tokens, cached_tokens=usage.cached_tokens, cost=usage.cost)
            step.update(output_tokens=usage.output_tokens, context_window=usage.context_window)
            step["context_tokens"] = usage.input_tokens + usage.output_tokens
        if "id" in step:
            step.setdefault("ended_at", self.now)
        self.imported.model = reply.model or self.imported.model

    def _goes_on(self) -> str | None:
        """The model has said something, so an earlier error or stop was not the turn's end. Returns the step."""
        place = self.place
        self._turn(ended_at=self.now, status=TurnStatus.COMPLETED.value)
        place.status, place.is_blank = TurnStatus.COMPLETED.value, False
        if place.step_key:
            self.steps.setdefault(place.step, {})["ended_at"] = self.now
        return place.step if place.step_key else None

    def _words(self, words: said.Words) -> None:
        if words.text.strip():
            pk, step = self.new_id(), self._goes_on()
            seq = self._log(EventKind(words.kind), {"part": pk, "offset": 0, "text": words.text, "last": True})
            part = {"id": pk, "turn_id": self.place.turn, "step_id": step, "kind": words.kind, "text": words.text}
            self.parts.append(part | {"seq": seq, "changed": seq, "streaming": False, "created_at": self.now})

    def _call(self, call: said.Call) -> None:
        (source, tool, given), pk, step = tool_of(call.name, call.input), self.new_id(), self._goes_on()
        seq = self._log(EventKind.CALL_RUNNING, {}, call=pk)
        remember(self.place.calls, call.id, pk)
        self.calls[pk] = {
            "id": pk,
            "session_id": self.session_id,
            "turn_id": self.place.turn,
            "step_id": step,
            "seq": seq,
            "changed": seq,
            "wire_id": call.id,
            "name": call.name,
            "source": source,
            "tool_name": tool,
            "effect": (Effect.READ if source == BUILTIN and tool in READS else Effect.WRITE).value,
            "input": given,
            "state": CallState.UNKNOWN.value,
            "reason": "The log holds no result for it.",
            "data": {},
            "created_at": self.now,
        }

    def _edited(self, pk: str, row: Values, edits: list[said.Edit] | None = None) -> None:
        """What a result says was changed is better than what the call asked for."""
        if not edits and row["source"] == BUILTIN and row["tool_name"] in EDITS and "edited" not in row["data"]:
            edits = from_input(row["tool_name"], row["input"])
        if edits:
            inside = f"{self.imported.folder.rstrip('/')}/" if self.imported.folder else ""
            edits = [edit._replace(path=edit.path.removeprefix(inside).removeprefix("./")) for edit in edits]
            self.edits[pk], row["data"]["edited"] = (row["turn_id"], edits), [edit.path for edit in edits]

    def _result(self, result: said.Result) -> None:
        if (pk := self.place.calls.get(result.id)) is None:
            if result.state:
                self._aside(said.Aside("unknown", {"result_of_no_call": result.id, "output": result.text}))
            return
        if pk not in self.calls:
            stored = dict(ToolCall.objects.values(*_FILLED_IN).get(pk=pk))
            self.calls[pk] = stored | {"turn_id": stored["turn_id"].hex}
        row = self.calls[pk]
        if state := result.state:
            row.update(state=state.value, ended_at=self.now, started_at=row["created_at"] if result.started else None)
            row["reason"] = "It was still running." if state == CallState.UNKNOWN else ""
            if row["turn_id"] == self.place.turn:
                self._turn(ended_at=self.now)
        kind = EventKind(f"call_{state}") if state and state != CallState.DENIED else EventKind.CALL_UPDATED
        row["changed"] = self._log(kind, {}, turn=row["turn_id"], call=pk)
        if result.text is not None:
            self._output(row, result.text)
        if result.images:
            row.update(images=result.images, image_count=len(result.images))
        self._edited(pk, row, result.edits)
        if state and "edited" in row["data"]:
            row["data"]["changes"] = row["data"]["edited"] if state == CallState.SUCCEEDED else []
        if result.subagent:
            row["data"]["subagent"] = result.subagent
        key = "cmd" if "cmd" in row["input"] else "command"
        if result.command and text_at(row["input"].get(key)) not in ("", result.command):
            row["input"] = row["input"] | {key: result.command, "asked_for": row["input"][key]}

    def _output(self, row: Values, whole: str) -> None:
        output = "" if whole in NO_OUTPUT else whole[: limits.OUTPUT_CHARS]
        output = without_escapes(output) if "\x1b" in output else output
        row.update(output=output[: limits.RESULT_CHARS], output_chars=len(output), overflow_id=None)
        if len(output) > limits.RESULT_CHARS:
            digest = hashlib.sha256(output.encode()).hexdigest()
            blob = Blob.objects.get_or_create(session=self.session, digest=digest, defaults={"text": output})[0]
            failed = row["state"] != CallState.SUCCEEDED
            words = describe_tool(row["source"], row["tool_name"], row["input"], output, failed=failed)
            row.update(overflow_id=blob.pk, overflow_summary=words.summary)

    def _end(self, ending: said.Ending) -> None:
        if ending.status == TurnStatus.FAILED:
            headline, _, detail = ending.error.strip().partition("\n")
            if len(headline) > 200:
                headline, detail = "", ending.error
            error = {"headline": headline or "The model's request failed.", "detail": detail[:ASIDE_CHARS]}
            self._log(EventKind.ERROR, error | {"source": "system", "fingerprint": ""})
        self._turn(status=ending.status.value, ended_at=self.now)
        self._log(EventKind(f"turn_{ending.status}"), {})
        self.place.is_blank = False

    def _aside(self, aside: said.Aside) -> None:
        self.imported.unknown_records += aside.why == "unknown"
        self.imported.broken_lines += aside.why == "broken"
        content = aside.content
        if isinstance(content, dict) and is_deeper(content, limits.JSON_DEPTH):
            content = "(nested too deeply to show)"
        if len(written := content if isinstance(content, str) else json.dumps(content)) > ASIDE_CHARS:
            content = written[:ASIDE_CHARS]
        self._log(EventKind.LOG_RECORD, {"why": aside.why, "content": content})
