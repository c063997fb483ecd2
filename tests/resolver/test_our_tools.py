import pytest

from resolver import describe, describe_tool
from resolver.ours import BUILTINS, OWN_TOOLS

SENTENCES = {
    "add_blocks": "Added blocks",
    "annotate_trace": "Annotated a run",
    "append_to_page": "Appended to a page",
    "ask_user": "Asked you some questions",
    "commit_revision": "Saved changes",
    "create_database": "Created a database",
    "create_page": "Created a page",
    "create_property": "Created a property",
    "create_row": "Created a row",
    "create_schedule": "Created a schedule",
    "create_subscription": "Created a trigger",
    "delete_block": "Deleted a block",
    "delete_row": "Deleted a row",
    "describe_database": "Described a database",
    "discover_tools": "Searched for tools",
    "discover_triggers": "Searched for triggers",
    "get_db_row": "Got a database row",
    "inspect_page_structure": "Inspected a page's structure",
    "list_connections": "Checked connections",
    "list_db_views": "Checked database views",
    "list_deliveries": "Checked deliveries",
    "list_pages": "Checked pages",
    "list_schedules": "Checked schedules",
    "list_subscriptions": "Checked triggers",
    "move_page": "Moved a page",
    "pause_schedule": "Paused a schedule",
    "pause_subscription": "Paused a trigger",
    "query_spans": "Looked through runs",
    "query_workflows": "Looked through agents",
    "read_config": "Read the agent's setup",
    "read_page": "Read a page",
    "read_skill": "Read a skill",
    "remove_schedule": "Removed a schedule",
    "remove_subscription": "Removed a trigger",
    "rename_agent": "Renamed the agent",
    "rename_session": "Renamed this chat",
    "request_connection": "Asked you to connect an app",
    "request_input": "Asked you some questions",
    "resume_schedule": "Resumed a schedule",
    "resume_subscription": "Resumed a trigger",
    "search_notes": "Searched notes",
    "set_db_cell": "Set a database cell",
    "test_run": "Tested the agent",
    "test_subscription": "Tested a trigger",
    "update_block": "Updated a block",
    "update_database": "Updated a database",
    "update_property": "Updated a property",
    "update_row": "Updated a row",
}


def test_every_tool_of_ours_reads_well():
    assert {name: describe_tool("playground", name).done for name in OWN_TOOLS} == SENTENCES


@pytest.mark.parametrize("name", SENTENCES)
def test_our_bare_names_are_ours(name):
    assert describe(name) == describe_tool("playground", name)


def test_a_question_waits_while_it_runs_but_fails_as_a_deed():
    question = describe("ask_user")

    assert (question.running, question.failed) == ("Waiting for your answers", "Asking you some questions failed")


def test_a_connection_is_granted_for_any_app():
    call = describe("request_connection", {"integration": "linear"})

    assert (call.app, call.action) == ("linear", "asking you to connect Linear")
    assert call.grant_label == "Always allow asking you to connect an app for this agent"


def found(action):
    return {"capabilities": [{"integration": "gmail", "tool": {"integration": "gmail", "action": action}}]}


def test_a_read_that_was_found_changes_the_sentence_but_not_the_grant():
    call = describe("discover_tools", output=found("LIST_DRAFTS"))

    assert (call.done, call.app, call.tool) == ("Checked Gmail drafts", "gmail", "playground:discover_tools")
    assert call.grant_label == "Always allow searching for tools for this agent"


@pytest.mark.parametrize("action", ["SEND_EMAIL", "FIND_OR_CREATE_LABEL", "TRANSLATE_EMAIL", "FOO_BAR", "", 7])
def test_anything_else_that_was_found_is_only_a_search(action):
    assert describe("discover_tools", output=found(action)).done == "Searched for tools"


@pytest.mark.parametrize("slug", ["acme", "agent", "command", "file", "you", "page", "changes", "mcp"])
def test_no_app_reads_word_for_word_as_one_of_ours(slug):
    ours = {done for _, done in BUILTINS.values()} | set(SENTENCES.values())
    names = [*OWN_TOOLS, *BUILTINS, *ours, "run_a_command", "test_the_agent", "playground__TEST_RUN", "save_changes"]

    for name in names:
        call = describe_tool(slug, name)
        assert call.tool == f"{slug}:{name}"
        assert call.done not in ours


def test_a_made_up_tool_never_reads_as_a_real_one():
    call = describe_tool("", "bash", {"command": "ls"}, "a\nb")

    assert (call.tool, call.done, call.detail, call.summary) == ("bash", "Tried an unknown tool", "bash", "")
