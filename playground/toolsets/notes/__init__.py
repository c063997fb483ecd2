"""The `notes` toolset: the user's pages and databases."""

from functools import partial

from django.contrib.auth.models import User

from playground.discovery import modules_of
from playground.domain.tools import Effect, Preview, ToolResult
from playground.models.threads import db
from playground.toolsets.notes.declaring import NoteTool
from playground.toolsets.notes.running import preview, run
from playground.toolsets.overwrites import held_to_preview
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext

TOOLS = {
    value.spec.name: value
    for module in modules_of(__name__)
    for value in vars(module).values()
    if isinstance(value, NoteTool)
}


async def tools(context: TurnContext) -> list[Tool]:
    if not context.has("notes"):
        return []
    offered = [
        Tool(
            tool.spec,
            partial(_run, tool, context.user),
            partial(_preview, tool, context.user) if tool.spec.effect is Effect.WRITE else None,
        )
        for tool in TOOLS.values()
    ]
    return [held_to_preview(tool) for tool in offered]


async def _run(tool: NoteTool, owner: User, call: RunningCall) -> ToolResult:
    return await db(run, tool, owner, call.arguments)


async def _preview(tool: NoteTool, owner: User, arguments: Arguments) -> Preview:
    return await db(preview, tool, owner, arguments)
