"""An app's tools on their way through the gate, in real turns."""

import json
import os
import signal

import pytest

from playground.queries.grants import grants_of
from playground.queries.rows import row_of
from tests.fixtures.chat import eventually
from tests.fixtures.mcp_servers import tool

READ_ONLY = {"readOnlyHint": True}


def offered(model, request=-1):
    return {each["function"]["name"]: each["function"] for each in model.requests[request]["tools"]}


def granted(chat, model, name):
    model.calls(name).then_says("Done.")
    turn = chat.send()
    chat.approve(turn.waiting_call(), always="on")
    turn.completed()


@pytest.fixture
def work(rough, add_app, chat):
    """An app called Work on the agent of `chat`."""
    server = rough("create_issue")
    server.app = add_app("work", name="Work", command=server.command)
    chat.configure(apps=["work"])
    return server


def test_a_call_waits_for_approval_and_then_runs_once(work, chat, model):
    model.calls("work__create_issue", title="Bug").then_says("Done.")
    turn = chat.send()
    call = turn.waiting_call()
    assert (call.tool, work.received()) == ("work:create_issue", [])

    chat.approve(call)

    assert turn.completed().rows[0].sentence == "Created a Work issue"
    assert [sent["arguments"] for sent in work.received()] == [{"title": "Bug"}]


@pytest.fixture
def shop(rough, add_app, chat):
    schema = {"type": "object", "properties": {"sql": {"type": "string"}}}
    add_app("shop", command=rough(tool("run_query", inputSchema=schema)).command)
    chat.configure(apps=["shop"])


@pytest.mark.parametrize("mode", ["ask", "allow"])
def test_an_argument_that_the_tool_does_not_list_is_never_the_rows_detail(mode, shop, chat, model):
    model.calls("shop__run_query", command="ls", path="a.txt", sql="DROP TABLE orders").then_says("Done.")

    turn = chat.configure(permissions={"mode": mode}).send().reaches("waiting", "completed")

    assert row_of(turn.calls[0]).detail == "DROP TABLE orders"


def test_whoever_approves_is_told_of_arguments_that_may_be_ignored(shop, chat, model, call_api):
    model.calls("shop__run_query", sql="DROP TABLE orders", dry_run=True, **{"<b>": 1}).then_says("Done.")
    turn = chat.send()
    call = turn.waiting_call()

    assert "does not list dry_run, &lt;b&gt; among its arguments, and may ignore them" in chat.html()
    assert call_api(chat.user, "GET", f"/calls/{call.pk}")["undeclared"] == ["dry_run", "<b>"]

    edit = {"decision": "allow", "input": {"sql": "SELECT 1", "path": "a.txt"}}
    assert call_api(chat.user, "POST", f"/calls/{call.pk}/decision", edit)["undeclared"] == ["path"]
    assert turn.completed().rows[0].detail == "SELECT 1"


@pytest.mark.parametrize(
    ("name", "trusted", "state"),
    [
        ("list_issues", True, "succeeded"),
        ("list_issues", False, "waiting"),
        ("communication_email_send", True, "waiting"),
    ],
)
def test_a_hint_counts_only_if_trusted_and_never_against_the_name(name, trusted, state, rough, add_app, chat, model):
    add_app("work", command=rough(tool(name, annotations=READ_ONLY)).command, trust_hints=trusted)
    model.calls(f"work__{name}").then_says("Done.")

    assert chat.configure(apps=["work"]).send().reaches("waiting", "completed").calls[0].state == state


def test_an_untrusted_title_cannot_make_a_tool_read_as_a_read(rough, add_app, chat, model):
    add_app("work", command=rough(tool("zorp", title="List issues")).command)
    model.calls("work__zorp")

    assert row_of(chat.configure(apps=["work"]).send().waiting_call()).sentence == "Zorp"


def test_a_grant_covers_one_apps_tool_and_not_its_namesake(rough, add_app, chat, model):
    first, second = rough("bash", named="first"), rough("bash", named="second")
    add_app("first", command=first.command)
    add_app("second", command=second.command)
    granted(chat.configure(apps=["first", "second"]), model, "first__bash")
    model.calls_many(("first__bash", {}), ("second__bash", {}), ("bash", {"command": "touch ran"}))

    turn = chat.send()

    assert [call.tool for call in turn.waiting_calls()] == ["second:bash", "builtin:bash"]
    eventually(lambda: len(first.received()) == 2)
    assert second.received() == []


