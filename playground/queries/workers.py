"""What the database knows of workers and their jobs. Only `still_holds` works on SQLite."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models.expressions import RawSQL

from playground.bus.jobs import ADVANCE
from playground.bus.nudges import relays
from playground.domain.conditions import Finding
from playground.domain.states import ACTIVE_TURN
from playground.models.sessions import Turn

TURNS_WITH_JOBS = (
    "SELECT (args->>'turn')::uuid FROM procrastinate_jobs WHERE task_name = %s AND status IN ('todo', 'doing')"
)


def still_holds(turn_id: UUID, attempt: int) -> bool:
    return Turn.objects.filter(pk=turn_id, attempt=attempt).exists()


def turns_without_jobs() -> list[UUID]:
    """One statement, as a turn becomes due and gets its job in one transaction."""
    due = Turn.objects.filter(status__in=ACTIVE_TURN, suspended=False)
    return list(due.exclude(pk__in=RawSQL(TURNS_WITH_JOBS, [ADVANCE])).values_list("pk", flat=True))


def has_newer_job(turn_id: UUID, job_id: int) -> bool:
    return bool(_row(f"SELECT %s IN ({TURNS_WITH_JOBS} AND id > %s)", turn_id, ADVANCE, job_id)[0])


def database_uptime() -> float:
    return float(_row("SELECT extract(epoch FROM now() - pg_postmaster_start_time())")[0])


def last_heartbeat() -> tuple[datetime | None, bool]:
    """When a worker was last heard from, and whether that is recent, by the database's own clock."""
    recent = "max(last_heartbeat) > now() - make_interval(secs => %s)"
    at, alive = _row(
        f"SELECT max(last_heartbeat), {recent} FROM procrastinate_workers", settings.PLAYGROUND_WORKER_TIMEOUT
    )
    return at, bool(alive)


def conditions_now() -> Iterator[Finding]:
    if not settings.ON_POSTGRESQL:
        return
    at, alive = last_heartbeat()
    if not alive:
        detail = "Messages and approvals are kept, and go on once one is. Start one with: playground worker"
        yield Finding("No worker is running", detail, since=at)
    for since in filter(None, (relay.down_since for relay in relays)):
        detail = "Replies appear a few seconds late, and nothing is lost. Check the Redis server and REDIS_URL."
        yield Finding("Redis can't be reached", detail, staff_only=True, since=since)


def _row(query: str, *parameters: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchone()
