"""What a throwaway copy borrows from the real workspace, and the repository that it gets of its own."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from playground.domain.errors import Conflict
from playground.domain.tools import ToolError
from playground.engine import shell
from playground.engine.allowances import git_holds_secrets
from playground.engine.git.repository import common_folder, repository_of
from playground.engine.git.steering import target_of
from playground.engine.shell.sandbox import OURS
from playground.engine.workspace import Bounds, TooManyFiles, Workspace, real, secret_files

PACKAGES = ("node_modules", "bower_components", ".pnpm-store", ".venv", ".tox", ".nox", ".dart_tool")
ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")
"""Caches and build folders are not lent: a test run must be able to write them, and makes its own."""
MOST_LENT = 300
OBJECTS = "git-objects"
HISTORY_SECONDS = 60

_NEW_REPOSITORY = """\
set -e
real() {{ git --git-dir={own} "$@"; }}
commit=$(real rev-parse -q --verify 'HEAD@{{{time}}}' || real rev-parse -q --verify HEAD) || true
format=$(real rev-parse --show-object-format)
git init -q --template= --object-format="$format" -b "$(real symbolic-ref -q --short HEAD || echo main)"
mkdir -p .git/info .git/objects/info
echo {objects} > .git/objects/info/alternates
for file in shallow info/exclude; do [ ! -f {common}/$file ] || cp {common}/$file .git/$file; done
[ -z "$commit" ] || {{ git update-ref HEAD "$commit"; git read-tree HEAD; git update-index -q --refresh || true; }}
"""
_ONE_COMMIT = """\
set -e
git init -q --template= -b main
git add -A
git -c user.name=Playground -c user.email=playground@localhost commit -q --allow-empty -m 'Before the turn'
"""


@dataclass(frozen=True)
class Loans:
    """Real paths, all of which are only ever read."""

    folders: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    """The files in those folders that stay hidden."""
    repository: str = ""
    git_folder: str = ""
    """Within `repository`. It differs from that for a linked work tree."""

    def given_to(self, copy: Workspace) -> Workspace:
        return replace(copy, lent=tuple(map(Path, self.folders)), hidden=(*copy.hidden, *map(Path, self.secrets)))

    @property
    def command_folders(self) -> dict[str, Path]:
        objects = Path(self.repository, "objects")
        return {OBJECTS: objects} if self.repository and real(objects) == objects else {}


def lend(original: Workspace, copy: Path, unrecorded: Iterable[str], *, staff: bool) -> Loans:
    """Choose what to lend, and make an empty folder in the copy for each to be mounted on."""
    try:
        bounds = Bounds(original)
    except ToolError:
        return Loans()  # The real folder has gone, and the records are all that is left of it.
    root = bounds.root
    inside = [root / name for name in unrecorded if _holds_dependencies(root / name) and not bounds.hides(root / name)]
    if len(inside) > MOST_LENT:
        raise Conflict(f"The workspace has over {MOST_LENT} dependency folders, which is more than can be lent.")
    for folder in inside:
        (copy / folder.relative_to(root)).mkdir()
    folders = [*inside, *(folder for folder in bounds.folders if not folder.is_relative_to(root))]
    loans = Loans(list(map(str, folders)), sorted(_secret_files(bounds, folders)))
    if not os.path.lexists(root / ".git") or repository_of(root, [root], may_reach_out=staff).out_of_reach:
        return loans
    own = target_of(root / ".git")
    common = common_folder(own)
    if bounds.hides(common) or not (staff or common.is_relative_to(root)):
        return loans
    return replace(loans, repository=str(common), git_folder=str(own.relative_to(common)))


async def start_repository(
    copy: Workspace, loans: Loans, given: shell.Provisions, *, as_of: datetime
) -> tuple[Loans, str]:
    """A new repository at the commit that was checked out then, so later commits are in none of its branches.

    It is made in the sandbox, as the real one's settings may name programs. Only objects are shared afterwards.
    Returns what is still lent, and why the copy has no history if it has none.
    """
    common = OURS / "repository"
    own, time = common / loans.git_folder, int(as_of.timestamp())
    given = replace(given, folders={common.name: Path(loans.repository), **loans.command_folders})
    command = _NEW_REPOSITORY.format(own=shlex.quote(str(own)), common=common, objects=OURS / OBJECTS, time=time)
    notice = ""
    if await git_holds_secrets(copy, [own], given, seconds=HISTORY_SECONDS):
        loans, command = replace(loans, repository="", git_folder=""), _ONE_COMMIT
        notice = "Git's history may hold a secret file, so the copy has only one commit, of its files as they were."
    if (await shell.run(copy, {"command": command}, given, sandboxed=True)).is_error:
        notice = "Git could not set up a repository for the copy, so it has no history."
    return loans, notice


def _holds_dependencies(folder: Path) -> bool:
    if real(folder) != folder or not os.path.isdir(folder):  # noqa: PTH112 (it takes an unreadable one calmly)
        return False
    return folder.name in PACKAGES or any(os.path.lexists(folder / sign) for sign in ENVIRONMENT_SIGNS)


def _secret_files(bounds: Bounds, folders: list[Path]) -> set[str]:
    try:
        found = secret_files(folders, {bounds.root, *bounds.hidden}.__contains__)
        return {str(path) for path in found if any(map(path.is_relative_to, folders))}
    except TooManyFiles:
        raise Conflict("The folders that a replay would borrow have too many secret files to hide.") from None
