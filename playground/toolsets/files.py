from functools import partial

from playground.domain.tools import ToolResult
from playground.engine import files
from playground.toolsets.overwrites import held_to_preview
from playground.toolsets.tool import RunningCall, Tool, TurnContext


async def tools(context: TurnContext) -> list[Tool]:
    if not context.has("files"):
        return []

    async def run(name: str, call: RunningCall) -> ToolResult:
        return await files.run(context.workspace, name, call.arguments)

    scope = context.config.builtin_scope
    offered = [
        Tool(spec, partial(run, name), partial(files.preview, context.workspace, name), scope=scope)
        for name, spec in files.SPECS.items()
    ]
    # `edit` names the text that it replaces, so it can destroy no other.
    return [held_to_preview(tool) if tool.spec.name == "write" else tool for tool in offered]
