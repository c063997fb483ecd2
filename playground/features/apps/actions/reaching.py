"""Prepares a user's way to an app, with their OAuth tokens, and records what is found at the end of it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from playground.bus.nudges import signal_user
from playground.domain.text import storable, storable_json, without_escapes
from playground.features.apps.domain.failures import AppDown, NotConnected
from playground.features.apps.domain.listings import Listing
from playground.features.apps.engine import pool
from playground.features.apps.engine.pool import Server
from playground.features.apps.models import App, Connection, ConnectionSecret
from playground.features.apps.queries import UserApp, keys_of, name_of, value_of
from playground.models.secrets import Secret, UnreadableSecret
from playground.models.threads import db

State = Connection.State


@dataclass(frozen=True)
class Reach(UserApp):
    way: Server | AppDown
    """The server, or why there is no use in trying it."""

    def server(self) -> Server:
        if isinstance(self.way, AppDown):
            raise self.way
        return self.way


def reach(user: User, app: App, *, keys: dict[str, str] | None = None) -> Reach:
    """`keys` stand in for the user's stored ones, to try them out; nothing is then recorded."""
    connection, _ = Connection.objects.defer("tools").get_or_create(app=app, user=user)
    current = _while_current(app, connection)
    way: Server | AppDown
    try:
        address, given = app.address(), keys_of(connection) if keys is None else keys
        if set(address.inputs) - set(given):
            raise NotConnected("it needs your key")
        address = address.with_keys(given)
    except (UnreadableSecret, NotConnected) as fault:
        way = fault if isinstance(fault, NotConnected) else AppDown("its settings can't be decrypted", str(fault))
        _record(current, way)
    else:
        way = Server(
            app=str(app.pk),
            user=str(user.pk),
            version=f"{app.version} {connection.version}",
            address=address,
            report=lambda news: db(_record, current if keys is None else current.none(), news),
            is_current=partial(db, current.exists),
            token_store=StoredTokens(connection.pk) if address.may_sign_in else None,
        )
    return Reach(app, connection, name_of(app), way)


async def try_app(user: User, app: App, *, keys: dict[str, str] | None = None) -> Listing | AppDown:
    way = (await db(reach, user, app, keys=keys)).way
    return way if isinstance(way, AppDown) else await pool.try_out(way)


def _while_current(app: App, connection: Connection) -> QuerySet[Connection]:
    """The connection's row, for as long as nothing is edited and the user may use the app."""
    allowed = Q(user__is_staff=True) | Q(app__for_everyone=True) | Q(app__users=connection.user_id)
    unchanged = Q(pk=connection.pk, version=connection.version, app__version=app.version)
    return Connection.objects.filter(unchanged & allowed, user__is_active=True)


def _record(current: QuerySet[Connection], news: Listing | AppDown) -> None:
    """Writes only what has changed, as a link reports after every look."""
    row = current.select_related("app").defer("tools").first()
    if row is None:
        return
    facts: dict[str, Any] = {"state": State.CONNECTED, "reason": "", "output": ""}
    if isinstance(news, AppDown):
        reason, output = (storable(without_escapes(text)) for text in (news.reason, news.output))
        facts = {"state": State.DOWN, "reason": reason, "output": output}
    if isinstance(news, NotConnected):
        facts |= {"state": State.NOT_CONNECTED, "scopes": storable_json(news.scopes)}
    changes = {name: value for name, value in facts.items() if getattr(row, name) != value}
    if "state" in changes:
        changes["since"] = timezone.now()
    if isinstance(news, Listing) and news.mark != row.tools_mark:
        changes |= {"tools": list(map(vars, news.tools)), "tools_mark": news.mark, "tool_count": len(news.tools)}
    if isinstance(news, Listing) and news.title != row.app.server_title:
        App.objects.filter(pk=row.app_id, version=row.app.version).update(server_title=news.title)
    if changes:
        with transaction.atomic():
            current.update(**changes)
            signal_user(row.user_id, "apps")


@dataclass(frozen=True)
class StoredTokens:
    """The SDK's store for one user's tokens for one app, shared by every process."""

    connection_id: UUID

    async def get(self, key: object, /) -> str | None:
        return value_of(await db(self._rows(str(key)).first))

    async def compare_and_set(self, key: object, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        return await db(self._swap, str(key), expected, value, ttl)

    def _rows(self, key: str) -> QuerySet[ConnectionSecret]:
        return ConnectionSecret.objects.filter(connection_id=self.connection_id, key=key)

    def _swap(self, key: str, expected: str | None, value: str | None, seconds: int | None) -> bool:
        """Two workers may refresh a token at once; the row count picks the one that may spend the refresh token."""
        ConnectionSecret.objects.filter(connection_id=self.connection_id, expires_at__lte=timezone.now()).delete()
        row = self._rows(key).first()
        if value_of(row) != expected:
            return False
        unchanged = self._rows(key).filter(ciphertext=row.ciphertext if row else "")
        if value is None:
            return bool(unchanged.delete()[0])
        expires_at = None if seconds is None else timezone.now() + timedelta(seconds=seconds)
        fields = {"ciphertext": Secret.encrypt(value), "expires_at": expires_at}
        if row:
            return bool(unchanged.update(**fields))
        with suppress(IntegrityError), transaction.atomic():
            ConnectionSecret.objects.create(connection_id=self.connection_id, key=key, **fields)
            return True
        return False
