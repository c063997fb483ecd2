"""The apps that a user may use, their tools, and the card that connects one. Any other app is not found."""

import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from playground.domain.config import AgentConfig
from playground.domain.errors import Invalid, or_not_found
from playground.domain.rule_keys import Source
from playground.domain.states import CallState, WaitsFor
from playground.domain.tools import PLAYGROUND, Effect, slug_of
from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.listings import ListedTool, Listing
from playground.features.apps.models import App, Connection, ConnectionSecret
from playground.models.calls import ToolCall
from playground.models.secrets import UnreadableSecret
from playground.queries.rows import app_names
from playground.queries.sessions import calls_waiting_for
from resolver import Description, app_of, describe_tool, says_it_writes, without_filler

KIND = "connection"


@dataclass(frozen=True)
class UserApp:
    """An app as one user has it."""

    app: App
    connection: Connection
    """Unsaved, if the user has never used the app."""
    name: str

    @cached_property
    def address(self) -> Address:
        return readable_address(self.app)

    @property
    def has_secrets(self) -> bool:
        """Whether the user has a key or a sign-in to take back."""
        kept = Q(key=ConnectionSecret.KEYS) | Q(key__contains="/tokens/")
        return ConnectionSecret.objects.filter(kept, connection_id=self.connection.pk).exists()


def readable_address(app: App) -> Address:
    """Blank if the secret key has changed, so that staff can still enter it again."""
    try:
        return app.address()
    except UnreadableSecret:
        return Address()


def name_of(app: App) -> str:
    return app_names([app.slug])[app.slug]


def apps_usable_by(user: User) -> QuerySet[App]:
    if user.is_staff:
        return App.objects.all()
    return App.objects.filter(Q(for_everyone=True) | Q(pk__in=user.apps.values("pk")))


def app_for(user: User, **lookup: object) -> App:
    app = apps_usable_by(user).filter(**lookup).select_related("secret").first()
    return or_not_found(app, "There is no such app, or staff have not let you use it.")


def plain(name: str) -> str:
    """The form in which two spellings of an app's name are the same."""
    return slug_of(name).replace("-", "").replace("_", "") or name


def app_called(user: User, name: str) -> App | None:
    """The app that a model most likely means by "GitHub", "google_calendar" or a slug."""
    apps = list(apps_usable_by(user))
    names = app_names([app.slug for app in apps])
    close = (app for app in apps if plain(name) in (plain(app.slug), plain(names[app.slug])))
    return next((app for app in apps if app.slug == name), None) or next(close, None)


def user_apps(user: User) -> list[UserApp]:
    known = {each.app_id: each for each in Connection.objects.filter(user=user).defer("tools")}
    apps = list(apps_usable_by(user))
    names = app_names([app.slug for app in apps])
    return [UserApp(app, known.get(app.pk) or Connection(app=app, user=user), names[app.slug]) for app in apps]


def user_app_of(user: User, app: App) -> UserApp:
    connection = Connection.objects.filter(user=user, app=app).defer("tools").first()
    return UserApp(app, connection or Connection(app=app, user=user), name_of(app))


def stored_listing(connection: Connection) -> Listing:
    tools = Connection.objects.filter(pk=connection.pk).values_list("tools", flat=True).first() or []
    return Listing(tuple(ListedTool(**tool) for tool in tools))


def value_of(row: ConnectionSecret | None) -> str | None:
    """What has expired or can no longer be decrypted counts as missing, so the user is asked for it again."""
    with suppress(UnreadableSecret):
        if row and not (row.expires_at and row.expires_at <= timezone.now()):
            return row.reveal()
    return None


def keys_of(connection: Connection) -> dict[str, str]:
    stored = ConnectionSecret.objects.filter(connection_id=connection.pk, key=ConnectionSecret.KEYS).first()
    return dict(json.loads(value_of(stored) or "{}"))


def check_config(user: User, config: AgentConfig, previous: AgentConfig | None) -> None:
    """An app that has gone since it was chosen must not block every other change to the agent."""
    if added := set(config.apps) - set(previous.apps if previous else ()):
        usable = list(apps_usable_by(user).values_list("slug", flat=True))
        if missing := sorted(added - set(usable)):
            choice = f"You can use: {', '.join(usable)}." if usable else "Staff add apps on the Apps page."
            raise Invalid(f"apps: you have no app “{missing[0]}”. {choice}")


def stored_names(slugs: Collection[str]) -> list[tuple[str, str]]:
    rows = App.objects.filter(slug__in=slugs).order_by().values_list("slug", "name", "server_title")
    return [(slug, name or without_filler(title)) for slug, name, title in rows]


