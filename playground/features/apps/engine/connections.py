"""One live MCP session with one server."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
import mcp_types as types
from mcp import Client
from mcp.client import InputRequiredRoundsExceededError, MCPMessage, SendNext
from mcp.client.session import ClientRequestContext, IncomingMessage
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.inbound import find_invalid_x_mcp_header
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

from playground.domain.tools import ToolResult
from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.failures import AppDown, OutcomeUnknown
from playground.features.apps.domain.listings import Listing, read_listing
from playground.features.apps.engine.calls import CallInFlight, Elicitation, Request, Wire, causes, current_flight
from playground.features.apps.engine.http import HttpWire
from playground.features.apps.engine.results import result_of, supply_content
from playground.features.apps.engine.stdio import StdioWire

START_SECONDS = 60.0
"""Long enough for `npx` or `uvx` to fetch a server on first use."""
CLOSE_SECONDS = 5.0
_US = types.Implementation(name="agent-playground", title="Agent Playground", version="1")
MOST_TOOLS = 50_000
MOST_PAGES = 5000
_ORIGINAL = "playground/original"
WHICH_CALL = "\n\n(The app is running several calls, and does not say which one asks. It may be another than this.)"


class Connection:
    def __init__(self, wire: Wire) -> None:
        self.wire = wire
        self.listing = Listing()
        self.stale = asyncio.Event()
        """Set when the server says that its tools have changed."""
        self.flights: list[CallInFlight] = []
        self.listed_at = self.listing_took = 0.0
        self._entries: list[dict[str, Any]] | None = None
        self.client = Client(
            wire.open(),
            client_info=_US,
            elicitation_callback=self._elicit,
            message_handler=self._notice,
            middleware=[keep_originals, supply_content],
            # A call that ran must not read as failed because its result strays from the server's own schema.
            validate_tool_results=False,
        )

    async def relist(self) -> None:
        self.stale.clear()
        began = time.monotonic()
        try:
            entries = await every_tool(self.client)
        except MCPError as error:
            if error.code != types.METHOD_NOT_FOUND or self.client.server_capabilities.tools is not None:
                raise
            entries = []
        self.listed_at = time.monotonic()
        self.listing_took = self.listed_at - began
        if entries != self._entries:
            title = self.client.server_info.title if self.client.server_info else None
            said = self.wire.hide_secrets(self.client.instructions or "")
            self.listing = await asyncio.to_thread(read_listing, entries, title=title or "", instructions=said)
            self._entries = entries

    async def call(self, request: Request) -> ToolResult:
        """Raises `AppDown` only where the server certainly did not take the call."""
        hide = self.wire.hide_secrets
        flight = CallInFlight(request, hide)
        self.flights.append(flight)
        token = current_flight.set(flight)
        try:
            async with flight.clock:
                return result_of(await self._send(flight), hide)
        except TimeoutError:
            raise OutcomeUnknown(f"it gave no answer in {request.seconds:g} seconds, and was told to stop") from None
        except ValidationError:
            raise OutcomeUnknown("its answer was not a valid MCP result") from None
        except InputRequiredRoundsExceededError:
            return ToolResult("The app kept asking for more input, so the call was given up.", is_error=True)
        except Exception as error:
            if self.wire.refused(flight, error):
                raise self.wire.explain(error) from None
            is_answer = isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError)
            if isinstance(error, MCPError) and is_answer and not self.wire.in_doubt(flight):
                return ToolResult(hide(_text_of(error)), is_error=True)
            failure = self.wire.explain(error)
            raise OutcomeUnknown(f"{failure.reason}\n{failure.output}".strip()) from None
        finally:
            flight.end()
            current_flight.reset(token)
            self.flights.remove(flight)

    async def _send(self, flight: CallInFlight) -> types.CallToolResult:
        """Also ends when the server dies while its question is open, when no request is out that could fail."""
        request = flight.request
        sending = asyncio.create_task(
            self.client.call_tool(request.name, request.arguments, progress_callback=flight.report)
        )
        losing = asyncio.create_task(self.wire.lost.wait())
        try:
            await asyncio.wait([sending, losing], return_when=asyncio.FIRST_COMPLETED)
            # A server may answer and exit in one breath.
            await asyncio.wait([sending], timeout=0.2)
            if not sending.done():
                raise ConnectionClosedError(types.CONNECTION_CLOSED, "Connection closed")
            flight.has_result = True
            return sending.result()
        finally:
            losing.cancel()
            sending.cancel()
            sending.add_done_callback(lambda task: task.cancelled() or task.exception())

    async def _elicit(self, context: ClientRequestContext, params: types.ElicitRequestParams) -> types.ElicitResult:
        """Over stdio, a server older than 2026-07-28 doesn't say which call asks. The user is told so, and if the call
        that shows the question gets its result first, the question moves on to another."""
        possible = [known] if (known := current_flight.get()) else self.flights[::-1]
        url, schema = getattr(params, "url", ""), getattr(params, "requested_schema", {})
        while possible:
            flight = min(possible, key=lambda flight: len(flight.questions))
            message = self.wire.hide_secrets(params.message) + WHICH_CALL * (len(possible) > 1)
            answer = await flight.ask(Elicitation(message, schema, url))
            if answer["action"] != "cancel" or not flight.has_result:
                content = (answer.get("content") or {}) if answer["action"] == "accept" and not url else None
                return types.ElicitResult(action=answer["action"], content=content)
            possible = [each for each in possible if not each.has_result]
        return types.ElicitResult(action="cancel")

    async def _notice(self, message: IncomingMessage) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self.stale.set()

    async def follow_changes(self, subscribed: anyio.Event) -> None:
        """From 2026-07-28 on, a server announces changes only to a client that subscribes."""
        tools = self.client.server_capabilities.tools
        try:
            if self.client.protocol_version in MODERN_PROTOCOL_VERSIONS and tools and tools.list_changed:
                while True:
                    async with self.client.listen(tools_list_changed=True) as changes:
                        subscribed.set()
                        with suppress(Exception):
                            async for _ in changes:
                                self.stale.set()
                    self.stale.set()
                    await anyio.sleep(2)
        except Exception:  # Without a subscription, the list is still read again for each turn.
            return
        finally:
            subscribed.set()


def _text_of(error: MCPError) -> str:
    pages = error.data.get("elicitations") if isinstance(error.data, dict) else None
    if error.code != types.URL_ELICITATION_REQUIRED or not isinstance(pages, list):
        return error.message or f"The app answered with error {error.code}."
    steps = [f"{page.get('message', '')} {page.get('url', '')}" for page in pages if isinstance(page, dict)]
    return "\n".join(["The app needs the user to visit a page first. Call again once they have.", *steps])


@asynccontextmanager
async def connect(address: Address, auth: httpx2.Auth | None = None) -> AsyncIterator[Connection]:
    """A connection whose tools have been listed. Whatever goes wrong, at the start or later, becomes `AppDown`."""
    wire = StdioWire(address) if address.command else HttpWire(address, auth)
    connection = Connection(wire)
    failure: AppDown | None = None
    started = False
    try:
        with anyio.move_on_after(START_SECONDS) as limit:
            async with connection.client, anyio.create_task_group() as tasks:
                try:
                    subscribed = anyio.Event()
                    tasks.start_soon(connection.follow_changes, subscribed)
                    with anyio.move_on_after(2):
                        await subscribed.wait()
                    await connection.relist()
                    started, limit.deadline = True, float("inf")
                    yield connection
                except Exception as error:
                    # Explained now, before closing the transport adds symptoms of our own making.
                    failure = _explain(wire, error)
                finally:
                    wire.lost.set()
                    limit.deadline = anyio.current_time() + CLOSE_SECONDS
                    tasks.cancel_scope.cancel()
    except Exception as error:
        failure = failure or _explain(wire, error)
    if failure or not started:
        raise failure or wire.explain(TimeoutError())


def _explain(wire: Wire, error: BaseException) -> AppDown:
    return next((cause for cause in causes(error) if isinstance(cause, AppDown)), None) or wire.explain(error)


async def keep_originals(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Any]:
    """Middleware. The SDK refuses a whole page for one bad tool, so it gets stand-ins that carry the originals."""
    result = await call_next(message)
    if message.method != "tools/list" or not isinstance(result.get("tools"), list):
        return result
    named = [tool for tool in result["tools"] if isinstance(tool, dict) and isinstance(tool.get("name"), str)]
    return result | {"tools": [_stand_in(tool) for tool in named]}


def _stand_in(tool: dict[str, Any]) -> dict[str, Any]:
    original = tool | {"off": ""}
    schema = tool.get("inputSchema")
    fields = schema.get("properties") if isinstance(schema, dict) else None
    # The SDK reads the fields to learn which arguments must be repeated in HTTP headers.
    kept = (
        {name: shape for name, shape in fields.items() if isinstance(shape, dict)} if isinstance(fields, dict) else {}
    )
    shown = {"type": "object", "properties": kept}
    if fault := find_invalid_x_mcp_header(shown):
        original["off"], shown = f"its header annotations are invalid ({fault})", {"type": "object"}
    return {"name": tool["name"], "inputSchema": shown, "_meta": {_ORIGINAL: original}}


async def every_tool(client: Client) -> list[dict[str, Any]]:
    """A server's whole list, whatever is wrong with single tools in it."""
    tools: list[dict[str, Any]] = []
    cursors: list[str | None] = [None]
    while len(tools) <= MOST_TOOLS and len(cursors) <= MOST_PAGES:
        page = await client.list_tools(cursor=cursors[-1])
        tools += [tool.meta[_ORIGINAL] for tool in page.tools if tool.meta]
        # An empty cursor is a real one by the specification, and the end by some servers, which then start over.
        if page.next_cursor in cursors:
            return tools
        cursors.append(page.next_cursor)
    raise AppDown(f"its tool list had not ended after {len(tools):,} tools")
