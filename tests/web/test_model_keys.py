import json
from dataclasses import replace

import pytest
from django.test import Client

from playground.actions.model_keys import connect_key, recheck_keys, remove_key, share_key
from playground.domain.config import parse_config
from playground.domain.errors import Invalid
from playground.domain.steps import Endpoint
from playground.engine.providers.catalog import PROVIDERS
from playground.models.secrets import ModelKey, Secret
from playground.queries.conditions import banner_for
from playground.queries.model_keys import endpoint_for
from playground.worker import runner
from tests.scripted import ScriptedModel

KEY = "made-up-stored-key-0123456789"


@pytest.fixture
def private():
    with ScriptedModel(key=KEY, models=["llama", "qwen"]) as scripted:
        yield scripted


@pytest.fixture
def key(owner, private):
    return connect_key(owner, PROVIDERS["openai-chat"], key=KEY, url=private.url)


def as_user(user):
    client = Client(headers={"HX-Request": "true"})
    client.force_login(user)
    return client


def connect(user, **form):
    return as_user(user).post("/models/connect", {"provider": "openai-chat", "key": KEY, **form})


def untested(user, provider, key):
    return connect_key(user, PROVIDERS[provider], key=key, url="", test=False)


def endpoint(user, model, model_key=""):
    return endpoint_for(user, parse_config({"name": "A", "model": model, "model_key": str(model_key)}))


def test_a_connected_key_runs_a_turn_and_is_stored_nowhere_in_the_clear(chat, model, private):
    page = connect(chat.user, url=private.origin, key=f" {KEY}\n")["HX-Redirect"]
    chat.post(f"{page}/use", agent=chat.agent.pk, model="qwen")
    private.says("Hi from qwen.")

    assert chat.send().completed().reply == "Hi from qwen."
    assert (private.requests[0]["model"], model.received) == ("qwen", [])
    rows = [[*table.objects.values()] for table in (ModelKey, Secret)] + [[*chat.agent.revisions.values()]]
    pages = [chat.client.get(path).content.decode() for path in ("/models", page)]
    assert "6789" in pages[0]
    assert KEY not in json.dumps([rows, pages], default=str)


def test_opening_the_pages_contacts_nobody(owner, model, key, private):
    private.received.clear()

    assert [as_user(owner).get(path).status_code for path in ("/models", key.get_absolute_url())] == [200, 200]
    assert private.received == model.received == []


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"key": "wrong-key-0123456789"}, "rejected the API key"),
        ({"key": ""}, "needs an API key"),
        ({"key": "clé"}, "character that no key has"),
        ({"key": "k" * 9000}, "too long"),
        ({"url": ""}, "Enter the server’s URL"),
        ({"url": "file:///models"}, "URL is not valid"),
        ({"url": "http://127.0.0.1:99999"}, "URL is not valid"),
        ({"url": "http://me:secret@127.0.0.1:1"}, "can’t hold a password"),
        ({"provider": "anthropic", "key": "", "url": ""}, "Paste your Anthropic API key"),
        ({"provider": ""}, "Choose a provider"),
    ],
)
def test_what_fails_is_explained_and_not_stored(owner, private, form, cause):
    text = connect(owner, **{"url": private.url, **form}).content.decode()

    assert cause in text
    assert "wrong-key" not in text
    assert not ModelKey.objects.exists()
    assert not Secret.objects.exists()


def test_a_server_with_no_list_can_be_saved_untested(owner, chat, private):
    url = f"{private.origin}/elsewhere/v1"
    assert b"Save without the test" in connect(owner, url=url).content

    page = connect(owner, url=url, untested="1")["HX-Redirect"]

    assert b"No models were listed" in as_user(owner).get(page).content


@pytest.mark.parametrize("provider", ["openai-chat", "ollama", "anthropic"])
def test_only_staff_set_a_url(outsider, private, provider):
    assert connect(outsider, provider=provider, url=private.url).status_code == 403
    assert not private.received


def test_anyone_can_connect_a_key_of_their_own_and_the_banner_clears(chat_for, outsider, private, server, monkeypatch):
    server.run(runner.stop())
    monkeypatch.setitem(PROVIDERS, "anthropic", replace(PROVIDERS["anthropic"], url=private.origin))
    chat = chat_for(outsider, model="anthropic:claude")
    recheck_keys()
    assert banner_for(outsider).conditions

    connect(outsider, provider="anthropic")

    assert not banner_for(outsider).conditions
    server.restart()
    private.says("Hi.")
    assert chat.send().completed().reply == "Hi."


