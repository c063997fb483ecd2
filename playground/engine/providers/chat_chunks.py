"""Reads what a Chat Completions server really sends, and restates it as the protocol says."""

import json
from typing import Any

from playground.engine.providers.chat_calls import CallAssembler

Chunk = dict[str, Any]
_ENDINGS = {"length": "length", "max_tokens": "length", "model_length": "length", "content_filter": "content_filter"}
_BROKEN_ENDINGS = {"error", "abort", "insufficient_system_resource"}
_TEXT_FIELDS = ("reasoning_content", "reasoning", "content")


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
        deltas, self._deltas = self._deltas, []
        events = [self._chunk(delta) for delta in deltas] + ([{"error": self.error}] if self.error else [])
        return _encode(events)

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
        elif field := next((name for name in _TEXT_FIELDS[:2] if delta.get(name)), None):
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
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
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
    if isinstance(content, list):
        return "".join(map(_text_of, content))
    if isinstance(content, dict):
        return _text_of(content.get("text"))
    return "" if content is None else str(content)


def _encode(events: list[Chunk]) -> bytes:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
