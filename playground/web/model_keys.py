"""The "Connect a model" pages: managing model keys, and picking a model for an agent.

A failure leaves a form as it is, so a key is neither lost nor sent back to the browser.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from urllib.parse import urlencode, urlsplit
from uuid import UUID

from asgiref.sync import async_to_sync
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import Resolver404, resolve, reverse
from django.views.decorators.debug import sensitive_post_parameters

from playground.actions.model_keys import connect_key, remove_key, replace_key, retest_key, share_key, use_model
from playground.domain.config import NATIVE
from playground.domain.errors import Invalid, or_not_found
from playground.domain.steps import Endpoint, ModelError
from playground.domain.text import counted
from playground.engine.providers import list_models
from playground.engine.providers.catalog import PROVIDERS, Provider
from playground.models.agents import Agent
from playground.models.secrets import ModelKey
from playground.queries.agents import agents_of
from playground.queries.model_keys import key_of, keys_usable_by, may_manage, providers_in_environment
from playground.queries.sessions import sessions_of
from playground.web.requests import PageRequest, Routes, go_to

FEATURED = {
    "openai": ("OpenAI", "GPT models"),
    "anthropic": ("Anthropic", "Claude models"),
    "google": ("Google", "Gemini models"),
    "openrouter": ("OpenRouter", "Many makers, one key"),
    "ollama": ("Ollama", "Local, no key"),
    "openai-chat": ("Another server", "llama.cpp, vLLM, LM Studio"),
}
route = Routes()


@dataclass(frozen=True)
class Origin:
    """Ids as the browser gave them, which may be blank or another user's."""

    agent: str = ""
    session: str = ""

    @property
    def query(self) -> str:
        given = {name: value for name, value in vars(self).items() if value}
        return f"?{urlencode(given)}" if given else ""


def origin_of(request: HttpRequest) -> Origin:
    return Origin(request.GET.get("agent", "")[:36], request.GET.get("session", "")[:36])


def origin_on_arrival(request: HttpRequest, user: User) -> Origin:
    """The links in the menu and the banner are the same on every page, so the referring page tells the rest."""
    said = origin_of(request)
    try:
        path = urlsplit(request.headers.get("Referer", "")).path
        ids = resolve(path.removeprefix(settings.PLAYGROUND_PREFIX)).kwargs
        session = sessions_of(user).filter(pk=ids["session_id"]).first() if "session_id" in ids else None
    except (Resolver404, ValueError, ValidationError):
        return said
    seen = Origin(str(session.agent_id), str(session.pk)) if session else Origin(str(ids.get("agent_id", "")))
    return seen if seen.agent and said.agent in ("", seen.agent) and not said.session else said


def form_view(act: Callable[..., str]) -> Callable[..., HttpResponse]:
    """`act(request, user, ...)` returns the URL to go on to."""

    @sensitive_post_parameters("key")
    @wraps(act)
    def view(request: PageRequest, **arguments: Any) -> HttpResponse:
        try:
            url = act(request, request.user, **arguments)
        except (ModelError, Invalid) as error:
            problem = error if isinstance(error, ModelError) else ModelError(str(error))
            if request.htmx:
                can_skip = isinstance(error, ModelError) and bool(request.POST.get("url"))
                return render(request, "model_keys/_problem.html", {"problem": problem, "can_skip": can_skip})
            messages.error(request, f"{problem.headline.rstrip('.')}. {problem.detail}")
            return redirect(reverse("models") + origin_of(request).query)
        return go_to(request, url)

    return view


@route("GET", "models", "models")
def page(request: PageRequest) -> HttpResponse:
    user = request.user
    offered = [name for name, provider in PROVIDERS.items() if user.is_staff or not provider.is_server]
    context = {
        "keys": keys_usable_by(user).select_related("owner"),
        "environment": providers_in_environment(),
        "featured": [(name, *words) for name, words in FEATURED.items() if name in offered],
        "others": [(name, PROVIDERS[name].label, "") for name in offered if name not in FEATURED],
        "query": origin_on_arrival(request, user).query,
    }
    return render(request, "model_keys/connect.html", context)


@route("POST", "models/connect", "model_key_connect")
@form_view
def connect(request: PageRequest, user: User) -> str:
    form = request.POST
    provider = PROVIDERS.get(form.get("provider", ""))
    if provider is None:
        raise Invalid("Choose a provider.")
    key = connect_key(user, provider, key=form.get("key", ""), url=form.get("url", ""), test="untested" not in form)
    return key.get_absolute_url() + origin_of(request).query


@route("POST", "models/<uuid:key_id>/test", "model_key_test")
@form_view
def retest(request: PageRequest, user: User, key_id: UUID) -> str:
    key = key_of(user, key_id)
    retest_key(key)
    messages.success(request, f"It works, and lists {counted(len(key.model_names), 'model')}.")
    return key.get_absolute_url() + origin_of(request).query


