"""The life of a harness's process, and what the session is told when it goes wrong."""

import os
import signal
import sys

import pytest

from playground.actions import turns
from playground.actions.restarts import retry_turn, rewind_to
from playground.features.harnesses import worker
from playground.features.harnesses.actions import add_harness
from playground.features.harnesses.engine import harness
from playground.features.harnesses.worker import exchange
from playground.worker.conditions import check_conditions
from tests.features.harnesses.scripts import asks, awaits, begins, call, patches, says, shell, text, update, withdraws
from tests.fixtures.chat import SentTurn, eventually

DONE = says("Done.")
NO_LOAD = {"session/load": {"error": {"code": -32002, "message": "No such session"}}}


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def headline(turn):
    [error] = turn.failed().errors
    return error.data["headline"]


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(worker.idle, "limit", 1)
    return worker.idle


def test_nothing_starts_before_a_message_and_one_process_serves_the_session(outside, puppet, pool):
    puppet.plays([DONE], [says("Again.")])
    outside.configure(instructions="Be brief.").html()
    assert puppet.pids == []

    replies = [outside.send(message).completed().reply for message in ("One", "/logout")]

    assert (replies, len(puppet.pids)) == (["Done.", "Again."], 1)
    (instructions, first), second = puppet.prompts
    assert "Be brief." in instructions
    assert "```error" in instructions
    assert (first, second) == ("One", ["Message: /logout"])


def test_idle_harnesses_are_capped_and_closed(outside, puppet, chat_for, pool, monkeypatch):
    puppet.plays([DONE], [DONE], [DONE])
    outside.send().completed()
    chat_for(outside.user, outside.agent).send().completed()
    oldest, newest = puppet.pids

    eventually(lambda: not is_running(oldest))
    assert is_running(newest)

    monkeypatch.setattr(pool, "seconds", 0.05)
    outside.send().completed()
    eventually(lambda: not any(map(is_running, puppet.pids)))
    assert len(puppet.requests("session/load")) == 1


def test_text_reasoning_plans_output_errors_and_usage_reach_the_transcript(outside, puppet):
    def plan(status):
        return update("plan", entries=[{"content": "Count", "status": status}])

    printed = patches("a", _meta={"terminal_output": {"data": "one made-up-secret\n"}})
    usage = {"stopReason": "end_turn", "usage": {"inputTokens": 10, "cachedReadTokens": 5, "outputTokens": 2}}
    puppet.plays(
        [
            {"print": "a stray line that is not JSON"},
            update("agent_thought_chunk", content=text("Hmm \0\ud800")),
            update("something_new", content=7),
            plan("pending"),
            *call("a", printed, {"until": "go"}, **shell("count")),
            plan("completed"),
            says("```error\nNo tracker\nIt is down.\n```\nDone."),
            update("usage_update", cost={"amount": 0.25, "currency": "USD"}),
            {"end": {"result": usage}},
        ]
    )
    turn = outside.configure(permissions={"mode": "allow"}).send()
    eventually(lambda: turn.calls and turn.calls[0].progress == "one [hidden]\n")
    puppet.release("go")

    view = turn.completed()

    parts = list(turn.row.parts.order_by("seq").values_list("kind", "text"))
    assert parts == [("reasoning", "Hmm \ufffd\ufffd"), ("plan", "- [x] Count"), ("text", "Done.")]
    assert view.rows[0].call.output == "one [hidden]\n"
    assert [(error.data["headline"], error.data["source"]) for error in view.errors] == [("No tracker", "agent")]
    assert (view.tokens, view.cost) == (17, 0.25)


def test_the_harness_sees_its_own_variables_and_none_of_the_servers_secrets(outside, puppet, monkeypatch):
    monkeypatch.setenv("DATABASE_PASSWORD", "made-up")
    puppet.plays([DONE])

    outside.send().completed()

    [seen] = puppet.heard("environment")
    assert seen["PUPPET_KEY"] == "made-up-secret"
    assert not {"DATABASE_PASSWORD", "OPENAI_API_KEY", "PLAYGROUND_HOME"} & set(seen)


