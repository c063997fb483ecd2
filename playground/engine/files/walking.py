"""A walk through folders in the order of their names, which follows no symlink and sees nothing hidden.

It goes by a glob pattern, and by what `.gitignore` files leave out.
Git itself isn't asked, as a repository can make it run programs.
"""

import os
import re
import stat
from collections.abc import Container, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from playground.domain.tools import ToolError, ToolResult
from playground.engine.files.job import Job
from playground.engine.files.places import Place, looks, shown
from playground.engine.files.text import encoding_of
from playground.engine.folders import Folder

MAX_ALTERNATIVES = 100
BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
WILDCARD = re.compile(r"[*?[{]")
MAX_BYTES = 100_000
MOST_WILDCARDS = 3
"""A pattern with more could take minutes to match. It is passed over, so the search only looks at more."""
SKIPPED = (".git", ".hg", ".svn", "node_modules", ".venv", "__pycache__", ".mypy_cache", ".ruff_cache", ".tox")
MAX_DEPTH = 64
NAMED = 10
UNREAD = "Unreadable or too deep, so not searched: {}. Give one as `path` to try it."
LINKED = "Symlinks to folders, so not searched: {}. Give one as `path` to search it."


@dataclass(frozen=True)
class Glob:
    """Matched one folder at a time, so that a walk enters only the folders that can match."""

    tails: frozenset[tuple[str, ...]]
    """What is left to match of each alternative."""

    @classmethod
    def parse(cls, pattern: str) -> "Glob":
        texts = _expand(looks(pattern))
        return cls._of({tuple(part for part in text.split("/") if part not in ("", ".")) for text in texts})

    def after(self, name: str) -> "Glob":
        return self._after_any or self._after(looks(name))

    @cached_property
    def _after_any(self) -> "Glob | None":
        """What is left when the name makes no difference, as in most searches."""
        return self._after("name") if all(tail[0] in ("*", "**") for tail in self.tails if tail) else None

    def _after(self, name: str) -> "Glob":
        return self._of(
            {
                tail if tail[0] == "**" else tail[1:]
                for tail in self.tails
                # A name such as [id].tsx is meant as it stands more often than as a set of letters.
                if tail and (name == tail[0] or fnmatchcase(name, tail[0]))
            }
        )

    @property
    def matches(self) -> bool:
        return () in self.tails

    @cached_property
    def goes_deeper(self) -> bool:
        return any(self.tails)

    def spells_out(self, name: str) -> bool:
        return name in self._heads

    @cached_property
    def _heads(self) -> set[str]:
        return {tail[0] for tail in self.tails if tail}

    @classmethod
    def _of(cls, tails: set[tuple[str, ...]]) -> "Glob":
        for tail in list(tails):
            while tail[:1] == ("**",):  # It may stand for no folder at all.
                tails.add(tail := tail[1:])
        return cls(frozenset(tails))


def split_start(pattern: str) -> tuple[str, str]:
    """The folders that a pattern names before its first wildcard, and the rest of it."""
    pattern = pattern.rstrip("/") or pattern
    wildcard = WILDCARD.search(pattern)
    cut = pattern.rfind("/", 0, wildcard.start() if wildcard else None) + 1
    return pattern[:cut], pattern[cut:]


def _expand(pattern: str) -> set[str]:
    done: set[str] = set()
    todo = {pattern}
    while todo:
        text = todo.pop()
        if braces := BRACES.search(text):
            todo |= {text[: braces.start()] + choice + text[braces.end() :] for choice in braces[1].split(",")}
        else:
            done.add(text)
        if len(done) + len(todo) > MAX_ALTERNATIVES:
            raise ToolError(f"The pattern's braces make over {MAX_ALTERNATIVES} alternatives. Use a simpler pattern.")
    return done


class _Rules:
    """As in git, the last pattern that fits a path itself decides. Pathspec's own verdict weighs its folders too."""

    def __init__(self, lines: list[str]) -> None:
        self._rules = [(regex, not line.startswith("!")) for line in reversed(lines) if (regex := _regex(line))]
        # Most names fit the last part of no pattern, and one expression says so many times faster.
        names = ("/" + re.sub(r"^!|/\s*$", "", line).rpartition("/")[2] for line in lines if _regex(line))
        self._any = re.compile("|".join(regex.pattern.lstrip("^") for regex in map(_regex, names) if regex))

    def verdict(self, path: str, *, is_folder: bool) -> bool | None:
        if not self._any.match(path, path.rfind("/") + 1):
            return None
        return next((ignores for regex, ignores in self._rules if regex.fullmatch(path + "/" * is_folder)), None)


@dataclass(frozen=True)
class Ignored:
    specs: tuple[tuple[int, _Rules], ...] = ()
    """Each with the length of its folder's path, the nearest first."""

    @classmethod
    def above(cls, place: Place) -> "Ignored":
        """The rules of the folders that lead to a place. None hold within a folder that they ignore, once named."""
        ignored, path = cls(), place.base
        for name in place.path.relative_to(place.base).parts:
            with Place(place.bounds, place.base, path, path).folder() as folder:
                ignored = ignored.within(folder)
            if ignored.has(path := path / name, is_folder=True):
                ignored = cls()
        return ignored

    def within(self, folder: Folder, names: Container[str] = (".git", ".gitignore")) -> "Ignored":
        lines: list[str] = []
        if ".git" in names:
            with suppress(OSError), folder.enter(".git") as git, git.enter("info") as info:
                lines += _patterns(info, "exclude")
        if ".gitignore" in names:
            with suppress(OSError):
                lines += _patterns(folder, ".gitignore")
        if not lines:
            return self
        return Ignored(((len(folder.prefix), _Rules(lines)), *self.specs))

    def has(self, path: Path | str, *, is_folder: bool) -> bool:
        """For an entry of a folder that is not ignored itself."""
        text = path if isinstance(path, str) else path.as_posix()
        for start, rules in self.specs:
            if (verdict := rules.verdict(text[start:], is_folder=is_folder)) is not None:
                return verdict
        return False


