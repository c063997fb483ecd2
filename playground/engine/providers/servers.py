"""What a server says of its models: which it has, and for a self-hosted one the context that it was started with."""

import asyncio
import json
import re
import time
from dataclasses import dataclass, replace
from typing import Any

import httpx2
from pydantic_ai.exceptions import ModelHTTPError

from playground.domain.shapes import json_in
from playground.domain.steps import ContextOverflow, ModelError, StepRequest
from playground.engine.providers.addresses import Address
from playground.engine.providers.failures import explain, unreadable
from playground.engine.providers.wire import Wire

SECONDS = 3
SILENT_SECONDS = 600
"""How long a server that told nothing is left unasked."""
SMALL_WINDOW = 16_000
RAISE_OLLAMA = "Raise the context length in Ollama’s settings, or start it with OLLAMA_CONTEXT_LENGTH=64000."
_LEAST_WINDOW = 2048
_DENSE, _SPARSE = 3, 5.5
"""Characters in a token. Nearly every request lies between the two."""
_BEYOND_ANY_TEXT = 8
_RUN = re.compile(r"([ \t=*#_-])\1{3,}")
LISTING_SECONDS = 20
MOST_MODELS = 2000
LONGEST_NAME = 180
_ROUTES = {"anthropic": "/v1/models?limit=1000", "google": "/v1beta/models?pageSize=1000"}
_NOT_FOR_CHAT = re.compile(r"embed|whisper|tts|dall-e|moderation|realtime|transcribe|-image|sora|davinci|babbage")


@dataclass(frozen=True)
class Served:
    is_ollama: bool = False
    window: int | None = None
    """In tokens. Ollama has none until it has loaded the model."""
    ignores_tools: bool = False

    def notices(self, name: str, request: StepRequest) -> list[str]:
        notices = []
        if self.is_ollama and self.window and self.window < SMALL_WINDOW:
            notices.append(f"Ollama gives {name} only {self.window:,} tokens of context. {RAISE_OLLAMA}")
        if self.ignores_tools and request.tools:
            notices.append(
                f"The chat template of {name} has no place for tools, so llama.cpp does not show them to the model. "
                "Choose a model that was made for tools, or give llama-server a --chat-template-file that has them."
            )
        return notices

    def may_have_cut(self, request: StepRequest) -> bool:
        """Whether the request went to an Ollama of unknown context, and is too long for its least."""
        return self.is_ollama and not self.window and _size_of(request) > _LEAST_WINDOW * _DENSE

    def check_whole(self, request: StepRequest, tokens: int = 0) -> None:
        """Raise if Ollama, which counted `tokens`, has dropped the start of the request. It never says so itself."""
        if not self.is_ollama:
            return
        # A single message that is too long is cut to the context, which is nearly always a power of two.
        window = self.window or next(
            (n for n in (tokens, tokens + 1) if n >= _LEAST_WINDOW and n.bit_count() == 1), None
        )
        size = _size_of(request)
        # Every count includes the system prompt and the tools. One that does not is no count at all.
        density = size / tokens if tokens > _size_of(replace(request, messages=[])) / _BEYOND_ANY_TEXT else 0
        if window:
            is_cut = (
                tokens >= window - 1
                or size > window * _SPARSE
                or (size > window * _DENSE and density > _SPARSE)
                or (size > window and density > _BEYOND_ANY_TEXT)  # Each digit is a token.
            )
        else:
            is_cut = tokens > 256 and density > _SPARSE and size > _LEAST_WINDOW * _SPARSE
        if is_cut:
            raise ContextOverflow("The session is too long for the context that Ollama gives", RAISE_OLLAMA, window)