def usable_among(user: User, slugs: Collection[str]) -> dict[str, str]:
    return {app.slug: app.name or app.slug for app in apps_usable_by(user).filter(slug__in=slugs)}


def void_grant(call: ToolCall) -> str:
    if not call.scope.startswith("address="):
        return ""
    target = App.objects.filter(slug=call.source).values_list("target", flat=True).first()
    holds = target is not None and f"address={target.hex}" in call.scope
    return "" if holds else "its app was removed, or pointed at another command or URL"


def secrets_in_command(stored: Mapping[str, Any]) -> Iterable[str]:
    command = stored.get("command")
    return Address(command=tuple(map(str, command))).secrets if isinstance(command, list) else ()


def rule_sources(user: User) -> dict[str, Source]:
    connections = {each.app_id: each for each in Connection.objects.filter(user=user).defer("tools")}
    return {slug: app_source(connections.get(pk)) for pk, slug in apps_usable_by(user).values_list("pk", "slug")}


def app_source(connection: Connection | None) -> Source:
    if connection is None or not connection.tool_count:
        return Source(complete=False)
    return Source(_tool_names(connection.pk, connection.tools_mark))


@lru_cache(maxsize=256)
def _tool_names(connection_id: UUID, mark: str) -> frozenset[str]:
    """Kept for as long as the list's mark is the same, as a check asks every few seconds."""
    return frozenset(stored_listing(Connection(pk=connection_id)).by_name)


def effect_of(app: App, tool: ListedTool) -> Effect:
    """A server's word counts only if it is trusted, and never against the tool's own name."""
    return Effect.READ if app.trust_hints and tool.read_only and not says_it_writes(tool.name) else Effect.WRITE


def title_of(app: App, tool: ListedTool) -> str:
    """An untrusted title must not make a tool read as a mere read."""
    return tool.title if tool.title and (app.trust_hints or says_it_writes(tool.title)) else ""


def scope_of(app: App, tool: ListedTool) -> str:
    """What a grant or an approval was given for. The user is told which part changed."""
    return f"address={app.target.hex};description={tool.description_mark};arguments={tool.schema_mark}"


@dataclass(frozen=True)
class ToolRow:
    tool: ListedTool
    words: Description
    rule: str
    reads: bool
    hint_overruled: bool


def matching_tools(user_app: UserApp, query: str) -> list[ListedTool]:
    wanted = query.casefold().split()
    tools = stored_listing(user_app.connection).tools
    return [t for t in tools if all(word in f"{t.name} {t.title} {t.description}".casefold() for word in wanted)]


def tool_rows(user_app: UserApp, tools: list[ListedTool]) -> list[ToolRow]:
    app, rules = user_app.app, user_app.connection.rules
    subjects = [app_of(app.slug, tool.name) for tool in tools]
    names = app_names(set(subjects))
    return [
        ToolRow(
            tool,
            describe_tool(app.slug, tool.name, app_name=names.get(subject), title=title_of(app, tool) or None),
            rule=rules.get(f"{app.slug}:{tool.name}", ""),
            reads=effect_of(app, tool) is Effect.READ,
            hint_overruled=app.trust_hints and tool.read_only and effect_of(app, tool) is Effect.WRITE,
        )
        for tool, subject in zip(tools, subjects, strict=True)
    ]


@dataclass(frozen=True)
class Card:
    name: str
    user_app: UserApp | None
    gateway: str
    """The name of the agent's app through which the integration is reached, if it is no app of ours."""
    adds_app: bool
    """The agent lacks the app, so connecting also lends it to this session."""


def card_of(call: ToolCall) -> Card:
    asked, user = (call.question or {})["data"], call.session.user
    if app := app_called(user, asked["integration"]):
        user_app = user_app_of(user, app)
        return Card(user_app.name, user_app, "", app.slug not in call.turn.config.apps)
    return Card(app_names([asked["integration"]]).get(asked["integration"], "an app"), None, asked["gateway"], False)


def noted_by(tool: str, session_id: UUID, key: str) -> list[Any]:
    """What a session's calls of one of our tools left in their `data`, newest first. Rewinding takes it back."""
    calls = ToolCall.objects.filter(
        session_id=session_id, source=PLAYGROUND, tool_name=tool, state=CallState.SUCCEEDED, turn__dropped=""
    )
    return [data[key] for data in calls.order_by("-seq").values_list("data", flat=True)[:100] if key in data]


def waiting_card(user: User, app: App) -> ToolCall | None:
    """The user's newest card that waits for this app."""
    calls = calls_waiting_for(user).filter(source=PLAYGROUND, tool_name="request_connection", waits_for=WaitsFor.ANSWER)
    return next((call for call in calls.reverse() if (found := card_of(call).user_app) and found.app == app), None)
