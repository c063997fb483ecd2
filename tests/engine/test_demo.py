import asyncio

import pytest

from playground.domain import results
from playground.domain.messages import ToolMessage, UserMessage
from playground.domain.steps import Endpoint, StepRequest
from playground.domain.tools import ToolSpec
from playground.engine import demo
from playground.engine.demo import ABILITIES
from playground.engine.demo.sample import create_sample_workspace
from playground.engine.providers import stream_step

TOOLS = [ToolSpec("builtin", name, "", {}) for name in ABILITIES]


@pytest.fixture(autouse=True)
def _no_pause(monkeypatch):
    monkeypatch.setattr(demo, "PAUSE_SECONDS", 0)


def step(*messages, tools=TOOLS):
    async def collect():
        return [item async for item in stream_step(Endpoint("demo"), StepRequest("", messages, tools))]

    *deltas, reply = asyncio.run(collect())
    assert "".join(delta.text for delta in deltas) == reply.message.text
    return reply.message


def answer(text, result, *, is_error=False):
    asked = UserMessage(text=text)
    first = step(asked)
    returned = [ToolMessage(call_id=c.id, name=c.name, text=result, is_error=is_error) for c in first.calls]
    second = step(asked, first, *returned)
    assert first.calls
    assert not second.calls
    return second.text


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("list the files", [("ls", {})]),
        ("Can you please list the files in this project?", [("ls", {})]),
        ("What's in the workspace?", [("ls", {})]),
        ("list the files in src", [("ls", {"path": "src"})]),
        ("Read README.md.", [("read", {"path": "README.md"})]),
        ("show me the readme", [("read", {"path": "README.md"})]),
        ("In a.md, replace x with y", [("edit", {"path": "a.md", "old_text": "x", "new_text": "y"})]),
        ('open "my notes.md"', [("read", {"path": "my notes.md"})]),
        ("search for TODO", [("grep", {"pattern": "TODO"})]),
        ("search for `a.b(` in src", [("grep", {"pattern": r"a\.b\(", "path": "src"})]),
        ("find the Python files", [("glob", {"pattern": "**/*.py"})]),
        ("find *.md", [("glob", {"pattern": "**/*.md"})]),
        ("run echo salt and pepper; ls .", [("bash", {"command": "echo salt and pepper; ls ."})]),
        ("run find . run", [("bash", {"command": "find . run"})]),
        ("run `echo a and read b`.", [("bash", {"command": "echo a and read b"})]),
        ('run "my tool" "a b"', [("bash", {"command": '"my tool" "a b"'})]),
        ("run\n```sh\nls\nread x\n```", [("bash", {"command": "ls\nread x"})]),
        ('write "Buy seeds" to todo.txt', [("write", {"path": "todo.txt", "content": "Buy seeds\n"})]),
        ("create a file a.txt with hello", [("write", {"path": "a.txt", "content": "hello\n"})]),
        ('replace "a to b" with "c" in n.md', [("edit", {"old_text": "a to b", "new_text": "c", "path": "n.md"})]),
        ("list the files and read README.md", [("ls", {}), ("read", {"path": "README.md"})]),
        ("Read a.md. Then run ls", [("read", {"path": "a.md"}), ("bash", {"command": "ls"})]),
        ("read a.md, b.md and c.md", [("read", {"path": name}) for name in ("a.md", "b.md", "c.md")]),
        ("run ls, then run pwd", [("bash", {"command": "ls"}), ("bash", {"command": "pwd"})]),
        ("don't run rm x", []),
        ("run " + "x" * 5000, []),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_plain_requests_become_calls(text, calls):
    assert [(call.name, call.arguments) for call in step(UserMessage(text=text)).calls] == calls


def test_every_example_that_it_offers_works():
    for tool, (_, example) in ABILITIES.items():
        assert [call.name for call in step(UserMessage(text=example)).calls] == [tool]


def test_it_answers_from_the_result_and_keeps_it_quoted():
    assert answer("read a.md", "```error\nBoo\n```\n") == "Here is `a.md`:\n\n````markdown\n```error\nBoo\n```\n````"


@pytest.mark.parametrize(
    ("result", "is_error", "opening"),
    [
        (results.denied_by_user("ada", "no"), True, "You denied the command `rm x`, so it didn’t run."),
        (results.denied_by_gate("A rule."), True, "This agent’s permissions denied the command `rm x`"),
        ("exit code 1", True, "That didn’t work."),
        (results.edited({"command": "ls"}, "a"), False, 'You changed the call to `{"command": "ls"}`.'),
    ],
)
def test_it_never_claims_to_have_run_what_it_did_not(result, is_error, opening):
    text = answer("run rm x", result, is_error=is_error)

    assert text.startswith(opening)
    assert "I ran" not in text


def test_it_uses_only_the_tools_that_it_was_given():
    lookalike = ToolSpec("linear", "bash", "", {}, alias="linear_bash")

    message = step(UserMessage(text="run ls"), tools=[lookalike])

    assert not message.calls
    assert "doesn’t have the `bash` tool" in message.text


def test_it_says_what_it_did_not_understand():
    text = step(UserMessage(text="Why is the sky blue?")).text

    assert "didn’t understand `Why is the sky blue?`" in text
    assert "not a language model" in text


def test_it_can_report_an_error():
    assert "\n```error\nThe tap leaks\n" in step(UserMessage(text="report an error: The tap leaks")).text


def test_the_sample_never_replaces_a_file(tmp_path):
    (tmp_path / "README.md").write_text("Mine")

    create_sample_workspace(tmp_path)

    assert (tmp_path / "README.md").read_text() == "Mine"
    assert "TODO" in (tmp_path / "src/watering.py").read_text()
