"""Stored model keys. A key is tested before it is stored, and the test never runs inside a transaction."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from playground.actions.agents import lock_agent, save_revision
from playground.actions.conditions import set_conditions
from playground.actions.secrets import store_secret
from playground.domain.errors import Forbidden, Invalid, or_not_found
from playground.domain.steps import Endpoint
from playground.engine.providers import list_models
from playground.engine.providers.addresses import clean_key, clean_url
from playground.engine.providers.catalog import PROVIDERS, Provider
from playground.models.agents import Agent
from playground.models.secrets import ModelKey
from playground.queries.model_keys import endpoint_of, key_findings, may_manage

LONGEST_KEY = 8000
LONGEST_URL = 500


def connect_key(user: User, provider: Provider, *, key: str, url: str, test: bool = True) -> ModelKey:
    """Raises `ModelError` if the test fails. `test=False` is for a server that has no list of models."""
    key, url = _checked_key(key), _checked_url(user, provider, url)
    if not key and not url:
        raise Invalid(f"Paste your {provider.label} API key.")
    row = ModelKey(name=_name(provider, url), provider=provider.name, base_url=url, owner=user)
    if test:
        _test(row, Endpoint(f"{provider.name}:any", key, url))
    with transaction.atomic():
        _keep(row, key)
        row.save()
    recheck_keys()
    return row


def replace_key(row: ModelKey, key: str, *, by: User) -> None:
    """The old key stays in use unless the new one passes the test."""
    _check_manager(by, row)
    if not (key := _checked_key(key)):
        raise Invalid("Paste the new API key.")
    if row.tested_at:
        _test(row, Endpoint(f"{row.provider}:any", key, row.base_url))
    with transaction.atomic():
        old = _locked(row).secret
        _keep(row, key)
        row.save(update_fields=["secret", "hint", "model_names", "tested_at"])
        if old:
            old.delete()
    recheck_keys()


def retest_key(row: ModelKey) -> None:
    _test(row, endpoint_of(row, f"{row.provider}:any"))
    ModelKey.objects.filter(pk=row.pk).update(model_names=row.model_names, tested_at=row.tested_at)
    recheck_keys()


def rename_key(row: ModelKey, name: str, *, by: User) -> None:
    _check_manager(by, row)
    ModelKey.objects.filter(pk=row.pk).update(name=name)


def share_key(row: ModelKey, *, by: User, everyone: bool, users: Iterable[User]) -> None:
    if not by.is_staff:
        raise Forbidden("Only staff can choose who may use a model key.")
    with transaction.atomic():
        _locked(row)
        row.for_everyone = everyone
        row.save(update_fields=["for_everyone"])
        row.users.set(users)
    recheck_keys()


def remove_key(row: ModelKey, *, by: User) -> None:
    _check_manager(by, row)
    with transaction.atomic():
        row = _locked(row)
        row.delete()
        if row.secret:
            row.secret.delete()
    recheck_keys()


def use_model(agent: Agent, model: str, row: ModelKey | None, *, by: User) -> None:
    changes = {"model": model, "model_key": str(row.pk) if row else ""}
    with transaction.atomic():
        agent = lock_agent(agent)
        save_revision(agent, agent.config.changed(changes), by=by, message=f"Switched to {model}")
        if agent.draft is not None:  # Build mode runs the draft, and saving it would bring the old model back.
            Agent.objects.filter(pk=agent.pk).update(draft=agent.draft | changes)
    recheck_keys()


def recheck_keys() -> None:
    """So that the banner is right on the very next page, without waiting for the background check."""
    set_conditions("model_keys", key_findings())


def _checked_key(key: str) -> str:
    if len(key) > LONGEST_KEY:
        raise Invalid(f"That is over {LONGEST_KEY:,} characters, too long for an API key. Copy only the key.")
    return clean_key(key)


def _checked_url(user: User, provider: Provider, url: str) -> str:
    if not url.strip() and not provider.is_server:
        return ""
    if not user.is_staff:
        raise Forbidden("Only staff can connect a server by its URL.")
    if not url.strip() and provider.name != "ollama":
        raise Invalid("Enter the server’s URL, such as http://localhost:8080/v1.")
    url = clean_url(provider, url)
    if "@" in urlsplit(url).netloc:
        raise Invalid("The URL is stored unencrypted, so it can’t hold a password. Put that in the key field.")
    if len(url) > LONGEST_URL:
        raise Invalid(f"The URL is over {LONGEST_URL} characters long.")
    return "" if url == provider.url and not provider.is_server else url


def _name(provider: Provider, url: str) -> str:
    if not url:
        return provider.label
    kind = "Server" if provider is PROVIDERS["openai-chat"] else provider.label
    return f"{kind} at {urlsplit(url).netloc}"[:100]


def _test(row: ModelKey, endpoint: Endpoint) -> None:
    row.model_names = async_to_sync(list_models)(endpoint)
    row.tested_at = timezone.now()


def _keep(row: ModelKey, key: str) -> None:
    row.secret = store_secret(key) if key else None
    row.hint = key[-4:] if len(key) >= 20 else ""


def _locked(row: ModelKey) -> ModelKey:
    current = ModelKey.objects.select_for_update().filter(pk=row.pk).first()
    return or_not_found(current, "That model key has been removed.")


def _check_manager(user: User, row: ModelKey) -> None:
    if not may_manage(user, row):
        raise Forbidden("Only its owner and staff can change a model key.")
