"""Whether bubblewrap works here, and how a list of mounts is put to it."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

from playground.domain.tools import ToolError
from playground.engine.git.steering import start_of
from playground.engine.shell.toolchains import SYSTEM, SYSTEM_PATH
from playground.engine.shell.verdicts import SHARED_MEMORY_BYTES
from playground.engine.workspace import real

# Not the whole of /etc: a server that runs as root would show password hashes, host keys and services' secrets.
ETC = (
    *("alternatives", "ld.so.*", "passwd", "group", "nsswitch.conf", "localtime", "timezone", "os-release"),
    *("hosts", "resolv.conf", "protocols", "services", "mime.types", "magic", "terminfo", "fonts"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
    *("python3*", "perl", "java*", "R", "ImageMagick-*", "texmf", "matplotlibrc"),
)
ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
SIZED = ("--size", str(SHARED_MEMORY_BYTES))
# Best first. Older bubblewraps, and those installed set-user-ID, lack the options at the top.
HARDENINGS = (("--unshare-user", "--disable-userns", *SIZED), SIZED, ())
APPARMOR_RULE = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_FIX = (
    "AppArmor doesn't let bubblewrap make user namespaces, as on Ubuntu since 23.10. To let it, save "
    "`profile bwrap {} flags=(unconfined) {{ userns, }}` under the line `abi <abi/4.0>,` in /etc/apparmor.d/bwrap, "
    "run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`, and restart the playground."
)


@dataclass(frozen=True)
class Launcher:
    words: tuple[str, ...] = ()
    binds_descriptors: bool = False
    fault: str = ""
    """Why there is no sandbox, and what to do about it."""


class Mounts:
    """What the sandbox shows at each path. A later mount replaces an earlier one at the same path."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._at: dict[Path, tuple[str, ...]] = dict(_system_mounts())
        self._sealed = [Path("/dev"), Path("/")]  # Or a write there would seem to succeed, and be lost.
        self.descriptors: list[int] = []
        """Bubblewrap must inherit these."""

    def bind(self, source: Path, at: Path | None = None, *, writable: bool = False) -> None:
        """`source` is a real path. It is opened now, as another command could swap a part of it for a link."""
        try:
            descriptor = os.open(source, os.O_PATH | os.O_NOFOLLOW)
        except FileNotFoundError:
            return
        self._stack.callback(os.close, descriptor)
        if Path(f"/proc/self/fd/{descriptor}").readlink() != source or source.is_symlink():
            raise ToolError(f"The command didn't run: {source} was moved while the sandbox was set up. Try again.")
        for path, _ in _system_mounts():  # They come with a folder that holds them.
            if source in path.parents:
                self._at.pop(path, None)
        option = "--bind" if writable else "--ro-bind"
        by_descriptor = launcher().binds_descriptors
        self._at[at or source] = (f"{option}-fd", str(descriptor)) if by_descriptor else (option, str(source))
        self.descriptors += [descriptor] if by_descriptor else []

    def write(self, at: Path, data: bytes) -> None:
        # Not `os.memfd_create`, which the Pythons of conda and uv are built without.
        self.descriptors.append(descriptor := self._stack.enter_context(TemporaryFile()).fileno())  # noqa: SIM115
        os.pwrite(descriptor, data, 0)
        self._at[at] = ("--ro-bind-data", str(descriptor))

    def mask(self, path: Path) -> None:
        self._at[path] = ("--tmpfs",) if path.is_dir() else ("--ro-bind", os.devnull)
        self._sealed += [path] if path.is_dir() else []

    def shows(self, path: Path) -> bool:
        return any(step in self._at for step in (path, *path.parents))

    def points(self) -> list[Path]:
        return list(self._at)

    def words(self) -> list[str]:
        # Outer mounts go first, or they would cover the inner ones.
        ordered = sorted(self._at, key=lambda path: len(path.parts))
        mounting = [word for path in ordered for word in (*self._at[path], str(path))]
        return [*mounting, *(word for path in self._sealed for word in ("--remount-ro", str(path)))]


@cache
def _system_mounts() -> list[tuple[Path, tuple[str, ...]]]:
    mounts: list[tuple[Path, tuple[str, ...]]] = [(Path("/proc"), ("--proc",))]
    for path in SYSTEM:
        if path.is_symlink():
            mounts.append((path, ("--symlink", str(path.readlink()))))
        elif path.exists():
            mounts.append((path, ("--ro-bind", str(path))))
    return mounts + [(path, ("--ro-bind-try", str(path))) for name in ETC for path in Path("/etc").glob(name)]


@cache
def launcher() -> Launcher:
    """The first call tries it."""
    if sys.platform == "win32":
        return Launcher(fault="Commands can't run on Windows itself. Start the playground in WSL (`wsl --install`).")
    if sys.platform != "linux":
        return Launcher(fault="The sandbox needs Linux.")
    if (program := shutil.which("bwrap")) is None:
        return Launcher(fault="bubblewrap isn't installed. Install that package, and restart the playground.")
    complaint = "it didn't answer"
    for hardening in HARDENINGS:
        words = (program, "--dev", "/dev", *ISOLATION, *hardening, "--tmpfs", "/dev/shm")
        with suppress(OSError, subprocess.SubprocessError):
            attempt = _try(*words, *Mounts(ExitStack()).words(), "--", "bash", "-c", "true")
            if attempt.returncode == 0:
                return Launcher(words, "--ro-bind-fd" in _try(program, "--help").stdout)
            complaint = attempt.stderr.strip()[:300]
    if start_of(APPARMOR_RULE).strip() == b"1" or "uid map: Permission" in complaint or "RTM_NEWADDR" in complaint:
        return Launcher(fault=APPARMOR_FIX.format(real(Path(program))))
    return Launcher(fault=f"bubblewrap is installed, but can't start a sandbox here: {complaint}")


def _try(*argv: str) -> "subprocess.CompletedProcess[str]":
    env = {"PATH": os.pathsep.join(SYSTEM_PATH)}
    return subprocess.run(argv, env=env, input="", capture_output=True, text=True, errors="replace", timeout=20)
