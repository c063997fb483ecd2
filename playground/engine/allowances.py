"""What could spare a call its approval: the session's allowances, or the read-only sandbox. In doubt, it asks."""

import asyncio
import glob
import os
import shlex
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from playground.domain.secret_files import SECRET_FILES, holds_secrets
from playground.domain.tools import BUILTIN
from playground.engine import shell
from playground.engine.git.repository import holds_sign_in, is_signed_in
from playground.engine.workspace import (
    MOST_ENTRIES,
    Bounds,
    TooManyFiles,
    Workspace,
    is_secret_file,
    real,
    secret_files,
    steers_git,
)
from resolver import command_of
from resolver.commands import EDITS, Command, Step, Word

FILE_EDITS = "edits in this workspace"
SCRATCH = "commands that write to its own ~ or /tmp"
SETTINGS_FOLDERS = frozenset({".codex", ".claude", ".pi", ".git"})
MOST_OFFERED = 4
"""A longer list would be ticked unread."""
MOST_PATHS = 500
MOST_FOLDERS = 16
# Any other argument, such as one that lends the network or leaves a harness's sandbox, makes it another kind of call.
_PLAIN_ARGUMENTS = frozenset({"command", "cwd", "description", "timeout"})
HISTORY_SECONDS = 5
MOST_NAMES = 100
# Only a sieve, to keep the output short: `holds_secrets` decides.
_SIEVE = shlex.quote("\n".join(max(pattern.split("*"), key=len) for pattern in SECRET_FILES))
_NAMES_IN_GIT = "git ls-files -z :/; git log --all --reflog -m -z --format= --name-only --no-renames --diff-filter=A"


def plain_command(arguments: dict[str, Any]) -> Command | None:
    is_plain = all(name in _PLAIN_ARGUMENTS or not value for name, value in arguments.items())
    return command_of(BUILTIN, "bash", arguments) if is_plain else None


def for_edit(workspace: Workspace, paths: Iterable[Path]) -> tuple[str, ...]:
    bounds, paths = Bounds(workspace), [real(workspace.root / path) for path in paths]
    return (FILE_EDITS,) if paths and all(_may_change(workspace, bounds, path) for path in paths) else ()


def for_command(workspace: Workspace, arguments: dict[str, Any], *, sandboxed: bool) -> tuple[str, ...]:
    """The labels of its parts that do more than read. It passes if the session has them all."""
    command = plain_command(arguments)
    acting = [step for step in command.steps if step.effects] if command else []
    if not (command and acting and all(step.allowance for step in acting)):
        return ()
    bounds = Bounds(workspace)
    folders = folders_of(command, bounds.root / str(arguments.get("cwd") or ""))
    if not folders or sum(len(step.paths) for step in command.steps) * len(folders) > MOST_PATHS:
        return ()
    # In the sandbox every folder is one that the user has given the agent.
    if not sandboxed and not all(folder.is_relative_to(bounds.root) for folder in folders):
        return ()
    written = {os.path.normpath(word.text) for step in acting if step.allowance == EDITS for word in step.paths}
    kinds = []
    for step in command.steps:
        # In the sandbox these two folders are the session's own, and hold nothing of the user's.
        own = [word for word in step.paths if sandboxed and not step.removes and _is_scratch(word, bounds)]
        paths = _paths_of(step._replace(paths=tuple(word for word in step.paths if word not in own)), folders)
        kinds += (
            [SCRATCH] * bool(own) + [EDITS] * bool(paths or not own) if step.allowance == EDITS else [step.allowance]
        )
        if (
            paths is None
            or names_secret(step)
            or any(is_secret_file(str(path)) or bounds.hides(path) for path in paths)
        ):
            return ()
        if step.allowance == EDITS and not all(_may_change(workspace, bounds, path) for path in paths):
            return ()
        if not sandboxed and not all(path.is_relative_to(bounds.root) for path in paths):
            return ()
        if _runs_inline_code(step, written) or _may_print_secrets(step, paths or folders, bounds):
            return ()
    return tuple(dict.fromkeys(filter(None, kinds)))


def names_secret(step: Step) -> bool:
    """Also as git spells a file of a commit, `HEAD:.env`."""
    return any(holds_secrets(word.text.rpartition(":")[2]) for word in step.paths)


def folders_of(command: Command, start: Path) -> list[Path]:
    """Every folder that a step could run in, whichever `cd` fails or ends with its subshell. Empty if we can't tell."""
    folders = {real(start)}
    for word in (word for step in command.steps if step.moves for word in step.paths):
        if not word.is_fixed or word.text.startswith("~") or word.text == "-" or len(folders) > MOST_FOLDERS:
            return []
        folders |= {place for folder in folders for place in _places(folder / word.text)}
    return sorted(folders)


