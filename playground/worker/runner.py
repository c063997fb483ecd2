"""Has this process run turns and background work: as jobs on PostgreSQL, or as tasks of its own on SQLite."""

import asyncio
import contextvars
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any
from uuid import UUID

from django.conf import settings

from playground.bus.jobs import BACKLOG, set_runner
from playground.domain.feature import Periodic, installed
from playground.engine.heap import spare_imports
from playground.models.threads import db_now
from playground.queries.sessions import due_turn_ids
from playground.worker.advance import admitted, advance

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5

_turns: set[asyncio.Task[None]] = set()
_chores: set[asyncio.Task[None]] = set()
_newest: dict[UUID, object] = {}


@asynccontextmanager
async def working() -> AsyncIterator[None]:
    spare_imports()
    if settings.ON_POSTGRESQL:
        from playground.worker.jobs.worker import JobWorker  # It needs the extra.

        worker = JobWorker()
        await worker.start()
        try:
            yield
        finally:
            await worker.stop()
    else:
        start()
        try:
            yield
        finally:
            await stop()


def start() -> None:
    """Call it on the loop. Turns that a restart left unfinished are taken up first."""
    loop = asyncio.get_running_loop()

    def hand_over(turn_id: UUID, priority: int) -> None:
        loop.call_soon_threadsafe(lambda: _spawn(_turns, _persist(turn_id, priority)))

    # Read before anything new can be dispatched, so that no turn is handed over twice.
    unfinished = db_now(due_turn_ids)
    set_runner(hand_over)
    for turn_id in unfinished:
        hand_over(turn_id, BACKLOG)
    for periodic in installed().periodic:
        _spawn(_chores, _repeat(periodic))


async def stop() -> None:
    """Unfinished turns stay as they are stored, for the next start."""
    set_runner(None)
    await _cancel(_chores)
    await cancel_turns()
    for shutdown in installed().on_shutdown:
        await shutdown()


async def cancel_turns() -> None:
    await _cancel(_turns)


async def _persist(turn_id: UUID, priority: int) -> None:
    """`advance` raises only when it can't even store a failure, as on a full disk. Keep at it until it can."""
    _newest[turn_id] = ours = object()
    await admitted(priority)
    if _newest.get(turn_id) is not ours:
        return None  # It was stopped and retried while it waited in a backlog, and must not be taken from that task.
    del _newest[turn_id]
    while True:
        try:
            return await advance(turn_id)
        except Exception:
            logger.exception("Turn %s could not be stored; trying again in %s s", turn_id, RETRY_SECONDS)
            await asyncio.sleep(RETRY_SECONDS)


async def _repeat(periodic: Periodic) -> None:
    while True:
        try:
            await periodic.run()
        except Exception:
            logger.exception("A background check failed")
        await asyncio.sleep(periodic.seconds)


def _spawn(tasks: set[asyncio.Task[None]], work: Coroutine[Any, Any, None]) -> None:
    # A fresh context, or the task would be tied to the thread of the request that caused it.
    task = asyncio.create_task(work, context=contextvars.Context())
    tasks.add(task)
    task.add_done_callback(tasks.discard)


async def _cancel(tasks: set[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
