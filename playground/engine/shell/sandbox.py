"""What a command sees in the sandbox: programs to run, the workspace and the session's folders, and nothing else."""

import os
import re
import secrets
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from playground.domain.tools import ToolError
from playground.engine.git.repository import Author, Repository, ignored_everywhere, repository_of, settings_for_sandbox
from playground.engine.shell.bubblewrap import Mounts, launcher
from playground.engine.shell.toolchains import SYSTEM_PATH, Toolchains
from playground.engine.workspace import Bounds, Workspace, real, replaceable_link, secret_files

OURS = Path("/sandbox")
HOME, TMP = OURS / "home", Path("/tmp")
KEPT = {"home": HOME, "tmp": TMP}
PRELUDE = Path(__file__).with_name("prelude.bash")
PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
CERTIFICATES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS"),
    "CARGO_HTTP_CAINFO",
)
NOBODY = Author("Agent", "agent@localhost")


@dataclass(frozen=True)
class Provisions:
    """What a user's commands get beside the workspace."""

    session_folder: Path
    """It holds a folder for each of `KEPT`."""
    staff: bool = False
    """Staff get the server's programs, and have a git of their own outside the sandbox to protect."""
    author: Author = NOBODY
    commits_as_server: bool = False
    """Whether the name and address in the server's git come before `author`."""
    folders: Mapping[str, Path] = field(default_factory=dict)
    """To be read, each at its path under /sandbox."""
    memory_bytes: int = 0
    """0 leaves it to the machine's size."""


def toolchains_for(workspace: Workspace) -> Toolchains:
    own = (workspace.root, workspace.copy_of or workspace.root, *workspace.folders, *workspace.lent)
    return Toolchains(map(real, (*own, *workspace.neighbours, *workspace.hidden)))


class Sandbox:
    """For one command. With `read_only`, no folder can be changed, and files that hold secrets are hidden."""

    def __init__(self, workspace: Workspace, provisions: Provisions, *, network: bool, read_only: bool) -> None:
        if launcher().fault:
            raise ToolError(f"The command didn't run, as there is no sandbox. {launcher().fault} Tell the user.")
        self._workspace, self._provisions = workspace, provisions
        self.network, self.read_only = network and not read_only, read_only
        self.bounds = Bounds(workspace)
        usable = [self.bounds.root, *self.bounds.folders]
        for path in (*workspace.hidden, workspace.root):
            # Nothing can be mounted on a link, so nothing would stop a command from pointing it elsewhere.
            if link := replaceable_link(path, usable):
                raise ToolError(
                    f"The command didn't run: the sandbox can't protect the symlink {link}, which the playground "
                    f"relies on. Ask the user to set the playground up with the real path, {real(path)}."
                )
        self.repository = repository_of(self.bounds.root, usable, may_reach_out=provisions.staff)
        usable += [folder for folder in self.repository.writable if not self.bounds.hides(folder)]
        # The sandbox's own root must stay ours, to mount on.
        self.folders = [part for folder in usable for part in ([folder] if folder.name else _parts_of_root())]
        self.variables = {
            "PATH": os.pathsep.join(SYSTEM_PATH),
            "HOME": str(HOME),
            "GIT_CONFIG_SYSTEM": str(OURS / "gitconfig"),
            "BASH_ENV": str(OURS / PRELUDE.name),
            "PLAYGROUND_SANDBOXED": "1",
        } | ({"TMPDIR": "/dev/shm", "GIT_OPTIONAL_LOCKS": "0"} if read_only else {})
        self.secret_files: list[Path] = []

    def command(self, argv: list[str], guarded: list[Path], stack: ExitStack) -> tuple[list[str], list[int]]:
        """The command line, and the descriptors that it needs, which stay open as long as `stack`."""
        mounts, bounds = Mounts(stack), self.bounds
        masked = self._mount_programs(mounts) if self._provisions.staff else []
        if self.network:
            self._mount_network(mounts)
        self._mount_ours(mounts)
        for folder in self.folders:
            mounts.bind(folder, writable=not self.read_only)
        masked += [path for path in bounds.hidden if mounts.shows(path) and not bounds.hides(path.parent)]
        masked = [path for path in masked if path.exists()]
        # A folder above a mount point could be renamed, unless it is one too.
        protected = [*masked, *self.folders, bounds.root / ".git/config"]
        for folder in {above for path in protected for above in path.parents if self._holds(above)}:
            if folder.is_dir() and not folder.is_symlink():
                mounts.bind(folder, writable=not self.read_only)
        for path in filter(self._holds, (*self.repository.read_only, *guarded)):
            mounts.bind(path)
        if self.read_only:
            self.secret_files = list(filter(self._holds, secret_files(self.folders, bounds.hides)))
        for path in (*masked, *self.secret_files):
            mounts.mask(path)
        self._mount_session(mounts)
        options = [*(["--share-net"] if self.network else []), *mounts.words(), "--chdir", str(bounds.root)]
        return [*launcher().words, *options, "--", *argv], mounts.descriptors

    def _holds(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.folders) and not self.bounds.hides(path)

    def _mount_programs(self, mounts: Mounts) -> list[Path]:
        """Returns the files among them that must be masked."""
        toolchains = toolchains_for(self._workspace)
        for path in toolchains.paths:
            if not self._holds(path) and not self.bounds.hides(real(path)):
                mounts.bind(real(path), path)
        self.variables |= toolchains.variables
        return [path for path in toolchains.secrets if mounts.shows(path) and not self._holds(path)]

    def _mount_network(self, mounts: Mounts) -> None:
        """How this machine reaches the network, less a proxy's password."""
        for name in (*PROXIES, *map(str.upper, PROXIES)):
            if name in os.environ:
                self.variables[name] = re.sub(r"[^/]*@", "", os.environ[name])
        for name in CERTIFICATES:
            if (file := Path(os.environ.get(name, ""))).is_file() and not self._holds(real(file.parent)):
                mounts.bind(real(file), OURS / "certificates" / name)
                self.variables[name] = str(OURS / "certificates" / name)

    def _mount_ours(self, mounts: Mounts) -> None:
        given, ignore = self._provisions, OURS / "gitignore"
        settings = settings_for_sandbox(
            self.bounds.root, given.author, as_server=given.commits_as_server, ignore_file=str(ignore)
        )
        mounts.write(OURS / "gitconfig", settings.encode(errors="replace"))
        mounts.write(ignore, ignored_everywhere() if given.staff else b"")
        mounts.bind(real(PRELUDE), OURS / PRELUDE.name)
        for name, folder in given.folders.items():
            mounts.bind(real(folder), OURS / name)

    def _mount_session(self, mounts: Mounts) -> None:
        """Last, as bubblewrap makes the way to a mount point under /tmp, and would follow a link left there."""
        points = mounts.points()
        for name, place in KEPT.items():
            kept = real(self._provisions.session_folder) / name
            ways = {way for point in points for way in (point, *point.parents) if way.is_relative_to(place)} | {place}
            for way in sorted(way for way in ways if set(points).isdisjoint(way.parents)):
                stored = kept / way.relative_to(place)
                if stored.is_symlink() or (stored.exists() and stored.is_dir() != (way == place or way.is_dir())):
                    stored.rename(stored.with_name(f"{stored.name}.{secrets.token_hex(4)}"))
                if way not in points:
                    stored.mkdir(parents=True, exist_ok=True)
                    mounts.bind(stored, way, writable=not self.read_only)
                elif way != place and way.is_dir():  # It can't be made in a read-only /tmp.
                    stored.mkdir(exist_ok=True)
                elif way != place:
                    stored.touch()


