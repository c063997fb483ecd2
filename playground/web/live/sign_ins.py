"""A socket outlives the check that let it in. Streaming text reads no rows, so its sockets are checked together."""

import asyncio
import contextvars
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import Error
from django.utils import timezone

from playground.bus.nudges import LOG
from playground.bus.topics import publish_here, user_topic
from playground.models.threads import db

EVERY_SECONDS = 1.0


@dataclass(frozen=True)
class SignIn:
    user_id: int
    password: str = field(repr=False)
    key: str = field(repr=False)


_due: set[SignIn] = set()
_checks: set[asyncio.Task[None]] = set()


def ended(sign_ins: Collection[SignIn]) -> list[SignIn]:
    """Those that were signed out or have expired, or whose user has been deactivated or has a new password."""
    users = User.objects.filter(pk__in={each.user_id for each in sign_ins}, is_active=True)
    sessions = Session.objects.filter(pk__in={each.key for each in sign_ins}, expire_date__gt=timezone.now())
    passwords, keys = dict(users.values_list("pk", "password")), set(sessions.values_list("pk", flat=True))
    return [each for each in sign_ins if each.key not in keys or passwords.get(each.user_id) != each.password]


def check_soon(sign_in: SignIn) -> None:
    """If it has ended, its sockets are told to read the log, which they do only after a check of their own."""
    if not _due:
        task = asyncio.create_task(_check(), context=contextvars.Context())
        _checks.add(task)
        task.add_done_callback(_checks.discard)
    _due.add(sign_in)


async def _check() -> None:
    await asyncio.sleep(EVERY_SECONDS)
    doubted = list(_due)
    _due.clear()
    with suppress(Error):
        doubted = await db(ended, doubted)
    for sign_in in doubted:
        publish_here(user_topic(sign_in.user_id), LOG)
