"""The HTTP client under every SDK. It decides which credentials leave, and adapts to the server that answers."""

import asyncio
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx2

from playground.domain.shapes import json_in
from playground.engine.providers.addresses import Address
from playground.engine.providers.chat_stream import ChatStream
from playground.engine.providers.failures import redirected
from playground.engine.providers.fallbacks import Workaround, workaround_for
from playground.engine.providers.pacing import JoinedStream, PacedNetwork

DEFAULT_PATIENCE = 300.0
"""Seconds of silence before a reply counts as stalled. A local model can take minutes over a long prompt."""
NO_KEY = "no-key"
"""The SDKs read the environment when they are given no key. The wire takes this one off again."""
_EVENTS = "text/event-stream"
_KEY_HEADERS = {"anthropic": "x-api-key", "google": "x-goog-api-key"}
_HARMLESS = re.compile(r"host|accept(-encoding)?|connection|user-agent|content-(type|length)|anthropic-(version|beta)")


Rewrite = Callable[[httpx2.Request], httpx2.Request]


@dataclass
class Exchange:
    stack: AsyncExitStack
    rewrite: Rewrite | None
    chat: ChatStream | None = None


_exchange: ContextVar[Exchange | None] = ContextVar("exchange", default=None)


@contextmanager
def closed_with(stack: AsyncExitStack, rewrite: Rewrite | None = None) -> Iterator[Exchange]:
    """Responses opened within the block close with `stack`. Google's SDK would leave them to the garbage collector."""
    token = _exchange.set(exchange := Exchange(stack, rewrite))
    try:
        yield exchange
    finally:
        _exchange.reset(token)


def patience() -> float:
    try:
        seconds = float(os.environ.get("PLAYGROUND_MODEL_TIMEOUT", ""))
    except ValueError:
        return DEFAULT_PATIENCE
    return seconds if 0 < seconds < 1e6 else DEFAULT_PATIENCE


