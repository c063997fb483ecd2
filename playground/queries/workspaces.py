"""The folder that an agent works in, and what stays hidden there."""

from pathlib import Path

from django.conf import settings

from playground.domain.config import AgentConfig
from playground.domain.errors import Forbidden
from playground.engine.workspace import Workspace
from playground.models.agents import Agent


def upload_workspace(agent: Agent, config: AgentConfig) -> Workspace:
    """Without the sandbox's extra folders: an attachment is always in the workspace itself."""
    # The user may have been staff when the setup was saved.
    if config.workspace and not agent.user.is_staff:
        raise Forbidden("Only staff can use an agent that has a workspace folder. Remove that from its setup.")
    return Workspace(agent.folder_for(config), private_paths())


def private_paths() -> tuple[Path, ...]:
    home, database = Path(settings.PLAYGROUND_HOME), settings.DATABASES["default"]
    file = Path(str(database["NAME"])).resolve()
    if "sqlite" not in str(database["ENGINE"]) or file.is_relative_to(home):
        return (home,)
    return (home, *(file.with_name(file.name + suffix) for suffix in ("", "-wal", "-shm")))
