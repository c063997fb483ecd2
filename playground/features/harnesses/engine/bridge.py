"""Serves one session's tools to its harness over MCP, under names that every provider takes.

A call still passes the gate, so even the listener's token runs nothing unasked.
"""

import asyncio
import hashlib
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server

from playground.domain.shapes import Json
from playground.domain.tools import ToolResult, ToolSpec
from playground.features.harnesses.engine.loopback import Listener

NAME_LIMIT = 64
"""Of `mcp__server__tool`, for the strictest provider."""
RELAY = Path(__file__).with_name("relay.py")
Handler = Callable[[ToolSpec, Json], Awaitable[ToolResult]]


class Offers:
    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        self.servers: dict[str, dict[str, ToolSpec]] = {}
        self._by_spelling: dict[str, ToolSpec] = {}
        for tool in tools:
            name = tool.name
            room = max(16, NAME_LIMIT - len(f"mcp__{tool.source}__"))
            if not re.fullmatch(rf"[A-Za-z0-9_-]{{1,{room}}}", name) or self.find(tool.source, name):
                digest = hashlib.sha256(tool.identity.encode(errors="replace")).hexdigest()[:6]
                name = f"{_spelling(name)[: room - 7]}_{digest}"
            self.servers.setdefault(tool.source, {})[name] = tool
            self._by_spelling[_spelling(f"{tool.source}__{name}")] = tool

    def find(self, server: str, name: str) -> ToolSpec | None:
        """The tool that a frame means, though the harness may have respelled its name."""
        return self._by_spelling.get(_spelling(f"{server}__{name}"))

    def titled(self, title: str) -> ToolSpec | None:
        """The tool that a title seems to name: `test_run`, `playground_test_run`, `test_run (playground server)`."""
        words = re.findall(r"[\w-]+", title)
        for server, tools in self.servers.items():
            for name, tool in tools.items():
                if words in ([name], [f"{server}_{name}"]) or (name in words[:3] and server in words[:3]):
                    return tool
        return None


def _spelling(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


class Bridge(Listener):
    def __init__(self, offers: Offers, unlisted: Iterable[str], handler: Handler) -> None:
        super().__init__()
        self._offers = offers
        self._unlisted = set(unlisted)
        self._clients: dict[str, ServerSession] = {}
        self._handler = handler

    async def open(self) -> dict[str, Json]:
        """Start listening, and return how the harness starts each server."""
        if not self._offers.servers:
            return {}
        port = str(await self.listen())
        start = {"command": sys.executable, "env": {"PLAYGROUND_SESSION_TOKEN": self.token}}
        return {name: start | {"args": ["-I", "-S", str(RELAY), port, name]} for name in self._offers.servers}

    async def reveal(self, identities: Iterable[str]) -> None:
        """List these tools from now on."""
        found = self._unlisted.intersection(identities)
        self._unlisted -= found
        for name, client in list(self._clients.items()):
            if any(tool.identity in found for tool in self._offers.servers[name].values()):
                with suppress(Exception):  # it may have hung up, and then lists the tools when it is back
                    await client.send_tool_list_changed()

    async def serve(self, name: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if name not in self._offers.servers:
            return
        server, lines = self._mcp_server(name), cast(Any, _Lines(reader, writer))
        async with stdio_server(lines, lines) as (incoming, outgoing):
            options = server.create_initialization_options(NotificationOptions(tools_changed=True))
            await server.run(incoming, outgoing, options)

    def _mcp_server(self, name: str) -> Server[Any]:
        tools = self._offers.servers[name]

        async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
            self._clients[name] = context.session
            listed = [_listed(offered, tool) for offered, tool in tools.items() if tool.identity not in self._unlisted]
            return types.ListToolsResult(tools=listed)

        async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
            if params.name not in tools:
                return _sent(ToolResult(f"There is no tool called {params.name}.", is_error=True))
            return _sent(await self._handler(tools[params.name], params.arguments or {}))

        return Server(name, on_list_tools=list_tools, on_call_tool=call_tool)


class _Lines:
    """A socket, as the text file that the SDK's stdio transport expects."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        with suppress(OSError, ValueError):
            async for line in self._reader:
                yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode(errors="replace"))

    async def flush(self) -> None:
        with suppress(OSError):
            await self._writer.drain()


def _listed(name: str, tool: ToolSpec) -> types.Tool:
    return types.Tool(name=name, description=tool.description, input_schema={"type": "object"} | tool.schema)


def _sent(result: ToolResult) -> types.CallToolResult:
    images = [types.ImageContent(data=image.data, mime_type=image.media_type) for image in result.images]
    return types.CallToolResult(content=[types.TextContent(text=result.text), *images], is_error=result.is_error)
