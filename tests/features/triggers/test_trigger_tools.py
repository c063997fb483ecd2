import json

import pytest
from django.utils import timezone

from playground.actions.calls import expire_late_results
from playground.features.triggers.actions.setup import remove_trigger, set_paused
from playground.features.triggers.models import Trigger
from playground.models.calls import ToolCall
from playground.models.sessions import Turn
from tests.fixtures.chat import eventually


@pytest.fixture
def chat(chat):
    return chat.configure(toolsets=["platform"], permissions={"mode": "allow"})


def suspended(chat, model):
    model.calls("test_subscription", name="Triage").says("Done.")
    turn = chat.send()
    eventually(lambda: turn.row.suspended)
    return turn


def test_an_agent_manages_its_triggers_and_never_sees_a_secret(chat, model):
    calls = [
        ("create_schedule", {"name": "Daily", "cron": "0 9 1 1 *", "timezone": "Europe/Paris", "message": "Go"}),
        ("pause_schedule", {"name": "Daily"}),
        ("resume_schedule", {"name": "Daily"}),
        ("list_schedules", {}),
        ("remove_schedule", {"name": "Daily"}),
        ("create_subscription", {"name": "Issues", "message": "Go", "events": ["issues"]}),
        ("pause_subscription", {"name": "Issues"}),
        ("list_subscriptions", {}),
        ("discover_triggers", {"query": "a new pull request"}),
    ]
    for call in calls:
        model.calls_many(call)
    model.says("Done.")

    rows = chat.send().completed().rows

    assert [row.call.state for row in rows] == ["succeeded"] * len(calls)
    assert json.loads(rows[3].call.output)["schedules"][0]["next_runs"][0].endswith("09:00 CET")
    assert json.loads(rows[-1].call.output)["kinds"][0]["kind"] == "GitHub webhook"
    left = Trigger.objects.get(removed_at=None)
    assert (left.name, left.paused) == ("Issues", True)
    assert left.secret.reveal().removeprefix("whsec_") not in str(model.requests) + chat.html("build")


def test_another_agents_trigger_is_out_of_reach(hook, chat_for, owner, model):
    other = chat_for(owner, toolsets=["platform"], permissions={"mode": "allow"})
    model.calls("remove_subscription", name=str(hook.pk)).says("Done.")

    assert "list_subscriptions" in other.send().completed().rows[0].call.output
    assert Trigger.objects.get().removed_at is None


def test_resuming_a_trigger_that_is_pinned_to_a_looser_revision_always_asks(chat, hook, model):
    set_paused(hook, paused=True)
    chat.configure(permissions={"mode": "ask", "rules": {"playground:*": "allow"}})
    model.calls("resume_subscription", name="Triage").says("Done.")

    turn = chat.send()
    call = turn.waiting_call()

    assert (call.basis, call.grantable) == ("always_asks", False)
    assert "-ask\n+allow" in call.preview["diff"]
    dock = chat.html("chat").partition('class="proposal"')[2]
    assert ("Triage" in dock, "Whole input" in dock) == (True, False)
    chat.approve(call)
    assert turn.completed().rows[0].sentence == "Resumed a trigger"


def test_a_test_takes_one_real_event_across_a_restart_and_runs_no_agent(chat, hook, sender, model, server):
    turn = suspended(chat, model)
    server.crash()
    server.restart()

    reply = sender.standard({"text": "x" * 20_000 + "the end"}).json()

    assert (reply["status"], turn.completed().rows[0].sentence) == ("tested", "Tested a trigger")
    assert Turn.objects.count() == 1
    assert "offset=20000" in model.tool_results()[0]
    model.calls("list_deliveries").calls("list_deliveries", delivery=reply["delivery"], offset=20_000).says("Read.")
    listed, rest = chat.send().completed().rows
    assert listed.summary == "1 delivery"
    assert "the end" in rest.call.output
    assert "outside sender" in rest.call.output


@pytest.mark.parametrize("ending", ["time", "removal", "stop"])
def test_a_test_that_has_ended_takes_no_event(chat, hook, sender, model, ending):
    turn = suspended(chat, model)

    if ending == "time":
        ToolCall.objects.update(result_due_at=timezone.now())
        expire_late_results()
    else:
        remove_trigger(hook) if ending == "removal" else chat.stop()

    assert turn.reaches("completed", "stopped").calls[0].state == ("cancelled" if ending == "stop" else "failed")
    assert sender.standard({}).json().get("status") == (None if ending == "removal" else "started")
