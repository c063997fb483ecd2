from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from playground.actions.shares import revoke_share
from playground.admin.base import ReadOnly
from playground.domain.text import counted
from playground.models.sessions import Share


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
        standing = list(shares.filter(revoked_at=None))
        for share in standing:
            revoke_share(share)
        self.message_user(request, f"Revoked {counted(len(standing), 'link')}.")
