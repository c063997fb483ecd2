"""Reads what a Chat Completions server really sends, and restates it as the protocol says.

Assembles streamed tool calls. Servers leave out or reuse `index` and `id`, so neither is trusted alone.
"""

import json
from dataclasses import dataclass, field
from typing import Any

from playground.domain.shapes import json_in
from playground.engine.providers.replies import new_call_id

Chunk = dict[str, Any]
_ENDINGS = {"length": "length", "max_tokens": "length", "model_length": "length", "content_filter": "content_filter"}
_BROKEN_ENDINGS = {"error", "abort", "insufficient_system_resource"}


@dataclass
class _Call:
    index: object
    id: str
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    extra: Any = None
    """Gemini's thought signature."""

    @property
    def arguments(self) -> str:
        return "".join(self.pieces)


class CallAssembler:
    def __init__(self) -> None:
        self.calls: list[_Call] = []

    def add(self, delta: dict[str, Any]) -> None:
        function = delta.get("function") or {}
        name, arguments = str(function.get("name") or ""), function.get("arguments")
        piece = arguments if isinstance(arguments, str) else "" if arguments is None else json.dumps(arguments)
        index, call_id = delta.get("index"), str(delta.get("id") or "")
        call = self._continued(index, call_id, name, piece)
        if call is None:
            call = _Call(index, call_id)
            self.calls.append(call)
        call.id = call.id or call_id
        call.extra = delta.get("extra_content") or call.extra
        if name != call.name:
            call.name += name
        if piece.startswith("{") and (call.pieces == ["{}"] or (_is_whole(piece) and call.arguments == piece)):
            call.pieces.clear()  # A placeholder came first, or the whole is repeated at the end.
        if piece and not (piece == "{}" and _is_whole(call.arguments)):
            call.pieces.append(piece)

    def finished(self) -> list[dict[str, Any]]:
        # One server sends the same call under several indexes. Running it twice would be wrong.
        unique = {(c.id or id(c), c.name, c.arguments): c for c in self.calls if c.name or c.arguments}
        return [
            {
                "index": index,
                "id": call.id or new_call_id(),
                "type": "function",
                "function": {"name": call.name or "unnamed", "arguments": _paired(call.arguments)},
                **({"extra_content": call.extra} if call.extra else {}),
            }
            for index, call in enumerate(unique.values())
        ]

    def _continued(self, index: object, call_id: str, name: str, piece: str) -> _Call | None:
        """The call that this delta adds to, or None if it begins one."""
        at_index = [call for call in self.calls if index is None or call.index == index]
        if not at_index:
            # With no name it can't be a new call: the server counts its chunks in `index`.
            is_stray = self.calls and piece and not name and call_id in ("", self.calls[-1].id)
            return self.calls[-1] if is_stray and not _is_whole(self.calls[-1].arguments) else None
        call = next((call for call in reversed(at_index) if call_id and call.id == call_id), at_index[-1])
        if not name or not call.name:
            return call
        if call_id and call.id and call_id != call.id:
            is_midway = name == call.name and piece and not piece.startswith("{")
            return call if is_midway else None
        if not _is_whole(call.arguments):
            return call
        if name == call.name and call_id and (piece in ("", call.arguments) or call.arguments == "{}"):
            return call if piece or index is not None else None
        return None


def _is_whole(arguments: str) -> bool:
    return arguments.rstrip().endswith("}") and json_in(arguments) is not None


