from django.contrib import admin

from playground.admin.base import ReadOnly
from playground.models.conditions import Condition


@admin.register(Condition)
class ConditionAdmin(ReadOnly, admin.ModelAdmin[Condition]):
    list_display = ["headline", "agent", "source", "since"]
    list_filter = ["source"]
    list_select_related = ["agent"]
    fields = ["headline", "detail", "agent", "source", "staff_only", "since"]
