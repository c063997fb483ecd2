"""Agents, their revisions, and the conditions that are found in them."""

from functools import cached_property
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

from playground.domain.config import AgentConfig
from playground.models.base import Row
from playground.models.prepared import prepared


class Agent(Row):
    user = models.ForeignKey(User, models.CASCADE, related_name="agents")
    name = models.CharField(max_length=200, help_text="As in the latest revision.")
    head = models.ForeignKey("Revision", models.SET_NULL, null=True, related_name="+", editable=False)
    archived = models.BooleanField(default=False)
    holds_imports = models.BooleanField(default=False, help_text="It never runs, and only groups imported sessions.")
    draft = models.JSONField(null=True, blank=True, help_text="Unsaved setup, which Build mode tries out.")
    draft_base = models.PositiveIntegerField(default=0, help_text="The revision that the draft was made from.")
    draft_faults = models.JSONField(default=dict, blank=True, help_text="Edits that are not valid yet, and why.")
    build_kit = models.BooleanField(default=False, help_text="Lend the platform tools while in Build mode.")

    def __str__(self) -> str:
        return self.name

    @property
    def revision(self) -> "Revision":
        assert self.head is not None  # set in the transaction that creates the agent
        return self.head

    @property
    def config(self) -> AgentConfig:
        return self.revision.config

    @property
    def own_folder(self) -> Path:
        return Path(settings.PLAYGROUND_HOME) / "workspaces" / str(self.pk)

    def folder_for(self, config: AgentConfig) -> Path:
        return Path(config.workspace) if config.workspace else self.own_folder


class Revision(Row):
    """Immutable."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    fields = models.JSONField()
    message = models.TextField(blank=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="revision_number")]

    def __str__(self) -> str:
        return f"v{self.number}"

    @cached_property
    def config(self) -> AgentConfig:
        return AgentConfig.model_validate(self.fields)


@prepared
def revision_by_id(revision_id: UUID) -> models.QuerySet[Revision]:
    return Revision.objects.filter(pk=revision_id)


@prepared
def agent_by_id(agent_id: UUID) -> models.QuerySet[Agent]:
    return Agent.objects.filter(pk=agent_id).select_related("head")


class Condition(Row):
    """What a check found when it last ran. The row exists only while that is true."""

    source = models.CharField(max_length=100, help_text="The check that found it.")
    fingerprint = models.CharField(max_length=64, help_text="Of its agent, audience and subject.")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="conditions")
    staff_only = models.BooleanField(default=False)
    headline = models.TextField()
    detail = models.TextField(blank=True)
    link = models.TextField(blank=True)
    link_text = models.TextField(blank=True)
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "fingerprint"], name="condition_found_once")]

    def __str__(self) -> str:
        return self.headline
