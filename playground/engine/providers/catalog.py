"""The providers that a model's name can begin with, and what is known of a model from its name alone."""

import difflib
import functools
import re
from dataclasses import dataclass
from typing import Literal

from playground.domain.config import DEMO
from playground.domain.errors import Invalid

Protocol = Literal["chat", "responses", "anthropic", "google"]
_TEXT_ONLY = re.compile(r"gpt-3\.5|gpt-4(-0\d+)?$|o[13]-mini|gpt-oss|deepseek-(chat|reasoner|r1|v3)|codestral|qwq")


@dataclass(frozen=True)
class Provider:
    name: str
    label: str
    protocol: Protocol
    prefix: str
    """Its variables are PREFIX_API_KEY and PREFIX_BASE_URL."""
    url: str
    """Blank when there is no usual one. (vLLM's default port is our own.)"""
    local: bool = False
    """It runs on the user's own machines, and usually has no key."""

    @property
    def is_server(self) -> bool:
        """It is connected by its URL."""
        return self.local or self.name == "openai-chat"

    @property
    def key_variables(self) -> tuple[str, ...]:
        return (f"{self.prefix}_API_KEY", *(["GEMINI_API_KEY"] if self.protocol == "google" else []))

    @property
    def url_variable(self) -> str:
        return "GOOGLE_GEMINI_BASE_URL" if self.protocol == "google" else f"{self.prefix}_BASE_URL"


PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("openai", "OpenAI", "responses", "OPENAI", "https://api.openai.com/v1"),
        Provider("openai-chat", "OpenAI", "chat", "OPENAI", "https://api.openai.com/v1"),
        Provider("anthropic", "Anthropic", "anthropic", "ANTHROPIC", "https://api.anthropic.com"),
        Provider("google", "Google", "google", "GOOGLE", "https://generativelanguage.googleapis.com"),
        Provider("openrouter", "OpenRouter", "chat", "OPENROUTER", "https://openrouter.ai/api/v1"),
        Provider("ollama", "Ollama", "chat", "OLLAMA", "http://localhost:11434/v1", local=True),
        Provider("vllm", "vLLM", "chat", "VLLM", "", local=True),
        Provider("cerebras", "Cerebras", "chat", "CEREBRAS", "https://api.cerebras.ai/v1"),
        Provider("deepseek", "DeepSeek", "chat", "DEEPSEEK", "https://api.deepseek.com/v1"),
        Provider("fireworks", "Fireworks", "chat", "FIREWORKS", "https://api.fireworks.ai/inference/v1"),
        Provider("groq", "Groq", "chat", "GROQ", "https://api.groq.com/openai/v1"),
        Provider("mistral", "Mistral", "chat", "MISTRAL", "https://api.mistral.ai/v1"),
        Provider("moonshotai", "Moonshot AI", "chat", "MOONSHOTAI", "https://api.moonshot.ai/v1"),
        Provider("together", "Together AI", "chat", "TOGETHER", "https://api.together.xyz/v1"),
        Provider("xai", "xAI", "chat", "XAI", "https://api.x.ai/v1"),
    )
}
ALIASES = {"openai-responses": "openai", "google-gla": "google"}


def split_model(model: str) -> tuple[Provider, str]:
    """The provider and its own name for the model, which may hold more colons (`ollama:qwen3:8b`)."""
    prefix, colon, name = model.partition(":")
    if not colon or not name.strip():
        raise Invalid(f"“{model}” is not a model. Write demo, or provider:name, such as anthropic:claude-sonnet-5-5.")
    provider = PROVIDERS.get(ALIASES.get(prefix, prefix))
    if provider is None:
        close = difflib.get_close_matches(prefix.lower().strip(), PROVIDERS, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(PROVIDERS)}."
        raise Invalid(f"“{prefix}” is not a provider. {advice} Any OpenAI-compatible server is openai-chat:NAME.")
    if name != name.strip() or not name.isprintable():
        raise Invalid(f"The model’s name after “{prefix}:” has a stray space or control character.")
    # Google's model name becomes part of the URL, where it could lead a shared key to another route.
    if provider.protocol == "google" and (".." in name or any(mark in name for mark in "?#&%\\ ")):
        raise Invalid(f"“{name}” is not the name of a Google model.")
    return provider, name


def check_model_name(model: str) -> None:
    if model != DEMO:
        split_model(model)


def takes_images(model: str) -> bool:
    """An unknown model gets the benefit of the doubt: if its server refuses an image, a note is sent in its place."""
    try:
        _, name = split_model(model)
    except Invalid:
        return False
    return not _TEXT_ONLY.search(name.lower())


@functools.lru_cache(maxsize=256)
def context_window(model: str) -> int | None:
    """In tokens. The first call for a hosted model loads the price list, so make it off the event loop."""
    try:
        provider, name = split_model(model)
    except Invalid:
        return None
    if provider.local:
        return None
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, found = get_snapshot().find_provider_model(name, None, provider.name.removesuffix("-chat"), None)
    except LookupError:
        return None
    return found.context_window
