"""Users, and what gives access: API tokens, model keys and share links. No key or token is ever shown."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest

from playground.actions.accounts import end_access, revoke_token
from playground.actions.model_keys import remove_key, rename_key, share_key
from playground.actions.shares import revoke_share
from playground.admin.base import ReadOnly
from playground.domain.text import counted
from playground.models.accounts import ApiToken
from playground.models.secrets import ModelKey
from playground.models.sessions import Share

admin.site.unregister([Group, User])


@admin.register(User)
class Users(UserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "email", "is_staff", "is_active", "last_login"]
    list_filter = ["is_staff", "is_active"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        (
            "Access",
            {
                "fields": ["is_active", "is_staff", "last_login", "date_joined"],
                "description": "Staff can run commands on this machine outside the sandbox, and see every record here.",
            },
        ),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Nobody can lock themselves out.
        return ["last_login", "date_joined", *(["is_active", "is_staff"] if obj == request.user else [])]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        # On the way back too, for a user who was deactivated in the database.
        if change and "is_active" in form.changed_data:
            end_access(obj)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        protected = obj is not None and obj.is_superuser and not getattr(request.user, "is_superuser", False)
        return not protected and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A user is deactivated instead, so that the log still says who decided what."""
        return False


@admin.register(ApiToken)
class Tokens(ReadOnly, admin.ModelAdmin[ApiToken]):
    list_display = fields = ("name", "user", "ending", "created_at", "last_used_at")
    list_filter = ["user"]
    ordering = ["-created_at"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected tokens")
    def revoke(self, request: HttpRequest, tokens: QuerySet[ApiToken]) -> None:
        for token in tokens:
            self.log_change(request, token, "Revoked.")
            revoke_token(token)
        self.message_user(request, f"Revoked {counted(len(tokens), 'token')}.")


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


@admin.register(Share)
class Shares(ReadOnly, admin.ModelAdmin[Share]):
    list_display = ["turn", "user", "works", "include_payloads", "include_context", "created_at", "expires_at"]
    list_filter = ["user", "include_payloads", "include_context", "signed_in_only"]
    list_select_related = ["turn", "user"]
    ordering = ["-created_at"]
    exclude = ["snapshot", "digest"]
    actions = ["revoke"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Share]:
        return super().get_queryset(request).exclude(digest="").defer("snapshot")

    @admin.display(boolean=True, description="opens")
    def works(self, share: Share) -> bool:
        return share.opens

    @admin.action(description="Revoke the selected links")
    def revoke(self, request: HttpRequest, shares: QuerySet[Share]) -> None:
        unrevoked = list(shares.filter(revoked_at=None))
        for share in unrevoked:
            revoke_share(share)
        self.message_user(request, f"Revoked {counted(len(unrevoked), 'link')}.")
