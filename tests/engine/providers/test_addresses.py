import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from playground.domain.errors import Invalid
from playground.domain.steps import Endpoint, ModelError
from playground.engine.providers import list_models
from playground.engine.providers.addresses import address_of, missing_key
from playground.engine.providers.catalog import PROVIDERS, check_model_name, context_window, split_model, takes_images
from tests.engine.providers.asking import KEY, MODELS, ask
from tests.scripted import ScriptedModel


@pytest.mark.parametrize("provider", PROVIDERS.values(), ids=PROVIDERS)
def test_every_provider_works_from_its_variables(monkeypatch, provider):
    with ScriptedModel(key=KEY) as server:
        monkeypatch.setenv(provider.key_variables[0], KEY)
        monkeypatch.setenv(provider.url_variable, server.url)
        server.says("Hi")

        assert ask(server, f"{provider.name}:maker/name", api_key="", base_url="").message.text == "Hi"


@pytest.mark.parametrize("name", MODELS)
def test_nothing_from_the_environment_goes_to_a_stored_url(server, monkeypatch, name):
    for variable in (*split_model(name)[0].key_variables, "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, "from-environment")
    for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(variable, "X-Gateway: from-environment\nAuthorization: Bearer from-environment")
    server.says("Hi")

    ask(server, name, api_key="")

    (request,) = server.received
    assert "from-environment" not in json.dumps(vars(request))
    assert not {"authorization", "x-api-key", "x-goog-api-key"} & request.headers.keys()


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_key_never_goes_to_a_url_from_the_environment(server, monkeypatch, name):
    provider, _ = split_model(name)
    monkeypatch.setenv(provider.url_variable, server.url)

    assert address_of(Endpoint(name, api_key=KEY)).url == provider.url


@pytest.mark.parametrize("pasted", [f" {KEY}\r\n", f'"{KEY}"', f"Bearer {KEY}", f"\ufeffexport OPENAI_API_KEY='{KEY}'"])
def test_a_key_is_taken_as_people_paste_it(pasted):
    assert address_of(Endpoint("openai:x", api_key=pasted)).key == KEY


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", " ")
    monkeypatch.setenv("GEMINI_API_KEY", KEY)

    assert missing_key(Endpoint("anthropic:x")) == "ANTHROPIC_API_KEY"
    assert not any(missing_key(Endpoint(name)) for name in ("demo", "ollama:x", "google:x", "nonsense"))
    assert not missing_key(Endpoint("openai-chat:x", base_url="http://127.0.0.1:1"))
    with pytest.raises(ModelError, match="No API key for Anthropic"):
        address_of(Endpoint("anthropic:x"))


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("gpt-6", "provider:name"),
        ("openai:", "provider:name"),
        ("antropic:x", "mean anthropic"),
        ("google:../files", "not"),
    ],
)
def test_a_bad_model_name_gets_advice(name, advice):
    with pytest.raises(Invalid, match=advice):
        check_model_name(name)


def test_abilities_are_read_from_the_name():
    assert (context_window("openai:gpt-4o"), context_window("openai-chat:mine"), context_window("demo")) == (
        128_000,
        None,
        None,
    )
    assert [takes_images(name) for name in ("demo", "openai:gpt-4o", "ollama:gpt-oss:20b")] == [False, True, False]


def test_importing_the_providers_loads_no_sdk():
    code = "import sys, playground.engine.providers; print({'pydantic_ai', 'openai', 'httpx2'} & {*sys.modules})"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("name", MODELS)
def test_listing_models_tests_the_key(name):
    with ScriptedModel(key=KEY, models=["b", "A", "bad\x00name"]) as server:
        assert asyncio.run(list_models(Endpoint(name, KEY, server.origin))) == ["A", "b"]
        with pytest.raises(ModelError, match="rejected the API key"):
            asyncio.run(list_models(Endpoint(name, "wrong", server.url)))


def test_anthropics_own_api_is_asked_to_cache_the_prompt(server, monkeypatch):
    monkeypatch.setitem(PROVIDERS, "anthropic", replace(PROVIDERS["anthropic"], url=server.origin))
    server.says("Hi")

    ask(server, "anthropic:claude-sonnet-5-5", base_url="")

    assert "cache_control" in json.dumps(server.requests[0])