def _paired(text: str) -> str:
    """Rejoin an emoji whose two halves came in different chunks."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class ChunkMender:
    def __init__(self, model: str) -> None:
        self.model = model
        self.id = ""
        self.ending = ""
        self.error: Chunk | None = None
        self._usage: Chunk | None = None
        self._calls = CallAssembler()
        self._deltas: list[Chunk] = []
        self._has_deltas = False
        self._half = ""
        self._passed: list[str] = []
        self._lone: tuple[str, str] | None = None
        """The field and the text of the last take, if that was all of it."""

    def add(self, chunk: Chunk) -> None:
        if error := chunk.get("error") or (chunk if chunk.get("object") == "error" else None):
            self.error = error if isinstance(error, dict) else {"message": str(error)}
            return
        self.id = self.id or str(chunk.get("id") or "")
        self.model = str(chunk.get("model") or self.model)
        # Some report running totals on every chunk, so the last one counts.
        self._usage = chunk.get("usage") or self._usage
        for choice in (chunk.get("choices") or [])[:1]:
            # A whole message stands in for the deltas, or repeats them at the end.
            self._has_deltas = self._has_deltas or any(key != "role" for key in choice.get("delta") or {})
            self._add_delta(choice.get("delta" if self._has_deltas else "message") or {})
            self.ending = str(choice.get("finish_reason") or self.ending)
            if self.ending in _BROKEN_ENDINGS:
                self.error = choice.get("error") or {"message": f"The reply ended with “{self.ending}”."}

    def take(self) -> bytes:
        """What has arrived since the last take, with neighbouring text joined into one chunk."""
        deltas = ([{self._lone[0]: "".join(self._passed)}] if self._lone and self._passed else []) + self._deltas
        self._lone = next(iter(deltas[0].items())) if len(deltas) == 1 == len(deltas[0]) else None
        self._deltas, self._passed = [], []
        events = [self._chunk(delta) for delta in deltas] + ([{"error": self.error}] if self.error else [])
        return _encode(events)

    def gave_only(self, text: str, *, is_reasoning: bool) -> bool:
        return self._lone is not None and self._lone[1] == text and is_reasoning == (self._lone[0] != "content")

    def take_plain(self) -> str | None:
        """What has arrived, if it only goes on with the text of the last take. The next `take` still begins with it."""
        if not self._deltas and not self.error:
            return ""
        if self.error or not self._lone or len(self._deltas) > 1 or self._deltas[0].keys() != {self._lone[0]}:
            return None
        text: str = self._deltas[0][self._lone[0]]
        if "<" in text or not text.replace("\n", "").replace("\t", "").isprintable():
            return None  # Pydantic AI looks for tags, and takes some invisible characters out.
        self._deltas.clear()
        self._passed.append(text)
        return text

    def close(self) -> bytes:
        calls = self._calls.finished()
        ending = _ENDINGS.get(self.ending.lower(), "tool_calls" if calls else "stop")
        last = self._chunk({"tool_calls": calls} if calls else {}, ending)
        if isinstance(self._usage, dict):
            usage = {name: value for name, value in self._usage.items() if value is not None}
            counts = {name: int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens")}
            last["usage"] = {"total_tokens": sum(counts.values())} | usage | counts
        return _encode([last])

    def _add_delta(self, delta: Chunk) -> None:
        content = delta.get("content") or delta.get("refusal")
        if details := delta.get("reasoning_details"):
            self._deltas.append({"reasoning_details": details, "reasoning": delta.get("reasoning")})
        elif delta.get(field := "reasoning_content") or delta.get(field := "reasoning"):
            self._add_text(field, _text_of(delta[field]))
        if isinstance(content, list):
            thoughts = (part.get("thinking") for part in content if isinstance(part, dict))
            self._add_text("reasoning_content", "".join(map(_text_of, thoughts)))
        if content:
            self._add_text("content", _text_of(content))
        for call in delta.get("tool_calls") or []:
            self._calls.add(call)
        if legacy := delta.get("function_call"):
            self._calls.add({"function": legacy})

    def _add_text(self, field: str, text: str) -> None:
        if self._half or not text.isascii():
            # Servers written in JavaScript can split an emoji between two chunks.
            text, self._half = self._half + text, ""
            if "\ud800" <= text[-1] <= "\udbff":
                text, self._half = text[:-1], text[-1]
            text = _paired(text)
        if self._deltas and self._deltas[-1].keys() == {field}:
            self._deltas[-1][field] += text
        elif text:
            self._deltas.append({field: text})

    def _chunk(self, delta: Chunk, ending: str | None = None) -> Chunk:
        choice = {"index": 0, "delta": delta, "finish_reason": ending}
        return {
            "id": self.id,
            "object": "chat.completion.chunk",
            "created": 0,
            "model": self.model,
            "choices": [choice],
        }


def _text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(_text_of, content))
    if isinstance(content, dict):
        return _text_of(content.get("text"))
    return "" if content is None else str(content)


def _encode(events: list[Chunk]) -> bytes:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
