from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from playground.actions.accounts import end_access, revoke_token
from playground.admin.base import ReadOnly
from playground.domain.text import counted
from playground.models.accounts import ApiToken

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
