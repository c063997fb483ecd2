"""The words for calls, grants and apps. Rows, dock, inspector, admin and API all get theirs here."""

import re
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from playground.domain.feature import installed
from playground.domain.gate import Basis
from playground.domain.masking import Masker
from playground.domain.states import CallState, WaitsFor
from playground.domain.tools import PLAYGROUND
from playground.models.calls import NamesTool, ToolCall
from playground.models.catalog import LONGEST_SLUG, AppName, catalog_key
from playground.queries.grants import offer_for
from resolver import Description, app_of, command_of, describe_tool, spell_slug
from resolver.commands import Command

T = TypeVar("T", bound=NamesTool)

NAME_AN_APP = ("request_connection", "discover_tools")
"""Our own tools whose sentence names an app from their input or their result."""
STATUSES = {
    CallState.DEFERRED: "Waiting its turn",
    CallState.APPROVED: "Waiting its turn",
    CallState.DENIED: "Denied",
    CallState.CANCELLED: "Cancelled",
    CallState.UNKNOWN: "Result unknown",
}
MARKS: dict[str, str] = {
    Basis.UNASKED: "ran without asking",
    Basis.GRANT: "always allowed",
    Basis.READ_ONLY: "only reads",
    Basis.ALLOWANCE: "allowed for this session",
}


@dataclass(frozen=True)
class CallRow:
    call: ToolCall
    words: Description

    @property
    def sentence(self) -> str:
        """Only a call that succeeded is in the past."""
        if self.call.state == CallState.SUCCEEDED:
            return self.words.done
        was_tried = self.call.state == CallState.FAILED and not self.call.data.get("not_made")
        return self.words.failed if was_tried else self.words.running

    @property
    def detail(self) -> str:
        return self.words.detail

    @property
    def gist(self) -> str:
        return self.words.gist

    @property
    def command(self) -> Command | None:
        """A shell command's steps."""
        return command_of(self.call.source, self.call.tool_name, self.call.declared_input)

    @property
    def allowance(self) -> str | None:
        return offer_for(self.call)

    @property
    def caveats(self) -> list[str]:
        """What a command's exit status does not tell."""
        return self.call.data.get("caveats", []) if self.call.is_command else []

    @property
    def summary(self) -> str:
        if not _has_summary(self.call):
            return ""
        return self.call.overflow_summary if self.call.overflow_id else self.words.summary

    @property
    def status(self) -> str:
        """Shown beside a sentence that is in the present but not under way."""
        if self.call.waits_for == WaitsFor.APPROVAL:
            return "Awaiting approval"
        if self.call.state == CallState.APPROVED and self.call.basis == Basis.USER:
            return "Approved"
        if self.call.state == CallState.CANCELLED and not self.call.question:
            return "Cancelled while running" if self.call.started_at else "Cancelled before it started"
        if self.call.basis == Basis.REPLAY and self.call.data.get("not_made"):
            return "Not made in a replay"
        return STATUSES.get(CallState(self.call.state), "")

    @property
    def mark(self) -> str:
        """How it came to run, where the reader would not assume it."""
        if self.call.basis == Basis.REPLAY and self.call.data.get("recorded"):
            return "recorded result"
        return MARKS.get(self.call.basis, "" if self.call.original_input is None else "edited by you")


def rows_of(calls: Iterable[ToolCall]) -> list[CallRow]:
    """Each call's `turn` should be loaded already."""
    calls = list(calls)
    apps = [_app_of(call) for call in calls]
    names = app_names(set(apps) - {""})
    return [CallRow(call, _describe(call, names.get(app))) for call, app in zip(calls, apps, strict=True)]


def row_of(call: ToolCall) -> CallRow:
    return rows_of([call])[0]


def masked_rows(calls: Iterable[ToolCall], mask: Masker) -> list[CallRow]:
    """Calls are masked before they are described, as a detail or a summary could cut a key and so disguise it."""
    copies = [copy(call) for call in calls]
    for call in copies:
        call.input, call.original_input = mask.json(call.input), mask.json(call.original_input)
        call.output = mask.text(call.output)
    return rows_of(copies)


def labelled(rows: Iterable[T]) -> list[tuple[T, Description]]:
    """The words for a tool alone, with no input to go by."""
    rows = list(rows)
    apps = [app_of(row.source, row.tool_name) for row in rows]
    names = app_names(set(apps) - {""})
    return [
        (row, describe_tool(row.source, row.tool_name, app_name=names.get(app), title=row.title or None))
        for row, app in zip(rows, apps, strict=True)
    ]


def _app_of(call: ToolCall) -> str:
    if call.source == PLAYGROUND and call.tool_name in NAME_AN_APP:
        return _describe(call, None).app
    return app_of(call.source, call.tool_name)


def _describe(call: ToolCall, app_name: str | None) -> Description:
    output = call.output if _has_summary(call) and not call.overflow_id else None
    return describe_tool(
        call.source,
        call.tool_name,
        call.declared_input,
        output,
        app_name=app_name,
        title=call.title or None,
        root=call.turn.workspace or None,
        failed=has_failed(CallState(call.state), call.data if output and call.is_command else {}),
    )


def _has_summary(call: ToolCall) -> bool:
    """A test run has a result also when it fails."""
    return call.state == CallState.SUCCEEDED or (call.state == CallState.FAILED and call.is_command)


def has_failed(state: CallState, data: dict[str, Any]) -> bool | None:
    """None where the exit status hides a failure: that of `pytest | tail` is not pytest's."""
    if state == CallState.SUCCEEDED and any("pipe" in caveat for caveat in data.get("caveats", ())):
        return None
    return state != CallState.SUCCEEDED


def app_names(slugs: Collection[str]) -> dict[str, str]:
    """The name of every slug, with two queries for a page of rows.

    In order: the name set in the admin, the one given when the app was connected, its server's own title, the brand's,
    and the slug in title case.
    """
    # A model can make a slug up, at any length, in the input of `request_connection`.
    keys = {slug: catalog_key(slug[:LONGEST_SLUG]) for slug in slugs}
    stored = _stored_names({*keys.values()}) if keys else {}
    return {slug: stored.get(key) or _brand_name(key) or spell_slug(slug) for slug, key in keys.items()}


def _stored_names(keys: set[str]) -> dict[str, str]:
    keys = {key for key in keys if key.isprintable()}
    spellings = keys | {key.replace("-", "_") for key in keys}
    connected = {catalog_key(slug): name for find in installed().app_names for slug, name in find(spellings)}
    return connected | dict(AppName.objects.filter(slug__in=keys).values_list("slug", "name"))


def _brand_name(key: str) -> str:
    brand = brand_of(key)
    return brand.name if brand else ""


class Brand(NamedTuple):
    slug: str
    name: str
    outline: str
    """An SVG path on a 24 by 24 grid."""


@lru_cache(maxsize=1024)
def brand_of(slug: str) -> Brand | None:
    """`google_calendar`, `google-calendar-mcp` and `googlecalendar` are one brand."""
    # It is a 13 MB library, which a playground with no apps never needs.
    from simple_icons_pack import get_icon

    icon = get_icon(re.sub(r"[^a-z0-9]", "", spell_slug(slug).lower())) if slug.isascii() else None
    outline = icon and re.search(r'<path d="([^"<>&]+)"', icon.svg)
    return Brand(icon.slug, icon.title, outline[1]) if icon and outline else None
