"""What counts as a plain read within the workspace, which "allow reads" lets through."""

import pytest

from playground.engine.workspace import Workspace
from playground.features.harnesses.engine.frames import Facts
from playground.features.harnesses.engine.identity import identify, plain_read
from playground.features.harnesses.engine.reach import reads_beyond, why_the_read_asks
from tests.features.harnesses import scripts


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


def grep(**given):
    return {"name": "Grep", "input": {"pattern": "x", **given}}


def command(line, **more):
    return {"kind": "read", "input": {"command": line, **more}}


@pytest.mark.parametrize(
    ("call", "more", "asks"),
    [
        *(
            ({"name": "read", "input": {"path": path}}, "", True)
            for path in (".env", "@.env", "soft", "hard", "keys/id_rsa")
        ),
        *(({"name": "read", "input": {"path": path}}, "", False) for path in (".env.example", "src/a.py", "gone")),
        *((command(line), "", True) for line in ("cat src/a.py .env", "grep -r x .", "rg x .env", "rg x keys")),
        (command("cat config", cwd=".kube"), "", True),
        *((command(line), "", False) for line in ("rg x", "ls -a", "grep -r x src")),
        *((grep(**given), "", False) for given in ({}, {"glob": "*.{py,md}"}, {"path": "src"})),
        *((grep(glob=glob), "", True) for glob in ("*", "**/.env", "*.py,.env*", "{src/a,.env}")),
        *((grep(), more, True) for more in ("src/server.key", ".ignore", "src/inner/.git/x src/inner/.env")),
        (grep(glob="*.py"), "src/server.key", False),
        (grep(), "node_modules/a/test.key", False),
    ],
)
def test_a_read_or_search_that_would_open_a_secret_file_asks(tmp_path, call, more, asks):
    for name in [".git/HEAD", ".env", ".env.example", "keys/id_rsa", "src/a.py", *more.split()]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / ".gitignore").write_text(".env\nkeys/\nhard\n")
    (tmp_path / "soft").symlink_to(".env")
    (tmp_path / "hard").hardlink_to(tmp_path / ".env")
    facts = Facts("a", **call)

    assert bool(why_the_read_asks(identify(facts), facts, Workspace(tmp_path))) is asks


def test_no_rule_lets_a_harness_read_or_search_a_secret_file_unasked(outside, puppet):
    for name, text in {".env": "KEY=1", ".gitignore": ".env"}.items():  # It is no repository.
        (outside.workspace / name).write_text(text)
    read = scripts.call("a", name="Read", rawInput={"file_path": "/sandbox/.env"})
    puppet.plays([*read, *scripts.call("b", name="Grep", rawInput={"pattern": "KEY"})])
    turn = outside.configure(permissions={"rules": {"builtin:*": "allow"}}).send()

    for words in (".env usually holds secrets", "This also searches .env"):
        outside.deny(waiting := turn.waiting_call())
        assert words in waiting.preview["warning"]
