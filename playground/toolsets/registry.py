"""Gathers a turn's tools. A toolset is a module in this package with `async def tools(context) -> list[Tool]`."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from playground.discovery import exports_of
from playground.toolsets.tool import Tool, TurnContext


async def tools_for(context: TurnContext) -> list[Tool]:
    return [tool for offer in _exports("tools") for tool in await offer(context)]


async def prompt_sections(context: TurnContext) -> list[str]:
    """A toolset may also have `async def prompt(context) -> str`, which adds to the system prompt."""
    return [text for section in _exports("prompt") if (text := await section(context))]


@cache
def _exports(name: str) -> list[Callable[[TurnContext], Awaitable[Any]]]:
    return exports_of("playground.toolsets", name)
