"""Runs a turn on an outside harness, and looks after what is left between turns: idle processes, and folders."""

import asyncio
import importlib
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from playground.models.sessions import Session
from playground.worker.run import Run

if TYPE_CHECKING:
    from playground.features.harnesses.engine.harness import Harness

# With workers, the next turn may run on another machine, so a harness ends with its job.
ONE_MACHINE = "sqlite" in str(settings.DATABASES["default"]["ENGINE"])
FOLDERS = Path(settings.PLAYGROUND_HOME) / "harnesses"


async def run_outside(run: Run) -> None:
    # The ACP and MCP libraries take over a second to import, which neither `serve` nor the event loop should pay.
    turn = await asyncio.to_thread(importlib.import_module, f"{__name__}.turn")
    await turn.take_turn(run)


class IdlePool:
    """Harnesses that wait for their session's next turn. Each holds some 300 MB, so few are kept, and not for long."""

    def __init__(self, *, limit: int, seconds: float) -> None:
        self.limit = limit
        self.seconds = seconds
        self._idle: dict[str, tuple[Harness, asyncio.TimerHandle]] = {}
        self._closing: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._idle)

    def take(self, key: str) -> "Harness | None":
        if key not in self._idle:
            return None
        harness, timer = self._idle.pop(key)
        timer.cancel()
        return harness

    def keep(self, key: str, harness: "Harness") -> None:
        self.drop(key)
        self._idle[key] = harness, asyncio.get_running_loop().call_later(self.seconds, self.drop, key)
        while len(self._idle) > self.limit:
            self.drop(next(iter(self._idle)))

    def drop(self, key: str) -> None:
        if harness := self.take(key):
            task = asyncio.create_task(harness.close())
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        for key in list(self._idle):
            self.drop(key)
        await asyncio.gather(*self._closing)


idle = IdlePool(limit=4 if ONE_MACHINE else 0, seconds=600)


def sweep_folders() -> None:
    """A deleted session's folder may hold the harness's copy of it."""
    folders = list(FOLDERS.glob("*-*-*-*-*"))
    alive = {str(pk) for pk in Session.objects.values_list("pk", flat=True)} if folders else set()
    for folder in folders:
        if folder.name not in alive:
            shutil.rmtree(folder, ignore_errors=True)
