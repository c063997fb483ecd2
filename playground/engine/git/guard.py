"""A program that keeps one command from leaving git anything to run later: `guard '[FOLDERS, HIDDEN]'`.

It prints the steering files that exist, for the sandbox to mount read-only. A mount can't cover a file that isn't there
yet, so when its input closes it disarms those that are new, and prints them. As a process of its own it does that after
Stop and after the server's death too. It starts before every command, so it imports only the standard library.
"""

import json
import os
import re
import signal
import stat
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from playground.engine.git import steering
from playground.engine.git.steering import CONFIG, HOOKS, POINTER, PROGRAM, TODO, identity, real

# What `git init`, `clone`, `remote` and `branch` write. Any other key counts as one that may run a program.
HARMLESS_KEY = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode|autocrlf"
    r"|worktree|sparsecheckout\w*)|user\.(name|email)|extensions\.\w+|branch\..+\.(?!mergeoptions$)[\w-]+"
    r"|remote\..+\.(url|pushurl|fetch|push|tagopt|mirror|promisor|partialclonefilter)|submodule\.(.+\.)?(url|active)"
    r"|init\.defaultbranch|pull\.(rebase|ff)|commit\.gpgsign"
)
EXEC_LINE = re.compile(rb"^[ \t]*(?:x|exec)[ \t].*", re.MULTILINE)


class Guard:
    def __init__(self, folders: list[str], hidden: list[str]) -> None:
        self._folders, self._hidden = [Path(folder) for folder in folders], set(hidden)
        self._survey()
        # Known under both names: the user's git replaces a file when it writes, and a command may move a repository.
        self._before = {
            (name, order)
            for path, kind in self._steering.items()
            for name in (path, identity(path))
            for order in _orders(path, kind)
        }

    def to_mount(self) -> list[Path]:
        """A rebase has to write its list of steps, so that is only checked afterwards."""
        paths = {real(path) for path, kind in self._steering.items() if kind != TODO and identity(path)}
        return sorted(filter(self._holds, paths - self._git_folders - set(self._folders)))

    def disarm(self) -> list[Path]:
        """Nothing is deleted: each new file is kept beside its place, under a name that git doesn't read."""
        disarmed: list[Path] = []
        self._survey()
        # In this order, as what a new setting names is harmless once that setting has gone.
        for kinds in ((POINTER,), (CONFIG, TODO), (PROGRAM,)):
            known = len(disarmed)
            for path, kind in self._steering.items():
                new = self._new_orders(path, kind) if kind in kinds else set()
                # A repository that the survey found is guarded itself, so anything may point to it.
                if new and not (kind == POINTER and new <= self._git_folders):
                    with suppress(OSError):
                        disarmed += self._set_aside(path, kind, new)
            if len(disarmed) > known:
                self._survey()
        return disarmed

    def _new_orders(self, path: Path, kind: str) -> set[object]:
        names = (path, identity(path))
        return {order for order in _orders(path, kind) if not any((name, order) in self._before for name in names)}

    def _set_aside(self, path: Path, kind: str, new: set[object]) -> list[Path]:
        # Where the path leads out of the guarded folders, all that a command can have made is a link on the way.
        if not self._holds(real(path)):
            links = [step for step in (path, *path.parents) if step.is_symlink() and self._holds(real(step.parent))]
            if not links:
                return []
            path, kind = links[0], PROGRAM
        # Another session's command could swap a folder for a link, so the folder is held open and checked.
        descriptor = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
        try:
            folder = Path(f"/proc/self/fd/{descriptor}")
            if not self._holds(folder.readlink()):
                return []
            folder.chmod(folder.stat().st_mode | stat.S_IRWXU)
            names = (folder / f"{path.name}.disabled{number or ''}" for number in count())
            aside = (folder / path.name).rename(next(name for name in names if not os.path.lexists(name)))
            if kind in (CONFIG, TODO) and not aside.is_symlink():
                with os.fdopen(os.open(aside, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                    text = _without(file.read(), new) if kind == CONFIG else EXEC_LINE.sub(rb"# \g<0>", file.read())
                with (folder / path.name).open("xb") as rest:
                    rest.write(text)
        finally:
            os.close(descriptor)
        return [path]

    def _survey(self) -> None:
        self._git_folders, trees = set(), steering.trees_above(self._folders)
        ahead = [str(folder) for folder in self._folders]
        while ahead:
            entries = _entries(folder := ahead.pop())
            names = {entry.name.lower() for entry in entries}
            # Git takes any folder of this shape for a repository, whatever its name.
            if folder.endswith("/.git") or ("head" in names and ("commondir" in names or {"objects", "refs"} <= names)):
                self._git_folders.add(Path(folder))
            if ".git" in names:
                trees.add(Path(folder))
            ahead += [one.path for one in entries if one.is_dir(follow_symlinks=False) and one.path not in self._hidden]
        self._steering = steering.steering_of(self._git_folders, trees)

    def _holds(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self._folders)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        try:
            return list(os.scandir(folder))
        except PermissionError:
            # Git can go through a folder that can't be listed, so a repository could be hidden in one.
            if (mode := Path(folder).lstat().st_mode) & stat.S_IXUSR:
                Path(folder).chmod(mode | stat.S_IRUSR)
                return list(os.scandir(folder))
    return []


def _orders(path: Path, kind: str) -> set[object]:
    """What a steering file would have git do, in a form that can be compared before and after a command."""
    if kind == HOOKS or not os.path.lexists(path):
        return set()
    if kind == CONFIG:
        return {setting for setting in steering.settings_in(path) if not HARMLESS_KEY.fullmatch(setting[0])}
    if kind == TODO:
        return set(EXEC_LINE.findall(steering.start_of(path, -1)))
    return {steering.target_of(path) if kind == POINTER else identity(path)}


def _without(config: bytes, settings: set[object]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, "config")).write_bytes(config)
        for key, value in [setting for setting in steering.settings_in(copy) if setting in settings][:100]:
            steering.git("config", "--file", copy, "--fixed-value", "--unset-all", "--", key, value)
        return b"" if settings.intersection(steering.settings_in(copy)) else copy.read_bytes()


if __name__ == "__main__":
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly if the server is no longer there to be told.
    guard = Guard(*json.loads(sys.argv[1]))
    print(json.dumps([str(path) for path in guard.to_mount()]), flush=True)
    while os.read(0, 1 << 16):
        pass
    print(json.dumps([str(path) for path in guard.disarm()]), flush=True)
