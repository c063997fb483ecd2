import base64
import json

import pytest

from playground.domain.masking import Masker

BODY = "Zq9x" * 9


@pytest.mark.parametrize(
    "text",
    [
        *(f"key is {prefix}{BODY}." for prefix in ("sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-")),
        f"AIza{BODY}",
        f"eyJ{BODY}.{BODY}.{BODY}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
        f"-----BEGIN PRIVATE KEY-----\n{BODY}",
        f"curl -H 'Authorization: Bearer {BODY}'",
        f"curl -u me:{BODY} localhost",
        f"postgres://me:{BODY}@localhost/db",
        f"export DB_PASSWORD={BODY}",
        f"AWS_SECRET_ACCESS_KEY = '{BODY} two'",
        f"password: {BODY}",
        f"login --api-key {BODY}",
        f"GET /x?access_token={BODY}&page=2",
        json.dumps({"client_secret": BODY}),
        json.dumps(json.dumps({"apiKey": BODY})),
    ],
)
def test_common_shapes_of_key_are_masked(text):
    masked = Masker([]).text(text)

    assert "Zq9x" not in masked
    assert Masker([]).text(masked) == masked


@pytest.mark.parametrize(
    "text", ["The token: expired yesterday.", "Ask for a task-runner-configuration-file", "git log 3e989ec4aa51d2c"]
)
def test_ordinary_text_is_left_alone(text):
    assert Masker([]).text(text) == text


def test_a_known_secret_is_masked_in_its_encodings_and_when_cut():
    secret = 'plain/words "with" no shape at all'
    forms = [secret, json.dumps(secret), "plain%2Fwords%20%22with%22%20no%20shape%20at%20all", secret[:21]]

    for form in forms:
        assert "words" not in Masker([secret]).text(f"a {form} b")
    assert Masker([secret]).text(base64.b64encode(secret.encode()).decode()).startswith("[masked]")


def test_a_value_under_a_secrets_name_is_masked():
    assert Masker([]).json({"password": "horse", "key": "name"}) == {"password": "[masked]", "key": "name"}