class Wire(httpx2.AsyncClient):
    def __init__(self, address: Address) -> None:
        # Many servers drop an idle connection after 5 seconds, so ours are given up just before.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=4)
        # A proxy from the environment would look for a local server on its own machine.
        direct = dict.fromkeys(f"all://{host}" for host in ("localhost", "127.0.0.1", "[::1]"))
        super().__init__(timeout=httpx2.Timeout(patience(), connect=15), limits=limits, mounts=direct)
        transports: list[Any] = [self._transport, *filter(None, self._mounts.values())]
        for transport in transports:
            transport._pool._network_backend = PacedNetwork()  # httpx does not pass this option on.
        self.has_answered = False
        self.address = address
        self.base_paths = _base_paths(address)
        self.workarounds: list[Workaround] = []

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if (exchange := _exchange.get()) and exchange.rewrite:
            request = exchange.rewrite(request)
        # A redirect would carry the key to a host that nobody chose.
        options["follow_redirects"] = False
        self._authorize(request.headers)
        is_chat = self.address.provider.protocol == "chat" and request.method == "POST"
        response = await (self._send_chat if is_chat else self._send_other)(request, options)
        if exchange:
            exchange.stack.push_async_callback(response.aclose)
        return response

    async def look_up(self, route: str) -> Any:
        """The JSON at a route beside the API's /v1, or None. Raises `ConnectionError` if the server can't say now."""
        request = httpx2.Request("GET", self.address.url.removesuffix("/v1") + route)
        self._authorize(request.headers)
        try:
            response = await self._transmit(request, {"follow_redirects": False})
        except httpx2.RequestError:
            raise ConnectionError from None
        if response.status_code in (502, 503, 504):
            raise ConnectionError
        return json_in(response.content) if response.is_success else None

    async def _send_chat(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        response = await self._negotiate(request, options)
        if response.status_code != 200:
            return response
        stream = ChatStream(response, self.address, patience())
        if exchange := _exchange.get():
            exchange.chat = stream
        return httpx2.Response(200, headers={"content-type": _EVENTS}, stream=stream, request=request)

    async def _send_other(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        response = await self._send_to_base(request, options)
        if response.status_code != 200 or not response.headers.get("content-type", "").startswith(_EVENTS):
            return response
        headers = response.headers.copy()
        headers.pop("content-encoding", None)
        return httpx2.Response(200, headers=headers, stream=JoinedStream(response), request=request)

    def _authorize(self, headers: httpx2.Headers) -> None:
        if self.address.stored:
            # The SDKs add headers from the environment, such as OPENAI_ORG_ID. A stored address gets none of them.
            for name in [name for name in headers if not _HARMLESS.fullmatch(name)]:
                del headers[name]
        name = _KEY_HEADERS.get(self.address.provider.protocol, "authorization")
        if self.address.key:
            headers[name] = f"Bearer {self.address.key}" if name == "authorization" else self.address.key
        elif NO_KEY in headers.get(name, ""):
            del headers[name]

    async def _negotiate(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        """When a server names a part of the protocol that it lacks, do without that part from then on."""
        while True:
            made = list(self.workarounds)
            edited = await asyncio.to_thread(_with_workarounds, request, made) if made else request
            response = await self._send_to_base(edited, options)
            if response.status_code not in (400, 422, 500):
                return response
            await response.aread()
            workaround = workaround_for(response.text, made)
            if workaround is None:
                return response
            if workaround not in self.workarounds:
                self.workarounds.append(workaround)

    async def _send_to_base(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        route = request.url.raw_path.decode().removeprefix(httpx2.URL(self.address.url).raw_path.decode().rstrip("/"))
        refusals: list[httpx2.Response] = []
        for base in self.base_paths:
            url = request.url.copy_with(raw_path=(base + route).encode())
            response = await self._transmit(_copy(request, url, request.content), options)
            if 300 <= response.status_code < 400:
                await response.aclose()
                raise redirected(self.address, response.status_code, response.headers.get("location", ""))
            # A web front end answers any path with its page.
            is_page = response.is_success and response.headers.get("content-type", "").startswith("text/html")
            if response.status_code not in (404, 405) and not (is_page and base != self.base_paths[-1]):
                if response.is_success:
                    self.base_paths = [base]
                return response
            await response.aread()
            refusals.append(response)
        # A refusal that speaks of the model came from the right path.
        return next((r for r in refusals if not r.is_success and "model" in r.text.lower()), refusals[0])

    async def _transmit(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        may_be_reused = self.has_answered
        try:
            response = await super().send(request, **options)
        except (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.WriteError):
            if not may_be_reused:
                raise
            # The server closed a kept connection just as we took it up, which is no failure of the request.
            response = await super().send(request, **options)
        self.has_answered = True
        return response


def _base_paths(address: Address) -> list[str]:
    """People give the URL with and without /v1, and servers differ on which they serve. The likelier comes first."""
    path = httpx2.URL(address.url).raw_path.decode().rstrip("/")
    if address.provider.protocol in _KEY_HEADERS or address.is_official:
        return [path]
    if re.search(r"/v\d", path):
        return list(dict.fromkeys([path, path.removesuffix("/v1")]))
    return [path, f"{path}/v1"] if path else ["/v1", ""]


def _with_workarounds(request: httpx2.Request, workarounds: list[Workaround]) -> httpx2.Request:
    body = json.loads(request.content)
    for workaround in workarounds:
        workaround(body)
    return with_content(request, json.dumps(body).encode())


def with_content(request: httpx2.Request, content: bytes) -> httpx2.Request:
    return _copy(request, request.url, content)


def _copy(request: httpx2.Request, url: httpx2.URL, content: bytes) -> httpx2.Request:
    headers = request.headers.copy()
    headers.pop("content-length", None)
    return httpx2.Request(request.method, url, headers=headers, content=content, extensions=request.extensions)
