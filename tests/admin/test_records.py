import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from playground.models.agents import Agent, Revision
from playground.models.calls import Grant, ToolCall
from playground.models.events import Event
from playground.models.sessions import Session

MARKUP = "<img src=x>"


def page_of(model, view="changelist", *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=args)


@pytest.fixture
def staff(teammate):
    client = Client()
    client.force_login(teammate)
    return client


@pytest.fixture
def waiting(chat, model):
    """A call that waits, in a session that has run a command and made a grant."""
    model.calls("bash", command=f"echo '{MARKUP}' | tee said").then_says(MARKUP).calls("write", path="a", content="a")
    turn = chat.send(MARKUP)
    chat.approve(turn.waiting_call(), always="on")
    turn.completed()
    return chat.send().waiting_call()


def test_a_session_shows_its_turns_as_sentences_at_a_fixed_cost(staff, chat, waiting):
    def load():
        with CaptureQueriesContext(connection) as queries:
            return staff.get(page_of(Session, "change", chat.session.pk)).text, len(queries)

    page, _ = load()
    assert page.index("Ran a command") < page.index("Writing a file") < page.index("Awaiting approval")

    _, cost = load()
    for _ in range(3):
        chat.send()
    assert load()[1] == cost


def test_every_page_opens_for_staff_alone_and_shows_text_as_text(staff, client, outsider, waiting):
    client.force_login(outsider)

    for model in admin.site._registry:
        records = [page_of(model, "change", row.pk) for row in model._default_manager.all()[:3]]
        for url in [page_of(model), f"{page_of(model)}?q=a", *records]:
            response = staff.get(url)
            assert (response.status_code, MARKUP in response.text) == (200, False), url
            assert client.get(url, follow=True).status_code == 403


def test_not_even_the_owner_can_add_edit_or_delete_a_record(client, owner, waiting):
    client.force_login(owner)

    for model in [Agent, Revision, Session, ToolCall, Grant, Event]:
        before = list(model.objects.order_by("pk").values())
        pk = before[-1]["id"]
        for url in [page_of(model, "add"), page_of(model, "change", pk), page_of(model, "delete", pk)]:
            assert client.post(url, {"state": "approved", "post": "yes"}).status_code == 403
        client.post(page_of(model), {"action": "delete_selected", "_selected_action": pk, "post": "yes"})
        assert list(model.objects.order_by("pk").values()) == before


def test_staff_revoke_a_grant_and_the_log_says_who(staff, waiting):
    label = "Always allow running a command for this agent"
    assert label in staff.get(f"{page_of(Grant)}?status=active").text

    staff.post(page_of(Grant), {"action": "revoke", "_selected_action": Grant.objects.get().pk})

    assert Event.objects.get(kind="grant_revoked").data["by"] == "teammate"
    assert label not in staff.get(f"{page_of(Grant)}?status=active").text
    assert label in staff.get(f"{page_of(Grant)}?status=revoked").text


def test_staff_add_an_ordinary_user_who_can_sign_in(staff, client):
    staff.post(page_of(User, "add"), {"username": "ada", "password1": "plum-kettle-31", "password2": "plum-kettle-31"})

    assert client.post("/login", {"username": "ada", "password": "plum-kettle-31"}).status_code == 302
    assert not User.objects.get(username="ada").is_staff


def test_staff_can_neither_take_the_owners_place_nor_lock_themselves_out(staff, teammate, owner):
    assert staff.post(page_of(User, "change", owner.pk), {"username": "gone"}).status_code == 403
    assert staff.get(reverse("admin:auth_user_password_change", args=[owner.pk])).status_code == 403

    staff.post(page_of(User, "change", teammate.pk), {"username": "renamed", "is_superuser": "on"})

    teammate.refresh_from_db()
    assert (teammate.username, teammate.is_active, teammate.is_staff) == ("renamed", True, True)
    assert not teammate.is_superuser
