"""What a second worker adds: one web process, PostgreSQL and Redis, all on this machine."""

import asyncio
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.speed.ours import MANAGE, playground
from benchmarks.speed.processes import running, until
from benchmarks.speed.streams import streams
from tests.cluster.services import Postgres, Redis


def with_workers(scratch: Path, model: dict[str, str], count: int, seconds: float) -> dict[str, Any]:
    """By the number of workers. Of `cores`, the first is the web process's."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres(scratch)), stack.enter_context(Redis(scratch))
        urls = {"DATABASE_URL": postgres.ready().url(), "REDIS_URL": redis.ready().url}
        ours, workers, figures = stack.enter_context(playground(scratch, model | urls, "--no-worker")), [], {}
        for number in (1, 2):
            workers.append(stack.enter_context(running([*MANAGE, "worker"], scratch, ours.env)))
            until(lambda: "is running" in workers[-1].log.read_text())
            asyncio.run(streams(ours, 7 * number - 6, 0.5))  # imports and caches, in each worker
            figures[str(number)] = asyncio.run(streams(ours, count, seconds, workers))
        return figures