def _is_scratch(word: Word, bounds: Bounds) -> bool:
    """A workspace or an extra folder that lies under /tmp is mounted there, and is the user's."""
    path = Path(word.text)
    is_users = any(
        path.is_relative_to(folder) or folder.is_relative_to(path) for folder in (bounds.root, *bounds.folders)
    )
    return word.is_fixed and word.text.startswith(("~/", "/tmp/")) and ".." not in path.parts and not is_users


def _places(path: Path) -> set[Path]:
    """`cd` applies `..` before it follows a link, and the kernel after."""
    return {real(path), real(Path(os.path.normpath(path)))}


def _paths_of(step: Step, folders: list[Path]) -> list[Path] | None:
    paths: list[Path] = []
    for word in () if step.moves else step.paths:
        if word.varies or word.text.startswith("~"):
            return None
        for folder in folders:
            if (matches := _matches(word, folder)) is None:
                return None
            paths += [real(folder / name) for name in (word.text, *matches)]
    return paths


def _matches(word: Word, folder: Path) -> list[str] | None:
    if not word.is_glob:
        return []
    # Python reads brackets otherwise than bash does, and each starred folder multiplies the search.
    if "[" in word.text or sum("*" in part or "?" in part for part in word.text.split("/")) > 2:
        return None
    names = list(islice(glob.iglob(word.text, root_dir=folder), MOST_PATHS + 1))  # noqa: PTH207
    return None if len(names) > MOST_PATHS or any(name.startswith("-") for name in names) else names


def _may_change(workspace: Workspace, bounds: Bounds, path: Path) -> bool:
    if not path.is_relative_to(bounds.root) or holds_secrets(path) or steers_git(workspace, path):
        return False
    inside = {part.lower() for part in path.relative_to(bounds.root).parts}
    holds_ours = any(hidden.is_relative_to(path) for hidden in bounds.hidden)
    return SETTINGS_FOLDERS.isdisjoint(inside) and not (bounds.hides(path) or holds_ours)


def _runs_inline_code(step: Step, written: set[str]) -> bool:
    """A script that the same command writes, or that is really its input."""
    scripts = [word.text for word in step.paths if word.text in step.allowance.split() and step.allowance != EDITS]
    return any(os.path.normpath(name) in written or {"dev", "proc"} & set(Path(name).parts) for name in scripts)


def _may_print_secrets(step: Step, paths: list[Path], bounds: Bounds) -> bool:
    """An allowed command runs with nothing hidden, so a search beside it could print what `read` would ask for."""
    if not (step.effects or step.minor or step.trims) and is_signed_in(bounds.root):
        return True
    if not (step.searches or step.shows_stored):
        return False
    folders = [path for path in paths if path.is_dir()] or [bounds.root] * (not all(map(Path.is_file, paths)))
    holds_ours = any(hidden.is_relative_to(folder) for hidden in bounds.hidden for folder in folders)
    try:
        return holds_ours or any(secret_files(list(set(folders)), bounds.hides, MOST_ENTRIES))
    except TooManyFiles:
        return True


class ConfinedReads:
    """Whether a command can run read-only, and still do what it was meant to. One step's calls share its search."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._can_hide: bool | None = None

    async def admits(self, arguments: dict[str, Any], provisions: shell.Provisions) -> bool:
        command = await asyncio.to_thread(plain_command, arguments)
        # One that names a secret file would find it hidden, where the user may be glad to show it.
        if not command or command.effects or any(map(names_secret, command.steps)):
            return False
        if self._can_hide is None:
            self._can_hide = await asyncio.to_thread(self._can_hide_secrets)
        if not self._can_hide or not any(step.shows_stored for step in command.steps):
            return self._can_hide
        folders = await asyncio.to_thread(folders_of, command, self._workspace.root)
        return bool(folders) and not await git_holds_secrets(self._workspace, folders, provisions)

    def _can_hide_secrets(self) -> bool:
        bounds = Bounds(self._workspace)
        folders = [bounds.root, *bounds.folders]
        found = map(str, secret_files(folders, bounds.hides, MOST_ENTRIES))
        try:  # Git can't work without its configuration, so a token in that can't be hidden.
            return not (any(map(is_signed_in, folders)) or any(map(holds_sign_in, found)))
        except TooManyFiles:
            return False


async def git_holds_secrets(
    workspace: Workspace, folders: Iterable[Path], provisions: shell.Provisions, *, seconds: int = HISTORY_SECONDS
) -> bool:
    """Hiding a file does not hide git's copies of it. Git is asked in the sandbox, as it obeys the repository."""
    places = shlex.join(map(str, folders))
    listing = f'for folder in {places}; do (cd "$folder" && {{ {_NAMES_IN_GIT}; }}); done 2>/dev/null'
    script = f"{{ {listing}; true; }} | tr '\\0' '\\n' | {{ grep -iF {_SIEVE}; true; }} | sort -u"
    probe = {"command": script, "timeout": seconds}
    result = await shell.run(workspace, probe, provisions, sandboxed=True, read_only=True)
    names = result.text.splitlines()
    return result.is_error or len(names) > MOST_NAMES or any(map(holds_secrets, names))
