"""A user's skills. Nobody else can see them, or give them to an agent."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from playground.domain.config import AgentConfig
from playground.domain.errors import Invalid, or_not_found
from playground.features.skills.models import Skill, SkillFile, SkillVersion
from playground.models.agents import Agent

MOST_PER_AGENT = 100


def skills_of(user: User) -> QuerySet[Skill]:
    return Skill.objects.filter(user=user, removed=False).select_related("head").defer("head__text").order_by("name")


def skill_of(user: User, skill_id: UUID) -> Skill:
    skill = Skill.objects.filter(user=user, pk=skill_id).select_related("head").first()
    return or_not_found(skill, "There is no such skill.")


def versions_with(user: User, ids: Iterable[str]) -> list[SkillVersion]:
    """The user's own among these ids. An id counts only as we spell it, as setups are compared as text."""
    keys = []
    for text in ids:
        with suppress(ValueError):
            keys += [key] if str(key := UUID(text)) == text else []
    found = SkillVersion.objects.filter(skill__user=user, pk__in=keys[: 4 * MOST_PER_AGENT])
    return list(found.select_related("skill").defer("text").order_by("skill__name", "number"))


def skill_labels(user: User, ids: Iterable[str]) -> dict[str, str]:
    return {str(version.pk): str(version) for version in versions_with(user, ids)}


def files_of(version: SkillVersion) -> QuerySet[SkillFile]:
    return version.files.defer("data").order_by("path")


def contents_of(version: SkillVersion) -> dict[str, bytes]:
    return {path: bytes(data) for path, data in version.files.order_by("path").values_list("path", "data")}


def agents_with(skill: Skill) -> list[tuple[Agent, int]]:
    """Each agent whose saved setup has the skill, with the number of its version."""
    numbers = {str(key): number for key, number in skill.versions.values_list("pk", "number")}
    agents = Agent.objects.filter(user_id=skill.user_id, archived=False).select_related("head").order_by("name")
    return [(agent, numbers[key]) for agent in agents for key in agent.config.skills if key in numbers]


def check_config(user: User, config: AgentConfig, previous: AgentConfig | None) -> None:
    if not config.skills or (previous and config.skills == previous.skills):
        return
    if len(config.skills) > MOST_PER_AGENT:
        raise Invalid(f"skills: an agent can have at most {MOST_PER_AGENT}.")
    names = {str(version.pk): version.skill.name for version in versions_with(user, config.skills)}
    if missing := [key for key in config.skills if key not in names]:
        own = ", ".join(f"{skill.current.pk} ({skill.name})" for skill in skills_of(user)[:20])
        choice = f"You have: {own}." if own else "Add one on the Skills page."
        raise Invalid(f"skills: you have no skill version with the id “{missing[0]}”. {choice}")
    name, count = Counter(names[key] for key in config.skills).most_common(1)[0]
    if count > 1:
        raise Invalid(f"skills: an agent can have only one version of {name}.")
