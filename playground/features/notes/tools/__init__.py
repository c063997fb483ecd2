"""The `notes` toolset: the user's pages and databases."""

from playground.domain.tools import Effect, Preview, ToolResult
from playground.features.notes.tools import databases, finding, pages, rows
from playground.features.notes.tools.running import preview, run
from playground.models.threads import db
from playground.toolsets.tool import Arguments, Operation, RunningCall, Tool, TurnContext, seen_in, terms_of

TOOLS = {
    value.spec.name: value
    for module in (databases, finding, pages, rows)
    for value in vars(module).values()
    if isinstance(value, Operation)
}


async def tools(context: TurnContext) -> list[Tool]:
    return [_tool(tool, context) for tool in TOOLS.values()] if context.has("notes") else []


def _tool(tool: Operation, context: TurnContext) -> Tool:
    async def runs(call: RunningCall) -> ToolResult:
        return await db(run, tool, context.user, call.arguments, await db(terms_of, call.id))

    async def rehearses(arguments: Arguments) -> Preview:
        return await db(preview, tool, context.user, arguments, await db(seen_in, context.session.pk))

    shows = rehearses if tool.spec.effect is Effect.WRITE else None
    return Tool(tool.spec, runs, shows, preview_again=shows)