def _patterns(folder: Folder, name: str) -> list[str]:
    with folder.open(name) as file:
        data = file.read(MAX_BYTES)
    encoding = encoding_of(data)
    text = data.removeprefix(encoding.mark).decode(encoding.name, "replace") if encoding else ""
    return text.splitlines()


def _regex(line: str) -> re.Pattern[str] | None:
    """For the whole of a path, with a slash after a folder's. None for a line that says nothing."""
    if len(re.findall(r"\*\*(?=/)|\*", line.lstrip("!").removeprefix("**/").rstrip("*/"))) > MOST_WILDCARDS:
        return None
    # Pathspec would cut short the expression for a last part of stars alone.
    spelt_out = re.sub(r"(^!?|/)(\*\*?)(/? *)$", lambda end: f"{end[1]}{'**/' * (end[2] == '**')}?*{end[3]}", line)
    try:
        regex = GitIgnoreSpecPattern(spelt_out).regex
    except (ValueError, re.error):
        return None  # Git passes over it too.
    return regex and re.compile(regex.pattern.replace("(?P<ps_d>", "(?:"))


@dataclass(slots=True)
class Entry:
    folder: Folder
    """Open only until the walk goes on."""
    name: str
    status: os.stat_result
    text: str
    """The path, where a `Path` for each of many files would cost more than reading them."""
    is_folder: bool
    ignored: bool = False


@dataclass
class Walk:
    job: Job
    include_ignored: bool = False
    skipped: set[str] = field(default_factory=set)
    ignored: int = 0
    warnings: dict[str, list[str]] = field(default_factory=dict)
    """The files that the result must name, under the sentence that says why."""

    def warn(self, sentence: str, path: str, aside: str = "") -> None:
        names = self.warnings.setdefault(sentence, [])
        names.append(shown(self.job.bounds, Path(path))[-300:] + aside if len(names) < NAMED else "")

    def entries(self, folder: Folder) -> Iterator[Entry]:
        for name in folder.names():
            self.job.budget.check()
            try:
                status = folder.stat(name)
            except FileNotFoundError:
                continue
            if not self.job.bounds.hides_file(status):
                yield Entry(folder, name, status, folder.prefix + name, stat.S_ISDIR(status.st_mode))

    def matches(self, place: Place, folder: Folder, glob: Glob) -> Generator[Entry]:
        """Ignored files are among them, marked as such. Ignored folders are not entered."""
        return self._matches(folder, glob, None if self.include_ignored else Ignored.above(place), 0)

    def _matches(self, folder: Folder, glob: Glob, above: Ignored | None, depth: int) -> Generator[Entry]:
        entries = {entry.name: entry for entry in self.entries(folder)}
        rules = above and above.within(folder, entries)
        links = (entry.text for entry in entries.values() if stat.S_ISLNK(entry.status.st_mode))
        self.job.sensitive.note_links(folder.prefix, list(links))
        for entry in entries.values():
            self.job.budget.check()
            rest, named = glob.after(entry.name), glob.spells_out(entry.name)
            enters = entry.is_folder and rest.goes_deeper
            if stat.S_ISLNK(entry.status.st_mode) and rest.goes_deeper and os.path.isdir(entry.text):  # noqa: PTH112
                self.warn(LINKED, entry.text)
            if not (rest.matches or enters):
                continue
            ignored = bool(rules and rules.specs and rules.has(entry.text, is_folder=entry.is_folder))
            self.ignored += ignored and not named and entry.name not in SKIPPED
            if rest.matches:
                yield replace(entry, ignored=True) if ignored and not named else entry
            if not enters:
                continue
            if entry.name in SKIPPED and not named:
                self.skipped.add(entry.name)
            elif depth == MAX_DEPTH:
                self.warn(UNREAD, entry.text)
            elif named or not ignored:
                try:
                    with folder.enter(entry.name) as inner:
                        yield from self._matches(inner, rest, Ignored() if ignored else rules, depth + 1)
                except OSError:
                    self.warn(UNREAD, entry.text)

    def report(self, rows: list[str], *, if_none: str) -> ToolResult:
        """The rows, and what the walk left out."""
        if not rows:
            if self.skipped:
                if_none += f" Not searched: {', '.join(sorted(self.skipped))}. Give one as `path` to search it."
            if self.ignored:
                if_none += (
                    f" .gitignore left out {self.ignored:,} files or folders. Pass include_ignored=true for them."
                )
            rows = [if_none]
        for sentence, names in self.warnings.items():
            more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
            rows = [*rows, f"[{sentence.format(', '.join(names[:NAMED]) + more)}]"]
        return ToolResult("\n".join(rows))
