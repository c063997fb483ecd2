"""Procrastinate stops its worker at the first failed query. This connector waits for the database to come back."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.contrib.django.utils import connector_params
from procrastinate.exceptions import ConnectorException

from playground.models.threads import PASSING_STATES

logger = logging.getLogger(__name__)

RETRY_SECONDS = 0.5

R = TypeVar("R")


class PatientConnector(PsycopgConnector):
    def __init__(self) -> None:
        super().__init__(kwargs=connector_params(), min_size=1, max_size=3, timeout=3, reconnect_timeout=3)
        self.outages = 0
        """Grows with each failed attempt. After one, a statement may have taken effect twice."""
        self.patient = True
        self._away = False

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
                if not self._away:
                    logger.warning("PostgreSQL can't be reached; the worker waits for it: %s", error.__cause__)
                self._away, self.outages = True, self.outages + 1
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if self._away:
                    logger.warning("PostgreSQL is back")
                self._away = False
                return result


def _passes(error: ConnectorException) -> bool:
    cause = error.__cause__
    if state := getattr(cause, "sqlstate", None):
        return bool(state.startswith(PASSING_STATES))
    return isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError)
