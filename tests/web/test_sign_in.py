from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test import Client
from django.utils import timezone

from playground.actions.accounts import create_link
from playground.models.accounts import PasswordAttempt, SignInLink

PASSWORD = "plum-kettle-31"


@pytest.fixture
def ada(db):
    return User.objects.create_user("ada", password=PASSWORD)


def sign_in(client, password, name="ada", **extra):
    return client.post("/login", {"username": name, "password": password}, **extra)


def test_a_link_signs_in_once_and_is_stored_as_a_digest(client, ada):
    secret = create_link(ada, "/account/tokens")
    assert secret not in str(SignInLink.objects.values().get())
    client.head(f"/login/{secret}")  # A link preview must not spend it.

    assert client.get(f"/login/{secret}").url == "/account/tokens"
    assert get_user(client) == ada

    other = Client()
    assert other.get(f"/login/{secret}").status_code == 403
    assert get_user(other).is_anonymous
    assert client.get(f"/login/{secret}").url == "/"


def test_a_link_expires(client, ada):
    secret = create_link(ada, "/")
    SignInLink.objects.update(expires_at=timezone.now())

    assert client.get(f"/login/{secret}").status_code == 403
    assert get_user(client).is_anonymous


def test_a_password_signs_in_and_never_leads_to_another_site(client, ada):
    response = client.post("/login?next=https://other.example/", {"username": "ada", "password": PASSWORD})

    assert response.url == "/"
    assert get_user(client) == ada


def test_five_wrong_passwords_pause_that_name_at_that_address(client, ada):
    assert [sign_in(client, "wrong").status_code for _ in range(5)] == [200] * 5

    refused = sign_in(client, PASSWORD)

    assert refused.status_code == 429
    assert "Try again in 15 minutes" in refused.text
    assert get_user(client).is_anonymous
    assert sign_in(client, PASSWORD, HTTP_X_FORWARDED_FOR="127.0.0.9").status_code == 429
    assert sign_in(Client(), PASSWORD, REMOTE_ADDR="127.0.0.2").status_code == 302
    PasswordAttempt.objects.update(created_at=F("created_at") - timedelta(minutes=15))
    assert sign_in(client, PASSWORD).status_code == 302


def test_many_addresses_share_one_limit_for_a_name(client, ada):
    statuses = [sign_in(client, "wrong", REMOTE_ADDR=f"127.0.1.{number}").status_code for number in range(26)]

    assert statuses == [200] * 25 + [429]


def test_behind_a_proxy_the_address_is_the_one_that_the_proxy_added(client, ada, settings):
    settings.PLAYGROUND_URL = "https://agents.example"
    for number in range(5):
        sign_in(client, "wrong", HTTP_X_FORWARDED_FOR=f"127.0.2.{number}, 127.0.0.5")

    assert sign_in(client, PASSWORD, HTTP_X_FORWARDED_FOR="127.0.0.5").status_code == 429
    assert sign_in(client, PASSWORD, HTTP_X_FORWARDED_FOR="127.0.0.6").status_code == 302


def test_guesses_sent_side_by_side_do_not_outrun_the_limit(transactional_db):
    def guess(_):
        try:
            return sign_in(Client(), "wrong").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        statuses = list(pool.map(guess, range(12)))

    assert statuses.count(200) <= 5
    assert set(statuses) <= {200, 429}


def test_the_admin_has_no_sign_in_of_its_own(client, ada):
    User.objects.update(is_staff=True)

    response = client.post("/admin/login/", {"username": "ada", "password": PASSWORD})

    assert response.url == "/login?next=/admin/"
    assert get_user(client).is_anonymous


def test_signing_out_takes_a_post(client, ada):
    client.force_login(ada)

    assert client.get("/logout").status_code == 405
    assert get_user(client) == ada
    assert client.post("/logout").url == "/login"
    assert get_user(client).is_anonymous


def test_the_owner_sets_a_first_password_without_an_old_one(client, db):
    client.force_login(User.objects.create_superuser("ada"))

    client.post("/account/password", {"new_password1": PASSWORD, "new_password2": PASSWORD})

    assert sign_in(Client(), PASSWORD).status_code == 302


def test_a_new_password_needs_the_old_one_and_signs_other_browsers_out(client, ada):
    other, new = Client(), {"new_password1": "fig-saucer-58", "new_password2": "fig-saucer-58"}
    other.force_login(ada)
    client.force_login(ada)

    assert client.post("/account/password", new | {"old_password": "wrong"}).status_code == 200
    assert get_user(other) == ada
    assert client.post("/account/password", new | {"old_password": PASSWORD}).status_code == 302
    assert get_user(client) == ada
    assert get_user(other).is_anonymous


def test_the_password_page_is_no_place_to_guess_the_old_password(client, ada):
    client.force_login(ada)

    statuses = [client.post("/account/password", {"old_password": "wrong"}).status_code for _ in range(6)]

    assert statuses == [200] * 5 + [429]


def test_the_sign_in_page_knows_of_a_sign_out_even_if_another_request_clears_the_session_cookie(client, owner):
    client.force_login(owner)
    assert b"signed_out" not in client.get("/login").content

    client.post("/logout")
    client.cookies.pop(settings.SESSION_COOKIE_NAME)

    assert b"signed_out" in client.get("/login").content
