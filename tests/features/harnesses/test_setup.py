"""Adding a harness, picking one, and what its card says."""

import json
import tomllib

import pytest

from playground.actions.accounts import create_token
from playground.domain.config import parse_config
from playground.domain.steps import Endpoint
from playground.features.harnesses.engine.launch import prepare
from playground.features.harnesses.engine.presets import CLAUDE, CODEX, PI
from playground.features.harnesses.engine.setup import HarnessError, Setup
from playground.features.harnesses.queries import harness_cards
from playground.models.secrets import Secret

MINE = {"slug": "mine", "command": ["my-agent", "--acp"], "env": {"MY_KEY": "made-up-secret"}}


@pytest.fixture
def api_of(client):
    def make(user):
        headers = {"Authorization": f"Bearer {create_token(user)}"}
        return lambda method, path, body=None: client.generic(
            method, f"/api{path}", json.dumps(body) if body else "", "application/json", headers=headers
        )

    return make


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A home and a PATH with nothing on them."""
    for name in ("HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def test_staff_add_a_harness_whose_variables_stay_secret(api_of, teammate, client):
    api = api_of(teammate)

    added = api("POST", "/harnesses", MINE)

    assert (added.status_code, added.json()["name"], added.json()["command"]) == (201, "mine", MINE["command"])
    client.force_login(teammate)
    pages = [client.get(path) for path in ("/harnesses", f"/admin/playground/harness/{added.json()['id']}/change/")]
    for shown in (added, api("GET", "/harnesses"), *pages):
        assert b"my-agent" in shown.content
        assert b"made-up-secret" not in shown.content
    assert "made-up-secret" not in Secret.objects.get().ciphertext
    assert api("POST", "/harnesses", MINE).status_code == 409


@pytest.mark.parametrize(
    "change",
    [{"slug": "native"}, {"slug": "codex"}, {"slug": "A b"}, {"command": []}, {"command": "x"}, {"env": {"A=": ""}}],
)
def test_a_bad_harness_is_refused_with_the_field_at_fault(api_of, owner, change):
    refused = api_of(owner)("POST", "/harnesses", MINE | change)

    assert refused.status_code == 422
    assert next(iter(change)) in str(refused.json()["detail"])


def test_only_staff_add_see_remove_or_pick_one(api_of, owner, outsider, client):
    added = api_of(owner)("POST", "/harnesses", MINE).json()
    api = api_of(outsider)
    client.force_login(outsider)

    tries = [
        api("POST", "/harnesses", MINE | {"slug": "other"}),
        api("GET", "/harnesses"),
        api("DELETE", f"/harnesses/{added['id']}"),
        *(api("POST", "/agents", {"name": "A", "harness": slug}) for slug in ("mine", "claude")),
        client.post("/harnesses", {"slug": "other", "command": "x"}),
        client.post(f"/harnesses/{added['id']}/remove"),
    ]

    assert {response.status_code for response in tries} == {403}
    assert b"my-agent" not in client.get("/harnesses").content


def test_a_harness_in_use_cannot_be_removed(api_of, owner):
    api = api_of(owner)
    path = f"/harnesses/{api('POST', '/harnesses', MINE).json()['id']}"
    agent = api("POST", "/agents", {"name": "A", "harness": "mine"}).json()

    assert api("DELETE", path).status_code == 409
    api("PATCH", f"/agents/{agent['id']}", {"harness": "native"})
    assert (api("DELETE", path).status_code, Secret.objects.count()) == (204, 0)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"harness": "nobody"}, "Choose one of: native, claude, codex, pi"),
        ({"harness": "claude", "model": "openai:gpt-5"}, "Claude Code can't use openai:gpt-5"),
        ({"harness": "codex", "max_cost": 1}, "a cost limit can't stop it"),
    ],
)
def test_a_setting_that_the_harness_cannot_honour_is_refused(api_of, owner, fields, reason):
    refused = api_of(owner)("POST", "/agents", {"name": "A", **fields})

    assert refused.status_code == 422
    assert reason in refused.json()["detail"]


def test_a_card_leads_from_installing_to_signing_in(owner, machine):
    config = parse_config({"name": "A"})

    def codex():
        card = next(card for card in harness_cards(owner, config) if card.slug == "codex")
        return card.status, card.fix

    assert codex() == ("Not installed", "npm install -g @agentclientprotocol/codex-acp@2.13.0")
    (machine / "codex-acp").touch(0o700)
    assert codex() == ("Not signed in", "codex-acp cli login")
    (machine / ".codex").mkdir()
    (machine / ".codex/auth.json").write_text('{"OPENAI_API_KEY": "made-up"}')
    assert codex() == ("Signed in", "")


def test_a_stored_key_is_never_sent_to_the_servers_own_address(machine, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")

    env = prepare(Setup(CLAUDE, machine, machine / "state", endpoint=Endpoint("anthropic:x", "made-up")), {}).env

    assert (env["ANTHROPIC_API_KEY"], env.get("ANTHROPIC_BASE_URL")) == ("made-up", None)


def test_codex_borrows_the_users_login_but_not_their_servers(machine):
    (machine / ".codex").mkdir()
    (machine / ".codex/auth.json").write_text('{"OPENAI_API_KEY": "made-up"}')
    (machine / ".codex/config.toml").write_text(
        'model = "m"\n[tui]\na = ["é", true]\n[mcp_servers.theirs]\ncommand = "x"\n'
    )

    prepare(Setup(CODEX, machine, machine / "state"), {})

    assert (machine / "state/codex/auth.json").resolve() == machine / ".codex/auth.json"
    assert tomllib.loads((machine / "state/codex/config.toml").read_text()) == {
        "model": "m",
        "tui": {"a": ["é", True]},
        "features": {"hooks": True},
    }


def test_pi_is_refused_where_a_server_of_its_own_would_stand_in_for_an_app(machine):
    (machine / ".pi/agent").mkdir(parents=True)
    (machine / ".pi/agent/mcp.json").write_text('{"mcpServers": {"my_app": {"command": "x"}}}')

    with pytest.raises(HarnessError, match="its own MCP server called my-app"):
        prepare(Setup(PI, machine, machine / "state"), {"my-app": {"command": "y", "args": [], "env": {}}})
