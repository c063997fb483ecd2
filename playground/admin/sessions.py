"""Sessions, with their turns, calls, events and annotations."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.forms import BaseInlineFormSet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from playground.admin.base import ReadOnly, block, block_of, list_link, record_link
from playground.domain.states import EventKind
from playground.domain.text import counted
from playground.models.calls import Annotation, ToolCall
from playground.models.events import Event
from playground.models.sessions import Session, Turn
from playground.queries.rows import row_of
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


@admin.register(ToolCall)
class Calls(ReadOnly, admin.ModelAdmin[ToolCall]):
    list_display = ["sentence", "detail", "state", "basis", "decided_by", "session", "created_at"]
    list_filter = ["state", "basis", "source", "session__user"]
    search_fields = ["tool_name", "session__title"]
    ordering = ["-created_at"]
    show_full_result_count = False
    fieldsets = [
        (None, {"fields": ["sentence", "session", "name", "tool", "state", "started_at", "ended_at"]}),
        ("Consent", {"fields": ["reason", "grant", "decided_by", "decided_at", "note"]}),
        ("Payloads", {"fields": ["arguments", "arguments_before_the_edit", "result"]}),
    ]
    arguments = block_of("input", "input")

    def get_queryset(self, request: HttpRequest) -> QuerySet[ToolCall]:
        return super().get_queryset(request).select_related("turn", "session", "decided_by").defer("images")

    def sentence(self, call: ToolCall) -> str:
        return row_of(call).sentence

    def detail(self, call: ToolCall) -> str:
        return row_of(call).detail

    @admin.display(description="input before the edit")
    def arguments_before_the_edit(self, call: ToolCall) -> str:
        return "Not edited" if call.original_input is None else block(call.original_input)

    @admin.display(description="output")
    def result(self, call: ToolCall) -> str:
        cut = f"\n\n[The first {len(call.output):,} of {call.output_chars:,} characters]" if call.overflow_id else ""
        return block(call.output + cut)


class Kind(admin.SimpleListFilter):
    """Django's own filter would scan the whole log for its choices."""

    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [(kind, kind) for kind in EventKind]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Event]) -> QuerySet[Event]:
        return queryset.filter(kind=self.value()) if self.value() else queryset


@admin.register(Event)
class Events(ReadOnly, admin.ModelAdmin[Event]):
    list_display = ["created_at", "session", "seq", "kind", "call", "gist"]
    list_filter = [Kind, "session__user"]
    list_select_related = ["session", "call"]
    ordering = ["-pk"]
    show_full_result_count = False
    fields = ["session", "seq", "kind", "turn", "call", "created_at", "facts"]
    facts = block_of("data", "data")

    @admin.display(description="data")
    def gist(self, event: Event) -> str:
        return Truncator(", ".join(f"{name}: {value}" for name, value in event.data.items() if value)).chars(120)


@admin.register(Annotation)
class Annotations(ReadOnly, admin.ModelAdmin[Annotation]):
    list_display = fields = ("turn", "score", "note", "author", "created_at")
    list_select_related = ["turn"]
    ordering = ["-created_at"]
