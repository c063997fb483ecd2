"""One prompt, and all that the harness sends until it has answered."""

import asyncio
from collections.abc import Coroutine
from typing import Any
from uuid import UUID

from playground.domain.config import exact_amount, is_spent
from playground.domain.shapes import Json
from playground.domain.steps import ReasoningDelta, TextDelta
from playground.domain.text import counted
from playground.features.harnesses.actions import show_plan
from playground.features.harnesses.engine.frames import Facts, FrameReader, Plan
from playground.features.harnesses.engine.harness import Arrival, Ended, Harness, Invocation, Request
from playground.features.harnesses.engine.hook_gate import Checkpoint, Returned
from playground.features.harnesses.engine.setup import HarnessError
from playground.features.harnesses.queries import used_by
from playground.features.harnesses.worker.gating import Gatekeeper
from playground.features.harnesses.worker.tracking import CallTracker, Entry
from playground.models.threads import db
from playground.worker.run import Run
from playground.worker.writer import Writer

SILENCE_SECONDS = 300.0
SILENT_CALL_SECONDS = 1800.0
REPEATS = 5
FRAME_SECONDS = 3.0
PLAN_MARKS = {"completed": "- [x] {}", "in_progress": "- [ ] **{}**"}


class Exchange:
    def __init__(self, run: Run, harness: Harness, step_id: UUID) -> None:
        self._run, self._harness, self._step_id = run, harness, step_id
        self._cost_before = harness.cost
        self.reader = FrameReader(harness.banner)
        self.tracker = CallTracker(run, harness, step_id)
        self.gatekeeper = Gatekeeper(run, harness)
        self.writer = Writer(run.claim, step_id)
        self.said = [""]
        """The stretches of text between calls."""
        self.limit = ""
        """The limit of the turn that it reached, in words."""
        self._waits: set[asyncio.Task[None]] = set()

    @property
    def cost(self) -> float | None:
        """Of this prompt. A harness reports the running total of its session."""
        total, before = self.reader.cost, self._cost_before
        return total - before if total is not None and total >= before else total

    async def hold(self, prompt: list[Json]) -> Json | None:
        """The harness's answer to the prompt, or None if it began a call beyond a limit."""
        calls, spent = await db(used_by, self._run.context.turn)
        self._harness.prompt(prompt)
        try:
            async with self.writer:
                while not isinstance(item := await self._next(), Ended):
                    known = len(self.tracker.entries)
                    await self._take(item)
                    if len(self.tracker.entries) > known:
                        self.limit = self._limit_reached(calls + known, spent + (self.cost or 0))
                    if self.limit:
                        return None
                if isinstance(item.result, HarnessError):
                    raise item.result
                if item.result.get("stopReason") == "end_turn":
                    await self.tracker.end_unreported(*self.tracker.entries)
                return item.result
        finally:
            self.tracker.close()
            for task in self._waits:
                task.cancel()
            await asyncio.gather(*self._waits, return_exceptions=True)

    def _limit_reached(self, calls: int, spent: float) -> str:
        config = self._run.context.config
        if config.max_cost and is_spent(config.max_cost, spent):
            return f"${exact_amount(config.max_cost)}"
        return counted(config.step_ceiling, "call") if calls >= config.step_ceiling else ""

    async def _next(self) -> Arrival | Ended:
        inbox = self._harness.inbox
        if not inbox.empty():
            return inbox.get_nowait()
        arrival = asyncio.ensure_future(inbox.get())
        try:
            while not arrival.done():
                # While it waits for us, the silence is ours.
                limit = SILENT_CALL_SECONDS if self.tracker.has_unfinished else SILENCE_SECONDS
                awaited: list[asyncio.Future[Any]] = [arrival, *self._waits]
                timeout = None if self._waits else limit
                if not (await asyncio.wait(awaited, timeout=timeout, return_when=asyncio.FIRST_COMPLETED))[0]:
                    said = f"It sent nothing for {limit:g} seconds, so it was ended. Your next message starts it again."
                    raise self._harness.link.fault("is not responding", said)
                for task in [task for task in self._waits if task.done()]:
                    self._waits.remove(task)
                    task.result()
            return arrival.result()
        finally:
            arrival.cancel()

    async def _take(self, item: Arrival) -> None:
        if not isinstance(item, dict | Returned):
            await self._pause()
        match item:
            case dict():
                await self._show(self.reader.read(item))
            case Returned(key, output) if entry := self.tracker.note_return(key, output):
                self._spawn(self._end_unless_reported(entry))
            case Checkpoint(facts):
                entry = await self.tracker.for_checkpoint(facts)
                await self.gatekeeper.admit(entry, None)
                self._spawn(self.gatekeeper.answer_hook(entry, item))
            case Invocation(tool, arguments):
                entry = await self.tracker.for_invocation(tool, arguments)
                await self.gatekeeper.admit(entry, None)
                self._spawn(self.gatekeeper.invoke(entry, item))
            case Request(body):
                entry = await self.tracker.for_request(self.reader.join(body), body)
                entry.requests += 1
                if entry.requests > REPEATS:
                    headline = f"{self._harness.setup.profile.name} keeps asking about the same call"
                    raise HarnessError(headline, "It had its answer, so it was ended.")
                await self.gatekeeper.admit(entry, item)
                self._spawn(self.gatekeeper.answer(entry, item))

    async def _end_unless_reported(self, entry: Entry) -> None:
        """Frames travel apart from the hook, and may be a little behind it."""
        await asyncio.sleep(FRAME_SECONDS)
        while not self._harness.inbox.empty():  # noqa: ASYNC110
            await asyncio.sleep(FRAME_SECONDS)
        await self.tracker.end_unreported(entry)

    async def _show(self, news: TextDelta | ReasoningDelta | Plan | Facts | None) -> None:
        match news:
            case TextDelta(text):
                self.said[-1] += text
                await self.writer.text(text)
            case ReasoningDelta(text):
                await self.writer.reasoning(text)
            case Plan(entries) if entries:
                await self._pause()
                lines = (PLAN_MARKS.get(status, "- [ ] {}").format(" ".join(text.split())) for text, status in entries)
                await db(show_plan, self._run.claim, self._step_id, "\n".join(lines))
            case Facts():
                if not self.tracker.find(news):
                    await self._pause()
                await self.tracker.observe(news)

    async def _pause(self) -> None:
        await self.writer.close()
        self.said.append("")

    def _spawn(self, wait: Coroutine[Any, Any, None]) -> None:
        self._waits.add(asyncio.create_task(wait))
