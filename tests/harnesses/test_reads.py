"""What counts as a plain read within the workspace, which "allow reads" lets through."""

import pytest

from playground.engine.acp.commands import plain_read
from playground.engine.acp.frames import Facts
from playground.engine.acp.identity import identify
from playground.engine.acp.reach import reads_beyond


@pytest.mark.parametrize(
    ("command", "tool", "paths"),
    [
        ("cat 'my notes.txt'", "read", ("my notes.txt",)),
        ("sed -n '1,80p' a.py", "read", ("a.py",)),
        ("head -n 5 a.py", "read", ("a.py",)),
        ("tail -n 5 7 a.py", "read", ("7", "a.py")),
        ("ls -la", "ls", ()),
        ("rg --files src", "ls", ("src",)),
        ('rg -n "a|b" src tests', "grep", ("src", "tests")),
    ],
)
def test_a_plain_read_is_recognised(command, tool, paths):
    read = plain_read(command)

    assert (read.tool, read.paths) == (tool, paths)


@pytest.mark.parametrize(
    "command",
    [
        *("", "cat 'a", "./cat a", "X=1 cat a", "cat a > b", "cat a; rm b", "cat a\nrm b", "cat $HOME/a", "cat ~/a"),
        *('cat "$(rm b)"', "cat `rm b`", "cat *", "cat \\'; rm b; \\'", "sed -i 1p a", "sed -n '1w b' a", "tail -f a"),
        *("rg --pre rm x", "rg -f a", "grep -R x .", "find . -delete", 'cat "\'"; rm b; "\'"'),
        *("cat \"a'$(rm b)'\"", "cat \"'`rm b`'\"", "rg -E utf8 x", "cat =ls"),
    ],
)
def test_anything_more_is_not(command):
    assert plain_read(command) is None


@pytest.mark.parametrize(
    ("call", "beyond"),
    [
        ({"name": "Read", "input": {"file_path": "a.txt"}}, False),
        ({"name": "Read", "input": {}}, True),
        ({"name": "Read", "input": {"file_path": ["a.txt"]}}, True),
        *(
            ({"name": "read", "input": {"path": path}}, True)
            for path in ("../a", "/a", "~/a", "@/a", " /a", "out/a", "deep/../../a", "private/key")
        ),
        ({"name": "Grep", "input": {"pattern": "../x", "path": "src"}}, False),
        ({"name": "Grep", "input": {"pattern": "x"}}, True),
        ({"name": "Glob", "input": {"pattern": "**/*.py"}}, False),
        ({"name": "Glob", "input": {"pattern": "../*"}}, True),
        ({"name": "Glob", "input": {"pattern": "/a/*"}}, True),
        ({"kind": "read", "input": {"command": "cat a.txt"}}, False),
        ({"kind": "read", "input": {"command": "cat a.txt ../b"}}, True),
        ({"kind": "read", "input": {"command": "ls", "cwd": "/"}}, True),
    ],
)
def test_a_read_that_could_leave_the_workspace_or_reach_our_secrets_is_beyond_it(tmp_path, call, beyond):
    workspace = tmp_path / "workspace"
    (workspace / "src/a/b").mkdir(parents=True)
    (workspace / "out").symlink_to(tmp_path)
    (workspace / "deep").symlink_to(workspace / "src/a/b")
    facts = Facts("a", **call)

    assert reads_beyond(identify(facts), facts, workspace, [workspace / "private"]) is beyond
