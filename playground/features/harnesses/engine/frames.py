"""Turns the frames of one turn into text, plans and calls. A call is what the sparse patches about it add up to."""

import json
from dataclasses import dataclass, field
from typing import Any

from playground.domain.shapes import Json, count_at, dig, json_in, object_at, objects_at, text_at
from playground.domain.steps import ReasoningDelta, TextDelta
from resolver import strip_fence

OUTPUT_LIMIT = 200_000
ENDED = ("completed", "failed")
NO_OUTPUT = ("(Bash completed with no output)", "(no output)")
BLOCKED_BY_HOOK = "PreToolUse hook blocked the tool call"
"""How the adapter of Codex tells of our own refusal, as if the model had said it."""


@dataclass
class Facts:
    """What a harness has said about a call. Whatever could name the call keeps its first value."""

    key: str
    name: str = ""
    kind: str = ""
    title: str = ""
    latest_title: str = ""
    status: str = "pending"
    input: Json = field(default_factory=dict)
    is_mcp: bool = False
    has_terminal: bool = False
    locations: list[str] = field(default_factory=list)
    diffs: list[Json] = field(default_factory=list)
    streamed: str = ""
    cut: int = 0
    content: str = ""
    raw_output: Any = None

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    @property
    def output(self) -> str:
        text = self.streamed or strip_fence(self.content) or _plain(self.raw_output)
        if cut := self.cut + max(0, len(text) - OUTPUT_LIMIT):
            return f"{text[:OUTPUT_LIMIT]}\n[{cut:,} more characters were cut]"
        return "" if text in NO_OUTPUT else text

    def merge(self, patch: Json) -> None:
        self.name = self.name or text_at(patch, "_meta", "claudeCode", "toolName") or text_at(patch, "name")
        if self.kind in ("", "other"):
            self.kind = text_at(patch, "kind") or self.kind
        self.latest_title = text_at(patch, "title") or self.latest_title
        self.title = self.title or self.latest_title
        if not self.ended:
            self.status = text_at(patch, "status") or self.status
        raw_input = patch.get("rawInput")
        if raw_input:
            self.input = raw_input if isinstance(raw_input, dict) else {"input": raw_input}
        self.is_mcp |= dig(patch, "_meta", "is_mcp_tool_call") is True
        places = [text_at(place, "path") for place in objects_at(patch, "locations")]
        self.locations = list(dict.fromkeys(filter(None, self.locations + places)))
        self._merge_content(objects_at(patch, "content"))
        self._merge_output(patch)

    def _merge_content(self, blocks: list[Json]) -> None:
        self.has_terminal |= any(block.get("type") == "terminal" for block in blocks)
        self.diffs = [block for block in blocks if block.get("type") == "diff"] or self.diffs
        # Before a call starts, its content describes it and is not its output.
        if self.status != "pending":
            texts = [text_at(block, "content", "text") for block in blocks]
            self.content = "\n".join(filter(None, texts)) or self.content

    def _merge_output(self, patch: Json) -> None:
        meta = object_at(patch, "_meta")
        data = text_at(meta, "terminal_output_delta", "data") or text_at(meta, "terminal_output", "data")
        room = OUTPUT_LIMIT - len(self.streamed)
        self.streamed += data[:room]
        self.cut += max(0, len(data) - room)
        if patch.get("rawOutput") is not None:
            self.raw_output = patch["rawOutput"]
            if self.ended and not objects_at(patch, "content"):
                self.content = ""


def _plain(output: Any) -> str:
    if output is None or isinstance(output, str):
        return output or ""
    blocks = objects_at(output) or objects_at(output, "content") or objects_at(output, "result", "content")
    texts = [text_at(block, "text") for block in blocks] or [text_at(output, "error", "message")]
    if any(texts):
        return "\n".join(filter(None, texts))
    only_status = isinstance(output, dict) and output.keys() <= {"exit_code"}
    return "" if only_status else json.dumps(output, ensure_ascii=False)


