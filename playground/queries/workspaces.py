"""The folder that an agent works in, what stays hidden there, its attachments, and a session's HOME and /tmp."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from playground.domain.attachments import FILE_MB, IMAGE_MB, MB, OPAQUE, Attachment, media_type_of, with_listing
from playground.domain.config import NATIVE, AgentConfig
from playground.domain.errors import Forbidden, NotFound, Refusal
from playground.domain.messages import Image, UserMessage
from playground.domain.text import counted
from playground.domain.tools import ToolError
from playground.engine.files.places import locate
from playground.engine.providers.catalog import takes_images
from playground.engine.shell.kept import KeptFile, kept_files
from playground.engine.workspace import Bounds, Workspace
from playground.models.agents import Agent
from playground.models.prepared import prepared
from playground.models.sessions import Session, Turn
from resolver import make_visible

MOST_COUNTED = 2_000


def upload_workspace(agent: Agent, config: AgentConfig) -> Workspace:
    """Without the sandbox's extra folders: an attachment is always in the workspace itself."""
    # The user may have been staff when the setup was saved.
    if config.workspace and not agent.user.is_staff:
        raise Forbidden("Only staff can use an agent that has a workspace folder. Remove that from its setup.")
    return replace(workspace_for(agent, config), network=False, folders=())


def workspace_for(agent: Agent, config: AgentConfig) -> Workspace:
    folders = tuple(map(Path, config.sandbox.folders))
    neighbours = _host_folders_of_others(agent) if agent.user.is_staff else ()
    return Workspace(agent.folder_for(config), private_paths(), config.sandbox.network, folders, neighbours)


def session_folder(session_id: UUID) -> Path:
    """It holds the HOME and /tmp of the session's commands."""
    return Path(settings.PLAYGROUND_HOME, "sessions", str(session_id))


def _host_folders_of_others(agent: Agent) -> tuple[Path, ...]:
    """Archived agents count, as a symlink outlasts whoever made it."""
    setups = _setups_but(agent.pk)
    return tuple({Path(folder) for workspace, extra in setups for folder in (workspace, *(extra or ())) if folder})


@prepared
def _setups_but(agent_id: UUID) -> QuerySet[Agent, Any]:
    return Agent.objects.exclude(pk=agent_id).values_list("head__fields__workspace", "head__fields__sandbox__folders")


def private_paths() -> tuple[Path, ...]:
    home, database = Path(settings.PLAYGROUND_HOME), settings.DATABASES["default"]
    file = Path(str(database["NAME"])).resolve()
    if "sqlite" not in str(database["ENGINE"]) or file.is_relative_to(home):
        return (home,)
    return (home, *(file.with_name(file.name + suffix) for suffix in ("", "-wal", "-shm")))


def files_kept_by(session: Session) -> Iterator[KeptFile]:
    return kept_files(session_folder(session.pk))


def kept_summary(session: Session) -> str:
    """What deleting the session would take, with that of the sessions it started. Blank if nothing."""
    family = [session, *Session.objects.filter(root=session)]
    files = list(islice((file for each in family for file in files_kept_by(each)), MOST_COUNTED + 1))
    named, rest = ", ".join(make_visible(file.shown)[:200] for file in files[:3]), len(files) - 3
    if len(files) > MOST_COUNTED:
        return f"{named} and thousands more"
    return f"{named} and {counted(rest, 'other file')}" if rest > 0 else named


def user_message(turn: Turn) -> UserMessage:
    """A turn's message as the model gets it."""
    lines, images = [], []
    for attachment in turn.attachments:
        note = why_unseen(attachment, turn.config)
        wanted = attachment["media_type"] != OPAQUE and not note
        try:
            data = content_of(turn.session.agent, turn.config, attachment, IMAGE_MB * MB + 1 if wanted else 0)
        except Refusal:
            note = "It is no longer there."
        else:
            if media_type_of(data) != OPAQUE and len(data) <= IMAGE_MB * MB:
                images.append(Image(media_type=media_type_of(data), data=base64.b64encode(data).decode()))
        lines.append(f"{attachment['path']} ({attachment['size']:,} bytes) {note}".strip())
    return UserMessage(text=with_listing(turn.message, lines) if lines else turn.message, images=tuple(images))


def why_unseen(attachment: Attachment, config: AgentConfig) -> str:
    """Why the model is not shown this image, or "". An outside harness says only later whether it takes images."""
    if attachment["media_type"] == OPAQUE:
        return ""
    if config.harness == NATIVE and not takes_images(config.model):
        return "This model can't see images."
    return f"Too large for the model to see (over {IMAGE_MB} MB)." if attachment["size"] > IMAGE_MB * MB else ""


def content_of(agent: Agent, config: AgentConfig, attachment: Attachment, most: int = FILE_MB * MB + 1) -> bytes:
    """The file's first `most` bytes. The agent can change its workspace, so each read checks that no link leads out."""
    try:
        with locate(Bounds(upload_workspace(agent, config)), attachment["path"]).open() as file:
            return file.read(most)
    except (ToolError, OSError):
        raise NotFound(f"{attachment['name']} is no longer in the workspace.") from None
