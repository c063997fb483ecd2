"""Where an agent's file tools and commands may work, and what they may not see."""

import os
import re
import secrets
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from playground.domain.errors import Conflict
from playground.domain.tools import ToolError
from playground.engine.folders import Folder

UPLOADS = "uploads"
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Workspace:
    root: Path
    hidden: tuple[Path, ...] = ()
    """Files and folders kept from file tools and the sandbox. A root that lies inside one stays usable."""
    network: bool = False
    """Whether commands in the sandbox may use the network."""
    folders: tuple[Path, ...] = ()
    """More host folders that file tools and the sandbox may use."""
    neighbours: tuple[Path, ...] = ()
    """Folders that other agents can change. No symlink in them is followed to the root or an extra folder."""


class Bounds:
    """A workspace's real paths as they are now: the one rule that file tools and the sandbox both follow."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = real(workspace.root)
        self.hidden = [real(path) for path in workspace.hidden]
        if not self.root.is_dir():
            raise ToolError(f"The workspace folder {self.root} doesn't exist. Ask the user to create or change it.")
        if self.root in self.hidden:
            raise ToolError("The workspace is the playground's own private folder. Ask the user to choose another.")
        neighbours = [real(folder) for folder in workspace.neighbours]
        if link := replaceable_link(workspace.root, neighbours):
            raise ToolError(
                f"The way to the workspace goes through the symlink {link}, which another agent can point anywhere. "
                "Ask the user to check it, and to set the workspace by its real path."
            )
        usable = [self.root, *map(real, workspace.folders), *neighbours]
        self.folders = [
            real(folder)
            for folder in workspace.folders
            # A command could point such a link anywhere, and so choose its own bounds.
            if not replaceable_link(folder, usable) and real(folder).is_dir() and not self.hides(real(folder))
        ]
        self._hidden_files = set()
        for path in self.hidden:
            with suppress(OSError):
                status = path.stat()
                self._hidden_files.add((status.st_dev, status.st_ino))

    def hides(self, path: Path) -> bool:
        in_root = path.is_relative_to(self.root)
        return any(
            path.is_relative_to(hidden) and not (in_root and self.root.is_relative_to(hidden)) for hidden in self.hidden
        )

    def hides_file(self, status: os.stat_result) -> bool:
        """Whether this is a hidden file or folder under any name: a hard link, or another case of its letters."""
        return (status.st_dev, status.st_ino) in self._hidden_files

    def base_of(self, path: Path) -> Path | None:
        """The usable folder from which a real path is reached."""
        return next((base for base in (self.root, *self.folders) if path.is_relative_to(base)), None)


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike Path.resolve, it takes a loop of links calmly in every Python.


def replaceable_link(path: Path, writable: list[Path]) -> Path | None:
    """A symlink on the way to `path` that lies in one of the writable folders."""
    for step in (path.absolute(), *path.absolute().parents):
        if step.is_symlink() and any(real(step.parent).is_relative_to(folder) for folder in writable):
            return step
    return None


def save_upload(workspace: Workspace, filename: str, chunks: Iterable[bytes]) -> str:
    """Store a user's file under uploads/, beside any of the same name, and return its path within the workspace."""
    stem, suffix = _safe_name(filename)
    workspace.root.mkdir(parents=True, exist_ok=True)
    try:
        bounds = Bounds(workspace)
        if bounds.hides(bounds.root / UPLOADS):
            raise ToolError
        with Folder.at(bounds.root) as root, root.enter(UPLOADS, create=True) as uploads:
            for mark in ("", *(f"-{number}" for number in range(2, 100))):
                with suppress(FileExistsError):
                    uploads.create(name := f"{stem}{mark}{suffix}", chunks)
                    break
            else:
                uploads.create(name := f"{stem}-{secrets.token_hex(8)}{suffix}", chunks)
    except ToolError as error:
        cause = "this agent's workspace is a private folder, or behind a symlink that another agent can change"
        raise Conflict(f"The file wasn't saved: {cause}. Choose another.") from error
    except NotADirectoryError as error:
        raise Conflict(f"The file wasn't saved: “{UPLOADS}” in the workspace isn't a plain folder.") from error
    except OSError as error:
        raise Conflict(f"The file wasn't saved: {error.strerror or error}.") from error
    return f"{UPLOADS}/{name}"


def _safe_name(filename: str) -> tuple[str, str]:
    """A stem and suffix that need no quotes in a command and are legal on every system."""
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", filename)[-1])
    name = "".join(c if c in "._-" or unicodedata.category(c)[0] in "LMN" else " " for c in name)
    name = "_".join(name.split())
    stem, dot, ending = name.rpartition(".")
    stem, suffix = (stem, dot + ending) if stem and 0 < len(ending) <= 12 else (name, "")
    stem = stem.strip("._-").encode()[:150].decode(errors="ignore") or "file"
    return (f"_{stem}" if WINDOWS_DEVICE.match(stem) else stem), suffix