def test_a_key_is_private_until_staff_share_it(chat_for, owner, teammate, outsider, key):
    page, chat = key.get_absolute_url(), chat_for(outsider)
    for user in (teammate, outsider):
        assert as_user(user).get(page).status_code == 404
        assert endpoint(user, "openai-chat:llama") == Endpoint("openai-chat:llama")
    with pytest.raises(Invalid, match="no such model key"):
        chat.configure(model_key=str(key.pk))

    as_user(owner).post(f"{page}/share", {"users": [outsider.pk, "junk"]})

    assert endpoint(outsider, "openai-chat:llama").api_key == KEY
    assert as_user(teammate).get(page).status_code == 404
    for action in ("share", "replace", "remove"):
        assert as_user(outsider).post(f"{page}/{action}", {"key": KEY, "everyone": "on"}).status_code == 403


@pytest.mark.parametrize("how", ["removed", "withdrawn"])
def test_a_key_that_is_gone_fails_the_turn_and_falls_back_on_nothing(chat_for, owner, outsider, model, key, how):
    share_key(key, by=owner, everyone=True, users=[])
    chat = chat_for(outsider, model="openai-chat:llama", model_key=str(key.pk))

    remove_key(key, by=owner) if how == "removed" else share_key(key, by=owner, everyone=False, users=[])

    assert [error.data["headline"] for error in chat.send().failed().errors] == ["The agent’s model key is gone"]
    assert banner_for(outsider).conditions[0].headline == "The agent’s model key is gone"
    assert (model.received, Secret.objects.exists()) == ([], how == "withdrawn")
    assert chat.configure(name="Can still be renamed").agent.name == "Can still be renamed"


def test_a_key_is_replaced_only_by_one_that_works(owner, key, private):
    url = f"{key.get_absolute_url()}/replace"

    assert b"rejected" in as_user(owner).post(url, {"key": "wrong"}).content
    assert endpoint(owner, "openai-chat:x", key.pk).api_key == KEY

    private.key = "new-key"
    as_user(owner).post(url, {"key": "new-key"})

    assert endpoint(owner, "openai-chat:x", key.pk).api_key == Secret.objects.get().reveal() == "new-key"


def test_the_choice_of_key_never_sends_a_session_or_a_key_to_the_wrong_place(owner, teammate, key, monkeypatch):
    assert endpoint(owner, "openai-chat:unlisted") == Endpoint("openai-chat:unlisted")
    assert endpoint(owner, "anthropic:llama", key.pk) == Endpoint("anthropic:llama")

    untested(owner, "openai", "own")
    share_key(untested(teammate, "openai", "shared"), by=teammate, everyone=True, users=[])
    assert endpoint(owner, "openai:gpt") == Endpoint("openai:gpt", "own")

    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1")
    assert endpoint(owner, "openai-chat:unlisted") == Endpoint("openai-chat:unlisted")
    assert endpoint(owner, "openai-chat:llama").base_url == key.base_url


def test_a_key_that_cannot_be_decrypted_is_named_as_the_cause(chat, key):
    chat.configure(model_key=str(key.pk))
    Secret.objects.update(ciphertext="made with another secret.key")

    assert "can’t be read" in chat.send().failed().errors[0].data["headline"]


def test_a_model_from_the_environment_can_be_chosen(chat, model):
    model.models = ["from-env"]

    assert b"from-env" in chat.post("/models/environment/openai-chat").content
    chat.post("/models/environment/openai-chat/use", agent=chat.agent.pk, model="", other=" typed ")

    assert chat.agent.revisions.latest("number").config.model == "openai-chat:typed"
    chat.post("/models/environment/anthropic", expect=[404])


def test_a_model_goes_only_on_ones_own_agent(chat_for, owner, outsider, key):
    theirs = chat_for(outsider).agent

    response = as_user(owner).post(f"{key.get_absolute_url()}/use", {"agent": theirs.pk, "model": "qwen"})

    assert b"Choose one of your agents" in response.content
    assert theirs.revisions.count() == 1


def test_the_admin_shares_and_removes_a_key_but_never_moves_it(client, owner, outsider, key):
    client.force_login(owner)
    page = f"/admin/playground/modelkey/{key.pk}"
    assert KEY.encode() not in client.get(f"{page}/change/").content

    client.post(f"{page}/change/", {"name": "Lab", "users": [outsider.pk], "base_url": "http://127.0.0.1:1"})
    assert endpoint(outsider, "openai-chat:llama") == Endpoint("openai-chat:llama", KEY, key.base_url)
    assert ModelKey.objects.get().name == "Lab"

    client.post(f"{page}/delete/", {"post": "yes"})
    assert not Secret.objects.exists()
