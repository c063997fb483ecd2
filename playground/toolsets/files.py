from functools import partial

from playground.domain.feature import Toolset
from playground.domain.tools import BUILTIN, Preview, ToolResult
from playground.engine import files
from playground.models.threads import db
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext, seen_in, terms_of

TOOLSET = Toolset("files", BUILTIN, list(files.SPECS), "Files", "Read, search and change files in its folder.")


async def tools(context: TurnContext) -> list[Tool]:
    if not context.has("files"):
        return []
    workspace = context.workspace
    # Tools are made anew for each step, so a diff follows on from just those of its own step.
    planned: files.Planned = {}

    async def always_asks(name: str, arguments: Arguments) -> str:
        if name not in files.PLANNERS and context.config.permissions.mode == "allow":
            return ""
        return await files.why_it_asks(workspace, name, arguments)

    async def preview(name: str, planned: files.Planned | None, arguments: Arguments) -> Preview:
        seen = await db(seen_in, context.session.pk) if name in files.PLANNERS else None
        return await files.preview(workspace, name, arguments, seen, planned)

    async def run(name: str, call: RunningCall) -> ToolResult:
        writes = name in files.PLANNERS
        terms = await db(terms_of, call.id) if writes else None
        unasked = not (terms or call).approved and (writes or context.config.permissions.mode != "allow")
        return await files.run(workspace, name, call.arguments, terms, unasked)

    return [
        Tool(
            spec,
            partial(run, name),
            partial(preview, name, planned),
            partial(always_asks, name),
            scope=context.config.builtin_scope,
            preview_again=partial(preview, name, None) if name in files.PLANNERS else None,
        )
        for name, spec in files.SPECS.items()
    ]
