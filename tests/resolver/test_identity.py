import pytest

from resolver import app_of, describe, describe_tool


@pytest.mark.parametrize(
    ("name", "app", "done"),
    [
        ("SLACK_SEND_MESSAGE", "slack", "Sent a Slack message"),
        ("slack__SEND_MESSAGE", "slack", "Sent a Slack message"),
        ("tools__composio__slack__SEND_MESSAGE__c1", "slack", "Sent a Slack message"),
        ("ZOHO_BIGIN_GET_MODULES", "zoho_bigin", "Got Zoho Bigin modules"),
        ("HEYGEN_V1_AVATAR_LIST", "heygen", "Checked Heygen avatars"),
    ],
)
def test_a_gateways_tool_reads_under_its_own_app_but_is_granted_as_the_gateways(name, app, done):
    call = describe_tool("composio", name)

    assert (call.done, call.app, call.via, call.tool) == (done, app, "composio", f"composio:{name}")
    assert app_of("composio", name) == app
    assert describe(f"mcp__composio__{name}") == call


@pytest.mark.parametrize(
    "name",
    ["USER_DELETE", "DELETE_GET_ROWS", "delete_all__GET_ROWS", "playground__TEST_RUN", "builtin__BASH", "a.b__c"],
)
def test_other_names_stay_with_the_connected_app(name):
    assert app_of("acme", name) == describe_tool("acme", name).app == "acme"


@pytest.mark.parametrize("source", ["builtin", "playground", ""])
def test_our_own_tools_have_no_app(source):
    assert app_of(source, "slack__SEND_MESSAGE") == ""


@pytest.mark.parametrize(
    "name",
    [
        "mcp__builtin__bash",
        "builtin: bash",
        "builtin:bash",
        "playground:test_run",
        "builtin__BASH",
        "playground__TEST_RUN",
        "tools__composio__playground__TEST_RUN__c1",
        "mcp__acme__mcp__playground__test_run",
        "mcp__acme____ag__request_input",
    ],
)
def test_no_wire_name_borrows_our_identity(name):
    assert describe(name).tool.partition(":")[0] not in ("builtin", "playground")


def test_an_apps_tool_is_no_command_even_if_its_input_says_so():
    assert describe_tool("db", "drop_table", {"command": "drop_table"}).done == "Dropped a Db table"


def test_codex_wraps_an_mcp_calls_arguments():
    call = describe("linear: search_issues", {"server": "linear", "tool": "search_issues", "arguments": {"query": "x"}})

    assert (call.tool, call.detail) == ("linear:search_issues", "x")


def test_a_bare_name_takes_the_app_that_the_caller_names():
    assert describe("create_issue", app_name="Linear").done == "Created a Linear issue"
