"""Apps in the core's pages: their switches and rules in the Configuration panel, and their cards in the dock."""

from collections.abc import Collection
from urllib.parse import urlsplit

from django import template
from django.contrib.auth.models import User

from playground.domain.config_fields import kind_of
from playground.features.apps.queries import UserApp, card_of, matching_tools, tool_rows, user_apps
from playground.queries.drafts import Draft
from playground.web.panel import Panel, RuleGroup, RuleRow, sentence_of

MOST_LISTED = 200
register = template.Library()
register.filter("connection_card", card_of)


@register.filter
def app_switches(panel: Panel) -> list[tuple[str, str, str]]:
    usable = {f"app:{each.app.slug}": each.name for each in user_apps(panel.user)}
    gone = [name for name in panel.draft.texts if kind_of(name) == "app" and name not in usable]
    return [
        *((name, title, "") for name, title in usable.items()),
        *((name, name.partition(":")[2], "It was removed, or you may no longer use it.") for name in gone),
    ]


def rule_groups(user: User, draft: Draft, ruled: set[str], opened: Collection[str]) -> list[RuleGroup]:
    """A closed app lists only its tools that have a rule."""
    return [_app_group(each, ruled, opened) for each in user_apps(user) if each.app.slug in draft.config.apps]


def _app_group(user_app: UserApp, ruled: set[str], opened: Collection[str]) -> RuleGroup:
    slug, tools = user_app.app.slug, matching_tools(user_app, "")
    key = f"rules-app-{slug}"
    most = MOST_LISTED if key in opened else 0
    listed = [tool for at, tool in enumerate(tools) if at < most or f"{slug}:{tool.name}" in ruled]
    rows = [RuleRow(f"{slug}:*", f"Every tool of {user_app.name}", _aside(user_app.connection.rules.get(f"{slug}:*")))]
    rows += [
        RuleRow(f"{slug}:{row.tool.name}", sentence_of(row.words), _aside(row.rule))
        for row in tool_rows(user_app, listed)
    ]
    note = "" if tools else "Its tools are listed once it has been connected."
    if len(listed) < len(tools):
        note = f"{len(listed)} of {len(tools):,} tools are listed. Add a rule for another by its name, below."
    return RuleGroup(key, user_app.name, rows, note)


def _aside(app_rule: str | None) -> str:
    return f"Your rule on the app's page is “{app_rule}”." if app_rule else ""


@register.filter
def host(url: str) -> str:
    """The host that a browser would go to, with look-alike letters spelled out in Punycode."""
    try:
        return (urlsplit(url.replace("\\", "/")).hostname or "").encode("idna").decode()
    except ValueError:
        return ""
