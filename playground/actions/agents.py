"""Agents and their immutable revisions."""

from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from playground.actions.grants import void_grants
from playground.bus.nudges import signal_user
from playground.domain.config import AgentConfig, parse_config
from playground.domain.errors import Conflict
from playground.domain.text import storable
from playground.domain.tools import BUILTIN
from playground.engine.demo.sample import create_sample_workspace
from playground.models.agents import Agent
from playground.queries.agents import agents_of, check_setup

STARTERS = ["List the files", "Read README.md", "Search for TODO", "Run wc -l README.md"]


@transaction.atomic
def create_agent(user: User, config: AgentConfig, *, message: str = "Created the agent") -> Agent:
    check_setup(user, config, None)
    agent = Agent.objects.create(user=user, name=config.name)
    _add_revision(agent, config, number=1, by=user, message=message)
    agent.own_folder.mkdir(parents=True, exist_ok=True)
    return agent


@transaction.atomic
def save_revision(agent: Agent, config: AgentConfig, *, by: User, message: str = "", base: int | None = None) -> Agent:
    """Make a revision if anything differs. `base` is the number of the revision that the change was made to."""
    agent = Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)
    head = agent.revision
    if base is not None and base != head.number:
        raise Conflict(f"This change is based on v{base}, but v{head.number} has been saved since.")
    if config == head.config:
        return agent
    check_setup(by, config, head.config)
    _add_revision(agent, config, number=head.number + 1, by=by, message=message)
    if config.builtin_scope != head.config.builtin_scope:
        void_grants(agent.grants.filter(source=BUILTIN), "The agent's harness, workspace or sandbox changed.")
    return agent


def create_starter_agent(user: User) -> Agent:
    config = parse_config({"name": "Starter agent", "model": settings.PLAYGROUND_MODEL, "starters": STARTERS})
    agent = create_agent(user, config)
    create_sample_workspace(agent.own_folder)
    return agent


def agent_for_workspace(user: User, folder: Path) -> Agent:
    """The user's agent that works in this folder, made now if there is none."""
    workspace = str(folder.expanduser().resolve())
    if found := agents_of(user).filter(head__fields__workspace=workspace).first():
        return found
    name = Path(workspace).name.strip()[:200] or "Workspace agent"
    return create_agent(user, parse_config({"name": name, "model": settings.PLAYGROUND_MODEL, "workspace": workspace}))


def _add_revision(agent: Agent, config: AgentConfig, *, number: int, by: User, message: str) -> None:
    fields = config.model_dump(mode="json")
    agent.head = agent.revisions.create(number=number, fields=fields, author=by, message=storable(message))
    agent.name = config.name
    agent.save(update_fields=["head", "name"])
    signal_user(agent.user_id, "agent")
