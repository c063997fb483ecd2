import copy
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
import zstandard

from playground.actions.sessions import delete_session, rename_session
from playground.features.logs import engine
from playground.features.logs.command import Sweeper
from playground.models.calls import ToolCall
from playground.models.sessions import Session, Turn
from tests.features.logs.conftest import ClaudeLog, CodexLog, Importer, PiLog, rows, told
from tests.fixtures.commands import MANAGE, Home

every_program = pytest.mark.parametrize("make", [ClaudeLog, CodexLog, PiLog])


def worked(log):
    return log.user("Go").calls("a", "bash", {"command": "ls"}).result("a", "x").says("Done").user("More").says("Sure")


@every_program
def test_a_log_that_grows_by_half_lines_ends_as_one_that_was_read_whole(imports, teammate, make):
    whole = worked(make()).bytes
    for end in range(150, len(whole), 97):
        imports(whole[:end])
    imports(whole)

    grown, at_once = Session.objects.get(), Importer(teammate, imports.folder).session(whole)
    assert told(grown) == told(at_once)
    assert (len(rows(grown)), grown.imported.broken_lines) == (1, 0)


@every_program
def test_a_log_that_takes_many_batches_reads_the_same(imports, teammate, make, monkeypatch):
    at_once = imports.session(worked(make()))
    monkeypatch.setattr(engine, "BATCH_BYTES", 1)

    assert told(Importer(teammate, imports.folder).session(worked(make()))) == told(at_once)


@every_program
def test_a_copy_adds_nothing_however_it_was_saved(imports, teammate, make):
    log = worked(make())
    session = imports.session(log)
    before, windows = told(session), b"\xef\xbb\xbf" + log.bytes.replace(b"\n", b"\r\n")
    copies = [log.bytes, windows, log.bytes.rstrip(), log.bytes[:700], zstandard.compress(log.bytes)]

    for number, saved in enumerate(copies):
        for name in ("log.jsonl", f"{number}.jsonl"):
            assert imports(saved, name).lines == ["Nothing new.", "1 log had nothing new."]

    assert told(Session.objects.get()) == before == told(Importer(teammate, imports.folder).session(windows))
    assert imports.session(log.user("Later"), "elsewhere.jsonl") == session
    assert session.turns.count() == 3


def test_only_the_new_end_of_a_log_is_read(imports, monkeypatch):
    log, read = worked(ClaudeLog()), []
    imports(log)
    monkeypatch.setattr(engine, "parsed", lambda line, parsed=engine.parsed: read.append(line) or parsed(line))

    imports(log.user("Later"))

    assert len(read) == 1


def forks():
    claude, resumed, renamed = worked(ClaudeLog()), ClaudeLog("s2"), ClaudeLog("s2")
    resumed.records = copy.deepcopy(claude.records)
    renamed.records = [record | {"sessionId": "s2"} for record in claude.records]
    codex, codex_fork = worked(CodexLog()).used(5, 5), CodexLog("c2", forked_from_id="c1")
    for record in codex.records:
        codex_fork.add(type=record["type"], payload=record["payload"])
    pi, pi_fork = worked(PiLog()), PiLog("p2", parentSession="/logs/2026-03-01_p1.jsonl")
    pi_fork.records += pi.records[1:]
    return [(claude, resumed), (claude, renamed), (codex, codex_fork), (pi, pi_fork)]


@pytest.mark.parametrize("fork_first", [False, True])
@pytest.mark.parametrize("which", range(4))
def test_a_resumed_or_forked_session_doubles_nothing(imports, which, fork_first):
    original, fork = forks()[which]
    logs = [("original.jsonl", original), ("fork.jsonl", fork.user("Forked").says("So"))]
    for name, log in logs[::-1] if fork_first else logs:
        imports(log, name)

    assert sorted(Turn.objects.values_list("message", flat=True)) == ["Forked", "Go", "More"]
    assert ToolCall.objects.count() == 1
    if not fork_first:
        assert Session.objects.get(title="Forked").imported.continues == Session.objects.get(title="Go")


@pytest.mark.parametrize("which", range(4))
def test_a_fork_does_not_bring_back_what_was_deleted(imports, which):
    original, fork = forks()[which]
    delete_session(imports.session(original))
    (imports.folder / "fork.jsonl").write_bytes(fork.user("Forked").says("So").bytes)

    Sweeper(imports.user, [imports.folder], are_named=True).sweep()

    assert (list(Turn.objects.values_list("message", flat=True)), ToolCall.objects.count()) == (["Forked"], 0)
    assert imports.session(original).turns.count() == 2


