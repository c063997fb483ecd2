"""The conditions that a user sees, and the facts that checks start from."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from playground.domain.conditions import Finding
from playground.domain.config import AgentConfig
from playground.models.agents import Agent, Condition, Revision
from playground.models.prepared import prepared
from playground.queries.workers import conditions_now


@dataclass
class Shown:
    headline: str
    detail: str
    link: str
    link_text: str
    since: datetime
    agents: list[Agent] = field(default_factory=list)


@dataclass(frozen=True)
class Banner:
    agent: Agent | None
    conditions: list[Shown]

    @property
    def polls(self) -> bool:
        """With separate workers, trouble can begin with nobody left to announce it."""
        return bool(settings.DATABASE_URL)

    @property
    def version(self) -> str:
        """Changes whenever the banner would read differently."""
        words = [(item.headline, item.detail, item.link, [*map(str, item.agents)]) for item in self.conditions]
        return hashlib.sha256(repr(words).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Setup:
    agent_id: UUID
    user_id: int
    config: AgentConfig


_configs: dict[UUID, AgentConfig] = {}
"""By revision. Revisions never change, so a check that runs every few seconds parses each only once."""


def banner_for(user: User, agent: Agent | None = None) -> Banner:
    """Oldest first: everyone's, and this agent's or else those of all the user's agents."""
    mine = Q(agent__user=user) & (Q(agent=agent) if agent else Q(agent__archived=False))
    rows = Condition.objects.filter(mine | Q(agent=None)).select_related("agent").defer("agent__draft")
    items: list[Condition | Finding] = [*rows.order_by("since", "headline")]
    items += conditions_now()
    shown: dict[tuple[str, str], Shown] = {}
    for item in items:
        if user.is_staff or not item.staff_only:
            first = Shown(item.headline, item.detail, item.link, item.link_text, item.since or timezone.now())
            group = shown.setdefault((item.headline, item.detail), first)
            if isinstance(item, Condition) and item.agent and item.agent not in group.agents:
                group.agents.append(item.agent)
                if len(group.agents) > 1:  # The link can't be for the first of them alone.
                    group.link = group.link.partition("?agent=")[0]
    return Banner(agent, sorted(shown.values(), key=lambda group: group.since))


@prepared
def _heads() -> QuerySet[Agent, tuple[UUID, int, UUID]]:
    agents = Agent.objects.filter(archived=False, holds_imports=False, user__is_active=True, head__isnull=False)
    return agents.values_list("pk", "user_id", "head_id")


def setups_in_use() -> list[Setup]:
    """The saved setup of every agent that is not archived, of every active user."""
    global _configs
    heads, known = _heads(), _configs
    if new := [head for _, _, head in heads if head not in known]:
        known = known | {pk: revision.config for pk, revision in Revision.objects.in_bulk(new).items()}
    _configs = {head: known[head] for _, _, head in heads if head in known}
    return [Setup(pk, user_id, known[head]) for pk, user_id, head in heads if head in known]
