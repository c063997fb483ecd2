"""Keeps a worker from touching a job that is no longer its own, and from forgetting one that is."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager

from playground.worker.jobs.connector import PatientConnector


class CarefulManager(JobManager):
    connector: PatientConnector

    def __init__(self, connector: PatientConnector) -> None:
        super().__init__(connector)
        self.registered = asyncio.Event()
        self.in_hand: set[tuple[int | None, int]] = set()
        """The id and attempt number of each job that this process is running."""
        self._notices = self._outages = 0

    async def register_worker(self) -> int:
        worker_id = await super().register_worker()
        self.registered.set()
        return worker_id

    async def listen_for_jobs(self, *, on_notification: Any, queues: Iterable[str] | None = None) -> None:
        async def count(**notice: Any) -> None:
            self._notices += 1
            await on_notification(**notice)

        await super().listen_for_jobs(on_notification=count, queues=queues)

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        if self._outages != self.connector.outages:
            self._outages = self.connector.outages
            await self._return_unseen(worker_id)
        while True:
            notices = self._notices
            if job := await super().fetch_job(queues, worker_id):
                self.in_hand.add((job.id, job.attempts))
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
            # The error is that the job has gone in the meantime. If it is the database, the sweep gets the job.
            with suppress(ConnectorException):
                rows = await self.list_jobs_async(id=job.id, status=Status.DOING.value)
                if any(row.attempts == job.attempts for row in rows):
                    await change(job, *args, **kwargs)
        finally:
            self.in_hand.discard((job.id, job.attempts))

    async def _return_unseen(self, worker_id: int) -> None:
        """A fetch can commit and its answer be lost. The job would stay with a live worker that never runs it."""
        for job in await self.list_jobs_async(worker_id=worker_id, status=Status.DOING.value):
            if (job.id, job.attempts) not in self.in_hand:
                await self.give_up(job)

    async def give_up(self, job: Job) -> None:
        """Background work comes round again by itself, and its queueing lock may refuse a retry."""
        await (self.finish_job(job, Status.ABORTED, True) if job.queueing_lock else self.retry_job(job))
