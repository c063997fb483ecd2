"""Which files an outside harness's call names, and whether a read leaves the workspace or opens one with secrets."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from playground.domain.secret_files import holds_secrets
from playground.domain.shapes import text_at
from playground.domain.tools import ToolError
from playground.engine.files.job import Budget, SensitiveFiles
from playground.engine.files.walking import SKIPPED, Glob, Ignored
from playground.engine.folders import Folder
from playground.engine.workspace import Bounds, Workspace, is_secret_file, real
from playground.features.harnesses.engine.frames import Facts
from playground.features.harnesses.engine.identity import Identity

PATH_KEYS = ("path", "file_path", "filePath", "absolute_path", "directory")
MOVE_KEYS = ("source", "destination", "old_path", "new_path", "move_path")
MOST_FILES = 200_000
TOO_LARGE = "This searches too many files to tell whether one of them holds secrets."
_GLOBS = re.compile(r"(?:\{[^{}]*\}|[^\s,])+")
_UNIGNORING = (".ignore", ".rgignore")
"""Ripgrep, which all three presets search with, lets these overrule `.gitignore`."""


def reads_beyond(identity: Identity, facts: Facts, workspace: Path, hidden: Sequence[Path] = ()) -> bool:
    """True also for a read that could reach a hidden path inside the workspace, and wherever we can't tell."""
    given = identity.input
    if any(not isinstance(given.get(key) or "", str) for key in (*PATH_KEYS, "cwd")):
        return True
    names = [*identity.paths, *facts.locations, *filter(None, (text_at(given, key) for key in PATH_KEYS))]
    if identity.name == "read" and not names:
        return True
    patterns = [text_at(given, "glob"), text_at(given, "pattern") if identity.name == "glob" else ""]
    if any(_may_escape(pattern, workspace) for pattern in patterns):
        return True
    root = real(workspace)
    secrets = [path for path in map(real, hidden) if not root.is_relative_to(path)]
    for name in names or ["."]:
        # Harnesses trim names and expand these prefixes, each in its own way.
        if name != name.strip() or name.startswith(("~", "@", "$", "file:")) or "\0" in name:
            return True
        for path in places_of(root / text_at(given, "cwd") / name):
            if not path.is_relative_to(root) or any(path.is_relative_to(secret) for secret in secrets):
                return True
            if identity.name == "grep" and any(secret.is_relative_to(path) for secret in secrets):
                return True
    return False


def named_paths(identity: Identity, facts: Facts, root: Path) -> list[Path]:
    """Every file that a call names, as the most lenient harness would read the name."""
    given = identity.input
    names = [*identity.paths, *facts.locations, *(text_at(diff, "path") for diff in facts.diffs)]
    names += [text_at(given, key) for key in (*PATH_KEYS, *MOVE_KEYS)]
    start = root / text_at(given, "cwd").replace("\0", "")
    cleaned = (name.replace("\0", "").strip().removeprefix("@") for name in names if name)
    plain = (unquote(name.removeprefix("file://")) if name.startswith("file://") else name for name in cleaned)
    paths = [start / os.path.expanduser(name) for name in plain]  # noqa: PTH111
    return paths or [start] * identity.is_read


def places_of(path: Path) -> set[Path]:
    """Where a path may lead. Some harnesses follow a link before they apply `..`, and some after."""
    return {real(path), real(Path(os.path.normpath(path)))}


def _may_escape(pattern: str, workspace: Path) -> bool:
    pattern = pattern.removeprefix(f"{workspace}/")
    return ".." in pattern or pattern.startswith(("/", "~")) or "{/" in pattern or ",/" in pattern


def why_the_read_asks(identity: Identity, facts: Facts, workspace: Workspace) -> str:
    if identity.name not in ("read", "grep"):
        return ""
    try:
        bounds = Bounds(workspace)
        sensitive = SensitiveFiles(workspace, bounds, Budget())
        for given in named_paths(identity, facts, bounds.root):
            for path in places_of(given):
                if os.path.isdir(path):  # noqa: PTH112, as it never raises
                    if identity.name == "grep" and (why := _why_the_search_asks(identity, path, bounds.root)):
                        return why
                elif holds_secrets(given) or sensitive.is_secret(path, _status(path)):
                    return (
                        f"{_shown(given, bounds.root)} usually holds secrets, and what is read of it goes to the model."
                    )
    except ToolError:
        return "It can't be told whether this reads a file that holds secrets."
    return ""


def _why_the_search_asks(identity: Identity, folder: Path, root: Path) -> str:
    is_plain_grep = text_at(identity.input, "shell_command").lstrip().startswith(("grep", "'", '"'))
    patterns = [each for each in _GLOBS.findall(text_at(identity.input, "glob")) if not each.startswith("!")]
    # Only a pattern's last part is compared, so it may match more than it would there, but never less.
    globs = [Glob.parse("*" if "\\" in each or re.search(r"\{[^}]*/", each) else Path(each).name) for each in patterns]
    files = _searched(folder, None if is_plain_grep else _ignored_above(folder), globs)
    if secret := next((path for path in islice(files, MOST_FILES) if path), None):
        return f"This also searches {_shown(secret, root)}, which usually holds secrets, and matches go to the model."
    return TOO_LARGE if next(files, False) is not False else ""


def _searched(top: Path, above: Ignored | None, globs: list[Glob]) -> Iterator[Path | None]:
    """Each secret file that the search opens, and None for every other name. A glob overrules `.gitignore`."""
    todo = [(top, above)]
    while todo:
        folder, rules = todo.pop()
        with suppress(OSError), os.scandir(folder) as entries:
            rules = _within(rules, folder)
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if entry.name in SKIPPED or not (is_folder or is_secret_file(entry.path)):
                    yield None
                    continue
                path, is_named = Path(entry.path), any(glob.after(entry.name).matches for glob in globs)
                is_opened = is_named or not (rules and rules.has(path, is_folder=is_folder))
                todo += [(path, rules)] if is_folder and is_opened else []
                yield path if is_opened and not is_folder and (is_named or not globs) else None


def _ignored_above(folder: Path) -> Ignored | None:
    """None outside a repository, where `.gitignore` counts for nothing."""
    rules, way = None, [*reversed(folder.parents), folder]
    for step, following in zip(way, [*way[1:], None], strict=True):
        rules = Ignored() if os.path.lexists(step / ".git") else rules
        if following and (rules := _within(rules, step)) and rules.has(following, is_folder=True):
            rules = Ignored()
    overruled = any(os.path.lexists(step / name) for step in way for name in _UNIGNORING)
    return None if overruled else rules


def _within(rules: Ignored | None, folder: Path) -> Ignored | None:
    if rules is None or any(os.path.lexists(folder / name) for name in _UNIGNORING):
        return None
    with suppress(OSError), Folder.at(folder) as opened:
        # A repository inside another takes none of the outer one's rules.
        return (Ignored() if os.path.lexists(folder / ".git") else rules).within(opened)
    return None


def _status(path: Path) -> os.stat_result | None:
    with suppress(OSError):
        return path.stat()
    return None


def _shown(path: Path, root: Path) -> str:
    return str(path).removeprefix(f"{root}{os.sep}")[-300:]
