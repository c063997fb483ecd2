"""Runs database code for async callers.

Django's one shared sync thread would let a slow query stall every stream, so these calls get a small pool, whose
threads keep their connections.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import Error, connection

P = ParamSpec("P")
R = TypeVar("R")

_pool = ThreadPoolExecutor(max_workers=4, thread_name_prefix="db")


async def db(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Cancelling the caller does not interrupt a function that has started."""

    def call() -> R:
        try:
            return function(*args, **kwargs)
        except Error:
            connection.close()  # it may be broken; the next call opens a new one
            raise

    return await asyncio.get_running_loop().run_in_executor(_pool, call)