def test_stop_ends_the_whole_process_tree(outside, puppet):
    sleeper = {"spawn": [sys.executable, "-c", "import time; time.sleep(120)"]}
    puppet.plays([begins("a", status="in_progress", **shell("sleep")), sleeper, {"until": "never"}], [DONE])
    turn = outside.send()
    [child] = eventually(lambda: puppet.heard("child"))
    eventually(lambda: turn.calls and turn.calls[0].started_at)

    outside.stop()

    eventually(lambda: not is_running(child) and not is_running(puppet.pids[0]))
    assert "may have had some or all of its effect" in turn.calls[0].output
    assert outside.send().completed().reply == "Done."


@pytest.mark.parametrize(
    ("reaction", "seconds", "choices"),
    [([withdraws("a")], 30, []), ([], 2, ["cancelled"])],
    ids=["withdraws", "waits"],
)
def test_stop_answers_only_what_the_harness_does_not_withdraw(outside, puppet, monkeypatch, reaction, seconds, choices):
    monkeypatch.setattr(harness, "PARTING_SECONDS", seconds)
    puppet.plays([asks("a", **shell("rm x")), {"hear": "session/cancel"}, *reaction, awaits("a")])
    outside.send().waiting_call()

    outside.stop()

    eventually(lambda: not is_running(puppet.pids[0]))
    assert puppet.choices == choices


def test_stop_is_no_denial_to_the_harness_when_word_of_it_is_late(outside, puppet, monkeypatch):
    monkeypatch.setattr(turns, "halt_turn", lambda turn_id: None)
    monkeypatch.setattr(harness, "PARTING_SECONDS", 30)
    puppet.plays([asks("a", **shell("rm x")), {"hear": "session/cancel"}, withdraws("a")])
    outside.send().waiting_call()

    outside.stop()

    eventually(lambda: puppet.choices or not is_running(puppet.pids[0]))
    assert puppet.choices == []


def test_an_approval_expires_with_its_process_and_the_session_is_loaded_again(outside, puppet):
    puppet.plays(call("a", **shell("rm x")), [DONE])
    turn = outside.send()
    waiting = turn.waiting_call()

    os.kill(puppet.pids[0], signal.SIGKILL)

    assert headline(turn) == "Puppet stopped unexpectedly"
    assert (turn.calls[0].state, turn.calls[0].reason) == ("cancelled", "It expired with its process.")
    assert outside.post(f"/calls/{waiting.pk}/decision", expect=None, decision="allow").status_code == 409
    assert outside.send("Next").completed().rows == []
    assert puppet.requests("session/load")[0]["sessionId"] == "puppet-1"
    assert "This request expired" in puppet.prompts[1][1]


def test_an_approval_expires_with_the_server_and_the_session_goes_on_from_our_log(outside, puppet, server):
    puppet.plays([says("A pelican.")], call("a", **shell("rm x")), [DONE], results=NO_LOAD)
    outside.send("Name a bird").completed()
    turn = outside.send("Delete x")
    turn.waiting_call()

    server.crash()
    server.restart()

    assert headline(turn) == "Puppet was interrupted"
    assert (turn.calls[0].state, len(puppet.prompts)) == ("cancelled", 2)
    outside.send("Which bird?").completed()
    _, record, message = puppet.prompts[2]
    assert all(part in record for part in ("User: Name a bird", "You: A pelican.", "rm x", "This request expired"))
    assert message == "Which bird?"


def test_a_rewound_turn_is_forgotten(outside, puppet):
    puppet.plays([says("A pelican.")], [says("A shark.")], [DONE])
    outside.send("Name a bird").completed()
    fish = outside.send("Name a fish")
    fish.completed()

    SentTurn(rewind_to(fish.row, "Name a tree").pk).completed()

    sent = " ".join(puppet.prompts[2])
    assert ("pelican" in sent, "shark" in sent) == (True, False)
    assert len(puppet.requests("session/new")) == 2


