"""Agents, with their revisions and the conditions found in them."""

from django.contrib import admin

from playground.admin.base import ReadOnly, block_of, list_link, record_link
from playground.domain.config import NATIVE
from playground.domain.text import counted
from playground.models.agents import Agent, Condition, Revision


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
