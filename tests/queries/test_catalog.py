import pytest
from django.test import Client

from playground.actions.accounts import create_token
from playground.features.apps.models import App
from playground.models.calls import Grant, ToolCall
from playground.models.catalog import AppName
from playground.queries.rows import app_names, rows_of

ADD = "/admin/playground/appname/add/"


def name_of(slug):
    return app_names([slug])[slug]


def test_each_source_of_a_name_overrides_the_one_before(db):
    assert (name_of("acme-mcp-server"), name_of("github")) == ("Acme", "GitHub")

    App.objects.create(slug="github")
    assert name_of("github") == "GitHub"

    App.objects.update(server_title="Octo MCP Server")
    assert name_of("github") == "Octo"

    App.objects.update(name="Work GitHub")
    assert name_of("github") == "Work GitHub"

    AppName.objects.create(slug="github", name="GHE")
    assert name_of("github") == "GHE"


@pytest.mark.parametrize("slug", ["googlecalendar", "google_calendar", "mcp-google-calendar"])
def test_a_brand_is_found_however_its_slug_is_written(db, slug):
    assert name_of(slug) == "Google Calendar"


def test_a_harness_that_changes_hyphens_or_case_gets_the_same_name(db):
    App.objects.create(slug="my_crm", name="CRM")
    AppName.objects.create(slug="big-query", name="BQ")

    assert app_names(["my-crm", "Big_Query"]) == {"my-crm": "CRM", "Big_Query": "BQ"}


@pytest.mark.parametrize(
    ("title", "name"), [("SQL Server", "SQL Server"), ("MCP Server for Jira", "Jira"), ("MCP", "Db")]
)
def test_a_servers_title_loses_only_its_filler(db, title, name):
    App.objects.create(slug="db", server_title=title)

    assert name_of("db") == name


def test_a_slug_that_a_model_made_up_gets_a_short_name(db):
    names = app_names(["a\x00b", "\ud800", "x" * 100_000, "日本"])

    assert all(0 < len(name) <= 40 and name.isprintable() for name in names.values())


def old_calls(chat, model, *tools):
    """A finished turn whose calls went to an app that has since been disconnected."""
    for _ in tools:
        model.calls("ls")
    model.then_says("Done.")
    turn = chat.send()
    turn.completed()
    for call, (source, name) in zip(turn.calls, tools, strict=True):
        ToolCall.objects.filter(pk=call.pk).update(source=source, tool_name=name, name=name)


def test_a_page_of_rows_takes_two_lookups(chat, model, django_assert_num_queries):
    old_calls(chat, model, ("github", "get_issue"), ("acme", "get_issue"), ("composio", "SLACK_SEND_MESSAGE"))
    App.objects.create(slug="acme", server_title="ACME")
    AppName.objects.create(slug="slack", name="Team Slack")
    calls = list(ToolCall.objects.select_related("turn").order_by("seq"))

    with django_assert_num_queries(2):
        sentences = [row.sentence for row in rows_of(calls)]

    assert sentences == ["Got a GitHub issue", "Got an ACME issue", "Sent a Team Slack message"]


def test_a_name_corrected_in_the_admin_shows_in_old_rows_everywhere(chat, model, owner):
    old_calls(chat, model, ("service_now", "create_ticket"))
    Grant.objects.create(user=owner, agent=chat.agent, source="service_now", tool_name="create_ticket")
    api = Client(headers={"Authorization": f"Bearer {create_token(owner)}"})

    def everywhere():
        pages = [chat.client.get(path) for path in ("/grants", "/admin/playground/toolcall/")]
        pages += [api.get(path) for path in (f"/api/sessions/{chat.session.pk}", "/api/grants")]
        return [chat.html(), *(page.content.decode() for page in pages)]

    assert all("a Service Now ticket" in text for text in everywhere())

    chat.post(ADD, expect=[302], slug=" Service_Now ", name="ServiceNow")

    assert all("a ServiceNow ticket" in text and "Service Now" not in text for text in everywhere())


def test_a_name_stays_text(chat, model):
    old_calls(chat, model, ("acme", "create_ticket"))
    chat.post(ADD, expect=[302], slug="acme", name="<b>Ac\u202eme")

    assert "&lt;b&gt;Ac⟨U+202E⟩me ticket" in chat.html()


def test_one_app_has_one_name(chat):
    chat.post(ADD, expect=[302], slug="my-app", name="One")

    assert b"already exists" in chat.post(ADD, slug="My_App", name="Two").content


def test_only_staff_correct_names(client, outsider):
    client.force_login(outsider)

    client.post(ADD, {"slug": "github", "name": "Nothing"})

    assert not AppName.objects.exists()


def test_an_icon_is_served_only_for_a_brand(client, db):
    assert client.get("/brands/github.svg")["Content-Type"] == "image/svg+xml"
    assert client.get("/brands/acme.svg").status_code == 404
