"""Who may use and manage each stored model key, and with which key and URL an agent reaches its model."""

from functools import cache
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.urls import reverse

from playground.domain.conditions import Finding
from playground.domain.config import DEMO, NATIVE, AgentConfig
from playground.domain.errors import Invalid, or_not_found
from playground.domain.steps import Endpoint, ModelError
from playground.engine.providers.addresses import address_of, has_own_url, is_in_environment
from playground.engine.providers.catalog import PROVIDERS, Provider, split_model
from playground.models.prepared import prepared
from playground.models.secrets import ModelKey, UnreadableSecret
from playground.queries.conditions import setups_in_use


def keys_usable_by(user: User | int) -> QuerySet[ModelKey]:
    """Being staff is not enough: a key spends its owner's money."""
    shared = ModelKey.users.through.objects.filter(user=user).values("modelkey")
    return ModelKey.objects.filter(Q(owner=user) | Q(for_everyone=True) | Q(pk__in=shared)).select_related("secret")


def key_of(user: User, key_id: UUID) -> ModelKey:
    return or_not_found(keys_usable_by(user).filter(pk=key_id).first(), "There is no such model key.")


def may_manage(user: User, key: ModelKey) -> bool:
    return user.is_staff or key.owner_id == user.pk


def check_model_key(user: User, config: AgentConfig, previous: AgentConfig | None) -> None:
    """A key that has gone is refused only when the model is being chosen, so that other changes can still be saved."""
    unchanged = previous and (previous.model, previous.model_key) == (config.model, config.model_key)
    if unchanged or not config.model_key or config.model == DEMO or config.harness != NATIVE:
        return
    if config.model_key not in map(str, keys_usable_by(user).values_list("pk", flat=True)):
        raise Invalid("model_key: There is no such model key. Choose another, or leave it blank.")


_usable_keys = prepared(keys_usable_by)


def endpoint_for(user: User, config: AgentConfig) -> Endpoint:
    """Where this user's agent reaches its model. Raises `ModelError` when its stored key can't be used."""
    if config.model == DEMO:
        return Endpoint(DEMO)
    return _endpoint(config, user.pk, _usable_keys(user.pk))


def endpoint_of(key: ModelKey, model: str) -> Endpoint:
    try:
        return Endpoint(model, key.secret.reveal() if key.secret else "", key.base_url)
    except UnreadableSecret:
        fix = "The playground’s secret key has changed. Restore the old secret.key, or replace the model key."
        raise ModelError(f"The model key “{key.name}” can’t be read", fix) from None


def providers_in_environment() -> list[Provider]:
    """OpenAI's variables serve two providers. Another server is likelier to speak Chat Completions."""
    unlikely = "openai" if has_own_url(PROVIDERS["openai"]) else "openai-chat"
    return [provider for provider in PROVIDERS.values() if provider.name != unlikely and is_in_environment(provider)]


def key_findings() -> list[Finding]:
    """What would stop each agent's next step before anything is sent. No provider is contacted."""
    keys_of = cache(lambda user_id: _usable_keys(user_id))
    faults: dict[tuple[int, str, str], tuple[str, str] | None] = {}
    findings = []
    for setup in setups_in_use():
        config = setup.config
        if config.harness == NATIVE and config.model != DEMO:
            choice = (setup.user_id, config.model, config.model_key)
            if choice not in faults:
                faults[choice] = _fault(config, setup.user_id, keys_of(setup.user_id))
            if fault := faults[choice]:
                link = f"{reverse('models')}?agent={setup.agent_id}"
                findings.append(
                    Finding(*fault, setup.agent_id, subject=fault[0], link=link, link_text="Connect a model")
                )
    return findings


def _fault(config: AgentConfig, user_id: int, keys: list[ModelKey]) -> tuple[str, str] | None:
    try:
        address_of(_endpoint(config, user_id, keys))
    except ModelError as error:
        return error.headline, error.detail
    except Invalid as error:
        return "The agent’s model is not set up properly", str(error)
    return None


def _endpoint(config: AgentConfig, user_id: int, keys: list[ModelKey]) -> Endpoint:
    try:
        provider, name = split_model(config.model)
    except Invalid:
        return Endpoint(config.model)
    if config.model_key and config.model_key not in (str(key.pk) for key in keys):
        # No falling back: a session meant for a private server could go to a public one.
        fix = "It was removed, or is no longer shared with you. Choose a model for the agent again."
        raise ModelError("The agent’s model key is gone", fix)
    fitting = [key for key in keys if PROVIDERS[key.provider].prefix == provider.prefix]
    fitting.sort(key=lambda key: (key.owner_id == user_id, key.created_at), reverse=True)
    candidates = [
        *(key for key in fitting if str(key.pk) == config.model_key),
        *(key for key in fitting if name in key.model_names),
        *(key for key in fitting if not is_in_environment(provider) and (provider.local or not key.base_url)),
    ]
    return endpoint_of(candidates[0], config.model) if candidates else Endpoint(config.model)
