import csv
import io
import json
from datetime import timedelta

from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from playground.models.calls import KeptDecision
from playground.models.sessions import Session
from playground.queries.timeline import timeline_of


def test_the_timeline_tells_each_call_then_its_result_and_why_it_ran(chat, model):
    chat.configure(permissions={"rules": {"builtin:write": "deny"}})
    model.calls_many(("ls", {}), ("write", {"path": "a", "content": ""}), ("bash", {"command": "touch ran"}))
    model.calls("bash", command="touch ran && false").then_says("Done.")
    turn = chat.send("Go")
    chat.approve(turn.waiting_call(), always="on", **{"argument.command": "sleep 0.1"})

    timeline = timeline_of(turn.completed())

    calls = [entry for entry in timeline.entries if entry.kind == "call"]
    assert [(entry.text, [why.text for why in entry.reasons]) for entry in calls] == [
        ("Listing files", ["Allowed. The agent's mode is “allow reads”, and this tool only reads."]),
        ("Writing a file", ["Denied. The rule for builtin:write is “deny”."]),
        (
            "Running a command",
            [
                "Asked. The agent's mode is “allow reads”, and this tool may change things.",
                "owner edited the arguments and approved it",
            ],
        ),
        ("Running a command", ["Allowed. You chose to always allow this tool for this agent."]),
    ]
    results = [entry.text for entry in timeline.entries if entry.kind == "result"]
    assert results == ["Listed files", "Ran a command", "Running a command failed"]
    assert [span["kind"] for span in calls[2].spans] == ["you", "tool"]
    assert not turn.row.steps.filter(first_token_at=None).exists()
    assert timeline.totals["tool"] >= 0.1
    assert sum(timeline.totals.values()) <= timeline.seconds


def test_context_is_what_was_sent_even_after_the_agent_and_history_change(chat, model):
    model.calls("ls").then_says("Done.").then_says("Anew.")
    turn = chat.configure(instructions="Old rule.").send("Go")
    turn.completed()
    chat.configure(instructions="New rule.", toolsets=[]).post(f"/turns/{turn.pk}/rewind", text="Other")
    chat.latest().completed()
    owner = Client()
    owner.force_login(chat.user)

    stored = json.loads(owner.get(f"/steps/{turn.row.steps.latest('seq').pk}").content)

    wire = model.requests[1]
    assert (stored["revision"], stored["system"]) == (2, wire["messages"][0]["content"])
    assert [message["role"] for message in stored["messages"]] == [message["role"] for message in wire["messages"][1:]]
    assert stored["messages"][-1]["text"] == wire["messages"][-1]["content"]
    assert [tool["name"] for tool in stored["tools"]] == [tool["function"]["name"] for tool in wire["tools"]]


def test_exports_hold_the_whole_turn_and_output_cannot_leave_its_fence(chat, model, workspace):
    (workspace / "a.md").write_text("```\n# Not a heading\n")
    model.calls("read", path="a.md").then_says("Done.")
    turn = chat.send("Go")
    turn.completed()

    [record] = chat.client.get(f"{chat.url}/export.json").json()["turns"]
    text = chat.client.get(f"/turns/{turn.pk}/export.md").content.decode()

    assert (record["reply"], record["calls"][0]["sentence"], len(record["steps"])) == ("Done.", "Read a file", 2)
    assert [event["seq"] for event in record["events"]] == list(range(1, len(record["events"]) + 1))
    assert "**Read a file** 2 lines\n\n````\n```\n# Not a heading\n````" in text


def test_the_audit_lists_and_filters_decisions_and_grants_and_its_csv_keeps_text_as_text(
    chat, chat_for, model, outsider
):
    model.calls_many(("ls", {}), ("bash", {"command": "=cmd()"}), ("write", {"path": "a", "content": ""})).always("Ok.")
    turn = chat.configure(name="@agent").send()
    bash, write = turn.waiting_calls()
    chat.deny(bash, note='=HYPERLINK("x")')
    chat.approve(write, always="on")
    turn.completed()
    chat.post(f"/grants/{chat.user.grants.get().pk}/revoke")

    def lines(query="", client=chat.client):
        return list(csv.DictReader(io.StringIO(client.get(f"/audit.csv?{query}").content.decode("utf-8-sig"))))

    assert [(line["outcome"], line["by"], line["tool"]) for line in lines()] == [
        ("Grant revoked", "owner", "builtin:write"),
        ("Grant given", "owner", "builtin:write"),
        ("Allowed", "owner", "builtin:write"),
        ("Denied", "owner", "builtin:bash"),
        ("Allowed", "", "builtin:ls"),
    ]
    [denied] = lines("outcome=denied")
    assert [denied[name] for name in ("agent", "detail", "note")] == ["'@agent", "'=cmd()", '\'=HYPERLINK("x")']
    assert [len(lines(query)) for query in ("basis=mode", "tool=in:WRITE", "until=2001-01-01")] == [1, 3, 0]
    other = chat_for(outsider).client
    assert lines(client=other) == []
    assert other.get("/audit?everyone=on").status_code == 403
    assert chat.client.get("/audit?since=yesterday").status_code == 422


def test_decisions_outlive_their_session_and_its_test_runs_without_their_payloads_until_pruned(
    chat, chat_for, model, outsider
):
    model.calls_many(("bash", {"command": "echo pelican | tee said"}), ("test_run", {"message": "Ping"}))
    model.calls("ls").always("Ok.")
    turn = chat.configure(toolsets=["files", "shell", "platform"]).send()
    bash, trial = turn.waiting_calls()
    chat.deny(bash, note="No pelican")
    chat.approve(trial)
    turn.completed()

    def lines(query="", client=chat.client):
        rows = csv.DictReader(io.StringIO(client.get(f"/audit.csv?{query}").content.decode("utf-8-sig")))
        columns = ("time", "user", "agent", "outcome", "by", "tool", "sentence")
        # A command's gist comes from its input, so it goes with the session.
        return [[row[name].partition(" · ")[0] for name in columns] for row in rows]

    before = lines()
    chat.post(f"{chat.url}/delete", expect=None)

    assert not Session.objects.exists()
    assert (lines(), [line[5] for line in before]) == (before, ["builtin:ls", "playground:test_run", "builtin:bash"])
    assert [len(lines(query)) for query in ("outcome=denied", "basis=user", "tool=in:LS")] == [1, 2, 1]
    assert "Denied in person. Its session was deleted." in chat.client.get("/audit").text
    assert "pelican" not in str(list(KeptDecision.objects.values()))
    assert lines(client=chat_for(outsider).client) == []
    KeptDecision.objects.filter(tool_name="ls").update(created_at=timezone.now() - timedelta(days=31))
    call_command("prune", "--days", "30", stdout=io.StringIO())
    assert lines() == before[1:]
