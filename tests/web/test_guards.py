import http.client
import re
import uuid

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from playground.actions.accounts import create_token
from playground.models.accounts import ApiToken
from playground.server.daphne import LARGEST_REQUEST


@pytest.mark.parametrize("host", ["localhost:8000", "app.localhost", "127.0.0.1", "127.9.9.9:81", "[::1]:8000"])
def test_addresses_and_localhost_are_answered(client, db, host):
    assert client.get("/healthz", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1.other.example", "localhost.other.example", "a@localhost"])
def test_another_sites_name_is_refused(client, host):
    response = client.get("/healthz", headers={"Host": host})

    assert (response.status_code, "PLAYGROUND_URL" in response.text) == (400, True)


def test_a_page_needs_a_sign_in_and_htmx_is_sent_there_whole(client, db):
    assert client.get("/account/tokens").url == "/login?next=/account/tokens"

    response = client.get("/account/tokens", headers={"HX-Request": "true", "HX-Current-URL": "http://testserver/a"})

    assert (response.status_code, response["HX-Redirect"]) == (401, "/login?next=%2Fa")


def test_a_post_needs_the_csrf_token_and_our_own_origin(owner):
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner)
    form = {
        "name": "A",
        "csrfmiddlewaretoken": re.search(r'token" value="(\w+)', client.get("/account/tokens").text)[1],
    }

    assert client.post("/account/tokens", {"name": "A"}).status_code == 403
    assert client.post("/account/tokens", form, headers={"Origin": "http://testserver:81"}).status_code == 403
    assert not ApiToken.objects.exists()
    client.post("/account/tokens", form, headers={"Origin": "http://testserver"})
    assert ApiToken.objects.exists()


@pytest.mark.parametrize("path", ["/login", "/nothing", "/api/docs"])
def test_pages_are_compressed_and_allow_nothing_inline_or_outside(client, db, path):
    response = client.get(path, headers={"Accept-Encoding": "gzip"})

    assert response["Content-Encoding"] == "gzip"
    assert "default-src 'self'" in response["Content-Security-Policy"]
    sources = {source for rule in response["Content-Security-Policy"].split(";") for source in rule.split()[1:]}
    assert sources == {"'self'", "'none'", "data:"}


def test_a_refusal_is_a_page_or_plain_text_for_htmx(client, owner):
    client.force_login(owner)
    url = f"/account/tokens/{uuid.uuid4()}/revoke"

    page, fragment = client.post(url), client.post(url, headers={"HX-Request": "true"})

    assert (page.status_code, fragment.status_code) == (404, 404)
    assert fragment["Content-Type"].startswith("text/plain")
    assert fragment.text.startswith("There is no such token.")
    assert f'<p class="muted">{fragment.text}</p>' in page.text


def test_a_crash_is_logged_and_its_page_reveals_nothing(owner, monkeypatch, caplog):
    monkeypatch.setattr("playground.web.sign_in.tokens_of", lambda user: {}["inner-detail"])
    client = Client(raise_request_exception=False)
    client.force_login(owner)

    response = client.get("/account/tokens")

    assert (response.status_code, "Something broke" in response.text) == (500, True)
    assert "inner-detail" in caplog.text
    assert "inner-detail" not in response.text


@pytest.mark.parametrize("who", ["teammate", "outsider"])
def test_tokens_are_private(client, owner, who, request):
    create_token(owner, "Deploy script")
    client.force_login(request.getfixturevalue(who))

    assert "Deploy script" not in client.get("/account/tokens").text
    assert client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke").status_code == 404
    assert ApiToken.objects.exists()


def test_the_socket_opens_only_for_a_signed_in_user_on_our_own_page(server, client, owner):
    client.force_login(owner)
    cookie = {"Cookie": f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"}

    def opens(origin, headers=cookie, path="/ws"):
        try:
            with connect(f"ws{server.url[4:]}{path}", origin=origin, additional_headers=headers, proxy=None):
                return True
        except InvalidStatus as refusal:
            return refusal.response.status_code

    assert opens(server.url) is True
    assert {opens(origin) for origin in [None, "null", "http://127.0.0.1", "http://other.example"]} == {403}
    assert opens(server.url, headers={}) == opens(server.url, path="/nothing") == 403
    User.objects.update(is_active=False)
    assert opens(server.url) == 403


def test_an_enormous_request_is_dropped_and_not_kept(server):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)

    connection.request("POST", "/login", (b"x" * 2**20 for _ in range((LARGEST_REQUEST >> 20) + 1)))

    response = connection.getresponse()
    assert (response.status, b"64 MiB" in response.read()) == (413, True)
    connection.close()


def test_no_page_is_kept_by_the_browser_unless_it_says_so(client, owner):
    client.force_login(owner)
    assert {client.get(path)["Cache-Control"] for path in ("/", "/audit", "/account/tokens")} == {"no-store"}
    assert "max-age" in client.get("/brands/github.svg")["Cache-Control"]
