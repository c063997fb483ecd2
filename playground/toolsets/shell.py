from django.conf import settings

from playground.domain.feature import Toolset, installed
from playground.domain.tools import BUILTIN, Preview, ToolError, ToolResult
from playground.engine import shell
from playground.engine.allowances import ConfinedReads
from playground.engine.git.repository import Author
from playground.queries.workspaces import session_folder
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext

TOOLSET = Toolset("shell", BUILTIN, [shell.SPEC.name], "Shell", "Run commands.")


async def tools(context: TurnContext) -> list[Tool]:
    if not context.has("shell"):
        return []
    sandboxed = await shell.has_sandbox()
    if not sandboxed and not context.user.is_staff:
        return []
    reads = ConfinedReads(context.workspace)

    async def run(call: RunningCall) -> ToolResult:
        given = await _provisions(context)
        return await shell.run(
            context.workspace,
            call.arguments,
            given,
            sandboxed=sandboxed,
            read_only=call.read_only,
            on_output=call.progress,
        )

    async def confines(arguments: Arguments) -> bool:
        return await reads.admits(arguments, await _provisions(context))

    async def preview(arguments: Arguments) -> Preview:
        return shell.preview(context.workspace, arguments, sandboxed=sandboxed)

    async def always_asks(arguments: Arguments) -> str:
        if not arguments.get("network"):
            return ""
        if not context.user.is_staff:  # The network includes whatever listens on the server's own loopback.
            raise ToolError("Only staff can lend the network to a command. Go on without it, or tell the user.")
        return "A command that borrows the network always asks, whatever is allowed otherwise."

    # Consent to a command in the sandbox is not consent to one outside it.
    scope = context.config.builtin_scope + ("" if sandboxed else "-unsandboxed")
    return [Tool(shell.SPEC, run, preview, always_asks, scope=scope, confines=confines if sandboxed else None)]


async def _provisions(context: TurnContext) -> shell.Provisions:
    user = context.user
    return shell.Provisions(
        session_folder(context.session.pk),
        staff=user.is_staff,
        author=Author(user.get_full_name() or user.username, user.email or f"{user.username}@localhost"),
        # The server's git is its owner's. A colleague whose account has an address commits under that.
        commits_as_server=user.is_superuser or (user.is_staff and not user.email),
        folders={path: at for find in installed().command_folders for path, at in (await find(context)).items()},
        memory_bytes=settings.PLAYGROUND_COMMAND_MEMORY_MB << 20,
    )