@dataclass(frozen=True)
class Plan:
    entries: tuple[tuple[str, str], ...]
    """Each entry's text and status."""


class FrameReader:
    def __init__(self, banner: str = "") -> None:
        self.calls: dict[str, Facts] = {}
        self.error: str | None = None
        """A model error that the harness reported as if it were a reply."""
        self.cost: float | None = None
        """The running total of the harness's session, in US dollars."""
        self.context: tuple[int, int | None] = (0, None)
        """The tokens in its context, and how many fit."""
        self._banner = banner
        self._failing = False
        self._message = ""

    def read(self, update: Json) -> TextDelta | ReasoningDelta | Plan | Facts | None:
        match update.get("sessionUpdate"):
            case "agent_message_chunk":
                return self._text(update)
            case "agent_thought_chunk" if text := text_at(update, "content", "text"):
                return ReasoningDelta(text)
            case "tool_call" | "tool_call_update" if key := text_at(update, "toolCallId"):
                self._message = ""
                return self._merge(key, update)
            case "plan":
                entries = objects_at(update, "entries")
                return Plan(tuple((text_at(entry, "content"), text_at(entry, "status")) for entry in entries))
            case "usage_update":
                self.context = count_at(update, "used"), count_at(update, "size") or None
                amount = dig(update, "cost", "amount") if text_at(update, "cost", "currency") == "USD" else None
                self.cost = float(amount) if isinstance(amount, int | float) else self.cost
            case "session_info_update" if text_at(update, "_meta", "codex", "threadStatus", "type") == "systemError":
                self._failing, self.error = True, self.error or ""
        return None

    def join(self, request: Json) -> Facts:
        """The call that a permission request is about. The request may be the first that we hear of it."""
        call = object_at(request, "toolCall")
        key = text_at(call, "toolCallId") or f"request-{len(self.calls)}"
        if asked := _pi_question(key, call):
            key, call = asked["toolCallId"], {"name": asked["toolName"], "rawInput": object_at(asked, "input")}
        if key in self.calls and self.calls[key].ended:
            # An id that is used again is a new call, and must not inherit a decision.
            del self.calls[key]
        facts = self._merge(key, call)
        facts.is_mcp |= dig(request, "_meta", "is_mcp_tool_approval") is True
        return facts

    def _merge(self, key: str, patch: Json) -> Facts:
        if key not in self.calls or (self.calls[key].ended and patch.get("sessionUpdate") == "tool_call"):
            self.calls[key] = Facts(key)
        self.calls[key].merge(patch)
        return self.calls[key]

    def _text(self, update: Json) -> TextDelta | None:
        text = text_at(update, "content", "text")
        level = text_at(update, "_meta", "piAcp", "notify", "level")
        if self._failing or level == "error":
            self.error = (self.error or "") + text
        if self._failing or level or not text or text == self._banner:
            return None
        if text.startswith(BLOCKED_BY_HOOK) and not text_at(update, "messageId"):
            return None
        previous, self._message = self._message, text_at(update, "messageId")
        return TextDelta(f"\n\n{text}" if previous and self._message and previous != self._message else text)


def _pi_question(key: str, call: Json) -> Json | None:
    """Pi's request has an id of its own, so our extension puts the real call into the message."""
    if not key.startswith("pi-ui-") or text_at(call, "rawInput", "method") != "confirm":
        return None
    asked = object_at(json_in(text_at(call, "rawInput", "message")))
    return asked if text_at(asked, "toolCallId") and text_at(asked, "toolName") else None


def choose(request: Json, *, allow: bool) -> Json:
    """The answer to a permission request. Never an `always` option: the harness would stop asking us."""
    wanted = "allow_once" if allow else "reject_once"
    options = [text_at(option, "optionId") for option in objects_at(request, "options") if option.get("kind") == wanted]
    if not options:
        return {"outcome": {"outcome": "cancelled"}}
    return {"outcome": {"outcome": "selected", "optionId": options[0]}}


def can_allow_once(request: Json) -> bool:
    return "optionId" in choose(request, allow=True)["outcome"]
