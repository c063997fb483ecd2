"""What real processes would take too long to show."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

procrastinate = pytest.importorskip("procrastinate", reason="It needs the `postgres` extra.")

from playground.worker.jobs import manager, worker  # noqa: E402


def test_all_but_turns_are_in_the_queue_that_a_full_worker_still_takes():
    app = procrastinate.App(connector=AsyncMock())
    worker.add_tasks(app, AsyncMock())

    assert {each.task.queue for each in app.periodic_registry.periodic_tasks.values()} == {manager.BACKGROUND}
    assert app.tasks["advance"].queue != manager.BACKGROUND


def test_a_worker_that_was_cut_off_gives_the_others_time_before_it_takes_their_jobs(monkeypatch, settings):
    settings.PLAYGROUND_WORKER_TIMEOUT = 30
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(manager, "time", clock)
    monkeypatch.setattr(worker, "database_uptime", lambda: 3600)
    monkeypatch.setattr(worker, "turns_without_jobs", list)
    jobs = manager.CarefulManager(AsyncMock())
    jobs.get_stalled_jobs = AsyncMock(return_value=[])

    async def looks_for_dead_workers_at(now):
        clock.now = now
        jobs.get_stalled_jobs.reset_mock()
        await jobs.update_heartbeat(1)
        await worker.sweep(jobs)
        return jobs.get_stalled_jobs.called

    assert [now for now in (5, 10, 70, 75, 80, 85, 90) if asyncio.run(looks_for_dead_workers_at(now))] == [
        5,
        10,
        85,
        90,
    ]
