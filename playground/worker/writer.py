"""Takes the agent's words as they come: pages get about 20 frames a second, and the database a write every second."""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Self
from uuid import UUID

from django.utils import timezone

from playground.actions import transcript
from playground.actions.log import Claim, Superseded
from playground.bus.nudges import TEXT, publish, session_topic
from playground.bus.outages import is_outage
from playground.domain.disks import is_disk_full
from playground.domain.errors import NotFound
from playground.domain.fences import ErrorBlock, ErrorSplitter
from playground.domain.steps import Notice, Progress, ReasoningDelta, TextDelta, TextWasReasoning
from playground.domain.text import storable
from playground.models.sessions import Part
from playground.models.threads import db

FRAME_SECONDS = 0.045
"""Just under the frame in which a model's stream is read, so that its text is not held back twice."""
STORE_SECONDS = 1.0


class Writer:
    """Use it as an async context manager. Call `close` before anything that should follow the text so far."""

    def __init__(self, claim: Claim, step_id: UUID) -> None:
        self._claim, self._step_id = claim, step_id
        self._splitter = ErrorSplitter()
        self._open: _OpenPart | None = None
        self._leading_space = ""
        self.first_token_at: datetime | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            await self.close()
        elif issubclass(kind, asyncio.CancelledError | Superseded):
            if self._open:
                await self._open.abandon()
        else:
            await self._close_part()  # half an error block from a broken stream is not a report

    async def take(self, item: Progress) -> None:
        match item:
            case TextDelta():
                await self.text(item.text)
            case ReasoningDelta():
                await self.reasoning(item.text)
            case Notice():
                await db(transcript.advise, self._claim, storable(item.text))
            case TextWasReasoning():
                await self._write([piece for piece in self._splitter.finish() if isinstance(piece, str)])
                await self._close_part()
                self._splitter, self._leading_space = ErrorSplitter(), ""
                await db(transcript.relabel_as_reasoning, self._claim, self._step_id)

    async def text(self, delta: str) -> None:
        self.first_token_at = self.first_token_at or timezone.now()
        await self._write(self._splitter.feed(storable(delta)))

    async def reasoning(self, delta: str) -> None:
        self.first_token_at = self.first_token_at or timezone.now()
        await self._add(Part.Kind.REASONING, storable(delta))

    async def close(self) -> None:
        await self._write(self._splitter.finish())
        await self._close_part()

    async def _write(self, pieces: list[str | ErrorBlock]) -> None:
        for piece in pieces:
            if isinstance(piece, str):
                await self._add(Part.Kind.TEXT, piece)
            else:
                await self._close_part()
                await db(transcript.report_error, self._claim, piece)

    async def _add(self, kind: Part.Kind, text: str) -> None:
        if self._open and self._open.part.kind == kind:
            self._open.add(text)
        elif text.strip():
            text, self._leading_space = (self._leading_space + text).lstrip("\r\n"), ""
            await self._close_part()
            self._open = _OpenPart(self._claim, await db(transcript.open_part, self._claim, self._step_id, kind, text))
        elif kind is Part.Kind.TEXT:
            self._leading_space += text

    async def _close_part(self) -> None:
        if self._open:
            await self._open.close()
            self._open = None


class _OpenPart:
    def __init__(self, claim: Claim, part: Part) -> None:
        self.claim, self.part = claim, part
        self.stored, self.unstored = part.text, ""
        self._loop = asyncio.get_running_loop()
        self._due = 0.0
        self._frame: asyncio.TimerHandle | None = None
        self._storing = self._loop.create_task(self._store())
        self.add("")  # Pages draw text at once, and other changes only when they have settled.

    def add(self, text: str) -> None:
        self.unstored += text
        if self._frame is None:
            self._frame = self._loop.call_at(self._due, self._publish)

    async def close(self) -> None:
        self._halt()
        await db(transcript.extend_part, self.claim, self.part.pk, self.stored + self.unstored, close=True)

    async def abandon(self) -> None:
        self._halt()
        with suppress(NotFound):
            await db(transcript.keep_last_words, self.claim, self.part.pk, self.stored + self.unstored)

    def _halt(self) -> None:
        self._storing.cancel()
        if self._frame:
            self._frame.cancel()

    def _publish(self) -> None:
        # A frame that came late does not hold back the next one.
        self._frame, self._due = None, max(self._due + FRAME_SECONDS, self._loop.time())
        # A frame holds all that is not stored yet, so the database plus the latest frame is always the whole text.
        publish(session_topic(self.claim.session_id), f"{TEXT}{self.part.pk}", [len(self.stored), self.unstored])

    async def _store(self) -> None:
        with suppress(Superseded):
            while True:
                await asyncio.sleep(STORE_SECONDS)
                if added := self.unstored:
                    await self._extend(added)

    async def _extend(self, added: str) -> None:
        try:
            await db(transcript.extend_part, self.claim, self.part.pk, self.stored + added)
        except Exception as error:
            if is_disk_full(error) or is_outage(error):
                return  # The text stays in hand, and the next write brings it all.
            raise
        if self._frame:
            # Later frames start after what is stored, so a page that lacked some of it would have to read the database.
            self._frame.cancel()
            self._publish()
        self.stored, self.unstored = self.stored + added, self.unstored[len(added) :]
        if not self.unstored:
            self.add("")  # The model is silent. A page that missed the last frame sees the gap, and reads the database.
