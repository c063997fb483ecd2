"""An agent's app is down, is not connected, or has gone. One that is down is tried until it answers."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.urls import reverse

from playground.domain.conditions import Finding
from playground.features.apps.actions.reaching import reach
from playground.features.apps.domain.failures import AppDown
from playground.features.apps.engine import pool
from playground.features.apps.engine.pool import Server
from playground.features.apps.models import App, Connection
from playground.features.apps.queries import apps_usable_by, name_of
from playground.models.threads import db
from playground.queries.conditions import Setup, setups_in_use

State = Connection.State


async def check() -> list[Finding]:
    findings, down = await db(_survey)
    for server in down:
        with suppress(AppDown):  # It was edited meanwhile.
            (await pool.link_to(server)).keep_alive()
    return findings


def _survey() -> tuple[list[Finding], list[Server]]:
    setups = [setup for setup in setups_in_use() if setup.config.apps]
    if not setups:
        return [], []
    users = User.objects.filter(pk__in={setup.user_id for setup in setups})
    usable = {(user.pk, slug) for user in users for slug in apps_usable_by(user).values_list("slug", flat=True)}
    rows = Connection.objects.filter(state__in=[State.DOWN, State.NOT_CONNECTED]).select_related("app", "user")
    troubled = {(row.user_id, row.app.slug): row for row in rows.defer("tools")}
    findings, down = [], {}
    for setup in setups:
        for slug in setup.config.apps:
            if (setup.user_id, slug) not in usable:
                findings.append(_gone(setup, slug))
            elif row := troubled.get((setup.user_id, slug)):
                findings.append(_troubled(setup, row.app, row))
                if row.state == State.DOWN:
                    down[row.pk] = row
    ways = [reach(row.user, row.app).way for row in down.values()]
    return findings, [way for way in ways if isinstance(way, Server)]


def _gone(setup: Setup, slug: str) -> Finding:
    detail = "It was removed, or staff no longer let you use it. Take it out of the agent’s setup, or ask staff."
    return Finding(f"The app “{slug}” is missing", detail, agent_id=setup.agent_id, subject=slug)


def _troubled(setup: Setup, app: App, row: Connection) -> Finding:
    name, cause = name_of(app), f"{row.reason[:1].upper()}{row.reason[1:]}."
    if row.state == State.DOWN:
        headline, action = f"Can’t reach {name}", "See why"
        detail = f"{cause} The agent’s other tools still work, and this clears once it answers."
    else:
        headline, action, detail = f"{name} is not connected", "Connect", cause
    link = reverse("app", args=[app.slug])
    return Finding(headline, detail, setup.agent_id, subject=app.slug, link=link, link_text=action, since=row.since)
