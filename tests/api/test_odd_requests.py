"""These walk the OpenAPI description, so they cover every route, whichever module adds it."""

import re
import uuid

import pytest
from django.contrib.auth.models import User

from playground.models.accounts import ApiToken

ODD_BODIES = [
    (b"{", "not valid JSON"),
    (b"\xff\xfe\xfd", "not valid JSON"),
    (b"[]", "must be a JSON object"),
    (b'{"name": "a\\u0000"}', "U+0000"),
    (b'{"a\\ud800": 1}', "U+D800"),
    (b'{"name": NaN}', "finite"),
    (b'{"name": 1e999}', "finite"),
    (b'{"name": ' + b"9" * 5000 + b"}", "not valid JSON"),
    (b'{"name": ' + b"[" * 100 + b"]" * 100 + b"}", "nested"),
    (b'{"name": ' + b"[" * 100_000, "nested"),
]


@pytest.fixture
def routes(client, db):
    paths = client.get("/api/openapi.json").json()["paths"]
    return [(method, path, route) for path, methods in paths.items() for method, route in methods.items()]


def filled(path, value):
    return re.sub(r"\{\w+\}", value, path)


def test_every_route_needs_a_token_and_a_cookie_is_not_one(client, owner, routes):
    client.force_login(owner)
    assert len(routes) >= 20

    for method, path, _ in routes:
        for headers in [{}, {"Authorization": "Bearer"}, {"Authorization": "Bearer pg_madeup"}]:
            response = client.generic(method, filled(path, str(uuid.uuid4())), headers=headers)
            assert (response.status_code, list(response.json())) == (401, ["detail"]), path


@pytest.mark.parametrize("odd_id", ["nonsense", str(uuid.UUID(int=1)), "%00", "%ED%A0%80", "9" * 40])
def test_an_id_that_names_nothing_is_not_found(api, routes, odd_id):
    for method, path, route in routes:
        if "{" in path and "requestBody" not in route:
            assert api.request(method, filled(path, odd_id).removeprefix("/api/"), expect=404)["detail"]


@pytest.mark.parametrize(("body", "cause"), ODD_BODIES, ids=range(len(ODD_BODIES)))
def test_a_body_that_cannot_be_stored_is_refused_with_its_cause(api, routes, body, cause):
    for method, path, route in routes:
        if "application/json" in route.get("requestBody", {}).get("content", {}):
            url = filled(path, str(uuid.uuid4())).removeprefix("/api/")
            assert cause in api.request(method, url, body, expect=422)["detail"]


def test_a_body_with_a_byte_order_mark_is_the_same_body(api):
    for encoding in ["utf-8-sig", "utf-16"]:
        assert api.post("agents", '{"name": "Café 🙂"}'.encode(encoding), 201)["name"] == "Café 🙂"


def test_a_huge_body_or_message_is_too_large(api):
    session = api.post("sessions", {"agent": api.post("agents", {"name": "A"}, 201)["id"]}, 201)

    assert "200,000" in api.post(f"sessions/{session['id']}/messages", {"text": "x" * 200_001}, 413)["detail"]
    assert api.post("agents", {"name": "x" * 9_000_000}, 413)["detail"]


@pytest.mark.parametrize("query", ["limit=0", "limit=many", "cursor=x", f"cursor={10**30}_{'0' * 32}", "cursor=%00"])
def test_a_wrong_query_is_refused(api, query):
    assert api.get(f"agents?{query}", 422)["detail"]


def test_wrong_routes_and_methods_answer_in_json_too(api):
    assert api.get("nothing", 404)["detail"]
    assert api.get("agents/", 404)["detail"]
    assert api.post("sessions", {"agent": "nonsense"}, 404)["detail"]
    assert api.post("agents", expect=422)["detail"]
    assert "GET" in api.delete("grants", 405)["detail"]


def test_a_token_ends_with_its_users_account(api):
    api.get("agents")
    assert ApiToken.objects.get().last_used_at

    User.objects.update(is_active=False)

    api.get("agents", 401)


def test_an_operations_id_does_not_follow_its_module(client):
    """Generated clients name their functions after these."""
    paths = client.get("/api/openapi.json").json()["paths"]
    ids = [operation["operationId"] for methods in paths.values() for operation in methods.values()]
    released = ["apps_index", "grants_revoke", "harnesses_create_harness", "shares_create_share", "turns_get_turn"]

    assert {f"playground_api_{name}" for name in released} <= set(ids)
    assert len(ids) == len(set(ids))