class CopySandbox(Sandbox):
    """For a throwaway copy, which it shows at the real folder's path. No real folder is writable, and it is offline."""

    def __init__(self, workspace: Workspace, provisions: Provisions, *, at: Path) -> None:
        super().__init__(workspace, provisions, network=False, read_only=False)
        self._at = at
        self.folders, self.repository = [], Repository()

    def command(self, argv: list[str], guarded: list[Path], stack: ExitStack) -> tuple[list[str], list[int]]:
        mounts, copy = Mounts(stack), self.bounds.root
        masked = self._mount_programs(mounts) if self._provisions.staff else []
        self._mount_ours(mounts)
        mounts.bind(copy, self._at, writable=True)
        lent = [folder for folder in self._workspace.lent if real(folder) == folder and self._has_place_for(folder)]
        for folder in lent:
            mounts.bind(folder)
        inside = [folder for folder in lent if folder.is_relative_to(self._at)]
        for path in (*masked, *self.bounds.hidden):
            is_real = not path.is_relative_to(self._at) or any(map(path.is_relative_to, inside))
            if is_real and mounts.shows(path) and path.exists():
                mounts.mask(path)
        self._mount_session(mounts)
        return [*launcher().words, *mounts.words(), "--chdir", str(self._at), "--", *argv], mounts.descriptors

    def _has_place_for(self, folder: Path) -> bool:
        """Bubblewrap would follow a link that an earlier command left on the way to a mount point."""
        if not folder.is_relative_to(self._at):
            return True
        place = self.bounds.root / folder.relative_to(self._at)
        return real(place) == place and place.is_dir()


def _parts_of_root() -> list[Path]:
    own = ("proc", "dev", "sys", OURS.name)
    return [path for path in Path("/").iterdir() if path.name not in own and not path.is_symlink()]
