from django.contrib import admin

from playground.admin.base import ReadOnly
from playground.models.annotations import Annotation


@admin.register(Annotation)
class Annotations(ReadOnly, admin.ModelAdmin[Annotation]):
    list_display = fields = ("turn", "score", "note", "author", "created_at")
    list_select_related = ["turn"]
    ordering = ["-created_at"]
