"""Adding, changing and removing apps. Only staff may: an app runs a command, or reaches a URL, as the server."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from playground.actions.grants import void_grants
from playground.actions.secrets import store_secret
from playground.domain.errors import Conflict, Forbidden, Invalid
from playground.domain.text import storable
from playground.features.apps.domain.addresses import AppSettings
from playground.features.apps.domain.pasted import read_pasted
from playground.features.apps.engine import pool
from playground.features.apps.models import App, Connection, ConnectionSecret
from playground.features.apps.queries import readable_address
from playground.models.calls import Grant
from playground.models.secrets import Secret


def require_staff(user: User) -> None:
    if not user.is_staff:
        raise Forbidden("Only staff can add, change or remove apps.")


def add_app(settings: AppSettings, *, by: User) -> App:
    require_staff(by)
    settings.check()
    try:
        with transaction.atomic():
            return _store(App(slug=settings.slug), settings)
    except IntegrityError:
        raise Conflict(f"There is already an app with the slug “{settings.slug}”.") from None


@transaction.atomic
def import_apps(text: str, *, by: User) -> tuple[list[App], list[str]]:
    """The apps that were added, and all that was passed over. A paste never repoints an app."""
    require_staff(by)
    added, passed_over = [], []
    apps, beside = read_pasted(text, home=str(Path.home()))
    for pasted in apps:
        if pasted.disabled:
            passed_over.append(f"{pasted.slug} is switched off in the pasted text.")
        elif App.objects.filter(slug=pasted.slug).exists():
            passed_over.append(f"{pasted.slug} is already here, and was left as it is.")
        else:
            added.append(add_app(AppSettings(pasted.slug, pasted.address, pasted.name), by=by))
            passed_over += _not_used(f"Of {pasted.slug}", pasted.unused)
    return added, passed_over + _not_used("Beside the servers", beside)


def _not_used(where: str, keys: Sequence[str]) -> list[str]:
    """Never their values, which may be secrets."""
    names = ", ".join(f"“{storable(key[:80])}”" for key in keys)
    return [f"{where}, {'this key was' if len(keys) == 1 else 'these keys were'} not used: {names}."] if keys else []


def change_app(app: App, settings: AppSettings, *, by: User) -> App:
    require_staff(by)
    settings.check()
    if settings.slug != app.slug:
        raise Invalid("An app's slug can't change: agents, rules and past calls refer to it.")
    with transaction.atomic():
        app = App.objects.select_for_update().get(pk=app.pk)
        before, old_secret = readable_address(app), app.secret_id
        if before.target != settings.address.target:
            _repoint(app)
        if before != settings.address:
            app.version = uuid.uuid4()
            app.connections.update(state=Connection.State.UNTESTED, reason="", output="")
            transaction.on_commit(partial(pool.retire, str(app.pk)))
        _store(app, settings)
        Secret.objects.filter(pk__in=[old_secret]).delete()
    return app


@transaction.atomic
def remove_app(app: App, *, by: User) -> None:
    require_staff(by)
    void_grants(Grant.objects.filter(source=app.slug), "The app was removed.")
    transaction.on_commit(partial(pool.retire, str(app.pk)))
    App.objects.filter(pk=app.pk).delete()
    Secret.objects.filter(pk__in=[app.secret_id]).delete()


def _repoint(app: App) -> None:
    """What users entrusted to the old server must not pass to the new one."""
    app.target, app.server_title = uuid.uuid4(), ""
    void_grants(Grant.objects.filter(source=app.slug), "The app was pointed at another command or URL.")
    ConnectionSecret.objects.filter(connection__app=app).delete()
    for connection in app.connections.defer("tools"):
        rules = {key: rule for key, rule in connection.rules.items() if rule != "allow"}
        app.connections.filter(pk=connection.pk).update(rules=rules, scopes=[], tools=[], tools_mark="", tool_count=0)


def _store(app: App, settings: AppSettings) -> App:
    app.name, app.where = settings.name.strip(), settings.address.where
    app.trust_hints, app.call_seconds = settings.trust_hints, settings.call_seconds
    app.for_everyone = settings.for_everyone
    app.secret = store_secret(json.dumps(asdict(settings.address)))
    app.save()
    app.users.set(settings.users)
    return app
