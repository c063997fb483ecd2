"""What each user does for themselves: enter keys, sign in and out, and set rules.

This also settles the card of `request_connection`. A key goes to the app's rows, never to the call or the model.
"""

import json
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.db import transaction

from playground.actions.decisions import deliver_answer, still_waiting
from playground.domain.errors import Invalid
from playground.domain.rule_keys import broken_rule
from playground.domain.states import WaitsFor
from playground.domain.tools import ToolResult
from playground.features.apps.actions.reaching import reach, try_app
from playground.features.apps.domain.addresses import BEARER, checked_key
from playground.features.apps.domain.failures import AppDown, NotConnected
from playground.features.apps.engine import pool
from playground.features.apps.engine.pool import Server
from playground.features.apps.models import App, Connection, ConnectionSecret
from playground.features.apps.queries import KIND, Card, app_source, card_of, name_of
from playground.models.calls import ToolCall
from playground.models.secrets import Secret, UnreadableSecret


def enter_keys(user: User, app: App, given: Mapping[str, object]) -> None:
    """Keys are tried before they are kept, so a slip never replaces one that works."""
    keys = {name: checked_key(given.get(name)) for name in app.address().key_names}
    if not keys:
        raise Invalid(f"{name_of(app)} takes no key.")
    confirm_connected(user, app, keys=keys)
    with transaction.atomic():
        if not App.objects.select_for_update().filter(pk=app.pk, target=app.target).exists():
            raise Invalid("Staff pointed this app elsewhere just now, so your key was not kept.")
        connection = _renew(user, app)
        fields = {"ciphertext": Secret.encrypt(json.dumps(keys))}
        ConnectionSecret.objects.update_or_create(connection=connection, key=ConnectionSecret.KEYS, defaults=fields)
    confirm_connected(user, app)


def confirm_connected(user: User, app: App, *, keys: dict[str, str] | None = None) -> None:
    news = async_to_sync(try_app)(user, app, keys=keys)
    if isinstance(news, NotConnected):
        raise Invalid(f"{name_of(app)} is not connected: {news.reason}.")
    if isinstance(news, AppDown):
        raise Invalid(f"Can’t reach {name_of(app)}: {news.reason}.\n{news.output}".strip())


def start_sign_in(user: User, app: App, *, redirect_uri: str, browser: str, note: str) -> str:
    """The address of the app's own consent page. Only `browser`, a sign-in session of ours, can finish it."""
    server, connection = _signing_in(user, app)
    start = async_to_sync(async_to_sync(pool.account_at)(server).start_sign_in)
    return start(redirect_uri=redirect_uri, browser=browser, scopes=connection.scopes, note=note)


def finish_sign_in(user: User, app: App, *, callback_url: str, browser: str) -> str:
    server, connection = _signing_in(user, app)
    note = async_to_sync(async_to_sync(pool.account_at)(server).finish_sign_in)(callback_url, browser=browser)
    with transaction.atomic():
        _renew(user, app)
        if BEARER in app.address().key_names:
            connection.secrets.filter(key=ConnectionSecret.KEYS).delete()
    confirm_connected(user, app)
    return note


def disconnect(user: User, app: App) -> None:
    with suppress(Invalid, UnreadableSecret):  # There is no sign-in to revoke.
        server, _ = _signing_in(user, app)
        async_to_sync(async_to_sync(pool.account_at)(server).sign_out)()
    with transaction.atomic():
        connection = _renew(user, app)
        connection.secrets.all().delete()
        forgotten = {"state": Connection.State.NOT_CONNECTED, "reason": "you disconnected it", "output": ""}
        Connection.objects.filter(pk=connection.pk).update(tools=[], tools_mark="", tool_count=0, **forgotten)


@transaction.atomic
def set_rule(user: User, app: App, tool: str, rule: str) -> None:
    """For all of the user's agents. The tool "*" is the whole app, and a blank rule leaves it to each agent."""
    if rule not in ("", "allow", "ask", "deny") or not 0 < len(tool) <= 300 or "\x00" in tool:
        raise Invalid("A rule names a tool, and is allow, ask or deny.")
    connection, _ = Connection.objects.select_for_update().defer("tools").get_or_create(app=app, user=user)
    if rule and (broken := broken_rule(f"{app.slug}:{tool}", {app.slug: app_source(connection)})):
        raise Invalid(str(broken))
    rules = connection.rules | {f"{app.slug}:{tool}": rule}
    Connection.objects.filter(pk=connection.pk).update(rules={key: rule for key, rule in rules.items() if rule})


def _signing_in(user: User, app: App) -> tuple[Server, Connection]:
    address = app.address()
    # Without a bearer key of the user's, which would take the token's place.
    found = reach(user, app, keys=None if address.inputs else {}) if address.may_sign_in else None
    if not found or not isinstance(found.way, Server):
        raise Invalid(f"{name_of(app)} has no sign-in, or needs your key first.")
    return found.way, found.connection


def _renew(user: User, app: App) -> Connection:
    connection, _ = Connection.objects.defer("tools").get_or_create(app=app, user=user)
    Connection.objects.filter(pk=connection.pk).update(version=uuid.uuid4())
    transaction.on_commit(partial(pool.retire, str(app.pk), str(user.pk)))
    return connection


def waiting_for_card(call: ToolCall) -> ToolCall:
    return still_waiting(call, WaitsFor.ANSWER, kind=KIND)


def answer_card(call: ToolCall, *, by: User, action: str, content: Any = None) -> ToolCall:
    """`content` may hold the user's keys, by name."""
    card = card_of(waiting_for_card(call))
    if action != "accept":
        return _settle(call, by, action, f"The user chose not to connect {card.name}. Go on without it.")
    if card.user_app is None:
        if not card.gateway:
            raise Invalid(f"You have no app called {card.name} yet. Staff add apps on the Apps page.")
        return _settle(call, by, action, f"The user says that {card.name} is now connected in {card.gateway}.")
    if isinstance(content, dict) and content:
        enter_keys(by, card.user_app.app, content)
    else:
        confirm_connected(by, card.user_app.app)
    return settle_connected(call, card, by=by)


def settle_connected(call: ToolCall, card: Card, *, by: User) -> ToolCall:
    data = {"added": str(card.user_app.app.pk)} if card.user_app and card.adds_app else {}
    return _settle(call, by, "accept", f"{card.name} is connected.", data)


def _settle(call: ToolCall, by: User, action: str, message: str, data: dict[str, str] | None = None) -> ToolCall:
    text = json.dumps({"connected": action == "accept", "action": action, "message": message}, ensure_ascii=False)
    return deliver_answer(call, by=by, answer={"action": action}, result=ToolResult(text, data=data or {}))


def answer_page(call: ToolCall, *, by: User, action: str, content: Any = None) -> ToolCall:
    """An app sent the user to a page of its own, so that what they enter there passes us by."""
    return deliver_answer(call, by=by, answer={"action": action}, result=ToolResult(action))


ANSWERERS = {KIND: answer_card, "app_page": answer_page}
