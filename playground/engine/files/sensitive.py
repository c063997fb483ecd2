"""Files for which the user is asked: reading one that holds secrets, and changing one that makes git run a program.

Both are told by their names, and a file is judged by every name that it has.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path

from playground.domain.secret_files import holds_secrets
from playground.engine.files.budget import Budget
from playground.engine.files.places import Place
from playground.engine.git import steers_git
from playground.engine.git.steering import identity
from playground.engine.workspace import Bounds, HardLinks, Workspace, is_secret_file


class SensitiveFiles:
    def __init__(self, workspace: Workspace, bounds: Bounds, budget: Budget) -> None:
        self._workspace = workspace
        # No folder is skipped, but each is a chance to notice that time is up.
        self._hard_links = HardLinks([bounds.root, *bounds.folders], skips=lambda _: budget.check())
        self._secrets: dict[str, set[tuple[int, int] | None]] = {}
        self._links: dict[str, list[str]] = {}
        self._bases = tuple(base.as_posix().rstrip("/") + "/" for base in (bounds.root, *bounds.folders))

    def why_it_asks(self, place: Place, *, writes: bool) -> str:
        try:
            status = place.path.stat()
        except OSError:
            status = None
        if writes:
            names = [place.path, place.given, *map(Path, self._hard_links.of(place.path))]
            if any(steers_git(self._workspace, name) for name in names):
                return f"{place} can make git run a program, outside the sandbox."
        elif status and stat.S_ISDIR(status.st_mode):
            return ""
        elif holds_secrets(place.given) or self.is_secret(place.path, status):
            return f"{place} usually holds secrets, and what is read of it goes to the model."
        return ""

    def is_secret(self, path: Path | str, status: os.stat_result | None) -> bool:
        """A text has forward slashes."""
        path = path if isinstance(path, str) else path.as_posix()
        if (named := is_secret_file(path)) or status is None:
            return named
        linked = (status.st_dev, status.st_ino) in self._linked_secrets(path[: path.rfind("/") + 1])
        return linked or (status.st_nlink > 1 and any(map(is_secret_file, self._hard_links.of(path))))

    def note_links(self, folder: str, links: list[str]) -> None:
        """A walk has listed a folder's symlinks already, which spares a second look."""
        self._links[folder] = links

    def _linked_secrets(self, folder: str) -> set[tuple[int, int] | None]:
        """A `.env` may be a symlink to a file of any name. Such a link is beside that file, or in a folder above."""
        if folder in self._secrets:
            return self._secrets[folder]
        unknown = []
        while folder not in self._secrets and folder.startswith(self._bases):
            unknown.append(folder)
            folder = folder[: folder.rfind("/", 0, -1) + 1]
        found = self._secrets.get(folder, set())
        for each in reversed(unknown):
            links = self._links[each] if each in self._links else _links_in(each)
            found = self._secrets[each] = found | {identity(Path(link)) for link in links if holds_secrets(link)}
        return found


def _links_in(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        return [entry.path for entry in entries if entry.is_symlink()]
    return []