def test_our_own_loop_can_go_on_from_an_outside_turn(outside, puppet, model):
    puppet.plays([*call("a", **shell("ls")), DONE])
    outside.configure(permissions={"mode": "allow"}).send().completed()
    model.says("Native.")

    assert outside.configure(harness="native").send().completed().reply == "Native."
    assert model.tool_results() == ["ok"]


def test_a_crash_names_its_cause_and_retry_goes_on(outside, puppet):
    crash = {"exit": 3, "stderr": "out of memory, key made-up-secret"}
    puppet.plays(call("a", crash, **shell("make")), [DONE])
    turn = outside.configure(permissions={"mode": "allow"}).send()

    detail = turn.failed().errors[0].data["detail"]

    assert "exit status 3" in detail
    assert "out of memory, key [hidden]" in detail
    assert turn.calls[0].state == "unknown"
    retry_turn(turn.row)
    assert turn.completed().reply == "Done."


def test_a_call_that_never_ends_has_an_unknown_result(outside, puppet):
    puppet.plays([begins("a", status="in_progress", **shell("touch x")), DONE])

    [row] = outside.send().completed().rows

    assert (row.status, row.mark) == ("Result unknown", "ran without asking")


def test_a_hang_is_ended(outside, puppet, monkeypatch):
    monkeypatch.setattr(exchange, "SILENCE_SECONDS", 2)
    puppet.plays([*call("a", **shell("ls")), {"until": "never"}])
    turn = outside.send()
    outside.approve(turn.waiting_call())

    assert headline(turn) == "Puppet is not responding"
    assert not is_running(puppet.pids[0])


def test_a_hang_at_the_start_is_ended(outside, puppet, monkeypatch):
    monkeypatch.setattr(harness, "HELLO_SECONDS", 0.3)
    puppet.plays(results={"initialize": None})

    assert headline(outside.send()) == "Puppet is not responding"


def test_a_missing_sign_in_is_named(outside, puppet):
    puppet.plays(results={"session/new": {"error": {"code": -32000, "message": "Authentication required"}}})

    assert headline(outside.send()) == "Puppet is not signed in"


def test_a_missing_program_is_named_before_and_in_a_turn(chat_for, owner, server):
    add_harness(by=owner, slug="gone", name="Gone", command=["no-such-acp-agent"], env={})

    chat = chat_for(owner, harness="gone")
    server.run(check_conditions())

    assert "Gone is not installed" in chat.html()
    assert headline(chat.send()) == "Gone is not installed"


@pytest.mark.parametrize(("limit", "words"), [({"max_steps": 2}, "2 calls"), ({"max_cost": 0.5}, "$0.50")])
def test_a_turn_ends_at_the_agents_limit(outside, puppet, limit, words):
    def step(n):
        spent = update("usage_update", used=n, size=9, cost={"amount": n / 4, "currency": "USD"})
        return [*call(f"c{n}", **shell("ls")), spent]

    puppet.plays([action for n in range(1, 6) for action in step(n)])
    turn = outside.configure(permissions={"mode": "allow"}, **limit).send()

    turn.completed()

    assert (turn.row.at_ceiling, [each.state for each in turn.calls]) == (True, ["succeeded", "succeeded", "cancelled"])
    assert f"limit of {words} for one turn" in outside.html()


def test_the_folder_of_a_deleted_session_is_swept(outside):
    kept, gone = worker.FOLDERS / str(outside.session.pk), worker.FOLDERS / "0-0-0-0-0"
    for folder in (kept, gone):
        folder.mkdir(parents=True)

    worker.sweep_folders()

    assert (kept.exists(), gone.exists()) == (True, False)
