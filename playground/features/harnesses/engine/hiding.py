"""Hides the playground's own files and processes from a harness, with bubblewrap. All else stays as it is.

A user namespace keeps `/proc/PID/environ` and `/proc/PID/root` of the server closed. There is no PID namespace:
under the `/proc` that comes with one, Codex's own sandbox can't mount another.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from playground.domain.tools import ToolError
from playground.engine.workspace import Bounds, Workspace, real
from playground.features.harnesses.engine.presets import environment, user_folder
from playground.features.harnesses.engine.setup import HarnessError, Setup


def why_exposed(hidden: Sequence[Path]) -> str:
    """Why these paths can't be hidden on this machine. Blank if they can."""
    if _launcher() is None:
        return "bubblewrap is missing, or can't run one sandbox inside another"
    if real(Path.home()) in map(real, hidden):
        return "PLAYGROUND_HOME is also the user's home folder, which a harness needs"
    return ""


def hiding_command(setup: Setup) -> list[str]:
    """The harness's command, wrapped wherever that is possible."""
    try:
        bounds = Bounds(Workspace(setup.workspace, setup.hidden))
    except ToolError as error:
        cause = str(error).partition(" Ask the user")[0]
        raise HarnessError(f"{setup.profile.name} could not be started", cause) from None
    launcher = _launcher()
    if launcher is None or why_exposed(setup.hidden):
        return list(setup.profile.command)
    folders = [path for path in bounds.hidden if path.is_dir()]
    files = [path for path in bounds.hidden if path.is_file()]
    needed = {bounds.root, *(path for path in map(real, _needs(setup)) if path.exists())} - set(folders)
    shown = sorted(path for path in needed if any(path.is_relative_to(folder) for folder in folders))
    mounts = [
        *(("--tmpfs", folder) for folder in folders),
        *(("--bind", path, path) for path in shown),
        *(("--ro-bind", os.devnull, file) for file in files),
        # Otherwise a write there would seem to succeed, and be lost.
        *(("--remount-ro", folder) for folder in folders),
    ]
    words = [str(word) for mount in mounts for word in mount]
    return [*launcher, *words, "--chdir", str(setup.workspace), "--", *setup.profile.command]


def _needs(setup: Setup) -> list[Path]:
    """What a harness can't do without, should it have been put inside the playground's home."""
    profile = setup.profile
    needs = [setup.folder, Path.home(), Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parent]
    needs += [user_folder(profile)] if profile.sign_in else []
    for name in (profile.command[0], *profile.also_needs, "node"):
        if found := shutil.which(name, path=environment(profile).get("PATH")):
            program = real(Path(found))
            packages = [folder for folder in program.parents if folder.name == "node_modules"]
            needs += [Path(found).parent, program, *packages]
    return needs


@cache
def _launcher() -> tuple[str, ...] | None:
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if program is None:
        return None
    # Root could unmount what hides the files, so it keeps only what it needs to start a sandbox of its own.
    powers = ("--cap-drop", "ALL", *(("--cap-add", "CAP_SETFCAP") if os.geteuid() == 0 else ()))
    launcher = (program, "--unshare-user", *powers, "--dev-bind", "/", "/")
    inner = (program, "--unshare-user", "--ro-bind", "/", "/", "--", "true")
    try:
        subprocess.run([*launcher, "--", *inner], input=b"", capture_output=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return launcher
