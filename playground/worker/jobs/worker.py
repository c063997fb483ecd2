"""A Procrastinate worker on the running event loop. Its jobs: turns, periodic work, and a sweep after dead workers."""

import asyncio
import contextvars
import logging
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from procrastinate import App, JobContext, RetryStrategy
from procrastinate.worker import Worker

from playground.bus.jobs import ADVANCE, BACKLOG, dispatch
from playground.bus.outages import is_outage
from playground.domain.feature import Periodic, installed
from playground.models.threads import db
from playground.queries.workers import database_uptime, has_newer_job, turns_without_jobs
from playground.worker import runner
from playground.worker.advance import admitted, advance
from playground.worker.jobs.manager import BACKGROUND, CarefulManager, PatientConnector
from playground.worker.run import Drained, draining

logger = logging.getLogger(__name__)

POLL_SECONDS = 1  # A job that is tried again comes with no notice.
FORGET_WORKER_SECONDS = 24 * 3600  # A forgotten worker that wakes can't fetch, so this is not the heartbeat's limit.


class JobWorker:
    def __init__(self) -> None:
        self._connector = PatientConnector()
        self._manager = CarefulManager(self._connector)
        self._app = App(connector=self._connector)
        self._app.job_manager = self._manager
        add_tasks(self._app, self._manager)
        self._stopping = False
        self._worker: Any = Worker(
            self._app,
            # The manager limits the turns. The rest is for background work.
            concurrency=settings.PLAYGROUND_WORKER_TURNS + len(self._app.periodic_registry.periodic_tasks) + 1,
            fetch_job_polling_interval=POLL_SECONDS,
            delete_jobs="always",
            install_signal_handlers=False,
            update_heartbeat_interval=settings.PLAYGROUND_WORKER_TIMEOUT / 6,
            stalled_worker_timeout=FORGET_WORKER_SECONDS,
            # A draining worker sends no heartbeats, so it must be gone before the others take it for dead.
            shutdown_graceful_timeout=settings.PLAYGROUND_WORKER_TIMEOUT / 2,
        )

    async def start(self) -> None:
        """Returns once the database lists this worker."""
        draining.clear()
        await self._app.open_async()
        self._life = asyncio.create_task(self._live(), context=contextvars.Context())
        await self._manager.registered.wait()

    async def stop(self) -> None:
        """Take no more jobs. Steps and calls that are under way get time to end; their turns then go to others."""
        self._stopping = True
        draining.set()
        self._worker.stop()
        await asyncio.wait([self._life], timeout=self._worker.shutdown_graceful_timeout)
        self._connector.patient = False
        await self._life
        await runner.stop()  # Here it has only the modules' `shutdown` hooks to run.
        await self._app.close_async()

    async def _live(self) -> None:
        while not self._stopping:
            try:
                await self._worker.run()
            except Exception:
                logger.exception("The worker failed%s", "" if self._stopping else ", and starts again")
            if not self._stopping:
                await asyncio.sleep(POLL_SECONDS)


def add_tasks(app: App, manager: CarefulManager) -> None:
    app.task(name=ADVANCE, pass_context=True, retry=RetryStrategy(wait=1))(_advance)
    _add_periodic(app, Periodic("sweep", min(5, settings.PLAYGROUND_WORKER_TIMEOUT / 3), partial(sweep, manager)))
    for periodic in installed().periodic:
        _add_periodic(app, periodic)


def cron_for(seconds: float) -> str:
    """At least as often as asked, down to once a second. The sixth field is the second."""
    if seconds < 60:
        return f"* * * * * */{max(1, int(seconds))}"
    if seconds < 3600:
        return f"*/{int(seconds // 60)} * * * *"
    return f"0 */{min(23, int(seconds // 3600))} * * *"


async def sweep(manager: CarefulManager) -> None:
    timeout = settings.PLAYGROUND_WORKER_TIMEOUT
    # While the database was down, full or out of reach, live workers could not send heartbeats either.
    if not manager.was_cut_off() and await db(database_uptime) > timeout:
        for job in await manager.get_stalled_jobs(seconds_since_heartbeat=timeout):
            if (job.id, job.attempts) not in manager.in_hand:
                if job.task_name == ADVANCE:
                    logger.warning("The worker of turn %s went silent, so another takes over", job.task_kwargs["turn"])
                await manager.give_up(job)
    # A database that came from SQLite has none, and a takeover can lose one.
    for turn_id in await db(turns_without_jobs):
        await db(dispatch, turn_id)


async def _advance(context: JobContext, turn: str) -> None:
    job = context.job
    try:
        await admitted(job.priority)
        # Its worker may have died after suspending the turn, or Retry may have overtaken a backlog. If so, a newer job
        # has the turn, and must not be disturbed.
        if not ((job.attempts or job.priority == BACKLOG) and await db(has_newer_job, UUID(turn), job.id or 0)):
            await advance(UUID(turn))
    except Drained:
        raise
    except Exception as error:
        logger.warning(
            "Turn %s could not be stored, and is tried again: %r", turn, error, exc_info=not is_outage(error)
        )
        raise


def _add_periodic(app: App, periodic: Periodic) -> None:
    name, busy = periodic.name, False

    async def run(timestamp: int) -> None:
        nonlocal busy
        if busy:
            return
        busy = True
        try:
            await periodic.run()
        except Exception as error:
            if not is_outage(error):
                logger.exception("The background job %s failed", name)
        finally:
            busy = False

    # Ahead of turns, so that a long queue does not hold up deadlines or the sweep.
    task = app.task(name=f"periodic:{name}", queue=BACKGROUND, queueing_lock=name, priority=1)(run)
    app.periodic(cron=cron_for(periodic.seconds))(task)
