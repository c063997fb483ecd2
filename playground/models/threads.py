"""Runs database code for async callers.

Django's one shared sync thread would let a slow query stall every stream, so these calls get a small pool, whose
threads keep their connections.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.urls import set_script_prefix

P = ParamSpec("P")
R = TypeVar("R")

_pool = ThreadPoolExecutor(max_workers=4, thread_name_prefix="db")


async def db(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Cancelling the caller does not interrupt a function that has started."""
    return await asyncio.get_running_loop().run_in_executor(_pool, _call, partial(function, *args, **kwargs))


def db_now(function: Callable[[], R]) -> R:
    """Block the event loop until the answer is here. For start-up only."""
    return _pool.submit(_call, function).result()


def _call(function: Callable[[], R]) -> R:
    # Each thread has a prefix of its own, and only request threads get theirs from Django.
    set_script_prefix(settings.FORCE_SCRIPT_NAME or "/")
    try:
        return function()
    except Error:
        connection.close()  # it may be broken; the next call opens a new one
        raise
