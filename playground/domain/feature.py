"""All that a feature can add. The core calls these through `installed()`, and never imports a feature."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # For the hooks' signatures only, so this module still loads nothing of the layers above.
    from argparse import ArgumentParser
    from datetime import datetime
    from pathlib import Path
    from uuid import UUID

    from django.contrib.auth.models import User
    from django.template import Library
    from django.urls import URLPattern, URLResolver
    from ninja import Router

    from playground.domain.conditions import Finding
    from playground.domain.config import AgentConfig
    from playground.domain.matching import Terms
    from playground.domain.rule_keys import Source
    from playground.engine.agent_files import FilePart
    from playground.models.agents import Agent
    from playground.models.calls import ToolCall
    from playground.models.sessions import Session, Turn
    from playground.queries.audit import AuditLine, Filters
    from playground.queries.drafts import Draft
    from playground.toolsets.tool import Tool, TurnContext
    from playground.web.panel import RuleGroup
    from playground.worker.run import Run, Watcher


@dataclass(frozen=True)
class Toolset:
    """A switch in an agent's setup. Several features may add tools to one; one of them gives its words."""

    key: str
    source: str
    tools: Sequence[str]
    title: str = ""
    about: str = ""


@dataclass(frozen=True)
class Periodic:
    """Background work, run by whatever runs turns. It must be safe to run on several machines at once."""

    name: str
    seconds: float
    run: Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Command:
    """A word after `playground`. `run` gets the owner and the options once the database is ready."""

    help: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[User, dict[str, Any]], None]


@dataclass(frozen=True)
class PanelSection:
    """A section of the Configuration panel."""

    key: str
    title: str
    template: str
    after: str
    summary: Callable[[Agent], str]


@dataclass(frozen=True)
class Feature:
    name: str

    # Pages and the API
    urls: Sequence[URLPattern | URLResolver] = ()
    routers: Sequence[Router] = ()
    template_tags: Sequence[Library] = ()
    """Every template has these, with no `{% load %}`."""
    slots: Sequence[tuple[str, str]] = ()
    """A slot's name, and a template that is drawn wherever a page has `{% slot "name" %}`."""
    imported_turns_that_may_match: Sequence[Callable[[User, Terms], Iterable[list[str]]]] = ()
    """Ids in lots, the newest first. Imported sessions are too many for a search to read them all."""
    logged_changes: Sequence[Callable[[Turn], Iterable[Mapping[str, Any]]]] = ()
    """The path, kind and diff of each file that an imported turn edited."""
    panel_sections: Sequence[PanelSection] = ()
    share_parts: Mapping[str, Callable[[Turn, bool], Any]] = field(default_factory=dict)
    """More keys of a share's snapshot, for the slot `share.end`. Each is told whether payloads are shared."""
    audit_lines: Sequence[Callable[[Filters, int | None], list[AuditLine]]] = ()

    # A turn
    tools: Sequence[Callable[[TurnContext], Awaitable[list[Tool]]]] = ()
    toolsets: Sequence[Toolset] = ()
    prompts: Sequence[Callable[[TurnContext], Awaitable[str]]] = ()
    """Each adds a section to the system prompt. Keep it the same within a session, or the provider's cache is lost."""
    command_folders: Sequence[Callable[[TurnContext], Awaitable[Mapping[str, Path]]]] = ()
    """Folders that commands may read, each by its path under /sandbox."""
    run_harness: Sequence[Callable[[Run], Awaitable[None]]] = ()
    """Takes a turn whose harness is not ours."""
    enter_replay: Sequence[Callable[[Run], Awaitable[Run]]] = ()
    """Gives a replay's turn the workspace and the tools with which it can touch nothing real."""
    question_templates: Mapping[str, str] = field(default_factory=dict)
    """The dock's card for each kind of question."""
    answerers: Mapping[str, Callable[..., ToolCall]] = field(default_factory=dict)
    """For a kind of question that settles itself through `deliver_answer`, as one does whose answer is a secret."""
    watchers: Sequence[Callable[[TurnContext], Watcher]] = ()
    """Each is told when the turn's calls begin and end."""
    turn_notes: Sequence[Callable[[Turn], str]] = ()
    """What the model should know as a turn starts or is retried, or "". It is put before the user's message."""
    before_rewind: Sequence[Callable[[Turn, User, Mapping[str, Any]], None]] = ()
    """It is given the posted form, to which the slot `rewind.options` adds fields."""
    on_wait: Sequence[Callable[[ToolCall], None]] = ()
    """In the transaction in which a call begins to wait for the user."""
    on_turn_end: Sequence[Callable[[Turn], None]] = ()
    """In the transaction that ends the turn."""

    # An agent's setup
    setup_checks: Sequence[Callable[[User, AgentConfig, AgentConfig | None], None]] = ()
    """Each is given the new setup and the one before, and raises a Refusal."""
    choices: Mapping[str, Callable[[User, Collection[str]], Mapping[str, str]]] = field(default_factory=dict)
    """For a field of the setup: of these values, those that the user may choose, each with its name."""
    harness_names: Mapping[str, str] = field(default_factory=dict)
    agent_file_parts: Mapping[str, FilePart] = field(default_factory=dict)

    # Apps' tools
    app_names: Sequence[Callable[[Collection[str]], Iterable[tuple[str, str]]]] = ()
    """The slugs among these that it knows, each with its name."""
    rule_sources: Sequence[Callable[[User], Mapping[str, Source]]] = ()
    """What a permission rule can name."""
    rule_groups: Sequence[Callable[[User, Draft, set[str], Collection[str]], list[RuleGroup]]] = ()
    """For the panel. It is given the keys that have a rule, and the groups that are open."""
    void_grants: Sequence[Callable[[ToolCall], str]] = ()
    """Why a grant for this call's tool would be void from the start, or ""."""

    # Upkeep
    commands: Mapping[str, Command] = field(default_factory=dict)
    periodic: Sequence[Periodic] = ()
    conditions: Mapping[str, Callable[[], Awaitable[list[Finding]]]] = field(default_factory=dict)
    """Checked in the background for the banner. Each gives all that is wrong now."""
    secrets_in: Sequence[Callable[[Mapping[str, Any]], Iterable[str]]] = ()
    """What shares must mask in a stored secret's JSON, beside its plain values."""
    on_session_delete: Sequence[Callable[[Session], None]] = ()
    """In the transaction that deletes it, just before."""
    spared_sessions: Sequence[Callable[[], Iterable[UUID]]] = ()
    """Those that `prune` must keep."""
    on_prune: Sequence[Callable[[datetime], None]] = ()
    """After `prune` has deleted the sessions that were last used before this time."""
    on_deactivate: Sequence[Callable[[User], None]] = ()
    on_shutdown: Sequence[Callable[[], Awaitable[None]]] = ()


_installed = Feature("nothing")


def install(features: Sequence[Feature]) -> None:
    """Called once, when Django has started."""
    global _installed
    joined: dict[str, Any] = {}
    for hook in fields(Feature)[1:]:
        parts = [getattr(feature, hook.name) for feature in features]
        if isinstance(parts[0], Mapping):
            joined[hook.name] = {key: value for part in parts for key, value in part.items()}
        else:
            joined[hook.name] = [each for part in parts for each in part]
    _installed = Feature(", ".join(feature.name for feature in features), **joined)


def installed() -> Feature:
    """Everything that the core and the features add, in their order, as one value."""
    return _installed
