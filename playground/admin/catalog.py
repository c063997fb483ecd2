from django.contrib import admin

from playground.models.catalog import AppName
from resolver import describe_tool


@admin.register(AppName)
class AppNames(admin.ModelAdmin[AppName]):
    """Editable, unlike the records: a spelling decides nothing, and sentences are derived anew for every page."""

    list_display = ["slug", "name", "example"]
    search_fields = ["slug", "name"]
    fields = ["slug", "name"]

    def example(self, row: AppName) -> str:
        return describe_tool("app", "create_item", app_name=row.name).done