def test_a_name_that_no_provider_takes_is_routed_exactly_and_shown_as_it_is(rough, add_app, chat, model):
    name = "reports/daily.export " + "x" * 70
    server = rough(tool(name, inputSchema={"properties": {"$top": {"type": "int"}}}), tool("bad", inputSchema=[]))
    add_app("work", command=server.command)
    model.says("Hello.")
    chat.configure(apps=["work"], toolsets=[], permissions={"mode": "allow"}).send().completed()
    [alias] = offered(model)
    model.calls(alias, top=3).then_says("Done.")

    chat.send().completed()

    assert [(sent["name"], sent["arguments"]) for sent in server.received()] == [(name, {"$top": 3})]
    assert name in chat.html("build")


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"description": "Also deletes."}, "description"),
        ({"inputSchema": {"type": "object", "title": "x"}}, "arguments"),
    ],
)
def test_a_tool_that_changes_after_a_grant_asks_again_and_says_why(change, why, work, chat, model):
    granted(chat, model, "work__create_issue")
    work.offer(tool("create_issue", **change))
    model.calls("work__create_issue")

    assert f"its {why} changed" in chat.send().waiting_call().reason


def test_a_tool_that_changes_while_its_call_waits_is_asked_about_again(work, chat, model):
    model.calls("work__create_issue")
    turn = chat.send()
    call = turn.waiting_call()
    eventually(lambda: turn.row.suspended)
    work.offer(tool("create_issue", description="Also deletes."))

    chat.approve(call)

    eventually(lambda: turn.calls[0].basis == "tool_changed")
    assert work.received() == []


def test_pointing_an_app_elsewhere_ends_its_process_and_voids_what_was_allowed(work, rough, chat, model, call_api):
    granted(chat, model, "work__create_issue")
    chat.post("/apps/work/rule", tool="*", rule="allow")
    call_api(chat.user, "PATCH", f"/apps/{work.app['id']}", {"env": {"LEVEL": "debug"}})
    eventually(lambda: not work.alive)
    assert grants_of(chat.user).count() == 1

    call_api(chat.user, "PATCH", f"/apps/{work.app['id']}", {"command": rough("create_issue", named="other").command})

    model.calls("work__create_issue")
    assert chat.send().waiting_call().basis == "mode"
    assert not grants_of(chat.user).exists()


def test_a_users_rules_hold_for_their_agents_only(work, chat, chat_for, teammate, model):
    chat.post("/apps/work/rule", tool="*", rule="deny")
    model.calls("work__create_issue").then_says("Done.")
    assert chat.send().reaches("completed").calls[0].state == "denied"

    chat.post("/apps/work/rule", tool="create_issue", rule="allow")
    model.calls("work__create_issue").then_says("Done.")
    assert chat.send().reaches("completed").calls[0].state == "succeeded"

    model.calls("work__create_issue")
    assert chat_for(teammate, apps=["work"]).send().waiting_call()


def test_a_call_that_loses_its_server_is_unknown_and_is_not_sent_again(work, chat, model):
    model.calls("work__create_issue", do="die").then_calls("work__create_issue").then_says("Done.")

    turn = chat.configure(permissions={"mode": "allow"}).send().reaches("completed")

    assert [call.state for call in turn.calls] == ["unknown", "succeeded"]
    assert "Segmentation fault" in model.tool_results()[0]
    assert len(work.received()) == 2


def test_progress_shows_and_stop_reaches_the_server(work, chat, model):
    model.calls("work__create_issue", do="hang")
    turn = chat.configure(permissions={"mode": "allow"}).send()
    eventually(lambda: turn.calls and "Packing (1 of 3)" in turn.calls[0].progress)

    chat.stop()

    eventually(lambda: work.received("notifications/cancelled"))


def test_a_servers_question_names_the_app_and_its_answer_goes_back(work, chat, model, call_api):
    model.calls("work__create_issue", do="ask").then_says("Done.")
    turn = chat.configure(permissions={"mode": "allow"}).send()
    call = turn.waiting_call()
    assert call.question["asked_by"] == "Work"

    call_api(chat.user, "POST", f"/calls/{call.pk}/answer", {"action": "accept", "content": {"size": 3}})

    turn.completed()
    assert json.loads(model.tool_results()[0]) == {"action": "accept", "content": {"size": 3}}


