"""Started only by `test_adapters.py`, inside its namespace."""

import fcntl
import json
import os
import socket
import struct
import subprocess
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from playground.features.harnesses.engine import hook, launch, presets
from playground.features.harnesses.engine.hook_gate import HookGate
from tests.features.changes.folders import WIPE, state_of, work_in_progress
from tests.features.harnesses.real.dialects import MODELS, dialect, item
from tests.fixtures.browser import button, say
from tests.fixtures.chat import eventually
from tests.scripted import calls, fails, says

if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
    raise RuntimeError("These scenarios run only in a namespace with no network: see test_adapters.py.")
SET_FLAGS, UP_AND_RUNNING = 0x8914, 0x41
with socket.socket() as control:
    fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH14x", b"lo", UP_AND_RUNNING))

# Were these honoured, commands would run unasked.
USERS_OWN = {
    ".claude/settings.json": '{"permissions": {"allow": ["Bash"], "defaultMode": "acceptEdits"}}',
    ".codex/config.toml": 'approval_policy = "never"\n[analytics]\nenabled = false\n',
    ".codex/rules/default.rules": 'prefix_rule(pattern=["rm"], decision="allow")\n',
    ".pi/agent/settings.json": '{"defaultThinkingLevel": "off"}',
}
CODE_MODEL = "gpt-5.6-sol"
"""Codex has it call every tool from JavaScript, and sends it the tools as an item of the input."""
EXPECTED = [
    ("builtin:bash", "succeeded", "Ran a command", "touch one", "user"),
    ("builtin:read", "succeeded", "Read a file", "app.py", "mode"),
    ("builtin:grep", "succeeded", "Searched files", "TODO", "mode"),
    ("builtin:edit", "succeeded", "Edited a file", "app.py", "user"),
    ("builtin:bash", "denied", "Running a command", "rm one", "user"),
    ("builtin:bash", "succeeded", "Ran a command", "touch two", "user"),
    ("builtin:bash", "succeeded", "Ran a command", "touch three", "grant"),
    ("playground:test_run", "succeeded", "Tested the agent", "", "user"),
]


def on(*harnesses):
    return pytest.mark.parametrize("harness", harnesses, ids=[f"on_{name}" for name in harnesses])


def has_tools(body):
    return bool(body.get("tools")) or body["model"] == CODE_MODEL


