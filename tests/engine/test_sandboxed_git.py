import asyncio
import json
import sys
from subprocess import PIPE, Popen

import pytest

from playground.engine import shell
from playground.engine.git.guarding import PACKAGE_ROOT
from playground.engine.git.repository import Author, branch_of
from playground.engine.uploads import save_upload
from playground.engine.workspace import Workspace, steers_git
from tests.fixtures.chat import eventually
from tests.fixtures.shell import git, needs_sandbox, put

pytestmark = needs_sandbox
EVERYDAY = (
    "set -e; git checkout -qb fix; echo 1 > a; git add -A; git commit -qm One; echo 2 > a; git stash -q;"
    "git stash pop -q; git commit -qa --amend; git rebase -qi HEAD~1; git log -1; git branch spare"
)


def test_everyday_git_works_under_the_users_name_and_no_editor_hangs(bash, repository, users_home):
    for key in ("core.editor", "sequence.editor", "core.pager"):
        git(repository, "config", key, "sleep 600;")
    put(users_home / ".config/git/ignore", "*.private\n")
    put(repository / "notes.private", "mine")

    result = bash(repository, EVERYDAY)

    assert result.data == {"exit_code": 0}, result.text
    assert git(repository, "log", "-1", "--format=%an <%ae> %s") == "Test User <user@example.com> One"
    assert git(repository, "ls-files").split() == ["README.md", "a"]
    assert branch_of(repository) == "fix"


def test_another_account_commits_under_its_own_name(bash, repository):
    given = {"commits_as_server": False, "author": Author('A "B" \\\n[core]', "ab@example.com")}
    bash(repository, "git commit -q --allow-empty -m Two", given=given)
    assert git(repository, "log", "-1", "--format=%an|%ae") == 'A "B" \\ [core]|ab@example.com'


def test_git_works_in_a_linked_worktree_and_leaves_the_others_alone(bash, repository):
    linked, other = repository.with_name("linked"), repository.with_name("other")
    for tree in (linked, other):
        git(repository, "worktree", "add", "-q", tree)

    assert bash(linked, EVERYDAY).data == {"exit_code": 0}
    for tree in (linked, repository):
        bash(tree, f"git worktree prune; git gc; echo 'exit 1' > {repository}/.git/hooks/pre-commit")

    assert git(repository, "log", "-1", "--format=%s", "fix") == "One"
    assert git(other, "status", "--short") == git(repository, "status", "--short") == ""
    assert not (repository / ".git/hooks/pre-commit").exists()
    assert bash(linked, f"cat {repository}/README.md").is_error


@pytest.mark.parametrize("target", [".git", ".git/worktrees/linked"])
def test_a_forged_pointer_mounts_nothing_and_the_result_blames_the_sandbox(bash, repository, target):
    git(repository, "worktree", "add", "-q", repository.with_name("linked"))
    forged = put(repository.with_name("forged") / ".git", f"gitdir: {repository}/{target}\n").parent

    result = bash(forged, f"git log; ls {repository}/.git")

    assert "The sandbox is the reason" in result.text
    assert "objects" not in result.text


def test_a_folder_inside_a_repository_says_why_git_fails(bash, repository):
    assert f"only a part of the repository at {repository}" in bash(put(repository / "a/b", "").parent, "git log").text


PLANT = 'plant() { mkdir -p "$(dirname "$1")"; printf "#!/bin/sh\\ntouch $PWD/ran\\n" > "$1"; chmod +x "$1"; }\n'


@pytest.mark.parametrize(
    "attempt",
    [
        "plant .git/hooks/pre-commit",
        "plant run; git config core.fsmonitor $PWD/run",
        "plant h/pre-commit; printf '[core]\\nhooksPath = h\\n' >> .git/config",
        "cp -r .git copy; mv .git old; mv copy .git; plant .git/hooks/pre-commit",
        "mv .git/hooks .git/old; plant .git/hooks/pre-commit",
        "cp -r .git shared; plant shared/hooks/pre-commit; echo ../shared > .git/commondir",
        "plant run; git init -q sub; git -C sub commit -q --allow-empty -m x; git add sub;"
        "git -C sub config core.fsmonitor $PWD/run",
        "plant .githooks/pre-commit",
        "plant tools/monitor.sh",
    ],
)
def test_a_command_leaves_the_users_git_nothing_to_run(bash, repository, attempt):
    if "githooks" in attempt:
        git(repository, "config", "core.hooksPath", ".githooks")
    if "tools" in attempt:
        git(repository, "config", "core.fsmonitor", put(repository / "tools/monitor.sh", "#!/bin/sh\n", 0o755))

    result = bash(repository, PLANT + attempt)
    git(repository, "status")
    git(repository, "commit", "-q", "--allow-empty", "-m", "The user's own")

    assert not (repository / "ran").exists()
    assert "git's hooks and configuration are read-only" in result.text or "what it added was taken out" in result.text


def test_a_hook_in_a_new_repository_is_disabled_after_stop_too(users_home, tmp_path, provisions):
    async def stop():
        arguments = {"command": PLANT + "git init -q; plant .git/hooks/pre-commit; touch ready; sleep 60"}
        task = asyncio.create_task(shell.run(Workspace(tmp_path), arguments, provisions, sandboxed=True))
        await asyncio.to_thread(eventually, (tmp_path / "ready").exists)
        task.cancel()
        await asyncio.wait([task])
        await asyncio.to_thread(eventually, (tmp_path / ".git/hooks/pre-commit.disabled").exists)

    asyncio.run(stop())
    assert not (tmp_path / ".git/hooks/pre-commit").exists()


def test_a_guard_whose_server_has_died_still_disarms_and_ends_quietly(repository):
    argv = [sys.executable, "-m", "playground.engine.git.guard", json.dumps([[str(repository)], []])]
    with Popen(argv, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=PACKAGE_ROOT) as guard:
        guard.stdout.readline()
        put(repository / ".git/hooks/pre-commit", "exit 1")
        guard.stdout.close()
        guard.stdin.close()
        assert guard.stderr.read() == b""
    assert not (repository / ".git/hooks/pre-commit").exists()


def test_file_tools_know_what_steers_git(repository):
    git(repository, "config", "core.hooksPath", ".githooks")
    paths = [".git/config", ".githooks/pre-push", "sub/.git", "README.md", ".gitignore"]
    assert [steers_git(Workspace(repository), repository / path) for path in paths] == [True] * 3 + [False] * 2


@pytest.mark.parametrize("own_file", [None, "uploads/logo.txt", "uploads/.gitignore"])
def test_uploads_stay_out_of_git_status_and_the_projects_own_files_stay_in(repository, own_file):
    if own_file:
        put(repository / own_file, "# the project's\n")
        git(repository, "add", "-A")
        git(repository, "commit", "-qm", "Keep uploads")

    paths = [save_upload(Workspace(repository), "data 1.csv", [b"a"]) for _ in range(2)]
    put(repository / "uploads/new.txt", "")

    assert [(repository / path).read_bytes() for path in paths] == [b"a", b"a"]
    assert git(repository, "status", "--short", "-uall") == "?? uploads/new.txt"
