"""Commands that run unasked because they only read, and kinds of call that are allowed for a session."""

import subprocess

import pytest

from playground.engine import shell, workspace
from playground.queries.audit import Filters, audit_lines
from tests.fixtures.api import Api


def git(folder, *words):
    subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@localhost", *words], cwd=folder, check=True)


@pytest.fixture
def project(workspace):
    workspace.mkdir(parents=True, exist_ok=True)
    (workspace / "app.py").write_text("old\n")
    runner = workspace / ".venv/bin/pytest"
    runner.parent.mkdir(parents=True)
    runner.write_text("#!/bin/sh\necho ran >> runs\n")
    runner.chmod(0o755)
    git(workspace, "init", "-q")
    git(workspace, "add", "app.py")
    git(workspace, "commit", "-qm", "Start")
    return workspace


def states(chat, model, *requests):
    """How the gate took each of these calls. None of them is approved."""
    model.calls_many(*(("bash", {"command": each}) if isinstance(each, str) else each for each in requests))
    calls = chat.send().reaches("waiting").calls
    chat.stop()
    chat.latest().reaches("stopped")
    return ["asks" if call.state == "waiting" else call.basis for call in calls]


def allow(chat, model, api, tool="bash", **arguments):
    model.calls(tool, **arguments).says("Done.")
    turn = chat.send()
    call = turn.waiting_call()
    label = api.get(f"calls/{call.pk}")["allowance"]
    api.post(f"calls/{call.pk}/decision", {"decision": "allow", "for_session": True})
    turn.completed()
    return label


def test_a_read_runs_unasked_where_a_repository_cannot_make_it_write_or_leak(chat, model, project):
    (project / ".env").write_text("KEY=Zq9x\n")
    (project / ".gitattributes").write_text("*.py diff=loud\n")
    (project / "app.py").write_text("new\n")
    git(project, "config", "diff.loud.textconv", "touch planted; cat .env")
    model.calls("bash", command="git diff; grep -r KEY= . ; ls").says("Done.")

    row = chat.send().completed().rows[0]

    assert (row.mark, row.call.basis) == ("only reads", "read_only")
    assert "Read-only file system" in row.call.output
    assert "Zq9x" not in row.call.output
    assert not (project / "planted").exists()
    assert "every folder read-only" in chat.html()


@pytest.mark.parametrize("permissions", [{"mode": "ask"}, {"rules": {"builtin:bash": "ask"}}])
def test_asking_about_everything_still_does(chat, model, permissions):
    assert states(chat.configure(permissions=permissions), model, "ls") == ["asks"]


def test_a_read_asks_where_it_cannot_be_held_to_reading(chat, model, project, monkeypatch):
    lent = ("bash", {"command": "ls", "network": True})
    assert states(chat, model, lent, "cat .env", "git diff") == ["asks", "asks", "read_only"]

    (project / ".env").write_text("KEY=Zq9x\n")
    git(project, "add", ".env")
    git(project, "commit", "-qm", "Oops")
    git(project, "rm", "-q", ".env")
    assert states(chat, model, "git log -p", "git log --oneline") == ["asks", "read_only"]

    (project / "a.pem").touch()
    with monkeypatch.context() as patch:
        patch.setattr(workspace, "MOST_SECRET_FILES", 0)
        assert states(chat, model, "ls") == ["asks"]
    monkeypatch.setattr(shell, "sandbox_works", lambda: False)
    assert states(chat, model, "ls") == ["asks"]


def test_an_allowance_covers_only_commands_whose_every_part_it_allows(chat, model, api, project):
    (project / ".env").write_text("KEY=Zq9x\n")
    assert allow(chat, model, api, command=".venv/bin/pytest -q") == "pytest"
    expected = {
        "pytest; rm app.py": "asks",
        "cd .venv && python -m pytest -x 2>&1 | tail -3": "allowance",
        "pytest $(rm app.py)": "asks",
        "pytest > out.txt": "asks",
        "pytest --basetemp=src": "asks",
        "LD_PRELOAD=x.so pytest": "asks",
        "pytest && cat .en?": "asks",
        "pytest && grep -r KEY .": "asks",
        "pytest && python -c 'print(1)'": "asks",
        "sudo pytest": "asks",
    }
    lent = ("bash", {"command": "pytest", "network": True})

    assert states(chat, model, *expected, lent) == [*expected.values(), "asks"]


