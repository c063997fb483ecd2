import asyncio

from playground.domain.tools import Preview, ToolResult
from playground.engine import shell
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext


async def tools(context: TurnContext) -> list[Tool]:
    if not context.has("shell"):
        return []
    sandboxed = await asyncio.to_thread(shell.sandbox_works)
    if not sandboxed and not context.user.is_staff:
        return []

    async def run(call: RunningCall) -> ToolResult:
        return await shell.run(context.workspace, call.arguments, sandboxed=sandboxed, on_output=call.progress)

    async def preview(arguments: Arguments) -> Preview:
        return shell.preview(context.workspace, arguments, sandboxed=sandboxed)

    # Consent to a command in the sandbox is not consent to one outside it.
    scope = context.config.builtin_scope + ("" if sandboxed else "-unsandboxed")
    return [Tool(shell.SPEC, run, preview, scope=scope)]
