"""A walk through folders in the order of their names, which follows no symlink and sees nothing hidden."""

import os
import stat
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from playground.engine.files.budget import Budget
from playground.engine.files.patterns import Glob
from playground.engine.files.places import shown
from playground.engine.folders import Folder
from playground.engine.workspace import Bounds

SKIPPED = (".git", ".hg", ".svn", "node_modules", ".venv", "__pycache__", ".mypy_cache", ".ruff_cache", ".tox")
MAX_DEPTH = 64


@dataclass(frozen=True)
class Entry:
    folder: Folder
    """Open only until the walk goes on."""
    name: str
    status: os.stat_result

    @property
    def path(self) -> Path:
        return self.folder.path / self.name

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)


@dataclass
class Walk:
    bounds: Bounds
    budget: Budget
    skipped: set[str] = field(default_factory=set)
    unread: list[Path] = field(default_factory=list)

    def entries(self, folder: Folder) -> Iterator[Entry]:
        for name in folder.names():
            self.budget.check()
            try:
                status = folder.stat(name)
            except FileNotFoundError:
                continue
            if not self.bounds.hides_file(status):
                yield Entry(folder, name, status)

    def matches(self, folder: Folder, glob: Glob, depth: int = 0) -> Generator[Entry]:
        for entry in self.entries(folder):
            rest = glob.after(entry.name)
            if rest.matches:
                yield entry
            if not (entry.is_folder and rest.goes_deeper):
                continue
            if entry.name in SKIPPED and not glob.spells_out(entry.name):
                self.skipped.add(entry.name)
            elif depth == MAX_DEPTH:
                self.unread.append(entry.path)
            else:
                try:
                    with folder.enter(entry.name) as inner:
                        yield from self.matches(inner, rest, depth + 1)
                except OSError:
                    self.unread.append(entry.path)

    def report(self, rows: list[str], *, if_none: str) -> str:
        """The rows, and what the walk left out."""
        if not rows:
            skipped = f" Not searched: {', '.join(sorted(self.skipped))}. Give one as `path` to search it."
            rows = [if_none + (skipped if self.skipped else "")]
        if self.unread:
            names = ", ".join(shown(self.bounds, path)[-300:] for path in self.unread[:3])
            count = len(self.unread)
            rows = [
                *rows,
                f"[{count:,} unreadable or too deep, so not searched: {names}. Give one as `path` to try it.]",
            ]
        return "\n".join(rows)
