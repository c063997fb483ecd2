"""Agents, with their revisions, conditions and grants, and the names of the apps that they use."""

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from playground.actions.grants import revoke_grant
from playground.admin.base import ReadOnly, block_of, list_link, record_link
from playground.domain.config import NATIVE
from playground.domain.text import counted
from playground.models.agents import Agent, Condition, Revision
from playground.models.calls import Grant
from playground.models.catalog import AppName
from playground.queries.rows import labelled
from resolver import describe_tool


class RevisionsOfAgent(ReadOnly, admin.TabularInline[Revision, Agent]):
    model = Revision
    ordering = ["-number"]
    fields = readonly_fields = ("revision", "message", "author", "created_at")

    def revision(self, revision: Revision) -> str:
        return record_link(revision, str(revision))


@admin.register(Agent)
class Agents(ReadOnly, admin.ModelAdmin[Agent]):
    list_display = ["name", "user", "model_name", "head", "archived", "created_at"]
    list_filter = ["archived", "user"]
    list_select_related = ["head", "user"]
    search_fields = ["name", "user__username"]
    ordering = ["-created_at"]
    fields = ["name", "user", "archived", "created_at", "its_sessions", "its_grants", "setup"]
    inlines = [RevisionsOfAgent]
    setup = block_of("revision.fields", "setup")

    @admin.display(description="model")
    def model_name(self, agent: Agent) -> str:
        return agent.config.model if agent.config.harness == NATIVE else agent.config.harness

    @admin.display(description="sessions")
    def its_sessions(self, agent: Agent) -> str:
        return list_link("session", counted(agent.sessions.count(), "session"), agent__id__exact=agent.pk)

    @admin.display(description="grants")
    def its_grants(self, agent: Agent) -> str:
        return list_link("grant", counted(agent.grants.count(), "grant"), agent__id__exact=agent.pk)


@admin.register(Revision)
class Revisions(ReadOnly, admin.ModelAdmin[Revision]):
    list_display = ["__str__", "agent", "message", "author", "created_at"]
    list_select_related = ["agent", "author"]
    search_fields = ["agent__name", "message"]
    ordering = ["-created_at"]
    fields = ["agent", "number", "message", "author", "created_at", "setup"]
    setup = block_of("fields", "setup")


@admin.register(Condition)
class ConditionAdmin(ReadOnly, admin.ModelAdmin[Condition]):
    list_display = ["headline", "agent", "source", "since"]
    list_filter = ["source"]
    list_select_related = ["agent"]
    fields = ["headline", "detail", "agent", "source", "staff_only", "since"]


class GrantStatus(admin.SimpleListFilter):
    title = parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [("active", "Active"), ("revoked", "Revoked")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Grant]) -> QuerySet[Grant]:
        return queryset.filter(revoked_at__isnull=self.value() == "active") if self.value() else queryset


@admin.register(Grant)
class Grants(ReadOnly, admin.ModelAdmin[Grant]):
    list_display = ("label", "tool", "agent", "user", "active", "created_at")
    list_filter = [GrantStatus, "user", ("agent", admin.RelatedOnlyFieldListFilter), "source"]
    list_select_related = ["agent", "user"]
    search_fields = ["tool_name", "source", "agent__name", "user__username"]
    ordering = ["-created_at"]
    fields = ("label", "tool", "agent", "user", "created_at", "uses", "revoked_at", "revoked_by", "revoked_why")
    actions = ["revoke"]

    def label(self, grant: Grant) -> str:
        return labelled([grant])[0][1].grant_label

    @admin.display(boolean=True)
    def active(self, grant: Grant) -> bool:
        return grant.revoked_at is None

    def uses(self, grant: Grant) -> str:
        return list_link("toolcall", counted(grant.calls.count(), "call"), grant__id__exact=grant.pk)

    @admin.action(description="Revoke the selected grants")
    def revoke(self, request: HttpRequest, grants: QuerySet[Grant]) -> None:
        assert isinstance(request.user, User)
        unrevoked = list(grants.filter(revoked_at=None))
        for grant in unrevoked:
            revoke_grant(grant, by=request.user, why="Revoked in the admin.")
        self.message_user(request, f"Revoked {counted(len(unrevoked), 'grant')}.")


@admin.register(AppName)
class AppNames(admin.ModelAdmin[AppName]):
    """Editable, unlike the records: a spelling decides nothing, and sentences are derived anew for every page."""

    list_display = ["slug", "name", "example"]
    search_fields = ["slug", "name"]
    fields = ["slug", "name"]

    def example(self, row: AppName) -> str:
        return describe_tool("app", "create_item", app_name=row.name).done
