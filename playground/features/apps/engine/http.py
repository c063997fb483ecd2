"""A server at a URL: streamable HTTP, or the SSE transport that came before it."""

import ssl
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.failures import AppDown, NotConnected
from playground.features.apps.engine.calls import LARGEST_MESSAGE, CallInFlight, Wire, causes, current_flight

CONNECT_SECONDS = 10
KEPT_TOKENS = 8


@cache
def trust_store() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


class HttpWire(Wire):
    def __init__(self, address: Address, auth: httpx2.Auth | None) -> None:
        super().__init__(address)
        self.auth = auth
        self._status = 0
        self._has_session = False
        self._tokens: deque[str] = deque(maxlen=KEPT_TOKENS)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        url, largest = self.address.url, LARGEST_MESSAGE
        if urlsplit(url).path.rstrip("/").endswith("/sse") and await self._refuses_posts():
            async with sse_client(url, httpx_client_factory=self._client, max_sse_event_size=largest) as streams:
                yield streams
            return
        async with (
            self._client() as client,
            streamable_http_client(
                url, http_client=client, max_sse_event_size=largest, keep_open_on_network_error=True
            ) as streams,
        ):
            yield streams

    async def _refuses_posts(self) -> bool:
        async with self._client() as client, client.stream("POST", self.address.url, json={}) as response:
            return response.status_code in (404, 405)

    def _client(self, headers: object = None, timeout: object = None, auth: object = None) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            headers=dict(self.address.headers),
            auth=self.auth,
            verify=trust_store(),
            # Each request has a limit of its own, which stands still while the user answers a question.
            timeout=httpx2.Timeout(CONNECT_SECONDS, read=None),
            event_hooks={"request": [self._count, self._keep_token], "response": [self._note]},
        )

    async def _count(self, request: httpx2.Request) -> None:
        if request.method == "POST" and (flight := current_flight.get()):
            flight.posts += 1

    async def _keep_token(self, request: httpx2.Request) -> None:
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token and token not in self._tokens:
            self._tokens.append(token)

    def hide_secrets(self, text: str) -> str:
        """OAuth tokens are no part of the address, and a server can echo them too."""
        return replace(self.address, keys=(*self.address.keys, *self._tokens)).hide_secrets(text)

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = response.status_code
            self._has_session = MCP_SESSION_ID in response.request.headers
            if flight := current_flight.get():
                flight.statuses.append(response.status_code)

    def refused(self, flight: CallInFlight, error: BaseException) -> bool:
        if any(status < 300 or status >= 500 for status in flight.statuses):
            return False
        if any(isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | OAuthError) for cause in causes(error)):
            return True
        # After a 401 the call is sent again with a new token, and that request may be the one with no answer.
        if not flight.statuses or len(flight.statuses) < flight.posts:
            return False
        # A restarted server has forgotten our session. The specification says 404, and many servers say 400.
        return flight.statuses[-1] == 401 or (self._has_session and flight.statuses[-1] in (400, 404))

    def in_doubt(self, flight: CallInFlight) -> bool:
        return any(status >= 500 for status in flight.statuses)

    def explain(self, error: BaseException) -> AppDown:
        host = urlsplit(self.address.url).netloc
        found = list(causes(error))
        for cause in found:
            if isinstance(cause, AuthorizationRequiredError):
                if cause.reason == "insufficient_scope" and cause.challenge:
                    return NotConnected("it needs more access than you gave it", cause.challenge.scopes)
                return NotConnected("it needs you to sign in", cause.challenge.scopes if cause.challenge else ())
            if isinstance(cause, OAuthError):
                return AppDown("signing in to it failed", self.hide_secrets(str(cause)))
        for cause in found:
            if isinstance(cause, httpx2.ConnectError):
                return AppDown(f"no connection to {host} could be made", str(cause))
            if isinstance(cause, httpx2.TimeoutException | TimeoutError):
                return AppDown(f"{host} did not answer in time", slow=True)
            if isinstance(cause, httpx2.RequestError):
                return AppDown(f"the connection to {host} broke")
        if self._status == 401 and self.address.keys:
            return NotConnected("it refused your key")
        said = next((self.hide_secrets(str(e))[:1000] for e in found if isinstance(e, MCPError | ValidationError)), "")
        if self._status in (401, 403):
            return AppDown(f"{host} refused its credentials (HTTP {self._status})", said)
        if self._status >= 300:
            return AppDown(f"{host} answered with HTTP {self._status}", said)
        return AppDown(f"{host} did not answer as an MCP server does", said)
