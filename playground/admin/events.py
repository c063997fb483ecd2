from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from playground.admin.base import ReadOnly, block
from playground.domain.events import EventKind
from playground.models.events import Event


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

    @admin.display(description="data")
    def gist(self, event: Event) -> str:
        return Truncator(", ".join(f"{name}: {value}" for name, value in event.data.items() if value)).chars(120)

    @admin.display(description="data")
    def facts(self, event: Event) -> str:
        return block(event.data)
