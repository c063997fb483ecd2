"""One call of a file tool: where it may go, how long it has, how much it gives, and for which files it must ask."""

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from playground.domain.overwrites import Seen
from playground.domain.secret_files import holds_secrets
from playground.domain.tools import ToolError
from playground.engine.files.places import Place, locate
from playground.engine.git.steering import identity
from playground.engine.workspace import Bounds, HardLinks, Workspace, is_secret_file, steers_git

SECONDS = 30
MAX_CHARACTERS = 45_000
MAX_COUNTED = 20_000
if TYPE_CHECKING:
    from playground.engine.files.changes import Original

Planned = dict[str, "Original"]
"""By path, each file as the calls that were previewed so far would leave it."""


class OutOfTime(ToolError):
    def __init__(self, advice: str) -> None:
        super().__init__(f"The tool was ended at its time limit of {SECONDS} seconds. {advice}")


class Budget:
    """How a tool, which runs in a thread, learns that it was stopped or is out of time."""

    def __init__(self) -> None:
        self.seconds = SECONDS
        self._spent = False
        self._interrupts: list[Callable[[], None]] = []

    def end(self) -> None:
        self._spent = True
        for interrupt in self._interrupts:
            interrupt()

    def check(self, advice: str = "Ask for less, or use bash.") -> None:
        if self._spent:
            raise OutOfTime(advice)

    def on_end(self, interrupt: Callable[[], None]) -> None:
        """For work that blocks, and so can't call `check`."""
        self._interrupts.append(interrupt)
        if self._spent:
            interrupt()


def page(rows: Iterable[str], *, offset: int, limit: int, noun: str, if_slow: str) -> list[str]:
    """At most `limit` rows from number `offset` on, then a notice if there are more or time ran out."""
    kept: list[str] = []
    room = MAX_CHARACTERS
    try:
        for row in (rest := islice(rows, offset - 1, None)):
            room -= len(row) + 1
            if len(kept) == limit or (kept and room < 0):
                last = offset + len(kept) - 1
                extent = f"{noun} {offset} to {last} of {_total(last + 1, rest)}"
                return [*kept, f"[These are {extent}. For more, repeat with offset={last + 1}.]"]
            kept.append(row[:MAX_CHARACTERS])
    except OutOfTime as error:
        if not kept:
            raise OutOfTime(if_slow) from error
        return [*kept, f"[The list is not complete. {OutOfTime(if_slow)}]"]
    if offset > 1 and not kept:
        return [f"There are fewer than {offset} {noun}. Use a smaller offset."]
    return kept


def _total(seen: int, rest: Iterable[str]) -> str:
    """Counting the rest has a bound of its own, and never costs the rows that are already found."""
    count = 0
    with suppress(OutOfTime):
        for _ in islice(rest, MAX_COUNTED):
            count += 1
        if count < MAX_COUNTED:
            return str(seen + count)
    return f"at least {seen + count}"


class SensitiveFiles:
    """The user is asked before reading a file that holds secrets, and changing one that makes git run a program.

    Both are told by their names, and a file is judged by every name that it has.
    """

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


@dataclass
class Job:
    workspace: Workspace
    budget: Budget
    seen: Seen = field(default_factory=Seen)
    planned: Planned = field(default_factory=dict)
    unasked: bool = False
    """It must keep off the files for which the user has to be asked."""

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.workspace)

    @cached_property
    def sensitive(self) -> SensitiveFiles:
        return SensitiveFiles(self.workspace, self.bounds, self.budget)

    def locate(self, path: str, *, writes: bool = False) -> Place:
        """The gate has looked already, but a link may have been pointed elsewhere since."""
        place = locate(self.bounds, path)
        if self.unasked and (reason := self.sensitive.why_it_asks(place, writes=writes)):
            raise ToolError(f"{reason} Call again, and the user will be asked.")
        return place
