"""Finds or starts a session's harness, and decides whether it outlives the turn.

A harness is handed its model key once, and asks its model unseen. So access is checked all through a turn.
"""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar
from uuid import UUID
from weakref import WeakValueDictionary

from django.db import Error

from playground.domain.steps import ModelError
from playground.features.harnesses.engine.harness import Harness
from playground.features.harnesses.engine.setup import HarnessError, Setup
from playground.features.harnesses.worker import idle
from playground.models.threads import db
from playground.queries.model_keys import endpoint_of, keys_usable_by
from playground.worker.run import Run, recheck_access

_in_use: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()
EVERY_SECONDS = 2.0
T = TypeVar("T")


@asynccontextmanager
async def hosted(session_id: UUID, setup: Setup, remote_id: str) -> AsyncIterator[Harness]:
    """However the block ends, nothing of the harness is left running unless it is `reusable`."""
    # After Stop, the next turn can be here before the last one's process has let go of its session.
    async with _in_use.setdefault(session_id, asyncio.Lock()):
        harness = idle.take(str(session_id))
        try:
            if harness is None or not harness.can_serve(setup, remote_id):
                if harness:
                    await harness.close()
                harness = Harness(setup)
                await harness.start(remote_id)
            harness.reusable = False
            yield harness
        finally:
            if harness and harness.reusable and idle.limit:
                idle.keep(str(session_id), harness)
            elif harness:
                await _close_fully(harness)


async def _close_fully(harness: Harness) -> None:
    """Stop may come while a turn is clearing up, and must neither cut that short nor let the next turn in early."""
    closing = asyncio.create_task(harness.close())
    try:
        await asyncio.shield(closing)
    finally:
        await asyncio.wait([closing])


def check_access(run: Run, setup: Setup) -> None:
    recheck_access(run)
    if (held := setup.endpoint) is None or not (held.api_key or held.base_url):
        return
    for key in keys_usable_by(run.context.user):
        with suppress(ModelError):
            now = endpoint_of(key, held.model)
            if (now.api_key, now.base_url) == (held.api_key, held.base_url):
                return
    detail = (
        f"It was replaced or removed, or is no longer shared with you, so {setup.profile.name} was ended. "
        "Your next message starts it again, with the key that the agent has then."
    )
    raise HarnessError("The agent’s model key was withdrawn", detail)


async def while_allowed(run: Run, setup: Setup, work: Coroutine[Any, Any, T]) -> T:
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=EVERY_SECONDS))[0]:
            with suppress(Error):  # The database being away for a moment withdraws nothing.
                await db(check_access, run, setup)
        return task.result()
    finally:
        task.cancel()
        await asyncio.wait([task])
