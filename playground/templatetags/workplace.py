"""Where an agent works: the chat's line on it, its conditions and uploads, and what the sandbox shows."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from django import template
from django.conf import settings
from django.contrib.auth.models import User

from playground.domain import attachments
from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.tools import ToolError
from playground.engine import shell
from playground.engine.git.repository import branch_of, repository_of
from playground.engine.shell.sandbox import toolchains_for
from playground.engine.shell.verdicts import MOST_PROCESSES
from playground.engine.workspace import Bounds
from playground.models.agents import Agent
from playground.models.sessions import Session
from playground.queries.agents import agents_of
from playground.queries.conditions import Banner, banner_for
from playground.queries.workspaces import files_kept_by, kept_summary, why_unseen, workspace_for
from playground.web.live.feed import shown_config
from playground.web.panel import MODES, summaries_of

register = template.Library()
register.filter(kept_summary)
register.simple_tag(shell.why_no_sandbox)
register.filter(why_unseen)


@register.inclusion_tag("sessions/_workplace.html")
def workplace(session: Session, mode: str) -> dict[str, Any]:
    config = shown_config(session, mode)
    return {
        "session": session,
        "folder": config.workspace,
        "folder_name": Path(config.workspace).name or config.workspace,
        "branch": branch_of(Path(config.workspace)) if config.workspace and session.user.is_staff else "",
        "model": "Demo" if config.model == DEMO and config.harness == NATIVE else summaries_of(config)["model"],
        "permission": MODES[config.permissions.mode],
        "keeps_files": any(files_kept_by(session)),
    }


@register.simple_tag
def folders_in_use(user: User) -> list[Path]:
    folders = agents_of(user).order_by("-created_at").values_list("head__fields__workspace", flat=True)
    return [Path(folder) for folder in dict.fromkeys(folders) if folder][:6]


@register.simple_tag
def sandbox_view(agent: Agent, config: AgentConfig) -> dict[str, Any]:
    view: dict[str, Any] = {
        "memory_bytes": shell.memory_limit(settings.PLAYGROUND_COMMAND_MEMORY_MB << 20),
        "processes": f"{MOST_PROCESSES:,}",
    }
    if agent.user.is_staff:
        view["programs"] = toolchains_for(workspace := workspace_for(agent, config)).paths
        with suppress(ToolError):  # The banner says what is wrong with the workspace.
            bounds = Bounds(workspace)
            view["git_folders"] = repository_of(
                bounds.root, [bounds.root, *bounds.folders], may_reach_out=True
            ).writable
    return view


@register.simple_tag
def current_banner(user: User, agent: Agent | str | None) -> Banner:
    """On a page with no session, the template's `session.agent` is blank."""
    return banner_for(user, agent if isinstance(agent, Agent) else None)


@register.simple_tag
def file_limits() -> dict[str, int]:
    return {"mb": attachments.FILE_MB, "count": attachments.MOST_FILES}
