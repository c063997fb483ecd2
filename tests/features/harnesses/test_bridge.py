"""Our toolsets and the agent's apps, as an outside harness reaches them."""

import json
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from playground.actions.accounts import create_token
from playground.actions.decisions import answer_call, approve_call
from playground.domain.errors import Invalid
from playground.features.apps.models import App
from tests.features.harnesses.scripts import asks, awaits, begins, call, ends, invokes, mcp_call, says
from tests.fixtures.chat import eventually
from tests.scripted import calls

DONE = says("Done.")


def lists(server, token=None):
    return {"mcp": [server, "tools/list", {}, token]}


def told(puppet):
    return [result["content"][0]["text"] for result in puppet.heard("mcp")]


@pytest.fixture
def tracker_app(outside, rough, client):
    def connect(*tools):
        server = rough(*tools)
        body = {"slug": "my-tracker", "name": "Tracker", "command": server.command}
        headers = {"Authorization": f"Bearer {create_token(outside.user)}"}
        assert client.post("/api/apps", body, "application/json", headers=headers).status_code == 201
        outside.configure(apps=["my-tracker"])
        return server

    return connect


def test_only_the_agents_own_tools_are_offered_and_only_with_its_token(outside, puppet):
    puppet.plays([lists("playground"), lists("playground", "made-up"), invokes("playground", "bash"), DONE])

    outside.send().completed()

    listed, forged, unlisted = puppet.heard("mcp")
    assert {tool["name"] for tool in listed["tools"]} == {"ask_user", "request_input"}
    assert (forged, unlisted["isError"]) == ("refused", True)


INPUT = {"title": "Bug"}
INVOKE = invokes("my-tracker", "create_issue", **INPUT)
CODEX = {"rawInput": {"server": "my-tracker", "tool": "create_issue", "arguments": INPUT}, "kind": "execute"}
PI = {
    "method": "confirm",
    "message": json.dumps({"toolCallId": "a", "toolName": "mcp__my_tracker__create_issue", "input": INPUT}),
}
WAYS = {
    "claude": mcp_call("a", "my-tracker", "create_issue", **INPUT),
    "codex": call("a", INVOKE, title="my-tracker: create_issue", _meta={"is_mcp_tool_call": True}, **CODEX),
    "pi": [asks("pi-ui-1", rawInput=PI), {"await": "pi-ui-1"}, begins("a", rawInput=INPUT), INVOKE, ends("a")],
    "named by its title": call("a", INVOKE, title="create_issue (my-tracker MCP Server)", rawInput=INPUT),
    "never asks": [begins("a", name="mcp__my-tracker__create_issue", rawInput={}), INVOKE, ends("a")],
    "frame comes late": [INVOKE, begins("a", name="mcp__my-tracker__create_issue", rawInput=INPUT), ends("a")],
    "no frame": [INVOKE],
}


@pytest.mark.parametrize("way", WAYS)
def test_an_apps_call_asks_once_is_one_row_and_has_its_native_identity(outside, puppet, tracker_app, way):
    app = tracker_app("create_issue")
    puppet.plays([*WAYS[way], DONE])
    turn = outside.send()
    waiting = turn.waiting_call()
    assert app.received() == []

    outside.approve(waiting)

    [row] = turn.completed().rows
    assert (row.call.tool, row.sentence, row.mark) == ("my-tracker:create_issue", "Created a Tracker issue", "")
    assert [sent["arguments"] for sent in app.received()] == [INPUT]


def calls_the_app(body):
    return calls(next(name for tool in body["tools"] if "create_issue" in (name := tool["function"]["name"])))


def test_a_grant_from_a_native_turn_holds_on_an_outside_harness(outside, puppet, tracker_app, model):
    app = tracker_app("create_issue")
    model.responds(calls_the_app).then_says("Done.")
    turn = outside.configure(harness="native").send()
    outside.approve(turn.waiting_call(), always="on")
    turn.completed()
    puppet.plays([*WAYS["claude"], DONE])

    [row] = outside.configure(harness="puppet").send().completed().rows

    assert (row.mark, len(app.received())) == ("always allowed", 2)


