"""What the three real adapters sent, played to the product."""

import pytest

from playground.actions.accounts import create_token
from tests.features.harnesses.scripts import recorded
from tests.fixtures.chat import eventually

TIDYING = [
    ("builtin:bash", "Ran a command", "echo hello && wc -l README.md"),
    ("builtin:read", "Read a file", "README.md"),
    ("builtin:grep", "Searched files", "TODO"),
    ("builtin:read", "Read a file", "app.py"),
    ("builtin:write", "Wrote a file", "notes.txt"),
    ("builtin:edit", "Edited a file", "app.py"),
    ("builtin:bash", "Ran a command", "touch made.txt"),
    ("builtin:bash", "Running a command", "rm old.txt"),
]
TESTING = [
    ("playground:test_run", "Tested the agent"),
    ("playground:read_config", "Read the agent's setup"),
    ("playground:test_run", "Testing the agent failed"),
    ("builtin:read", "Reading a file failed"),
    ("builtin:bash", "Running a command failed"),
]


def see_through(chat, turn):
    """Decide as the recorded user did, and return the calls as they stood in the dock."""
    asked = []
    while turn.reaches("waiting", "completed").row.status != "completed":
        for call in turn.row.calls.filter(state="waiting").order_by("seq"):
            asked.append(call)
            (chat.deny if call.input.get("command") == "rm old.txt" else chat.approve)(call)
    return asked


@pytest.mark.parametrize(
    "name", ["claude-tools", "codex-tools", "codex-tools-rules", "codex-tools-codemode", "pi-tools"]
)
def test_the_same_work_reads_the_same_on_every_harness(outside, puppet, name):
    puppet.follows(recorded(name))

    asked = see_through(outside, first := outside.send())
    see_through(outside, second := outside.send())

    rows = first.view.rows
    assert [(row.call.tool, row.sentence, row.detail) for row in rows[1:]] == TIDYING
    assert rows[1].call.output.strip() == "hello\n3 README.md"
    assert (rows[-1].call.state, rows[-1].status) == ("denied", "Denied")
    assert [(row.call.tool, row.sentence) for row in second.view.rows] == TESTING
    assert second.calls[0].input == {"message": "hello"}
    assert not first.view.errors
    assert not any("always" in choice or "session" in choice for choice in puppet.choices)
    # Reads within the workspace never reach the dock, and an edit shows its diff there.
    assert not {"builtin:read", "builtin:grep"} & {call.tool for call in asked}
    edit = next(call for call in asked if call.tool == "builtin:edit")
    assert any(line[0] == "+" and '"hello"' in line for line in edit.preview["diff"].splitlines())
    assert all(call.grantable and call.schema is None for call in asked)


@pytest.mark.parametrize(("name", "unasked"), [("codex-tools", 5), ("codex-tools-rules", 0), ("pi-tools-stock", 9)])
def test_a_call_that_never_asked_is_marked(outside, puppet, name, unasked):
    puppet.follows(recorded(name))

    see_through(outside, turn := outside.send())

    assert [row.mark for row in turn.view.rows] == ["ran without asking"] * unasked + [""] * (9 - unasked)


def test_the_page_explains_a_denial_that_ends_the_turn(outside, puppet):
    puppet.follows(recorded("codex-tools"))

    see_through(outside, turn := outside.send())

    assert "Puppet ends its turn when a call is denied" in outside.html()
    assert turn.view.tokens == 1080


@pytest.mark.parametrize("name", ["claude-parallel", "codex-parallel", "pi-parallel"])
def test_calls_side_by_side_keep_a_row_each(outside, puppet, name):
    puppet.follows(recorded(name))

    asked = see_through(outside, turn := outside.send())

    assert sorted(str(call.input.get("command", call.tool)) for call in asked) == [
        "playground:test_run",
        "touch a.txt",
        "touch b.txt",
    ]
    assert [call.state for call in turn.calls] == ["succeeded"] * 3


def test_two_open_requests_reach_the_dock_together_and_one_grant_answers_both(outside, puppet):
    puppet.follows(recorded("codex-parallel"))
    turn = outside.send()
    eventually(lambda: len(turn.waiting_calls()) == 2)

    outside.approve(turn.waiting_call(), always="on")

    eventually(lambda: puppet.choices == ["allow_once", "allow_once"])


def test_a_read_beyond_the_workspace_that_never_asked_is_marked(outside, puppet):
    puppet.follows(recorded("codex-outside"))

    [row] = outside.send().completed().rows

    assert (row.sentence, row.detail, row.mark) == ("Read a file", "outside.txt", "ran without asking")


@pytest.mark.parametrize(
    ("name", "skip", "headline"),
    [
        ("claude-error", 1, "Puppet failed: API Error: 400 scripted model failure"),
        ("codex-error", 1, "Puppet failed: scripted model failure"),
        ("pi-error", 0, "Puppet ended the turn without a reply"),
    ],
)
def test_a_model_error_is_a_red_row_and_the_session_goes_on(outside, puppet, name, skip, headline):
    script = recorded(name)
    puppet.follows(script | {"turns": script["turns"][skip:]})

    [error] = outside.send().failed().errors

    assert (error.data["headline"], error.data["source"]) == (headline, "system")
    assert outside.send().completed().reply == "Hello."


def test_an_outside_turn_can_be_inspected_and_shared(outside, puppet, client):
    puppet.follows(recorded("codex-outside"))
    (turn := outside.send("Read the other file")).completed()
    token = {"Authorization": f"Bearer {create_token(outside.user)}"}

    share = client.post(f"/api/turns/{turn.pk}/shares", {}, "application/json", headers=token).json()

    shared = client.get(share["url"]).content.decode()
    assert "Read a file" in shared
    assert "ran without asking" in shared.lower()
    assert "Read a file" in outside.client.get(f"/turns/{turn.pk}/inspect").content.decode()
    assert "Read the other file" in outside.client.get(f"/steps/{turn.row.steps.get().pk}").content.decode()
