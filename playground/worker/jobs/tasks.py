"""The jobs: a turn's `advance`, the periodic work, and the sweep that finds what dead workers left."""

import logging
from functools import partial
from uuid import UUID

from django.conf import settings
from procrastinate import App, JobContext, RetryStrategy

from playground.bus.jobs import ADVANCE, BACKLOG, dispatch
from playground.bus.outages import is_outage
from playground.domain.feature import Periodic, installed
from playground.models.threads import db
from playground.queries.workers import database_uptime, has_newer_job, turns_without_jobs
from playground.worker.admission import admitted
from playground.worker.advance import advance
from playground.worker.jobs.manager import BACKGROUND, CarefulManager
from playground.worker.run import Drained

logger = logging.getLogger(__name__)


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
