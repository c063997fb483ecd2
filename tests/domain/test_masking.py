import base64
import json
from functools import cache
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from playground.domain.masking import Masker

BODY = "Zq9x" * 9
CASES = [json.loads(line) for line in Path(__file__).with_name("masking-cases.jsonl").read_text("utf-8").splitlines()]


def test_a_labelled_secret_goes_whole_and_nothing_else_changes():
    wanted = [case["text"].replace(case["secret"], "[masked]") if case["secret"] else case["text"] for case in CASES]

    assert [Masker([]).text(case["text"]) for case in CASES] == wanted


@pytest.mark.parametrize(
    ("make", "form"),
    [
        (lambda: rsa.generate_private_key(65537, 2048), pem.PrivateFormat.TraditionalOpenSSL),
        (lambda: ec.generate_private_key(ec.SECP256R1()), pem.PrivateFormat.PKCS8),
        (ed25519.Ed25519PrivateKey.generate, pem.PrivateFormat.OpenSSH),
    ],
)
@pytest.mark.parametrize(
    "shown", ["{line}\n", "{line}\r\n", "{number:6}\t{line}\n", "id:{number}:{line}\n", "{line}\\n"]
)
@pytest.mark.parametrize("part", [slice(None), slice(1, None), slice(2, None), slice(1, -1), slice(0, 3)])
def test_any_part_of_a_private_key_is_masked_and_what_follows_is_not(make, form, shown, part):
    lines = key_lines(make, form)[part]
    text = "".join(shown.format(number=number, line=line) for number, line in enumerate(lines, 1))

    masked = Masker([]).text(f"{text}\nThat was all.")

    assert not [line for line in lines if "-" not in line and len(line) > 4 and line[-12:] in masked]
    assert masked.endswith("\nThat was all.")


@cache
def key_lines(make, form):
    return make().private_bytes(pem.Encoding.PEM, form, pem.NoEncryption()).decode().splitlines()


@pytest.mark.parametrize(
    "table",
    [
        "user,password,note\nada,{},x\n\nbob,{},y\nThat was all.",
        'Accounts;;\r\n"Note";"Admin Password";"Url"\r\n"a;\r\nb";"{}";""\r\n"c";"{}";"d"',
        "     1\tpassword,user\n     2\t{},ada\n     3\t{},bob",
        "user, password\nada, {}\nbob, {}",
        "+user\tpwd\n+ada\t{}\n+bob\t{}\n",
        "Here, as asked:\n| User | **Password** |\n|---|---|\n| ada | `{}` |\n| bob | {} |\n\nSo | it is",
        " id | api_key \n----+---------\n  1 | {}\n  2 | {}\n(2 rows)",
        "NAME   SECRET      AGE\nada    {}   3d\n       {}",
        "printf 'user,password\\nada,{}\\nbob,{}\\n' > a.csv",
        '[["User", "Password"], ["ada", "{}"], ["bob", "{}"]]',
    ],
)
def test_a_column_whose_header_names_a_secret_is_masked_and_no_other(table):
    assert Masker([]).text(table.format("swordfish", "Tr0ub4dor&3")) == table.format("[masked]", "[masked]")


def test_a_secret_that_was_labelled_once_is_masked_where_it_is_repeated():
    assert Masker([]).text("I tried made-up-17. It is from DB_PASS=made-up-17").count("[masked]") == 2


@pytest.mark.parametrize(
    "text",
    [
        *(f"key is {prefix}{BODY}." for prefix in ("sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-")),
        f"AIza{BODY}",
        json.dumps(f"first line\nghp_{BODY}"),
        f"/search?q=my%20ghp_{BODY}",
        f"AKIA{'A7' * 8} {BODY}Zq9x",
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
