"""What a second worker adds: one web process, PostgreSQL and Redis, all on this machine."""

import asyncio
import os
import signal
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed.ours import MANAGE, Playground, playground
from benchmarks.speed.processes import Process, running, until
from benchmarks.speed.samples import medians
from benchmarks.speed.streams import streams
from tests.cluster.services import Postgres, Redis

BACKLOG_SESSIONS, BACKLOG_TURNS = 20, 4


def with_workers(scratch: Path, model: dict[str, str], count: int, seconds: float, rounds: int) -> dict[str, Any]:
    """By the number of workers. `cores` are the web process's."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres(scratch)), stack.enter_context(Redis(scratch))
        urls = {"DATABASE_URL": postgres.ready().url(), "REDIS_URL": redis.ready().url}
        ours, workers, figures = stack.enter_context(playground(scratch, model | urls, "--no-worker")), [], {}
        for number in (1, 2):
            workers.append(stack.enter_context(running([*MANAGE, "worker"], scratch, ours.env)))
            until(lambda: "is running" in workers[-1].log.read_text())
            asyncio.run(streams(ours, 7 * number - 6, 0.5))  # imports and caches, in each worker
            figures[str(number)] = {
                "streams": medians([asyncio.run(streams(ours, count, seconds, workers)) for _ in range(rounds)]),
                "backlog": medians([_backlog(ours, workers) for _ in range(rounds)]),
            }
        return figures


def _backlog(ours: Playground, workers: list[Process]) -> dict[str, float]:
    """How fast turns of three calls each are worked off, with a model that answers at once and no page open."""
    sessions = [ours.new_session() for _ in range(BACKLOG_SESSIONS)]
    try:
        _signal(workers, signal.SIGSTOP)
        turns = [ours.api(f"sessions/{pk}/messages", {"text": "work"})["turn"] for pk in sessions * BACKLOG_TURNS]
    finally:
        _signal(workers, signal.SIGCONT)
    began, cpu = time.monotonic(), sum(worker.cpu() for worker in workers)
    for turn in turns[-BACKLOG_SESSIONS:]:
        until(partial(_is_completed, ours, turn), every=0.25)
    seconds = time.monotonic() - began
    used = sum(worker.cpu() for worker in workers) - cpu
    return {"turns_a_second": len(turns) / seconds, "worker_cores": used / seconds}


def _is_completed(ours: Playground, turn: str) -> bool:
    return bool(ours.api(f"turns/{turn}")["status"] == "completed")


def _signal(workers: list[Process], number: signal.Signals) -> None:
    for worker in workers:
        os.kill(worker.pid, number)
