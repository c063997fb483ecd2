"""Finds or starts a session's harness, and decides whether it outlives the turn."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from uuid import UUID
from weakref import WeakValueDictionary

from django.conf import settings

from playground.engine.acp.harness import Harness
from playground.engine.acp.pool import IdlePool
from playground.engine.acp.setup import Setup
from playground.models.sessions import Session
from playground.models.threads import db
from playground.worker.periodic import Periodic

# With workers, the next turn may run on another machine, so a harness ends with its job.
ONE_MACHINE = "sqlite" in str(settings.DATABASES["default"]["ENGINE"])
FOLDERS = Path(settings.PLAYGROUND_HOME) / "harnesses"

idle: IdlePool[Harness] = IdlePool(limit=4 if ONE_MACHINE else 0, seconds=600)
_in_use: WeakValueDictionary[UUID, asyncio.Lock] = WeakValueDictionary()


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
                # Shielded, as Stop may come while a failed turn is clearing up.
                await asyncio.shield(harness.close())


async def shutdown() -> None:
    await idle.close()


def sweep_folders() -> None:
    """A deleted session's folder may hold the harness's copy of it."""
    folders = list(FOLDERS.glob("*-*-*-*-*"))
    alive = {str(pk) for pk in Session.objects.values_list("pk", flat=True)} if folders else set()
    for folder in folders:
        if folder.name not in alive:
            shutil.rmtree(folder, ignore_errors=True)


PERIODIC = Periodic(3600, partial(db, sweep_folders))
