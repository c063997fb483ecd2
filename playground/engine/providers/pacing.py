"""Reads a fast stream a frame at a time. Waking up for each token costs several times as much as parsing it.

The pause is at the socket, below TLS and HTTP: those ask for more only when they have passed on all that they had.
"""

import asyncio
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import anyio
import httpcore2
from anyio.abc import ByteStream, SocketAttribute
from httpcore2._backends.anyio import AnyIOStream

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
