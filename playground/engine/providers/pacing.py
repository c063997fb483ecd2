"""Reads a fast stream a frame at a time. Waking up for each token costs several times as much as parsing it."""

import asyncio
import time
from collections.abc import AsyncIterator
from weakref import WeakSet

import httpx2

FRAME_SECONDS = 0.05
LONGEST_FRAME_SECONDS = 0.2
FRAMES_A_SECOND = 500
"""For the whole process. With many streams, each has longer frames, so that a frame's fixed cost does not add up."""
UNPACED_FRAMES = 32
"""The start of a reply, and so all of a short one, is never held back."""
_FLOOD_BYTES = 32_000
_TURNS_FOR_A_READ = 6
"""The event loop takes about this many turns to bring up what already waits in a socket."""

_paced: WeakSet["Paced"] = WeakSet()


class Paced(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream
        self._pieces: list[bytes] = []
        self._arrived, self._wanted = asyncio.Event(), asyncio.Event()
        self._reader: asyncio.Task[None] | None = None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self._reader = reader = asyncio.create_task(self._read())
        frames, due = 0, 0.0
        while self._pieces or not reader.done():
            await self._arrived.wait()
            if (rest := due - time.monotonic()) > 0 and not reader.done():
                await asyncio.sleep(rest)  # The reader stands still, and the socket's buffer fills.
            began, frames = time.monotonic(), frames + 1
            if data := await self._take():
                yield data
            if frames > UNPACED_FRAMES and len(data) < _FLOOD_BYTES:
                _paced.add(self)
                due = began + min(LONGEST_FRAME_SECONDS, max(FRAME_SECONDS, len(_paced) / FRAMES_A_SECOND))
        reader.result()

    async def aclose(self) -> None:
        _paced.discard(self)
        if self._reader is not None:
            self._reader.cancel()
            await asyncio.gather(self._reader, return_exceptions=True)
        await self._stream.aclose()

    async def _take(self) -> bytes:
        self._wanted.set()
        for _ in range(_TURNS_FOR_A_READ):
            await asyncio.sleep(0)
        self._wanted.clear()
        self._arrived.clear()
        data, self._pieces = b"".join(self._pieces), []
        return data

    async def _read(self) -> None:
        try:
            async for data in self._stream:
                self._pieces.append(data)
                self._arrived.set()
                await self._wanted.wait()
        finally:
            self._arrived.set()
