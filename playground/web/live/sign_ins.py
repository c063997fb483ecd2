"""A socket outlives the check that let it in. Streaming text reads no rows, so its sockets are checked together."""

import asyncio
import contextvars
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone

from playground.bus.nudges import LOG, publish_here, user_topic
from playground.models.prepared import prepared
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
    passwords, now = dict(_passwords(list({each.user_id for each in sign_ins}))), timezone.now()
    keys = {key for key, expiry in _expiries(list({each.key for each in sign_ins})) if expiry > now}
    return [each for each in sign_ins if each.key not in keys or passwords.get(each.user_id) != each.password]


@prepared
def _passwords(user_ids: list[int]) -> QuerySet[User, tuple[int, str]]:
    return User.objects.filter(pk__in=[user_ids], is_active=True).values_list("pk", "password")


@prepared
def _expiries(keys: list[str]) -> QuerySet[Session, tuple[str, datetime]]:
    return Session.objects.filter(pk__in=[keys]).values_list("pk", "expire_date")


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
