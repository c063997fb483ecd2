"""One call in flight: its clock, and the questions that the server asks while it runs."""

import asyncio
import contextvars
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Elicitation:
    """A form to fill in, or a page to visit."""

    message: str
    schema: dict[str, Any] = field(default_factory=dict)
    url: str = ""


@dataclass(frozen=True)
class Answer:
    action: Literal["accept", "decline", "cancel"]
    content: dict[str, Any] | None = None


@dataclass(frozen=True)
class Request:
    name: str
    arguments: dict[str, Any]
    seconds: float
    ask: Callable[[Elicitation], Coroutine[Any, Any, Answer]]
    progress: Callable[[str], Coroutine[Any, Any, None]]


class Flight:
    def __init__(self, request: Request, hide: Callable[[str], str]) -> None:
        self.request, self._hide = request, hide
        self.clock = asyncio.timeout(request.seconds)
        self.posts = 0
        self.has_result = False
        self.statuses: list[int] = []
        """Of the HTTP responses to this call. They tell a call that was refused from one that may have run."""
        self.questions: set[asyncio.Task[Answer]] = set()
        self._context = contextvars.copy_context()
        self._card = asyncio.Lock()
        self._over = False

    async def ask(self, question: Elicitation) -> Answer:
        """The SDK asks from a task of its own, which would outlive a call that is stopped or loses its server."""
        task = asyncio.create_task(self._ask_off_the_clock(question), context=self._context.copy())
        self.questions.add(task)
        try:
            await asyncio.wait([task])
            return Answer("cancel") if task.cancelled() else task.result()
        finally:
            task.cancel()
            self.questions.discard(task)

    async def _ask_off_the_clock(self, question: Elicitation) -> Answer:
        async with self._card:
            if self._over or self.clock.expired():
                return Answer("cancel")
            self.clock.reschedule(None)
            try:
                return await self.request.ask(question)
            finally:
                if not self._over:
                    self.clock.reschedule(asyncio.get_running_loop().time() + self.request.seconds)

    async def report(self, progress: float, total: float | None, message: str | None) -> None:
        amount = f"{progress:g} of {total:g}" if total else f"{progress:g}"
        if not self._over:
            await self.request.progress(self._hide(f"{message} ({amount})" if message and total else message or amount))

    def end(self) -> None:
        self._over = True
        for task in self.questions:
            task.cancel()


current_flight: contextvars.ContextVar[Flight | None] = contextvars.ContextVar("current_flight", default=None)
"""The SDK sends each HTTP request, and handles what comes back on it, in the context of its caller."""
