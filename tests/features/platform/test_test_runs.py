import json
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from playground.actions.calls import expire_late_results
from playground.actions.queue import send_message
from playground.features.platform import actions
from playground.models.calls import ToolCall
from playground.models.sessions import Turn
from playground.queries.sessions import waiting_calls
from tests.fixtures.chat import SentTurn, eventually

RULES = {"playground:test_run": "allow"}


@pytest.fixture
def chat(chat):
    return chat.configure(toolsets=["platform", "files"], permissions={"rules": RULES})


def child_of(turn):
    return SentTurn(eventually(Turn.objects.filter(session__parent_call__turn=turn.pk).first).pk)


def waiting_child(chat, model):
    model.calls("test_run", message="Write it").calls("write", path="a.txt", content="a")
    turn = chat.send()
    child = child_of(turn).reaches("waiting")
    eventually(lambda: turn.row.suspended and child.row.suspended)
    return turn, child


def test_a_childs_approval_is_in_the_parents_dock_and_both_survive_a_restart(chat, model, server):
    turn, child = waiting_child(chat, model)
    server.crash()
    server.restart()
    model.says("Written.").says("It works.")

    chat.approve(waiting_calls(chat.session).get())

    (row,) = turn.completed().rows
    report = json.loads(model.tool_results()[0])
    assert (row.sentence, row.summary) == ("Tested the agent", "v2 completed")
    assert row.call.link == child.row.session.get_absolute_url()
    assert (report["reply"], report["calls"][0]["sentence"]) == ("Written.", "Wrote a file")
    assert (chat.workspace / "a.txt").exists()


def test_a_test_run_cannot_start_another(chat, model):
    model.calls("test_run").calls("test_run").says("I can't.").says("Done.")

    turn = chat.send()
    turn.completed()

    assert "1 level deep" in child_of(turn).calls[0].output
    assert Turn.objects.count() == 2


def test_stop_stops_the_child(chat, model):
    turn, child = waiting_child(chat, model)

    chat.stop()

    assert (turn.row.status, child.row.status, turn.calls[0].state) == ("stopped", "stopped", "cancelled")


def test_a_child_that_works_too_long_is_stopped(chat, model):
    model.calls("test_run", seconds=60)
    model.says_and_holds("Thinking")
    model.says("Too slow.")
    turn = chat.send()
    child = child_of(turn)
    eventually(lambda: len(model.requests) == 2)
    child.row.events.update(created_at=F("created_at") - timedelta(seconds=61))

    actions.sweep_test_runs()

    assert "limit of 60 seconds" in turn.completed().rows[0].call.output
    child.reaches("stopped")


def test_waiting_for_the_user_counts_only_towards_the_limit_on_the_whole(chat, model):
    turn, child = waiting_child(chat, model)
    model.says("Nobody came.")
    child.row.events.update(created_at=F("created_at") - timedelta(hours=1))
    actions.sweep_test_runs()
    assert child.row.status == "waiting"

    ToolCall.objects.filter(turn=turn.pk).update(result_due_at=timezone.now())
    expire_late_results()
    actions.sweep_test_runs()

    assert turn.completed().rows[0].sentence == "Testing the agent failed"
    assert child.row.status == "stopped"


def test_a_crash_between_the_childs_end_and_the_parents_waking_loses_nothing(chat, model, server, monkeypatch):
    model.calls("test_run").says("Hello.").says("It works.")
    with monkeypatch.context() as dying:
        dying.setattr(actions, "_settle", lambda call_id: None)
        turn = chat.send()
        child_of(turn).completed()
        server.crash()

    server.restart()

    assert json.loads(turn.completed().rows[0].call.output)["reply"] == "Hello."


def test_a_strict_draft_cannot_escape_through_a_test_of_the_looser_saved_setup(chat, model):
    strict = chat.agent.config
    chat.configure(permissions={"mode": "allow"})
    model.calls("test_run")

    call = SentTurn(send_message(chat.session, "Go", draft=strict).pk).waiting_call()

    assert (call.basis, call.grantable) == ("always_asks", False)
    assert "+allow" in call.preview["diff"]
