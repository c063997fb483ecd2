"""Hands a due turn to whatever runs turns: this process's runner, or on PostgreSQL a Procrastinate job."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction

ADVANCE = "advance"

_runners: list[Callable[[UUID], None]] = []


def set_runner(runner: Callable[[UUID], None] | None) -> None:
    _runners[:] = [runner] if runner else []


def dispatch(turn_id: UUID) -> None:
    """Call this inside the transaction that makes the turn due. A runner that starts later finds the turn itself."""
    if settings.ON_POSTGRESQL:
        _defer(turn_id)
    for runner in _runners:
        transaction.on_commit(partial(runner, turn_id))


def _defer(turn_id: UUID) -> None:
    from procrastinate.contrib.django import app  # It is an extra.
    from procrastinate.exceptions import ConnectorException

    # Callers know an outage by Django's errors, and Procrastinate puts its own in their place.
    with connection.wrap_database_errors:
        try:
            app.configure_task(ADVANCE).defer(turn=str(turn_id))
        except ConnectorException as error:
            raise error.__cause__ or error from None