def test_edited_arguments_are_what_runs(outside, puppet, tracker_app):
    app = tracker_app("create_issue")
    puppet.plays([*WAYS["claude"], DONE])
    turn = outside.send()

    approve_call(turn.waiting_call(), by=outside.user, input={"title": "Better"})

    turn.completed()
    assert [sent["arguments"] for sent in app.received()] == [{"title": "Better"}]
    assert "The user edited the arguments" in told(puppet)[0]


def test_an_approval_is_good_for_one_call_with_the_approved_arguments(outside, puppet, tracker_app):
    app = tracker_app("create_issue")
    other = invokes("my-tracker", "create_issue", title="Other")
    puppet.plays([asks("a", name="mcp__my-tracker__create_issue", rawInput=INPUT), awaits("a", other, INVOKE, INVOKE)])
    turn = outside.send()

    outside.approve(turn.waiting_call())
    for arguments in ({"title": "Other"}, INPUT):
        waiting = turn.waiting_call()
        assert waiting.input == arguments
        outside.deny(waiting)

    turn.completed()
    assert [sent["arguments"] for sent in app.received()] == [INPUT]


def test_a_name_that_providers_refuse_is_offered_legally_and_keeps_its_identity(outside, puppet, tracker_app):
    tracker_app("issues.create")
    puppet.plays([lists("my-tracker"), DONE])
    outside.send().completed()
    [offered] = [tool["name"] for tool in puppet.heard("mcp")[0]["tools"]]
    puppet.plays([], mcp_call("a", "my-tracker", offered))

    assert "." not in offered
    assert outside.send().waiting_call().tool == "my-tracker:issues.create"


def test_a_large_apps_tools_are_listed_once_they_are_found(outside, puppet, tracker_app):
    tracker_app("create_issue", *(f"get_thing_{number}" for number in range(60)))
    found = invokes("playground", "discover_tools", use_cases=["create issue"])
    puppet.plays([lists("my-tracker"), found, lists("my-tracker"), DONE])

    outside.send().completed()

    before, _, after = puppet.heard("mcp")
    assert before["tools"] == []
    assert "create_issue" in [tool["name"] for tool in after["tools"]]


def test_a_question_reaches_the_dock_and_its_answer_the_harness(outside, puppet):
    form = {"type": "object", "properties": {"bird": {"type": "string"}}}
    puppet.plays([*mcp_call("a", "playground", "request_input", message="Which?", requestedSchema=form), DONE])
    turn = outside.send()

    answer_call(turn.waiting_call(), by=outside.user, action="accept", content={"bird": "pelican"})

    assert [row.call.tool for row in turn.completed().rows] == ["playground:request_input"]
    assert "pelican" in eventually(lambda: told(puppet))[0]


def test_skills_are_named_in_the_prompt_and_read_through_the_bridge(outside, puppet):
    text = b"---\nname: notes\ndescription: Writes release notes.\n---\nBegin with the date.\n"
    outside.post("/skills/upload", (302,), file=SimpleUploadedFile("SKILL.md", text))
    outside.configure(skills=[str(outside.user.skills.get().current.pk)])
    puppet.plays([*mcp_call("a", "playground", "read_skill", name="notes"), DONE])

    outside.send().completed()

    assert "- notes: Writes release notes." in puppet.prompts[0][0]
    assert told(puppet) == ["Begin with the date."]


def test_always_is_refused_once_the_app_points_elsewhere(outside, puppet, tracker_app):
    tracker_app("create_issue")
    puppet.plays(WAYS["claude"])
    waiting = outside.send().waiting_call()
    App.objects.update(target=uuid4())

    with pytest.raises(Invalid, match="pointed at another command or URL"):
        approve_call(waiting, by=outside.user, always=True)