class Surveyor:
    """Finds the route on which a server tells its context, and then asks only that one."""

    def __init__(self, wire: Wire) -> None:
        self._wire, address = wire, wire.address
        self.last = Served(is_ollama=address.provider.name == "ollama")
        is_own = address.provider.local or (address.provider.is_server and not address.is_official)
        self._routes = ["/api/ps"] if self.last.is_ollama else list(_READERS) if is_own else []
        self._silent_until = 0.0

    async def ask(self) -> Served:
        if time.monotonic() < self._silent_until:
            return self.last
        try:
            async with asyncio.timeout(SECONDS):
                for route in self._routes:
                    if served := _read(route, await self._wire.look_up(route), self._wire.address.name):
                        self.last, self._routes = served, [route]
                        return served
        except ConnectionError:
            return self.last  # The request that follows will say what is wrong.
        except TimeoutError:
            if len(self._routes) == 1:
                return self.last
        self._silent_until = time.monotonic() + SILENT_SECONDS
        return self.last


def _read(route: str, body: Any, name: str) -> Served | None:
    try:
        return _READERS[route](body, name)
    except (TypeError, LookupError, AttributeError):
        return None


def _ollama(body: Any, name: str) -> Served:
    names = (name.lower(), f"{name.lower()}:latest")
    windows = [m.get("context_length") for m in body["models"] if (m.get("name") or m["model"]).lower() in names]
    return Served(is_ollama=True, window=_tokens(windows[0]) if windows else None)


def _llama_cpp(body: Any, _: str) -> Served:
    ignores_tools = body.get("chat_template_caps", {}).get("supports_tools") is False
    return Served(window=_tokens(body["default_generation_settings"]["n_ctx"]), ignores_tools=ignores_tools)


def _vllm(body: Any, name: str) -> Served:
    return Served(window=_tokens({model["id"]: model for model in body["data"]}[name]["max_model_len"]))


def _tokens(value: object) -> int | None:
    return value if isinstance(value, int) and 256 <= value < 10**9 else None


def _size_of(request: StepRequest) -> int:
    texts = [request.system, *(f"{tool.description}{json.dumps(tool.schema)}" for tool in request.tools)]
    for message in request.messages:
        texts.append(message.text)
        if message.role == "assistant":
            texts += (json.dumps(call.arguments, ensure_ascii=False) for call in message.calls)
    # Indentation and rules of dashes cost next to no tokens, and would pass for a part that was dropped.
    return sum(len(_RUN.sub(r"\1", text)) for text in texts)


_READERS = {"/api/ps": _ollama, "/props": _llama_cpp, "/v1/models": _vllm}


async def models_at(address: Address) -> list[str]:
    """This is also the test of a key, and it costs no tokens."""
    try:
        async with asyncio.timeout(LISTING_SECONDS), await asyncio.to_thread(Wire, address) as wire:
            if address.provider.name == "openrouter" and address.is_official:
                await _get(wire, "/key")  # Its list is public, so it would pass any key.
            body = await _get(wire, _ROUTES.get(address.provider.protocol, "/models"))
    except TimeoutError:
        raise ModelError(
            f"No answer from {address.who} in {LISTING_SECONDS} seconds", "Check it and try again."
        ) from None
    except Exception as error:
        raise explain(error, address) from None
    entries = body.get("data", body.get("models", body)) if isinstance(body, dict) else body
    if not isinstance(entries, list | None):
        raise unreadable(address, str(body))
    names = {_name(entry, address) for entry in entries or []}
    return sorted(filter(None, names), key=str.lower)[:MOST_MODELS]


async def _get(wire: Wire, route: str) -> Any:
    headers = {"anthropic-version": "2023-06-01"} if wire.address.provider.protocol == "anthropic" else {}
    response = await wire.send(httpx2.Request("GET", wire.address.url + route, headers=headers))
    body = json_in(response.content, response.text)
    if not response.is_success:
        raise ModelHTTPError(response.status_code, "", body)
    return body


def _name(entry: object, address: Address) -> str:
    """Blank for a model that can't hold a conversation."""
    fields: dict[str, Any] = entry if isinstance(entry, dict) else {"id": entry}
    name = str(fields.get("id") or fields.get("name") or "").strip()
    if address.provider.protocol == "google":
        name = name.removeprefix("models/") if "generateContent" in fields.get("supportedGenerationMethods", ()) else ""
    is_other_kind = address.is_official and _NOT_FOR_CHAT.search(name)
    return name if name.isprintable() and len(name) <= LONGEST_NAME and not is_other_kind else ""
