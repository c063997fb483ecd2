"""Started only by `test_adapters.py`, inside its namespace."""

import fcntl
import json
import os
import socket
import struct
from pathlib import Path

import pytest

from tests.fixtures.chat import eventually
from tests.harnesses.real.dialects import MODELS, dialect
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


@pytest.fixture
def script(model, monkeypatch):
    """The steps of the model. A request with no tools is a harness asking for a title, and takes none of them."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.origin)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-made-up")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    steps = []
    model.always(
        lambda body: (steps.pop(0) if steps else fails(400, "No more steps")) if body.get("tools") else "Title"
    )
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
    return json.dumps([body for body in model.requests if body.get("tools")][-1])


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
    assert "+x = 2" in edit.preview["diff"]
    assert "Pong." in last_sent(model)
    assert sorted(path.name for path in agent.workspace.iterdir()) == ["app.py", "one", "three", "two"]
    assert (agent.workspace / "app.py").read_text() == "x = 2  # TODO\n"


@on("codex")
def test_its_unasked_commands_stay_in_its_sandbox_and_see_nothing_of_ours(agent, harness, script, model, settings):
    (private := settings.PLAYGROUND_HOME / "planted").write_text("A cassowary")
    (agent.workspace / "bird").write_text("A heron")
    commands = (f"paste {private}", f"paste /proc/{os.getpid()}/environ", "paste bird", "touch made")
    script += [*(calls("exec_command", cmd=command) for command in commands), says("Looked.")]

    rows = agent.send("Look around").completed().rows

    assert {row.mark for row in rows} == {"ran without asking"}
    assert [word in last_sent(model) for word in ("A heron", "cassowary", "PI_OFFLINE")] == [True, False, False]
    assert not (agent.workspace / "made").exists()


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
