"""Staff see every model key here, choose who may use it and remove it. The key itself is never shown."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest

from playground.actions.model_keys import remove_key, rename_key, share_key
from playground.models.secrets import ModelKey


@admin.register(ModelKey)
class ModelKeyAdmin(admin.ModelAdmin[ModelKey]):
    list_display = ["name", "provider", "base_url", "hint", "owner", "for_everyone", "tested_at"]
    list_filter = ["provider", "for_everyone"]
    list_select_related = ["owner"]
    search_fields = ["name", "base_url", "owner__username"]
    readonly_fields = ["provider", "base_url", "hint", "owner", "tested_at"]
    fields = ["name", *readonly_fields, "for_everyone", "users"]
    filter_horizontal = ["users"]
    view_on_site = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # "Connect a model" tests it first.

    def save_model(self, request: HttpRequest, obj: ModelKey, form: "ModelForm[ModelKey]", change: bool) -> None:
        assert isinstance(request.user, User)
        rename_key(obj, obj.name, by=request.user)
        share_key(obj, by=request.user, everyone=obj.for_everyone, users=form.cleaned_data["users"])

    def delete_model(self, request: HttpRequest, obj: ModelKey) -> None:
        assert isinstance(request.user, User)
        remove_key(obj, by=request.user)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for key in queryset:
            self.delete_model(request, key)