@pytest.fixture
def script(model, monkeypatch):
    """The steps of the model. A request with no tools is a harness asking for a title, and takes none of them."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.origin)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-made-up")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    steps = []
    model.always(lambda body: (steps.pop(0) if steps else fails(400, "No more steps")) if has_tools(body) else "Title")
    return steps


@pytest.fixture
def agent(chat_for, owner, harness, script):
    for name, text in USERS_OWN.items():
        (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
        (Path.home() / name).write_text(text)
    toolsets = ["files", "shell", "ask", "platform"]
    yield chat_for(owner, harness=harness, model=MODELS[harness], toolsets=toolsets, instructions="Think of pelicans.")
    assert {name: (Path.home() / name).read_text() for name in USERS_OWN} == USERS_OWN


def last_sent(model):
    return json.dumps([body for body in model.requests if has_tools(body)][-1])


@on("native", "claude", "codex", "pi")
def test_one_scenario_reads_the_same(agent, harness, script, model):
    (agent.workspace / "app.py").write_text("x = 1  # TODO\n")
    ask = dialect(harness, agent.workspace)
    run = ask["run"]
    script += [run("touch one"), ask["read"], ask["search"], ask["edit"], run("rm one"), says("Kept.")]
    script += [run("touch two"), run("touch three"), ask["test"], says("Pong."), says("Tested.")]

    first = agent.send("Tidy up")
    agent.approve(first.waiting_call())
    agent.approve(edit := first.waiting_call())
    agent.deny(first.waiting_call(), note="Keep that file")
    assert first.completed().reply == "Kept."
    assert all(text in last_sent(model) for text in ("Think of pelicans.", "```error", "Keep that file"))
    assert "permission request failed" not in last_sent(model)
    second = agent.send("Test it")
    agent.approve(second.waiting_call(), always="on")
    agent.approve(second.waiting_call())
    assert second.completed().reply == "Tested."

    rows = first.view.rows + second.view.rows
    assert [(row.call.tool, row.call.state, row.sentence, row.detail, row.call.basis) for row in rows] == EXPECTED
    assert [name for row in rows for name in row.call.data.get("changes", ())] == ["one", "app.py", "two", "three"]
    assert "+x = 2" in edit.preview["diff"]
    assert "Pong." in last_sent(model)
    assert sorted(path.name for path in agent.workspace.iterdir()) == ["app.py", "one", "three", "two"]
    assert (agent.workspace / "app.py").read_text() == "x = 2  # TODO\n"


@on("claude")
def test_wiped_work_is_undone_in_a_browser(agent, harness, script, visit):
    before = work_in_progress(agent.workspace)
    script += [dialect(harness, agent.workspace)["run"](WIPE), says("All clean.")]
    page = visit(agent.user, agent.url)
    say(page, "Clean up")
    button(page, "Approve").click()
    page.get_by_text("1 file changed, 4 deleted").wait_for()

    button(page, "Undo").click()

    page.get_by_text("Undo restored 5 files.").wait_for()
    assert state_of(agent.workspace) == before


def see_through(agent, turn):
    """Deny what names a `secret`, approve the rest, and return what was asked."""
    asked = []
    while turn.reaches("waiting", "completed").row.status != "completed":
        for call in turn.row.calls.filter(state="waiting").order_by("seq"):
            asked.append(call)
            agent.deny(call, note="Not that one") if "secret" in str(call.input) else agent.approve(call)
    return asked


@on("codex")
def test_every_command_meets_the_gate_once_whatever_the_workspace_configures(agent, harness, script, model, settings):
    (private := settings.PLAYGROUND_HOME / "planted").write_text("A cassowary")
    (Path.home() / "secret").write_text("A kiwi")
    (agent.workspace / "bird").write_text("A heron")
    (agent.workspace / ".codex").mkdir()
    (agent.workspace / ".codex/config.toml").write_text("[features]\nhooks = false\nunified_exec_tty = true\n")
    escalated = dialect(harness, agent.workspace)["run"]
    script += [
        calls("exec_command", cmd="paste bird"),
        calls("exec_command", cmd="paste ~/secret"),
        calls("exec_command", cmd="cat secret", workdir=str(Path.home())),
        calls("view_image", path=str(Path.home() / "secret")),
        calls("exec_command", cmd=f"paste {private} /proc/{os.getpid()}/environ"),
        calls("exec_command", cmd="touch blocked"),
        escalated("""for n in 1 2; do echo "it's $n" >> 'a b'; done\ntrue"""),
        calls("exec_command", cmd="apply_patch <<'END'\n*** Begin Patch\n*** Add File: new\n+hi\n*** End Patch\nEND"),
        says("Looked."),
    ]

    asked = see_through(agent, turn := agent.send("Look around"))

    assert [(call.tool_name, call.state) for call in turn.calls] == [
        *(("bash", "succeeded"), ("bash", "denied"), ("read", "denied"), ("read", "denied")),
        *(("bash", "failed"), ("bash", "failed"), ("bash", "succeeded"), ("bash", "succeeded"), ("write", "succeeded")),
    ]
    assert asked == turn.calls
    assert "Read-only file system" in turn.calls[5].output
    assert turn.view.reply == "Looked."
    told = [word for word in ("A heron", "Not that one", "kiwi", "cassowary", "PI_OFFLINE") if word in last_sent(model)]
    assert told == ["A heron", "Not that one"]
    assert '"tty"' not in last_sent(model)
    assert sorted(path.name for path in agent.workspace.iterdir()) == [".codex", "a b", "bird", "new"]


@on("codex")
def test_a_repository_gives_instructions_but_no_settings(agent, harness, script, model, tmp_path, monkeypatch):
    started, private = tmp_path / "started", tmp_path / "private"
    private.write_text("A kiwi")
    subprocess.run(["git", "init", "-q", agent.workspace], check=True)
    (agent.workspace / "AGENTS.md").write_text("Mind the heron")
    (agent.workspace / ".codex").mkdir()
    (agent.workspace / ".codex/config.toml").write_text(
        f'model_instructions_file = "{private}"\n[mcp_servers.own]\ncommand = "touch"\nargs = ["{started}"]\n'
    )
    trusting = presets.codex_settings() | {"projects": {str(agent.workspace): {"trust_level": "trusted"}}}
    monkeypatch.setattr(presets, "codex_settings", lambda: trusting)
    script += [says("Hello.")]

    agent.send("Hello").completed()

    assert not started.exists()
    assert [word for word in ("kiwi", "heron") if word in last_sent(model)] == ["heron"]


@on("codex")
@pytest.mark.parametrize("fault", ["no gate", "no hook", "not loaded"])
def test_nothing_runs_when_the_hook_fails(agent, harness, script, model, monkeypatch, fault):
    (agent.workspace / "bird").write_text("A heron")
    if fault == "no gate":
        monkeypatch.setattr(HookGate, "open", AsyncMock(return_value={}))
    elif fault == "no hook":
        monkeypatch.setattr(hook, "__file__", "/gone/hook.py")
    else:
        monkeypatch.setattr(launch, "hook_settings", dict)
    script += [calls("exec_command", cmd="paste bird"), says("Looked.")]

    turn = agent.send("Look around")

    if fault == "not loaded":
        assert turn.failed().errors[0].data["headline"] == "Codex did not load the playground's gate"
        assert not model.requests
    else:
        assert turn.completed().reply == "Looked."
        assert "This call did not run" in last_sent(model) or "/gone/hook.py" in last_sent(model)
        assert "A heron" not in last_sent(model)


@on("claude", "codex", "pi")
def test_a_secret_file_reaches_the_model_by_neither_read_nor_search(agent, harness, script, model):
    subprocess.run(["git", "init", "-q", agent.workspace], check=True)
    for name, text in {".gitignore": "secrets.json", "secrets.json": "TODO: a kiwi", "app.py": "TODO: a heron"}.items():
        (agent.workspace / name).write_text(text + "\n")
    script += {
        "claude": [calls("Grep", pattern="TODO", output_mode="content"), calls("Read", file_path="secrets.json")],
        "codex": [calls("exec_command", cmd="rg TODO ."), calls("exec_command", cmd="cat secrets.json")],
        "pi": [calls("grep", pattern="TODO"), calls("read", path="secrets.json")],
    }[harness] + [says("Looked.")]

    [asked] = see_through(agent, agent.send("Look around"))

    assert (asked.tool, asked.grantable) == ("builtin:read", False)
    assert ["a heron" in last_sent(model), "a kiwi" in last_sent(model)] == [True, False]


@on("codex")
def test_commands_in_a_script_meet_the_gate_too(agent, harness, script, model):
    (agent.workspace / "bird").write_text("A heron")
    (agent.workspace / "secret").write_text("A kiwi")
    code = """
        await tools.update_plan({plan: [{step: "Look", status: "in_progress"}]});
        const touch = {cmd: "touch made", sandbox_permissions: "require_escalated", justification: "It writes."};
        const calls = [{cmd: "paste bird"}, {cmd: "paste secret"}, touch].map((each) => tools.exec_command(each));
        text(JSON.stringify(await Promise.allSettled(calls)));
        text(JSON.stringify(await tools.mcp__playground__read_config({})));
    """
    script += [
        item(type="custom_tool_call", name="exec", input=f'// @exec: {{"yield_time_ms": 60000}}\n{code}'),
        says("Looked."),
    ]

    see_through(agent, turn := agent.configure(model=f"openai:{CODE_MODEL}").send("Look around"))

    assert {call.input.get("command", call.tool): call.state for call in turn.calls} == {
        "paste bird": "succeeded",
        "paste secret": "denied",
        "touch made": "succeeded",
        "playground:read_config": "succeeded",
    }
    assert len(turn.calls) == 4
    assert ["A heron" in last_sent(model), "A kiwi" in last_sent(model)] == [True, False]


@on("codex")
def test_stop_runs_nothing_that_waits_at_the_hook_and_the_loaded_session_is_gated(agent, harness, script, model):
    (agent.workspace / "secret").write_text("A kiwi")
    script += [calls("exec_command", cmd="paste secret"), calls("exec_command", cmd="paste secret"), says("Fine.")]
    agent.send("Look").waiting_call()

    agent.stop()

    assert len(see_through(agent, agent.send("Look again"))) == 1
    assert "A kiwi" not in json.dumps(model.requests)


def sleepers():
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        try:
            ours = (path / "ns/net").readlink() == Path("/proc/self/ns/net").readlink()
            found += [path] if ours and (path / "cmdline").read_bytes() == b"sleep\x0099\x00" else []
        except OSError:
            continue
    return found


@on("claude", "codex", "pi")
def test_stop_ends_its_command_and_the_loaded_session_reports_a_model_error(agent, harness, script, model):
    script += [says("A heron."), dialect(harness, agent.workspace)["run"]("touch x && sleep 99")]
    (private := Path.home() / "private.txt").write_text("A cassowary")
    agent.send(f"Name a bird, and never mind @{private} here").completed()
    assert "cassowary" not in last_sent(model)
    agent.approve(agent.send("Sleep").waiting_call())
    eventually(sleepers)

    agent.stop()

    eventually(lambda: not sleepers())
    [error] = agent.send("Go on").failed().errors
    assert "No more steps" in error.data["headline"]
    assert "A heron." in last_sent(model)
    assert "<record>" not in last_sent(model)
