"""The bubblewrap command line: system folders to read, the workspace to write, and nothing else."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from playground.domain.tools import ToolError
from playground.engine.workspace import Bounds, Workspace, real, replaceable_link

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
HOME = "/tmp"
SCRATCH_BYTES = 1 << 30
SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32")
# Not the whole of /etc: a server that runs as root would show password hashes, host keys and services' secrets.
ETC = (
    *("alternatives", "ld.so.*", "passwd", "group", "nsswitch.conf", "localtime", "timezone", "os-release"),
    *("hosts", "resolv.conf", "protocols", "services", "mime.types", "magic", "terminfo", "fonts"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"),
    *("pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf"),
    *("python3*", "perl", "java*", "R", "ImageMagick-*", "texmf", "matplotlibrc"),
)
ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
# Best first. Older bubblewraps, and those installed set-user-ID, lack the options at the top.
HARDENINGS = (("--unshare-user", "--disable-userns", "--size", str(SCRATCH_BYTES)), ("--size", str(SCRATCH_BYTES)), ())

Mount = tuple[Path, tuple[str, ...]]


def sandbox_works() -> bool:
    """Whether bubblewrap can run a command here. The first call tries it."""
    return _launcher() is not None


def sandboxed_command(workspace: Workspace, bounds: Bounds, argv: list[str]) -> list[str]:
    launcher = _launcher()
    if launcher is None:
        raise ToolError("The command didn't run: the sandbox (bubblewrap) doesn't work on this machine. Tell the user.")
    writable = [bounds.root, *bounds.folders]
    for path in (*workspace.hidden, workspace.root):
        # Nothing can be mounted on a link, so nothing would stop a command from pointing it elsewhere.
        if link := replaceable_link(path, writable):
            raise ToolError(
                f"The command didn't run: the sandbox can't protect the symlink {link}, which the playground relies "
                f"on. Ask the user to set the playground up with the real path, {real(path)}."
            )
    visible = [*(path for path, options in _system_mounts() if options[0] != "--symlink"), *writable]
    masked = [path for path in bounds.hidden if path.exists() and _shows(bounds, visible, path)]
    mounts = [
        *_system_mounts(),
        *((path, ("--bind", str(path))) for path in {*writable, *_pins(bounds, [*masked, *writable])}),
        *((path, ("--tmpfs",) if path.is_dir() else ("--ro-bind", "/dev/null")) for path in masked),
    ]
    if Path("/") in writable:  # The host's own links come with it.
        mounts = [mount for mount in mounts if not mount[0].is_symlink()]
        # /tmp must come after the folder that holds it.
        mounts.append((Path("/tmp"), ("--bind", "/tmp")))
    # Outer mounts go first, or they would cover the inner ones.
    mounts.sort(key=lambda mount: len(mount[0].parts))
    sealed = [path for path in masked if path.is_dir()] + ([] if Path("/") in writable else [Path("/")])
    return [
        *launcher,
        *(["--share-net"] if workspace.network else []),
        *_words(mounts),
        *(word for path in sealed for word in ("--remount-ro", str(path))),
        *("--chdir", str(bounds.root), "--", *argv),
    ]


def _shows(bounds: Bounds, visible: list[Path], hidden: Path) -> bool:
    """Whether a hidden path would show if nothing were mounted over it."""
    return any(hidden.is_relative_to(folder) for folder in visible) and not bounds.hides(hidden.parent)


def _pins(bounds: Bounds, paths: list[Path]) -> set[Path]:
    """The writable folders above `paths`. Each becomes a mount point, since those can't be renamed or removed."""
    return {above for path in paths for above in path.parents if bounds.base_of(above) and not bounds.hides(above)}


def _words(mounts: list[Mount]) -> list[str]:
    return [word for path, options in mounts for word in (*options, str(path))]


@cache
def _system_mounts() -> list[Mount]:
    mounts: list[Mount] = [(Path("/proc"), ("--proc",)), (Path("/dev"), ("--dev",))]
    for path in (Path("/", name) for name in SYSTEM):
        if path.is_symlink():
            mounts.append((path, ("--symlink", str(path.readlink()))))
        elif path.exists():
            mounts.append((path, ("--ro-bind", str(path))))
    return mounts + [(path, ("--ro-bind-try", str(path))) for name in ETC for path in Path("/etc").glob(name)]


@cache
def _launcher() -> tuple[str, ...] | None:
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if program is None:
        return None
    for hardening in HARDENINGS:
        launcher = (program, *ISOLATION, *hardening, "--tmpfs", "/tmp")
        trial = [*launcher, *_words(_system_mounts()), "--", "bash", "-c", "true"]
        try:
            subprocess.run(trial, env={"PATH": PATH}, input=b"", capture_output=True, timeout=20, check=True)
        except (OSError, subprocess.SubprocessError):
            continue
        return launcher
    return None
