"""Reads a fast stream a frame at a time. Waking up for each token costs several times as much as parsing it."""

import asyncio
import time
from collections.abc import AsyncIterator

import httpx2

FRAME_SECONDS = 0.025
UNPACED_WAITS = 32
"""The start of a reply, and so all of a short one, is never held back."""
_BUFFERED_SECONDS = 0.0002


class Paced(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        waits = 0
        frame_began = asked = time.perf_counter()
        async for data in self._stream:
            now = time.perf_counter()
            yield data
            if now - asked > _BUFFERED_SECONDS:
                # The buffer had run dry, so let the socket's fill for the rest of this frame.
                waits += 1
                if waits > UNPACED_WAITS and (rest := frame_began + FRAME_SECONDS - now) > 0:
                    await asyncio.sleep(rest)
                frame_began = time.perf_counter()
            asked = time.perf_counter()

    async def aclose(self) -> None:
        await self._stream.aclose()