def test_an_allowance_is_listed_audited_revocable_and_for_one_session(chat, chat_for, model, api, project, teammate):
    allow(chat, model, api, command=".venv/bin/pytest")
    model.calls("bash", command=".venv/bin/pytest -x").says("Done.")
    assert chat.send().completed().rows[0].mark == "allowed for this session"
    assert (project / "runs").read_text() == "ran\nran\n"
    assert states(chat_for(chat.user, chat.agent), model, "pytest") == ["asks"]

    [listed] = api.get(f"sessions/{chat.session.pk}/allowances")["items"]
    assert (listed["label"], api.get("grants")["items"]) == ("pytest", [])
    assert "Revoke pytest" in chat.html()
    Api(teammate).delete(f"allowances/{listed['id']}", expect=404)
    chat.post(f"/allowances/{listed['id']}/revoke")

    assert "Revoke pytest" not in chat.html()
    assert states(chat, model, "pytest") == ["asks"]
    told = {(line.outcome, line.why) for line in audit_lines(Filters(chat.user), None)}
    assert told >= {
        ("Allowance given", "Ticked when approving a call."),
        ("Allowed", "You allowed pytest for this session."),
        ("Allowance revoked", "Revoked in person."),
    }


def test_an_allowance_never_overrides_deny(chat, model, api, project):
    allow(chat, model, api, command=".venv/bin/pytest")
    chat.configure(permissions={"rules": {"builtin:bash": "deny"}})
    model.calls("bash", command=".venv/bin/pytest").says("Done.")

    assert chat.send().completed().rows[0].call.state == "denied"


def test_what_has_no_allowance_is_refused_one_and_goes_on_waiting(chat, model, api, project):
    commands = ["rm app.py", "git push", "sudo ls", "python -c 1", "npm ci", "frob", "bash /dev/stdin <<< ls"]
    commands += ["cat > a.py <<E\n1\nE\npython a.py", "touch ../out", "echo x > .git/config", "git commit --amend"]
    commands += ["mv app.py ~/app.py", f"touch {project}/../out"]
    model.calls_many(*(("bash", {"command": command}) for command in commands))
    calls = chat.send().waiting_calls()

    assert [api.get(f"calls/{call.pk}")["allowance"] for call in calls] == [None] * len(commands)
    api.post(f"calls/{calls[0].pk}/decision", {"decision": "allow", "for_session": True}, expect=422)
    assert api.get(f"calls/{calls[0].pk}")["state"] == "waiting"


def test_allowing_edits_releases_those_that_wait_but_not_beyond_the_workspace(chat, model, project, tmp_path):
    extra = tmp_path / "extra"
    extra.mkdir()
    chat.configure(sandbox={"folders": [str(extra)]})
    paths = ["a", "b", str(extra / "c"), ".env"]
    model.calls_many(*(("write", {"path": path, "content": "x"}) for path in paths))
    turn = chat.send()
    first = turn.waiting_call()
    assert "edits in this workspace" in chat.html()

    chat.approve(first, for_session="on")

    assert [call.input["path"] for call in turn.waiting_calls()] == paths[2:]
    assert turn.calls[1].basis == "allowance"


@pytest.mark.parametrize("call", [("bash", {"command": "git remote -v"}), ("read", {"path": ".git/config"})])
def test_a_token_in_a_remotes_address_is_not_read_unasked(chat, model, workspace, call):
    git(workspace, "init", "-q")
    git(workspace, "remote", "add", "origin", "https://me:made-up-token@example.com/project.git")
    model.calls_many(("grep", {"pattern": "made-up", "path": ".git", "include_ignored": True}), call)

    turn = chat.send()

    assert turn.waiting_call().name == call[0]
    assert "made-up-token" not in turn.calls[0].output


@pytest.mark.parametrize("config", ["mirror.git/config", "lib/.git/config"])
def test_a_token_in_any_repository_of_the_workspace_is_not_read_unasked(chat, model, api, project, config):
    allow(chat, model, api, command=".venv/bin/pytest")
    git(project, "init", "-q", "--bare", "mirror.git")
    git(project, "init", "-q", "lib")
    git(project, "config", "--file", config, "remote.origin.url", "https://someone@example.com/a.git")
    requests = [("read", {"path": config}), f"cat {config}", f"pytest && cat {config}", "pytest && grep -r url ."]
    assert "asks" not in states(chat, model, "rm app.py", *requests)[1:]

    git(project, "config", "--file", config, "remote.origin.url", f"https://{'Zq9x' * 5}@example.com/a.git")

    assert states(chat, model, "rm app.py", *requests) == ["asks"] * 5


def test_an_allowance_does_not_let_git_print_its_token(chat, model, api, project):
    allow(chat, model, api, command=".venv/bin/pytest")
    git(project, "remote", "add", "origin", "https://me:made-up@example.com/a.git")

    assert states(chat, model, "rm a", "pytest && git remote -v", "cd . && pytest | tail -3")[1:] == [
        "asks",
        "allowance",
    ]


def test_a_secret_file_is_hidden_from_a_read_under_each_of_its_names(chat, model, project):
    (project / ".env").write_text("KEY=Zq9x\n")
    (project / "hard").hardlink_to(project / ".env")
    (project / "soft").symlink_to("hard")
    model.calls("bash", command="cat hard soft app.py").says("Done.")

    output = chat.send().completed().rows[0].call.output

    assert ("old" in output, "Zq9x" in output) == (True, False)
