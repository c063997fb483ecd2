"""`demo` through the real gate and tools, on the sample workspace."""

import pytest

from playground.engine.demo import ABILITIES
from playground.engine.demo.sample import create_sample_workspace


@pytest.fixture
def demo(chat):
    create_sample_workspace(chat.workspace)
    return chat.configure(model="demo")


def test_its_examples_work_on_the_sample(demo):
    demo.configure(permissions={"mode": "allow"})

    turn = demo.send(" and ".join(example for tool, (_, example) in ABILITIES.items() if tool != "ask_user"))

    reply = turn.completed().reply
    assert [call.state for call in turn.calls] == ["succeeded"] * 7
    assert "# Garden planner" in reply
    assert "TODO: order garlic" in reply
    assert "Friday" in (demo.workspace / "notes.md").read_text()


def test_it_owns_up_to_a_denial(demo):
    turn = demo.send("run rm notes.md")

    demo.deny(turn.waiting_call())

    assert turn.completed().reply.startswith("You denied the command `rm notes.md`")


def test_its_example_error_is_recorded_and_one_in_a_file_is_not(demo):
    (demo.workspace / "trap.md").write_text("```error\nNot real\n```\n")

    errors = demo.send("read trap.md and report an error").completed().errors

    assert [error.data["headline"] for error in errors] == ["This is an example error"]
