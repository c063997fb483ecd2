"""Hands a due turn to whatever runs turns. If nothing does yet, the runner finds the turn when it starts."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.db import transaction

_runners: list[Callable[[UUID], None]] = []


def set_runner(runner: Callable[[UUID], None] | None) -> None:
    _runners[:] = [runner] if runner else []


def dispatch(turn_id: UUID) -> None:
    """Call this inside the transaction that makes the turn due."""
    for runner in _runners:
        transaction.on_commit(partial(runner, turn_id))
