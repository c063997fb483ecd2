"""Every rule is enforced or refused, and what was taken away stays away."""

import json

import pytest
from django.test import Client
from playwright.sync_api import expect

from playground.actions.accounts import create_link, create_token, use_link, use_token
from playground.actions.agents import duplicate_agent
from playground.actions.shares import prepare_share, publish_share
from playground.domain.errors import Invalid
from playground.domain.rule_keys import Source, broken_rule
from playground.features.apps.actions.connecting import set_rule
from playground.features.apps.actions.setup import add_app
from playground.features.apps.domain.addresses import Address, AppSettings
from playground.features.triggers.actions.deliveries import changing, deliver
from playground.features.triggers.actions.setup import fill_trigger, new_trigger, save_trigger
from playground.models.agents import Revision
from playground.queries.shares import share_behind
from playground.worker.conditions import check_conditions
from tests.fixtures.browser import serious_faults
from tests.fixtures.chat import SentTurn

SOURCES = {
    "builtin": Source({"bash", "read", "edit", "write"}),
    "playground": Source({"test_run"}),
    "linear": Source({"create_issue", "Odd (name)"}),
    "unseen": Source(complete=False),
}


@pytest.mark.parametrize(
    ("key", "nearest"),
    [
        *((key, "builtin:bash") for key in ("builtin:Bash", "builtin:shell", "builtin:bash(rm *)", "builtin:bsah")),
        *(
            (key, "builtin:bash")
            for key in ("Builtin:bash", "Bash:rm *", "shell:*", "playground:bash", "builtin: bash")
        ),
        *((key, "builtin:read") for key in ("builtin:read(.env)", "builtin:read ", "files:read", "builtin:read:.env")),
        *(
            (key, "linear:create_issue")
            for key in ("linear:createIssue", "linear:linear__create_issue", "liner:create_issue")
        ),
        *((key, "linear:*") for key in ("Linear:*", "linear:get_*", "mcp:linear", "linear:**", "linear:nonsense")),
        ("builtin:test_run", "playground:test_run"),
        ("unseen:delete_*", "unseen:*"),
        ("unseen:run(a)", "unseen:run"),
        ("Jira:*", ""),
        ("Bash(rm *)", "builtin:bash"),
    ],
)
def test_a_key_that_matches_nothing_names_the_nearest_that_does(key, nearest):
    assert broken_rule(key, SOURCES).nearest == nearest


@pytest.mark.parametrize(
    "key", ["builtin:*", "builtin:bash", "linear:Odd (name)", "unseen:anything", "unseen:*", "jira:*"]
)
def test_a_key_that_can_match_is_taken(key):
    assert broken_rule(key, SOURCES) is None


def test_the_api_refuses_a_broken_rule(owner, client):
    body = json.dumps({"name": "A", "permissions": {"rules": {"builtin:read(.env)": "deny"}}})

    refused = client.post(
        "/api/agents", body, "application/json", headers={"Authorization": f"Bearer {create_token(owner)}"}
    )

    assert refused.status_code == 422
    assert "Did you mean builtin:read?" in refused.json()["detail"]


def test_a_rule_for_an_app_is_held_to_its_tools_once_they_are_known(chat, model, rough):
    app = add_app(AppSettings("work", Address(tuple(rough("delete_issue").command))), by=chat.user)
    model.says("Hello.")
    chat.configure(apps=["work"], permissions={"rules": {"work:remove": "deny"}}).send().completed()

    with pytest.raises(Invalid, match="Did you mean work:delete_issue"):
        chat.configure(permissions={"rules": {"work:deleteIssue": "deny"}})
    with pytest.raises(Invalid, match="Did you mean work:delete_issue"):
        set_rule(chat.user, app, "deleteIssue", "deny")


def test_a_stored_broken_rule_opens_shows_as_broken_and_can_be_replaced(chat, visit, server):
    fields = chat.agent.config.changed({"permissions": {"rules": {"builtin:Bash": "deny"}}}).model_dump(mode="json")
    Revision.objects.update(fields=fields)
    chat.agent = type(chat.agent).objects.get()
    chat.configure(instructions="Another change is still saved.")
    assert duplicate_agent(chat.agent, by=chat.user).config.permissions.rules == {"builtin:Bash": "deny"}
    server.run(check_conditions())
    page = visit(chat.user, f"{chat.url}?mode=build")
    expect(page.get_by_text("A permission rule does nothing").first).to_be_visible()

    page.locator("#section-permissions > summary").click()
    broken = page.locator("#section-rules-broken")
    expect(broken.get_by_text("Did you mean builtin:bash?")).to_be_visible()
    page.get_by_label("Another tool, by name").fill("builtin:read(.env)")
    page.get_by_role("button", name="Add the rule").click()
    expect(broken).to_contain_text("Did you mean builtin:read?")
    assert serious_faults(page) == []
    broken.get_by_label("builtin:Bash").select_option("")
    broken.get_by_label("builtin:read(.env)").select_option("")

    expect(broken).to_have_count(0)


def schedule_of(agent):
    trigger = fill_trigger(new_trigger(agent, "schedule"), name="Yearly", message="Go", cron="0 0 1 7 *", zone="UTC")
    return save_trigger(trigger)


@pytest.mark.parametrize(
    ("stricter", "why"),
    [
        ({"permissions": {"mode": "allow_reads"}}, "saved after the revision"),
        ({"permissions": {"rules": {"builtin:write": "ask"}}}, "saved after the revision"),
        ({"toolsets": ["shell"]}, "v2 no longer has this tool"),
        ({"workspace": ""}, "v2 no longer has one of its folders"),
    ],
)
def test_a_pinned_trigger_asks_once_its_agent_is_stricter(chat_for, owner, model, tmp_path, stricter, why):
    chat = chat_for(owner, permissions={"mode": "allow"}, workspace=str(tmp_path))
    pinned = schedule_of(chat.agent)
    chat.configure(**stricter)
    model.calls("write", path="made", content="x").then_says("Done.")

    with changing(pinned.pk) as trigger:
        turn = SentTurn(deliver(trigger, "slot", "now").turn_id)

    waiting = turn.waiting_call()
    assert why in waiting.reason
    assert not (tmp_path / "made").exists()
    chat.approve(waiting)
    assert turn.completed().rows[0].call.state == "succeeded"


def test_reactivating_a_user_brings_back_nothing(chat_for, owner, outsider, model):
    chat, staff = chat_for(outsider), Client()
    staff.force_login(owner)
    model.calls("write", path="late", content="x")
    (turn := chat.send()).waiting_call()
    token, link, trigger = create_token(outsider), create_link(outsider, "/"), schedule_of(chat.agent)
    share = publish_share(prepare_share(turn.row))
    assert (chat.client.get(chat.url).status_code, bool(share_behind(share))) == (200, True)

    for active in ({}, {"is_active": "on"}):
        assert (
            staff.post(f"/admin/auth/user/{outsider.pk}/change/", {"username": "outsider", **active}).status_code == 302
        )

    assert (use_token(token), use_link(link), share_behind(share)) == (None, None, None)
    assert chat.client.get(chat.url).status_code != 200
    trigger.refresh_from_db()
    assert (trigger.paused, turn.row.status) == (True, "stopped")
    assert Client().login(username="outsider", password="outsider-password")
    assert staff.get("/admin/").status_code == 200
