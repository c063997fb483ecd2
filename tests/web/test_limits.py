"""Past a stated limit, the refusal names it, and nothing else suffers."""

import json
import re
from pathlib import Path

import pytest
from django.test import Client

from playground.domain import attachments, limits
from playground.web.guards import RateLimiter
from tests.fixtures.api import Api


def test_a_runaway_token_is_refused_while_its_owners_pages_and_other_tokens_work(api, owner, settings):
    settings.PLAYGROUND_REQUESTS_PER_MINUTE = 2
    api.get("agents"), api.get("agents")

    refusal = api.client.get("/api/agents")

    assert refusal.status_code == 429
    assert refusal.json()["detail"].startswith("The limit is 2 requests a minute.")
    assert 0 < int(refusal["Retry-After"]) <= 30
    api.client.force_login(owner)
    assert api.client.get("/").status_code == 200
    api.client.defaults["HTTP_AUTHORIZATION"] = Api(owner).client.defaults["HTTP_AUTHORIZATION"]
    api.get("agents")


def test_made_up_tokens_share_one_count_and_lock_no_good_one_out(api, settings):
    settings.PLAYGROUND_REQUESTS_PER_MINUTE = 2

    answers = [api.client.get("/api/agents", HTTP_AUTHORIZATION=f"Bearer pg_{number}") for number in range(3)]

    assert [answer.status_code for answer in answers] == [401, 401, 429]
    api.get("agents")


def test_strangers_are_counted_by_address_and_health_checks_not_at_all(db, settings):
    settings.PLAYGROUND_REQUESTS_PER_MINUTE = 1
    client = Client()

    statuses = [client.get("/login", REMOTE_ADDR=f"127.0.0.{host}").status_code for host in (1, 1, 2)]

    assert statuses == [200, 429, 200]
    assert client.get("/healthz").status_code == 200
    settings.PLAYGROUND_REQUESTS_PER_MINUTE = 0
    assert client.get("/login").status_code == 200


def test_an_allowance_is_earned_back_and_refusals_do_not_spend_it():
    limiter = RateLimiter()
    assert [limiter.spend("a", 60, now=0) for _ in range(62)] == [0] * 60 + [1, 1]
    assert [limiter.spend("a", 60, now=1) for _ in range(2)] == [0, 1]
    assert [limiter.spend("a", 60, now=9_999) for _ in range(61)] == [0] * 60 + [1]


def test_only_the_most_recent_clients_are_remembered(monkeypatch):
    monkeypatch.setattr("playground.web.guards.MOST_CLIENTS", 2)
    limiter = RateLimiter()
    assert [bool(limiter.spend(client, 1, now=0)) for client in "abacab"] == [0, 0, 1, 0, 1, 0]


def test_a_message_at_the_limit_goes_and_a_longer_one_is_refused(chat, api, model):
    model.says("Read.")
    path = f"sessions/{chat.session.pk}/messages"

    refusal = api.post(path, {"text": "x" * (limits.MESSAGE_CHARS + 1)}, expect=413)
    api.post(path, {"text": "😀" * limits.MESSAGE_CHARS}, expect=202)

    assert "200,000 characters" in refusal["detail"]
    assert chat.latest().completed().reply == "Read."
    assert chat.session.turns.count() == 1


def test_a_full_queue_refuses_one_more_and_keeps_the_rest(chat, api, model):
    model.calls("bash", command="touch ran")
    chat.send().waiting_call()
    for number in range(limits.QUEUE_LENGTH):
        api.post(f"sessions/{chat.session.pk}/messages", {"text": str(number)}, expect=202)

    refusal = api.post(f"sessions/{chat.session.pk}/messages", {"text": "One more"}, expect=429)

    assert "50 messages are queued" in refusal["detail"]
    assert chat.session.turns.filter(status="queued").count() == limits.QUEUE_LENGTH


@pytest.mark.parametrize(
    ("content", "fault"),
    [("x" * limits.ARGUMENT_CHARS, "2,000,000 characters"), (json.loads("[" * 70 + "]" * 70), "64 levels")],
    ids=["long", "deep"],
)
def test_arguments_past_a_limit_neither_run_nor_replace_the_models(chat, api, model, workspace, content, fault):
    model.calls("write", path="a", content=content).then_calls("write", path="b", content="")
    turn = chat.send()
    waiting = turn.waiting_call()

    edit = {"decision": "allow", "input": {"path": "b", "content": content}}
    refusal = api.post(f"calls/{waiting.pk}/decision", edit, expect=422)

    assert fault in turn.calls[0].output
    assert fault in refusal["detail"]
    assert [call.state for call in turn.calls] == ["failed", "waiting"]
    assert list(workspace.iterdir()) == []


def test_a_body_past_the_limit_is_refused_by_its_size(api, settings):
    refusal = api.post("agents", b" " * (settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1), expect=413)

    assert "at most 8 MiB" in refusal["detail"]


def test_the_manual_states_the_limits_that_the_code_has(settings):
    manual = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    stated = {int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*\d", manual)}
    numbers = {value for name, value in vars(limits).items() if name.isupper()}

    assert numbers | {attachments.FILE_MB, attachments.MOST_FILES, settings.PLAYGROUND_REQUESTS_PER_MINUTE} <= stated
