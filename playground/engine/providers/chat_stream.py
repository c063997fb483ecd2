"""A Chat Completions response, as the SDK should have received it."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator

import httpx2
from pydantic_core import from_json

from playground.domain.shapes import json_in
from playground.domain.steps import ReasoningDelta, TextDelta
from playground.engine.providers.addresses import Address
from playground.engine.providers.chat_chunks import ChunkMender
from playground.engine.providers.failures import cut_off, stalled, unreadable
from playground.engine.providers.pacing import ReadAhead

LINGER_SECONDS = 0.25
"""How long to wait, after [DONE], for the response to end, so that its connection can be used again."""
USAGE_SECONDS = 10
"""How long to wait, after the finish reason, for the usage and [DONE]."""
_NO_TAG = re.compile(r"[^<>\[\]]+")
_LENIENT = json.JSONDecoder(strict=False)


class ChatStream(ReadAhead):
    def __init__(self, response: httpx2.Response, address: Address, patience: float) -> None:
        super().__init__(response)
        self._address = address
        self._patience = patience
        self._mender = ChunkMender(address.name)
        self._done = False
        self._last_data = time.monotonic()
        self._ahead = 0
        """How many characters `shortcut` has given that the SDK has yet to repeat."""
        self._partial = b""
        """An event whose data runs over several lines."""
        self._other: list[bytes] = []
        """Lines that are no part of an event stream: a server may ignore `stream` and send plain JSON."""

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for data in super().__aiter__():
            yield data
        yield self._mender.close()

    async def shortcut(self, delta: TextDelta | ReasoningDelta) -> AsyncIterator[TextDelta | ReasoningDelta]:
        """Takes each delta that came through the SDK. Gives what is new in it, and then the plain text that follows.

        Once a text has come out of the SDK just as it went in, the SDK holds nothing back, so more text
        without a tag needs no parsing there. The SDK still gets it, in one piece, and builds the reply as ever.
        """
        kind, repeated = type(delta), min(self._ahead, len(delta.text))
        self._ahead -= repeated
        if repeated:
            if rest := delta.text[repeated:]:
                yield kind(rest)
            return
        yield delta
        is_plain = delta.text.strip() and _NO_TAG.fullmatch(delta.text)
        if not (is_plain and self._mender.gave_only(delta.text, is_reasoning=kind is ReasoningDelta)):
            return
        while self._reader and not self._reader.done() and (text := self._mender.take_plain()) is not None:
            if text:
                self._ahead += len(text)
                yield kind(text)
            else:
                self._arrived.clear()
                await self._arrived.wait()

    def _take(self) -> bytes:
        return self._mender.take()

    async def _read(self) -> None:
        try:
            await self._read_lines()
            self._check_ending()
        except (AttributeError, TypeError, KeyError):
            raise unreadable(self._address, "") from None

    async def _read_lines(self) -> None:
        rest = b""
        try:
            async with asyncio.timeout(None) as limit:
                async for data in self._response.aiter_bytes():
                    lines = data.replace(b"\r", b"\n").split(b"\n")
                    lines[0] = rest + lines[0]
                    rest = lines.pop()
                    for line in filter(None, lines):
                        self._read_line(line)
                    self._arrived.set()
                    if self._mender.error:
                        return
                    if self._done or self._mender.ending:
                        seconds = LINGER_SECONDS if self._done else USAGE_SECONDS
                        limit.reschedule(asyncio.get_running_loop().time() + seconds)
                    if time.monotonic() - self._last_data > self._patience:  # Nothing but keep-alive comments.
                        raise stalled(self._address)
        except (TimeoutError, httpx2.TransportError):
            if not (self._done or self._mender.ending):
                raise
        self._read_line(rest)

    def _read_line(self, line: bytes) -> None:
        if line.startswith(b"data: {") and not (self._done or self._partial):
            try:
                chunk = from_json(line[6:])
            except ValueError:
                pass  # It is read leniently below.
            else:
                self._last_data = time.monotonic()
                self._mender.add(chunk)
                return
        field, _, value = line.removeprefix(b"\xef\xbb\xbf").partition(b":")
        if self._done or field in (b"", b"event", b"id", b"retry"):
            return
        if field not in (b"data", b"error"):
            self._other.append(line)
        elif value.strip() == b"[DONE]":
            self._done = True
        elif self._partial or value.lstrip().startswith(b"{"):
            self._last_data = time.monotonic()
            try:
                chunk = _LENIENT.decode((self._partial + value).decode(errors="replace"))
            except ValueError:
                self._partial += value
            else:
                self._partial = b""
                self._mender.add({"error": chunk} if field == b"error" else chunk)

    def _check_ending(self) -> None:
        if self._mender.error:
            return
        if self._partial and self._done:
            raise unreadable(self._address, self._partial[:300].decode(errors="replace"))
        if self._done or self._mender.ending:
            return
        if not self._other or self._mender.id or self._partial:
            raise cut_off(self._address)
        text = b"\n".join(self._other).decode("utf-8-sig", errors="replace")
        body = json_in(text)
        if not isinstance(body, dict) or not (body.get("choices") or body.get("error")):
            raise unreadable(self._address, text)
        self._mender.add(body)