@route("POST", "models/<uuid:key_id>/replace", "model_key_replace")
@form_view
def replace(request: PageRequest, user: User, key_id: UUID) -> str:
    key = key_of(user, key_id)
    replace_key(key, request.POST.get("key", ""), by=user)
    messages.success(request, "The key was replaced.")
    return key.get_absolute_url() + origin_of(request).query


@route("POST", "models/<uuid:key_id>/share", "model_key_share")
@form_view
def share(request: PageRequest, user: User, key_id: UUID) -> str:
    key, ticked = key_of(user, key_id), set(request.POST.getlist("users"))
    users = [person for person in User.objects.all() if str(person.pk) in ticked]
    share_key(key, by=user, everyone="everyone" in request.POST, users=users)
    messages.success(request, f"Saved who may use {key.name}.")
    return (key.get_absolute_url() if key.owner_id == user.pk else reverse("models")) + origin_of(request).query


@route("POST", "models/<uuid:key_id>/remove", "model_key_remove")
@form_view
def remove(request: PageRequest, user: User, key_id: UUID) -> str:
    key = key_of(user, key_id)
    remove_key(key, by=user)
    messages.success(request, f"{key.name} was removed.")
    return reverse("models") + origin_of(request).query


@route("GET", "models/<uuid:key_id>", "model_key")
def stored(request: PageRequest, key_id: UUID) -> HttpResponse:
    user = request.user
    key = key_of(user, key_id)
    context = _picker(request, key.model_names, reverse("model_key_use", args=[key.pk]))
    context |= {"key": key, "may_manage": may_manage(user, key)}
    context["using"] = [agent for agent in context["agents"] if agent.config.model_key == str(key.pk)]
    if user.is_staff:
        context["people"] = User.objects.filter(is_active=True).exclude(pk=key.owner_id or 0).order_by("username")
        context["shared_with"] = set(key.users.values_list("pk", flat=True))
    return render(request, "model_keys/key.html", context)


@route("POST", "models/environment/<str:name>", "environment_models")
def environment(request: PageRequest, name: str) -> HttpResponse:
    """A POST, as it contacts the provider."""
    provider = _in_environment(name)
    names, problem = [], None
    try:
        names = async_to_sync(list_models)(Endpoint(f"{name}:any"))
    except ModelError as error:
        problem = error
    context = _picker(request, names, reverse("environment_model_use", args=[name]))
    return render(request, "model_keys/environment.html", context | {"provider": provider, "problem": problem})


@route("POST", "models/<uuid:key_id>/use", "model_key_use")
@form_view
def use_stored(request: PageRequest, user: User, key_id: UUID) -> str:
    key = key_of(user, key_id)
    return _use(request, user, key.provider, key)


@route("POST", "models/environment/<str:name>/use", "environment_model_use")
@form_view
def use_environment(request: PageRequest, user: User, name: str) -> str:
    return _use(request, user, _in_environment(name).name, None)


def _use(request: PageRequest, user: User, provider: str, key: ModelKey | None) -> str:
    agent = next((agent for agent in _agents(user) if str(agent.pk) == request.POST.get("agent")), None)
    if agent is None:
        raise Invalid("Choose one of your agents.")
    name = request.POST.get("model") or request.POST.get("other", "").strip().removeprefix(f"{provider}:")
    if not name:
        raise Invalid("Choose a model, or type its name.")
    use_model(agent, f"{provider}:{name}", key, by=user)
    sessions = agent.sessions.filter(revision=None, parent_call=None)  # The others keep an older model.
    came_from = (session for session in sessions.only("agent") if str(session.pk) == origin_of(request).session)
    if session := next(came_from, None) or sessions.filter(archived=False).order_by("-active_at").first():
        return session.get_absolute_url()
    messages.success(request, f"{agent.name} now uses {name}.")
    return reverse("overview")


def _picker(request: PageRequest, names: list[str], action: str) -> dict[str, Any]:
    agents, origin = _agents(request.user), origin_of(request)
    fitting = [agent for agent in agents if origin.agent in ("", str(agent.pk))]
    chosen = fitting[0] if len(fitting) == 1 else None  # A guess would switch the wrong agent's model.
    return {"names": names, "action": action + origin.query, "agents": agents, "chosen": chosen, "query": origin.query}


def _agents(user: User) -> list[Agent]:
    return [agent for agent in agents_of(user) if agent.config.harness == NATIVE]


def _in_environment(name: str) -> Provider:
    provider = next((provider for provider in providers_in_environment() if provider.name == name), None)
    return or_not_found(provider, "The server’s environment has no key for that provider.")
