from functools import cached_property
from typing import Any

from django.contrib import admin
from django.forms import BaseInlineFormSet
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from playground.admin.base import ReadOnly, block, list_link, record_link
from playground.domain.text import counted
from playground.models.sessions import Session, Turn
from playground.queries.transcript import TurnView, views_of

SHOWN_CHARS = 2000


class TurnsWithViews(BaseInlineFormSet):  # type: ignore[type-arg]
    """Loads what all the turns show in a few queries, and leaves each turn its `view`."""

    @cached_property
    def _turns(self) -> list[Turn]:
        views = views_of(super().get_queryset())
        for view in views:
            vars(view.turn)["view"] = view
        return [view.turn for view in views]

    def get_queryset(self) -> Any:
        return self._turns


def _view(turn: Turn) -> TurnView:
    return vars(turn).get("view") or TurnView(turn)


class Turns(ReadOnly, admin.TabularInline[Turn, Session]):
    model = Turn
    formset = TurnsWithViews
    ordering = ["position"]
    fields = readonly_fields = ("created_at", "asked", "calls_made", "reply", "outcome")

    @admin.display(description="message")
    def asked(self, turn: Turn) -> str:
        return block(Truncator(turn.message).chars(SHOWN_CHARS))

    @admin.display(description="calls")
    def calls_made(self, turn: Turn) -> str:
        lines = [
            (
                record_link(row.call, row.sentence),
                row.detail,
                " · ".join(filter(None, [row.status, row.summary, row.mark.replace("by you", "by the user")])),
            )
            for row in _view(turn).rows
        ]
        return format_html_join("", '<div class="sentence">{} <code>{}</code> {}</div>', lines)

    def reply(self, turn: Turn) -> str:
        return block(Truncator(_view(turn).reply).chars(SHOWN_CHARS))

    def outcome(self, turn: Turn) -> str:
        errors = format_html_join("", "<div>{}</div>", [[error.data["headline"]] for error in _view(turn).errors])
        return format_html("{}{}", turn.dropped or turn.status, errors)


@admin.register(Session)
class Sessions(ReadOnly, admin.ModelAdmin[Session]):
    list_display = ["__str__", "agent", "user", "status", "active_at"]
    list_filter = ["status", "archived", "user"]
    list_select_related = ["agent", "user"]
    search_fields = ["title", "agent__name", "user__username"]
    ordering = ["-active_at"]
    fields = [("agent", "user"), ("status", "log"), ("created_at", "active_at")]
    view_on_site = False  # The page itself is private to its user.
    inlines = [Turns]

    def log(self, session: Session) -> str:
        return list_link("event", counted(session.seq, "event"), session__id__exact=session.pk)
