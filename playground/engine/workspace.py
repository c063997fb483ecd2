"""Where file tools and commands may work, what they may not see, and which files there hold secrets or steer git."""

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from playground.domain.secret_files import holds_secrets
from playground.domain.tools import ToolError
from playground.engine.git.repository import holds_sign_in
from playground.engine.git.steering import identity, steering_of, trees_above
from playground.engine.git.steering import real as real

MOST_SECRET_FILES = 300
MOST_ENTRIES = 200_000
"""Of a search that the gate waits for."""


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
    copy_of: Path | None = None
    """For a throwaway copy: the real folder at whose path commands find it. They can change nothing but the copy."""
    lent: tuple[Path, ...] = ()
    """Real folders that a copy's commands may read, each at its own path."""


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
        self._hidden_files = set(map(identity, self.hidden))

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


def replaceable_link(path: Path, writable: list[Path]) -> Path | None:
    """A symlink on the way to `path` that lies in one of the writable folders."""
    for step in (path.absolute(), *path.absolute().parents):
        if step.is_symlink() and any(real(step.parent).is_relative_to(folder) for folder in writable):
            return step
    return None


class TooManyFiles(ToolError):
    pass


def is_secret_file(path: str) -> bool:
    return holds_secrets(path) or holds_sign_in(path)


def secret_files(folders: list[Path], skips: Callable[[Path], bool], most_entries: int = sys.maxsize) -> Iterator[Path]:
    """Their real paths, each followed by its hard links. A symlink may lead out of the folders."""
    links = HardLinks(folders, skips, most_entries)
    paths = (entry.path for entry in _files(folders, skips, most_entries))
    for number, path in enumerate(filter(is_secret_file, paths)):
        if number == MOST_SECRET_FILES:
            raise TooManyFiles("The command didn't run: the workspace has too many secret files to hide.")
        if os.path.isfile(path):  # noqa: PTH113, as it never raises
            yield from (real(Path(name)) for name in (path, *links.of(path)))


@dataclass
class HardLinks:
    """Nothing lists a file's hard links, so the folders are searched for them: once, and only if a file has some."""

    folders: list[Path]
    skips: Callable[[Path], object]
    most_entries: int = sys.maxsize

    def of(self, path: Path | str) -> list[str]:
        if not (file := _if_linked(path)):
            return []
        return [name for name in self._by_inode.get(file[1], ()) if _if_linked(name) == file]

    @cached_property
    def _by_inode(self) -> dict[int, list[str]]:
        """A folder's listing has the inodes, which spares a look at each file. It does not tell devices apart."""
        names = defaultdict(list)
        for entry in _files(self.folders, self.skips, self.most_entries):
            with suppress(OSError):
                names[entry.stat().st_ino if entry.is_symlink() else entry.inode()].append(entry.path)
        return names


def _files(folders: list[Path], skips: Callable[[Path], object], room: int) -> Iterator[os.DirEntry[str]]:
    ahead = [str(folder) for folder in folders]
    while ahead:
        with suppress(OSError), os.scandir(ahead.pop()) as entries:
            for entry in entries:
                if (room := room - 1) < 0:
                    raise TooManyFiles("There are too many files to search for those that hold secrets.")
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif not skips(Path(entry.path)):
                    ahead.append(entry.path)


def _if_linked(path: Path | str) -> tuple[int, int] | None:
    with suppress(OSError):
        if (status := os.stat(path)).st_nlink > 1 and stat.S_ISREG(status.st_mode):  # noqa: PTH116
            return status.st_dev, status.st_ino
    return None


def steers_git(workspace: Workspace, path: Path) -> bool:
    """Whether a change to this real path could make the user's own git run a program."""
    # A file called HEAD is what makes a folder of any name a repository.
    if path.name == "HEAD" or ".git" in (part.lower() for part in path.parts):
        return True
    if any(os.path.lexists(above / "HEAD") for above in path.parents):
        return True
    trees = trees_above([path, real(workspace.root) / ".git"])
    return any(path.is_relative_to(real(steering)) for steering in steering_of((), trees))
