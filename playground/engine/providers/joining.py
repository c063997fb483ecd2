"""Passes on what arrives together as one chunk, and its deltas as one event, as the SDKs' cost is by each of those."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import httpx2
from pydantic_core import from_json, to_json

_END_OF_EVENT = re.compile(rb"\n\r?\n")
_DELTAS = {
    "response.output_text.delta",
    "response.reasoning_text.delta",
    "response.reasoning_summary_text.delta",
    "response.function_call_arguments.delta",
}
_BLOCK_DELTAS = {"text_delta": "text", "thinking_delta": "thinking", "input_json_delta": "partial_json"}
_PASSING = dict.fromkeys(["sequence_number", "obfuscation", "usageMetadata"])
"""They differ from one event to the next, and only the last counts."""


class ReadAhead(httpx2.AsyncByteStream, ABC):
    """A task reads the response ahead of whoever takes it."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response
        self._arrived = asyncio.Event()
        self._reader: asyncio.Task[None] | None = None

    @abstractmethod
    async def _read(self) -> None:
        """Read the response to its end, and set `_arrived` whenever there is more to take."""

    @abstractmethod
    def _take(self) -> bytes:
        """What has been read since the last time."""

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self._reader = reader = asyncio.create_task(self._read_and_wake())
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            is_last = reader.done()
            if data := self._take():
                yield data
            if is_last:
                break
        reader.result()

    async def aclose(self) -> None:
        if self._reader is not None:
            self._reader.cancel()
            await asyncio.gather(self._reader, return_exceptions=True)
        await self._response.aclose()

    async def _read_and_wake(self) -> None:
        try:
            await self._read()
        finally:
            self._arrived.set()


class JoinedStream(ReadAhead):
    """For the protocols that servers keep to. Chat Completions has `ChatStream`."""

    def __init__(self, response: httpx2.Response) -> None:
        super().__init__(response)
        self._pieces: list[bytes] = []

    async def _read(self) -> None:
        async for data in self._response.aiter_bytes():
            self._pieces.append(data)
            self._arrived.set()

    def _take(self) -> bytes:
        data, self._pieces = b"".join(self._pieces), []
        return joined(data)


def joined(data: bytes) -> bytes:
    """Neighbouring events that differ only in their text become one. All else stays, half an event included."""
    *events, rest = _END_OF_EVENT.split(data)
    kept: list[bytes] = []
    for likeness, run in groupby(map(_taken_apart, events), itemgetter(0)):
        _, texts, alike = zip(*run, strict=True)
        kept += [_with_text(alike[-1], "".join(texts))] if likeness and len(alike) > 1 else alike
    return b"\n\n".join([*kept, rest])


def _taken_apart(event: bytes) -> tuple[object, str, bytes]:
    """All of a delta but its text, or None for another event; the text; and the event as it came."""
    head, _, body = event.partition(b"data:")
    try:
        holder, key = _text_in(value := from_json(body))
        text = holder.pop(key)
    except (ValueError, LookupError, TypeError, AttributeError):
        return None, "", event
    return (head, value | _PASSING) if isinstance(text, str) else None, text, event


def _with_text(event: bytes, text: str) -> bytes:
    head, _, body = event.partition(b"data:")
    holder, key = _text_in(value := from_json(body))
    holder[key] = text
    return head + b"data: " + to_json(value)


def _text_in(event: Any) -> tuple[Any, str]:
    """Where a delta keeps its text. Raises for any other event."""
    if event.get("type") in _DELTAS:
        return event, "delta"
    if event.get("type") == "content_block_delta":
        return event["delta"], _BLOCK_DELTAS[event["delta"]["type"]]
    ((part,),) = (candidate["content"]["parts"] for candidate in event["candidates"])
    return part, "text"
