from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from playground.actions.grants import revoke_grant
from playground.admin.base import ReadOnly, list_link
from playground.domain.text import counted
from playground.models.calls import Grant
from playground.queries.rows import labelled


class Standing(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [("standing", "Standing"), ("revoked", "Revoked")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Grant]) -> QuerySet[Grant]:
        return queryset.filter(revoked_at__isnull=self.value() == "standing") if self.value() else queryset


@admin.register(Grant)
class Grants(ReadOnly, admin.ModelAdmin[Grant]):
    list_display = ("label", "tool", "agent", "user", "stands", "created_at")
    list_filter = [Standing, "user", ("agent", admin.RelatedOnlyFieldListFilter), "source"]
    list_select_related = ["agent", "user"]
    search_fields = ["tool_name", "source", "agent__name", "user__username"]
    ordering = ["-created_at"]
    fields = ("label", "tool", "agent", "user", "created_at", "uses", "revoked_at", "revoked_by", "revoked_why")
    actions = ["revoke"]

    def label(self, grant: Grant) -> str:
        return labelled([grant])[0][1].grant_label

    @admin.display(boolean=True, description="standing")
    def stands(self, grant: Grant) -> bool:
        return grant.revoked_at is None

    def uses(self, grant: Grant) -> str:
        return list_link("toolcall", counted(grant.calls.count(), "call"), grant__id__exact=grant.pk)

    @admin.action(description="Revoke the selected grants")
    def revoke(self, request: HttpRequest, grants: QuerySet[Grant]) -> None:
        assert isinstance(request.user, User)
        standing = list(grants.filter(revoked_at=None))
        for grant in standing:
            revoke_grant(grant, by=request.user, why="Revoked in the admin.")
        self.message_user(request, f"Revoked {counted(len(standing), 'grant')}.")
