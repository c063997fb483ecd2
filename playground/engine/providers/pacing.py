"""Reads a fast stream a frame at a time. Waking up for each token costs several times as much as parsing it.

The pause is at the socket, below TLS and HTTP: those ask for more only when they have passed on all that they had.
What arrives together goes on as one chunk, and its deltas as one event, as the SDKs' cost is by each of those.
"""

import asyncio
import re
import socket
import ssl
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

import anyio
import httpcore2
import httpx2
from anyio.abc import ByteStream, SocketAttribute
from httpcore2._backends.anyio import AnyIOStream
from pydantic_core import from_json, to_json

A = TypeVar("A")
R = TypeVar("R")
FRAME_SECONDS = 0.05
LONGEST_FRAME_SECONDS = 0.2
FRAMES_A_SECOND = 1000
"""For the whole process. With many streams, each has longer frames, so that a frame's fixed cost does not add up."""
UNPACED_FRAMES = 32
"""The start of a reply, and so all of a short one, is never held back."""
_TICK_SECONDS = 0.01
"""Frames fall on ticks, so that one waking of the process serves several streams."""
_FLOOD_BYTES = 32_000

_resting: set["_PacedSocket"] = set()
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


class PacedNetwork(httpcore2.AnyIOBackend):
    async def connect_tcp(self, *arguments: Any, **options: Any) -> httpcore2.AsyncNetworkStream:
        connection = await super().connect_tcp(*arguments, **options)
        paced = _Connection(_PacedSocket(connection.get_extra_info("socket").dup()))
        await connection.aclose()
        return paced


class _Connection(AnyIOStream):
    """Gives the HTTP client a frame in one piece, and not a TLS record for each token."""

    def __init__(self, stream: ByteStream) -> None:
        super().__init__(stream)
        self._tls: ssl.SSLObject | None = self.get_extra_info("ssl_object")

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        pieces = [await super().read(max_bytes, timeout)]
        with suppress(ssl.SSLError):  # Nothing more has come, or the next read will fail.
            while self._tls and pieces[-1]:
                pieces.append(self._tls.read(max_bytes))
        return b"".join(pieces)

    async def start_tls(self, *arguments: Any, **options: Any) -> "_Connection":
        secured: Any = await super().start_tls(*arguments, **options)
        return _Connection(secured._stream)


class _PacedSocket(ByteStream):
    """It reads before it waits. asyncio's transports wait first, which takes two more turns of the event loop."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._frames, self._due = 0, 0.0

    async def receive(self, max_bytes: int = 65536) -> bytes:
        clock = asyncio.get_running_loop().time
        _resting.add(self)
        try:
            await asyncio.sleep(self._due - clock())  # Even a flood gives way to other tasks here.
        finally:
            _resting.discard(self)
        if not (data := await self._when_ready(anyio.wait_readable, self._socket.recv, max_bytes)):
            raise anyio.EndOfStream
        self._frames += 1
        if self._frames > UNPACED_FRAMES and len(data) < _FLOOD_BYTES:
            frame = min(LONGEST_FRAME_SECONDS, max(FRAME_SECONDS, len(_resting) / FRAMES_A_SECOND))
            self._due = (clock() + frame) // _TICK_SECONDS * _TICK_SECONDS
        return data

    async def send(self, item: bytes) -> None:
        self._frames, self._due = 0, 0.0  # A new request on a kept connection.
        rest = memoryview(item)
        while rest:
            rest = rest[await self._when_ready(anyio.wait_writable, self._socket.send, rest) :]

    async def send_eof(self) -> None:
        self._socket.shutdown(socket.SHUT_WR)

    async def aclose(self) -> None:
        if self._socket.fileno() >= 0:
            anyio.notify_closing(self._socket)
            self._socket.close()

    @property
    def extra_attributes(self) -> dict[Any, Callable[[], Any]]:
        return {SocketAttribute.raw_socket: lambda: self._socket}

    async def _when_ready(self, wait: Callable[[socket.socket], Awaitable[None]], act: Callable[[A], R], given: A) -> R:
        while True:
            try:
                return act(given)
            except BlockingIOError:
                pass
            except OSError as error:
                raise anyio.BrokenResourceError from error
            await wait(self._socket)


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
