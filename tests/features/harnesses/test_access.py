"""Which account a harness uses, for how long, and what no grant lets it reach."""

import pytest

from playground.actions.model_keys import connect_key, remove_key, replace_key
from playground.domain.steps import Endpoint
from playground.engine.providers.catalog import PROVIDERS
from playground.features.harnesses.engine.launch import prepare
from playground.features.harnesses.engine.presets import CLAUDE, PRESETS, Profile
from playground.features.harnesses.engine.setup import Setup
from tests.features.harnesses.scripts import call, says
from tests.fixtures.chat import eventually
from tests.fixtures.mcp_servers import is_alive

SERVERS = {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}
AWS = {
    "AWS_ACCESS_KEY_ID": "a",
    "AWS_SECRET_ACCESS_KEY": "b",
    "AWS_SESSION_TOKEN": "c",
    "AWS_BEARER_TOKEN_BEDROCK": "d",
}
BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1"}


@pytest.mark.parametrize(
    ("login", "more", "stored", "handed"),
    [
        ("{}", {}, None, [*SERVERS]),
        ('{"mcpOAuth": {"a": 1}}', {}, None, [*SERVERS]),
        ('{"claudeAiOauth": {"accessToken": "made-up"}}', {}, None, []),
        ("{}", {"CLAUDE_CODE_OAUTH_TOKEN": "made-up"}, None, ["CLAUDE_CODE_OAUTH_TOKEN"]),
        ("{}", BEDROCK, None, [*BEDROCK, *AWS, "ANTHROPIC_BASE_URL"]),
        ("{}", {"CLAUDE_CODE_USE_BEDROCK": "0"}, None, [*BEDROCK, *SERVERS]),
        ('{"claudeAiOauth": {"a": 1}}', BEDROCK, Endpoint("anthropic:x", "stored"), ["ANTHROPIC_API_KEY"]),
    ],
)
def test_claude_is_handed_only_the_account_that_it_should_bill(tmp_path, monkeypatch, login, more, stored, handed):
    (tmp_path / ".credentials.json").write_text(login)
    for name, value in (SERVERS | AWS | more | {"CLAUDE_CONFIG_DIR": str(tmp_path), "HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)

    env = prepare(Setup(CLAUDE, tmp_path, tmp_path / "state", endpoint=stored), {}).env

    assert env.keys() & (SERVERS | AWS | more) == set(handed)


@pytest.mark.parametrize("withdraw", [remove_key, lambda key, by: replace_key(key, "made-up-too", by=by)])
def test_a_harness_is_ended_when_its_key_is_withdrawn(chat_for, owner, puppet, monkeypatch, withdraw):
    monkeypatch.setitem(PRESETS, "keyed", Profile("keyed", "Keyed", tuple(puppet.command), providers=("anthropic",)))
    monkeypatch.setattr("playground.features.harnesses.worker.hosting.EVERY_SECONDS", 0.05)
    key = connect_key(owner, PROVIDERS["anthropic"], key="made-up", url="", test=False)
    puppet.plays([*call("a", name="Write", rawInput={"file_path": "/sandbox/a"}), {"until": "never"}])
    chat = chat_for(owner, harness="keyed", model="anthropic:x", model_key=str(key.pk))
    chat.approve((turn := chat.send()).waiting_call())
    eventually(lambda: turn.calls[0].state == "succeeded")

    withdraw(key, by=owner)

    assert turn.failed().errors[0].data["headline"] == "The agent’s model key was withdrawn"
    assert not any(map(is_alive, puppet.pids))


def write(key, path):
    return call(key, name="Write", rawInput={"file_path": path, "content": "x"})


def test_a_grant_for_writing_covers_only_plain_files_in_the_workspace(outside, puppet, tmp_path):
    (outside.workspace / "link").symlink_to(tmp_path)
    beyond = [str(tmp_path / "a"), "../a", "link/a", "~/a", ".git/hooks/pre-commit", ""]
    writes = [write(f"w{n}", path) for n, path in enumerate(["first", "second", *beyond])]
    puppet.plays([*(action for each in writes for action in each), says("Done.")])
    turn = outside.send()
    outside.approve(turn.waiting_call(), always="on")

    for path in beyond:
        waiting = turn.waiting_call()
        assert (waiting.input["file_path"], waiting.grantable) == (path, False)
        outside.deny(waiting)

    assert turn.completed().rows[1].mark == "always allowed"