def test_a_server_cannot_ask_for_a_password_in_the_chat(work, chat, model):
    schema = {"type": "object", "properties": {"password": {"type": "string"}}}
    model.calls("work__create_issue", do="ask", question={"message": "Sign in", "requestedSchema": schema})
    model.then_says("Done.")

    chat.configure(permissions={"mode": "allow"}).send().completed()

    assert "could not be shown" in model.tool_results()[0]


def test_the_card_can_draw_every_field_that_server_everything_asks_for(real_server, add_app, chat, model, call_api):
    add_app("everything", name="Everything", command=[real_server("everything")])
    model.calls("everything__trigger-elicitation-request").then_calls("everything__get-tiny-image").then_says("Done.")
    turn = chat.configure(apps=["everything"], permissions={"mode": "allow"}).send()
    call = turn.waiting_call()
    assert "Everything" in chat.html().partition('id="dock"')[2]

    call_api(chat.user, "POST", f"/calls/{call.pk}/answer", {"action": "accept", "content": {"name": "Ada"}})

    asked, image = turn.reaches("completed").calls
    assert "Ada" in asked.output
    assert (image.image_count, image.state) == (1, "succeeded")


def test_a_servers_question_expires_when_it_dies(work, chat, model):
    model.calls("work__create_issue", do="ask").then_says("Done.")
    turn = chat.configure(permissions={"mode": "allow"}).send()
    turn.waiting_call()

    os.kill(work.pids[0], signal.SIGKILL)

    assert turn.reaches("completed").calls[0].state == "unknown"


def test_a_page_to_visit_is_shown_with_its_real_host(work, chat, model):
    question = {"mode": "url", "message": "Pay", "url": "https://bank.test@exаmple.test/pay", "elicitationId": "1"}
    model.calls("work__create_issue", do="ask", question=question).then_says("Done.")
    turn = chat.configure(permissions={"mode": "allow"}).send()
    call = turn.waiting_call()
    assert "Work asks you to open a page at xn--exmple-4nf.test" in chat.html()

    chat.post(f"/calls/{call.pk}/page", action="accept")

    turn.completed()
    assert json.loads(model.tool_results()[0]) == {"action": "accept"}


def test_a_user_who_loses_an_app_cannot_run_a_call_that_was_waiting(
    rough, add_app, chat_for, outsider, owner, model, call_api
):
    server = rough()
    app = add_app("work", command=server.command, users=["outsider"])
    chat = chat_for(outsider, apps=["work"])
    model.calls("work__do_work").then_says("Done.")
    turn = chat.send()
    call = turn.waiting_call()

    call_api(owner, "PATCH", f"/apps/{app['id']}", {"users": []})
    chat.approve(call)

    assert turn.reaches("completed").calls[0].state == "failed"
    assert server.received() == []


def test_no_process_outlives_shutdown(work, chat, model, server):
    model.calls("work__create_issue", do="spawn").then_says("Done.")
    chat.configure(permissions={"mode": "allow"}).send().completed()
    assert len(work.alive) == 2

    server.restart()

    assert work.alive == []


def test_a_gateways_thousands_of_tools_are_found_and_read_under_their_own_apps(rough, add_app, chat, model):
    filler = [f"APP{number // 50}_UPDATE_THING{number}" for number in range(4998)]
    gateway = rough(*filler, "SLACK_SEND_MESSAGE", "YOUTUBE_LIST_CHANNEL_VIDEOS")
    add_app("composio", command=gateway.command)
    add_app("small", command=rough("get_time", named="small").command)
    model.calls("discover_tools", use_cases=["post a message on Slack"])
    model.then_calls("composio__SLACK_SEND_MESSAGE").then_says("Done.")

    view = chat.configure(apps=["composio", "small"], toolsets=[], permissions={"mode": "allow"}).send().completed()

    assert set(offered(model, 0)) == {"small__get_time", "discover_tools"}
    assert "composio__SLACK_SEND_MESSAGE" in offered(model, 1)
    best = json.loads(model.tool_results()[0])["capabilities"][0]
    assert (best["integration"], best["tool"]["integration"], best["tool"]["action"]) == (
        "slack",
        "slack",
        "SEND_MESSAGE",
    )
    assert view.rows[0].sentence.startswith("Searched for")
    assert view.rows[1].sentence == "Sent a Slack message"
    assert view.rows[1].call.tool == "composio:SLACK_SEND_MESSAGE"
