"""A user's agents, and what each user may put in one: folders, toolsets, and rules that name a tool."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from playground.domain.config import NATIVE, AgentConfig
from playground.domain.errors import Forbidden, Invalid, or_not_found
from playground.domain.feature import Toolset, installed
from playground.domain.rule_keys import BrokenRule, Source, broken_rule
from playground.domain.tools import BUILTIN, PLAYGROUND, WRITES
from playground.engine.providers.catalog import check_model_name
from playground.models.agents import Agent, Revision
from resolver.ours import BUILTINS, OWN_TOOLS


def agents_of(user: User, *, archived: bool = False) -> QuerySet[Agent]:
    agents = Agent.objects.filter(user=user, archived=archived, holds_imports=False)
    return agents.select_related("head").order_by("created_at")


def agent_of(user: User, agent_id: UUID) -> Agent:
    agent = Agent.objects.filter(user=user, pk=agent_id).select_related("head").first()
    return or_not_found(agent, "There is no such agent.")


def revision_of(agent: Agent, number: int) -> Revision:
    return or_not_found(agent.revisions.filter(number=number).first(), f"This agent has no v{number}.")


def free_name(user: User, name: str) -> str:
    """The name itself, or with the first number that sets it apart from the user's other agents."""
    taken = set(agents_of(user).values_list("name", flat=True))
    candidates = (f"{name[:190]} {number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def staff_only_part(config: AgentConfig) -> str:
    """The first thing in this setup that only staff may have, or ""."""
    parts = {
        "a workspace folder": config.workspace,
        "extra sandbox folders": config.sandbox.folders,
        "network access": config.sandbox.network,  # it reaches whatever listens on the server's own loopback
        "an outside harness": config.harness != NATIVE,
    }
    return next((name for name, present in parts.items() if present), "")


def check_setup(user: User, config: AgentConfig, previous: AgentConfig | None) -> None:
    """Refuse a setup that this user may not have, or that can't work. Every way of setting up an agent calls this."""
    if not user.is_staff and (part := staff_only_part(config)):
        raise Forbidden(f"Only staff can give an agent {part}.")
    if config.harness == NATIVE:
        check_model_name(config.model)
    known = {previous.workspace, *previous.sandbox.folders} if previous else set()
    for folder in {config.workspace, *config.sandbox.folders} - known - {""}:
        _check_folder(folder)
    check_toolsets(config, previous)
    for check in installed().setup_checks:
        check(user, config, previous)


def _check_folder(folder: str) -> None:
    if not Path(folder).is_absolute():
        raise Invalid(f"A folder needs its whole path, such as /home/me/project, not {folder!r}.")
    try:
        found = Path(folder).is_dir()
    except OSError as error:
        raise Invalid(f"The folder {folder} can't be opened: {error.strerror}.") from None
    if not found:
        raise Invalid(f"There is no folder {folder} on the server.")


def toolsets() -> dict[str, Toolset]:
    joined: dict[str, Toolset] = {}
    for each in installed().toolsets:
        known = joined.get(each.key, replace(each, tools=()))
        joined[each.key] = replace(each if each.title else known, tools=[*known.tools, *each.tools])
    return {key: each for key, each in joined.items() if each.title}


def check_toolsets(config: AgentConfig, previous: AgentConfig | None) -> None:
    """One that is stored already, of a feature that has since been left out, blocks no other change."""
    known = toolsets()
    for key in config.toolsets:
        if key not in known and key not in (previous.toolsets if previous else ()):
            raise Invalid(f"toolsets: There is no toolset called {key!r}. Choose from {', '.join(known)}.")


def app_sources(user: User) -> dict[str, Source]:
    return {slug: source for find in installed().rule_sources for slug, source in find(user).items()}


def broken_rules(user: User, config: AgentConfig, keys: Iterable[str] | None = None) -> Iterator[BrokenRule]:
    """Among these keys, or else among all of the setup's rules."""
    keys = list(config.permissions.rules if keys is None else keys)
    sources = _sources(user, config) if keys else {}
    return filter(None, (broken_rule(key, sources) for key in keys))


def check_rule_keys(user: User, config: AgentConfig, previous: AgentConfig | None) -> None:
    """A broken rule that is stored already blocks no other change. The panel and a condition show it."""
    stored = previous.permissions.rules if previous else {}
    new = [key for key, rule in config.permissions.rules.items() if stored.get(key) != rule]
    if broken := next(broken_rules(user, config, new), None):
        raise Invalid(str(broken))


def _sources(user: User, config: AgentConfig) -> dict[str, Source]:
    return {
        # Every harness's, so that a rule outlasts a change of harness.
        BUILTIN: Source({*BUILTINS, *WRITES}, complete=config.harness == NATIVE),
        PLAYGROUND: Source(
            {*OWN_TOOLS, *(name for each in installed().toolsets if each.source == PLAYGROUND for name in each.tools)}
        ),
        **app_sources(user),
    }