@every_program
def test_two_sessions_that_say_the_same_are_two(imports, make):
    first, second = (imports.session(worked(make(name)), f"{name}.jsonl") for name in ("one", "two"))

    assert first != second
    assert told(first) == told(second)


def test_a_title_of_the_users_stays_and_a_deleted_session_comes_back_by_name(imports):
    log = worked(ClaudeLog())
    rename_session(imports.session(log), "Mine")
    session = imports.session(log.add(type="custom-title", customTitle="Theirs", sessionId="s1"))
    assert session.title == "Mine"

    delete_session(session)

    assert imports.session(log).title == "Theirs"


@every_program
@pytest.mark.parametrize("followed", ["", "log.jsonl"])
def test_a_deleted_session_stays_deleted_while_its_log_grows(imports, teammate, make, followed, monkeypatch):
    log, path, read = worked(make()), imports.folder / "log.jsonl", []
    path.write_bytes(log.bytes)
    following = Sweeper(imports.user, [imports.folder / followed], are_named=True)
    following.sweep()
    delete_session(Session.objects.get())

    path.write_bytes(log.user("Later").says("So").bytes)
    assert following.sweep().lines[1].startswith("1 log held a deleted session")
    with monkeypatch.context() as patch:
        patch.setattr(engine, "parsed", lambda line, parsed=engine.parsed: read.append(line) or parsed(line))
        again = Sweeper(imports.user, [imports.folder], are_named=True).sweep()

    assert again.lines[1].startswith("1 log held a deleted session")
    assert (Session.objects.count(), read) == (0, [])
    assert Sweeper(teammate, [imports.folder], are_named=True).sweep().new
    assert imports.session(log).turns.count() == 3


def test_subagents_go_and_come_back_with_their_deleted_session(imports):
    def subagent(name):
        log = ClaudeLog(agentId=name, isSidechain=True).user(f"Find {name}").says("Found")
        (imports.folder / f"{name}.jsonl").write_bytes(log.bytes)
        Sweeper(imports.user, [imports.folder], are_named=True).sweep()

    log = ClaudeLog().user("Go").calls("a", "Task", {"prompt": "Find one"}).result("a", "Found")
    session = imports.session(log)
    subagent("one")
    assert Session.objects.filter(root=session).count() == 1
    delete_session(session)

    subagent("two")
    assert not Session.objects.exists()

    imports(log)
    subagent("two")
    assert Session.objects.count() == 3


@pytest.mark.parametrize(
    "content", [b"", b"hello\n", b'{"a": 1}\n[2]\n', b"\x28\xb5\x2f\xfdxxxxxxxx", "{}".encode("utf-16")]
)
def test_a_file_that_is_no_log_is_refused_by_name(imports, content):
    ((name, _),) = imports(content, "notes.jsonl").skipped

    assert name.endswith("notes.jsonl")
    assert not Session.objects.exists()


def test_the_command_finds_the_usual_folders_refuses_a_named_stranger_and_follows(tmp_path):
    home, user, log = Home(tmp_path / "data"), tmp_path / "user", worked(ClaudeLog())
    places = {".claude/projects/p/a.jsonl": log, "cx/sessions/1/b.jsonl": worked(CodexLog())}
    for name, each in (places | {".pi/agent/sessions/p/c.jsonl": worked(PiLog())}).items():
        (user / name).parent.mkdir(parents=True)
        (user / name).write_bytes(each.bytes)
    os.mkfifo(pipe := tmp_path / "pipe.jsonl")
    home.env |= {"HOME": str(user), "CODEX_HOME": str(user / "cx")}

    command = [*MANAGE, "import", "--follow"]
    with subprocess.Popen(command, env=home.env, stdout=subprocess.PIPE, text=True) as following:
        try:
            assert following.stdout.readline() == "Imported 3 new sessions: 6 messages and 3 calls.\n"
            assert following.stdout.readline().startswith("Following")
            with (user / ".claude/projects/p/a.jsonl").open("ab") as file:
                file.write(log.user("Later").bytes.splitlines(keepends=True)[-1])
            assert following.stdout.readline() == "Imported more of 1 session: 1 message and 0 calls.\n"
        finally:
            following.terminate()
    refused = home.run("import", str(user), str(pipe), str(tmp_path / "absent"))

    assert (following.returncode, refused.returncode) == (0, 1)
    assert "3 logs had nothing new." in refused.stdout
    assert all(name in refused.stderr for name in ("pipe.jsonl", "absent"))
    with closing(sqlite3.connect(home.path / "playground.sqlite3")) as database:
        origins = database.execute("SELECT origin FROM playground_session ORDER BY origin").fetchall()
    assert origins == [("claude",), ("codex",), ("pi",)]
