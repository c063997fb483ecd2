from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from playground.admin.base import ReadOnly, block
from playground.models.calls import ToolCall
from playground.queries.rows import row_of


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

    def get_queryset(self, request: HttpRequest) -> QuerySet[ToolCall]:
        return super().get_queryset(request).select_related("turn", "session", "decided_by").defer("images")

    def sentence(self, call: ToolCall) -> str:
        return row_of(call).sentence

    def detail(self, call: ToolCall) -> str:
        return row_of(call).detail

    @admin.display(description="input")
    def arguments(self, call: ToolCall) -> str:
        return block(call.input)

    @admin.display(description="input before the edit")
    def arguments_before_the_edit(self, call: ToolCall) -> str:
        return "Not edited" if call.original_input is None else block(call.original_input)

    @admin.display(description="output")
    def result(self, call: ToolCall) -> str:
        cut = f"\n\n[The first {len(call.output):,} of {call.output_chars:,} characters]" if call.overflow_id else ""
        return block(call.output + cut)
