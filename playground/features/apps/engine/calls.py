"""One call in flight, with its clock and the server's questions, and the wire that it goes over."""

import asyncio
import contextvars
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any

from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.failures import AppDown

Answer = dict[str, Any]
"""As `RunningCall.ask` gives it: an "action", and maybe "content"."""
LARGEST_MESSAGE = 64 * 1024 * 1024


@dataclass(frozen=True)
class Elicitation:
    """A form to fill in, or a page to visit."""

    message: str
    schema: dict[str, Any] = field(default_factory=dict)
    url: str = ""


@dataclass(frozen=True)
class Request:
    name: str
    arguments: dict[str, Any]
    seconds: float
    ask: Callable[[Elicitation], Coroutine[Any, Any, Answer]]
    progress: Callable[[str], None]


class CallInFlight:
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
            return {"action": "cancel"} if task.cancelled() else task.result()
        finally:
            task.cancel()
            self.questions.discard(task)

    async def _ask_off_the_clock(self, question: Elicitation) -> Answer:
        async with self._card:
            if self._over or self.clock.expired():
                return {"action": "cancel"}
            self.clock.reschedule(None)
            try:
                return await self.request.ask(question)
            finally:
                if not self._over:
                    self.clock.reschedule(asyncio.get_running_loop().time() + self.request.seconds)

    async def report(self, progress: float, total: float | None, message: str | None) -> None:
        amount = f"{progress:g} of {total:g}" if total else f"{progress:g}"
        if not self._over:
            self.request.progress(self._hide(f"{message} ({amount})" if message and total else message or amount))

    def end(self) -> None:
        self._over = True
        for task in self.questions:
            task.cancel()


current_flight: contextvars.ContextVar[CallInFlight | None] = contextvars.ContextVar("current_flight", default=None)
"""The SDK sends each HTTP request, and handles what comes back on it, in the context of its caller."""


class Wire(ABC):
    """What a connection needs from either transport."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self.lost = asyncio.Event()

    @abstractmethod
    def open(self) -> AbstractAsyncContextManager[Any]:
        """Its streams, as the SDK takes a transport."""

    @abstractmethod
    def explain(self, error: BaseException) -> AppDown:
        """Why the server could not be reached, in words for the user."""

    def hide_secrets(self, text: str) -> str:
        return self.address.hide_secrets(text)

    def refused(self, flight: CallInFlight, error: BaseException) -> bool:
        """Whether it is certain that the server did not take a call."""
        return False

    def in_doubt(self, flight: CallInFlight) -> bool:
        """Whether the error that ended a call may have come from something other than the server."""
        return False


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """An error and all that led to it, through the groups in which the SDK's tasks wrap them."""
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from causes(inner)
    elif error is not None:
        yield error
        yield from causes(error.__cause__)
