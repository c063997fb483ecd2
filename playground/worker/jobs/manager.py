"""Keeps Procrastinate going through an outage, and each job with the one worker that has it."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import psycopg
from django.conf import settings
from procrastinate import PsycopgConnector
from procrastinate.contrib.django.utils import connector_params
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager

from playground.bus.outages import PASSING_STATES
from playground.domain.disks import is_disk_full

logger = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
CALM_SECONDS = 5

R = TypeVar("R")
BACKGROUND = "background"
"""The queue of all but turns."""


class PatientConnector(PsycopgConnector):
    """Procrastinate stops its worker at the first failed query. This waits out an outage or a full disk."""

    def __init__(self) -> None:
        super().__init__(kwargs=connector_params(), min_size=1, max_size=3, timeout=3, reconnect_timeout=3)
        self.outages = 0
        """Grows with each failed attempt. After one, a statement may have taken effect twice."""
        self.patient = True
        self._failed_at: float | None = None

    async def execute_query_async(self, query: Any, **arguments: Any) -> None:
        await self._persist(partial(super().execute_query_async, query, **arguments))

    async def execute_query_one_async(self, query: Any, **arguments: Any) -> Any:
        return await self._persist(partial(super().execute_query_one_async, query, **arguments))

    async def execute_query_all_async(self, query: Any, **arguments: Any) -> Any:
        return await self._persist(partial(super().execute_query_all_async, query, **arguments))

    async def listen_notify(self, on_notification: Any, channels: Iterable[str]) -> None:
        await self._persist(partial(super().listen_notify, on_notification, list(channels)))

    async def _persist(self, attempt: Callable[[], Awaitable[R]]) -> R:
        while True:
            try:
                result = await attempt()
            except ConnectorException as error:
                if not self.patient or not _passes(error):
                    raise
                self.outages += 1
                self._note(" ".join(str(error.__cause__).split()))
                await asyncio.sleep(RETRY_SECONDS)
            else:
                self._note("")
                return result

    def _note(self, trouble: str) -> None:
        """On a full disk some statements fail and others don't, so one success is not yet the end of it."""
        now = time.monotonic()
        if trouble:
            if self._failed_at is None:
                logger.warning("The worker waits for PostgreSQL: %s", trouble)
            self._failed_at = now
        elif self._failed_at is not None and now - self._failed_at > CALM_SECONDS:
            logger.warning("The worker has PostgreSQL back")
            self._failed_at = None


def _passes(error: ConnectorException) -> bool:
    cause = error.__cause__
    if state := getattr(cause, "sqlstate", None):
        return bool(state.startswith(PASSING_STATES)) or is_disk_full(cause)
    return isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError)


class CarefulManager(JobManager):
    """Keeps a worker from touching a job that is no longer its own, and from forgetting one that is."""

    connector: PatientConnector

    def __init__(self, connector: PatientConnector) -> None:
        super().__init__(connector)
        self.registered = asyncio.Event()
        self.in_hand: dict[tuple[int | None, int], str] = {}
        """The queue of each job that this process is running, by its id and attempt number."""
        self._notices = self._outages = 0
        self._has_unsettled = False
        self._wake: Any = None
        self._beat_at, self._late_at = time.monotonic(), -math.inf

    async def register_worker(self) -> int:
        worker_id = await super().register_worker()
        self._beat_at = time.monotonic()
        self.registered.set()
        return worker_id

    async def update_heartbeat(self, worker_id: int) -> None:
        await super().update_heartbeat(worker_id)
        self.was_cut_off()
        self._beat_at = time.monotonic()

    def was_cut_off(self) -> bool:
        """Whether our own heartbeat was late just now. What held it up may have held up every worker's."""
        now, limit = time.monotonic(), settings.PLAYGROUND_WORKER_TIMEOUT / 2
        if now - self._beat_at > limit:
            self._late_at = now
        return now - self._late_at < limit

    async def listen_for_jobs(self, *, on_notification: Any, queues: Iterable[str] | None = None) -> None:
        async def count(**notice: Any) -> None:
            self._notices += 1
            await on_notification(**notice)

        self._wake = partial(count, channel="", notification={"type": "job_inserted"})
        await super().listen_for_jobs(on_notification=count, queues=queues)

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        if self._has_unsettled or self._outages != self.connector.outages:
            self._has_unsettled, self._outages = False, self.connector.outages
            await self._return_unseen(worker_id)
        while True:
            notices = self._notices
            # A worker that is full of turns still fires schedules and sweeps.
            if job := await super().fetch_job([BACKGROUND] if self._is_full() else queues, worker_id):
                self.in_hand[job.id, job.attempts] = job.queue
                return job
            # Procrastinate forgets a notice that comes during an empty fetch, and the job would wait for the next poll.
            if notices == self._notices:
                return None

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        await self._settle(job, super().finish_job, status, delete_job)

    async def retry_job(self, job: Job, *args: Any, **kwargs: Any) -> None:
        await self._settle(job, super().retry_job, *args, **kwargs)

    async def _settle(self, job: Job, change: Any, *args: Any, **kwargs: Any) -> None:
        """A worker that wakes from a pause would otherwise finish the job that another is now running."""
        try:
            rows = await self.list_jobs_async(id=job.id, status=Status.DOING.value)
            if any(row.attempts == job.attempts for row in rows):
                await change(job, *args, **kwargs)
        except ConnectorException:
            # Most often the job has gone in the meantime. If not, no sweep takes it from a worker that is alive.
            self._has_unsettled = True
        finally:
            was_full = self._is_full()
            self.in_hand.pop((job.id, job.attempts), None)
        if was_full and self._wake:
            await self._wake()

    def _is_full(self) -> bool:
        return sum(queue != BACKGROUND for queue in self.in_hand.values()) >= int(settings.PLAYGROUND_WORKER_TURNS)

    async def _return_unseen(self, worker_id: int) -> None:
        """A fetch can commit and its answer be lost. The job would stay with a live worker that never runs it."""
        for job in await self.list_jobs_async(worker_id=worker_id, status=Status.DOING.value):
            if (job.id, job.attempts) not in self.in_hand:
                await self.give_up(job)

    async def give_up(self, job: Job) -> None:
        """Background work comes round again by itself, and its queueing lock may refuse a retry."""
        await (self.finish_job(job, Status.ABORTED, True) if job.queueing_lock else self.retry_job(job))
