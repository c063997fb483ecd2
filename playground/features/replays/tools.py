"""A replay's tools. Of each tool that the setup offers, only its description and its rules are taken.

What runs is chosen here, so a tool that this module doesn't know has nothing of its own left to run.
"""

import asyncio
import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import UUID

from playground.domain import results
from playground.domain.gate import Basis
from playground.domain.messages import Image
from playground.domain.states import CallState
from playground.domain.tools import BUILTIN, PLAYGROUND, ToolError, ToolResult
from playground.engine import files
from playground.engine.files.walking import split_start
from playground.engine.workspace import Workspace, real
from playground.features.replays.domain import deed_of, within
from playground.models.calls import ToolCall
from playground.models.sessions import Step
from playground.models.threads import db
from playground.toolsets.tool import RunningCall, Tool, TurnContext, tools_for

AS_THEY_ARE = (f"{BUILTIN}:bash", f"{PLAYGROUND}:read_skill")
"""The shell holds any copy's commands to that copy, and a skill's version never changes."""
NOT_MADE = (
    "This call was not made. This is a replay of an earlier turn, in which nothing outside a copy of the workspace "
    "is touched and nobody can be asked, and that turn has no result for this exact call. Go on without it."
)


async def tools_in_replay(context: TurnContext) -> list[Tool]:
    listed = await db(_first_listed, context.session.replay_of_id)
    return [_contained(context, tool, listed) for tool in await tools_for(context)]


def _contained(context: TurnContext, tool: Tool, listed: set[str]) -> Tool:
    spec = tool.spec
    contained = Tool(spec, _answer_from_record, rules=tool.rules, hidden=tool.hidden and spec.model_name not in listed)
    if spec.identity in AS_THEY_ARE:
        return replace(contained, run=tool.run)
    if spec.source == BUILTIN and spec.name in files.SPECS:
        return replace(contained, run=partial(_on_files, context.workspace, spec.name))
    return contained


def _first_listed(original: UUID | None) -> set[str]:
    """Earlier turns may have discovered tools."""
    steps = Step.objects.filter(turn=original, purpose=Step.Purpose.REPLY).order_by("seq")
    return {tool["name"] for tool in json.loads(steps.values_list("tools__text", flat=True).first() or "[]")}


async def _on_files(copy: Workspace, name: str, call: RunningCall) -> ToolResult:
    """The model names files by the real workspace's path, and never learns the copy's."""
    assert copy.copy_of is not None
    at, arguments = str(copy.copy_of), dict(call.arguments)
    if name == "glob":  # A pattern can name any folder, so that part of it is judged as the path.
        start, arguments["pattern"] = split_start(arguments["pattern"])
        arguments["pattern"] += "/" * call.arguments["pattern"].endswith("/")
        arguments["path"] = str(Path(arguments.get("path") or ".", start))
    if arguments.get("path"):
        arguments["path"] = within(arguments["path"], at)
    if await asyncio.to_thread(_is_lent, copy, arguments.get("path") or ""):
        if name in files.PLANNERS:
            raise ToolError("This is a replay, in which dependency folders and extra folders are read-only.")
        borrowed = Workspace(copy.copy_of, copy.hidden, folders=copy.lent)
        return await files.run(borrowed, name, arguments, unasked=True)
    return await files.run(copy, name, arguments)


def _is_lent(copy: Workspace, path: str) -> bool:
    assert copy.copy_of is not None
    if "\0" in path or len(path) > 4096:
        return False  # The tool itself says what is wrong with it.
    target = real(copy.copy_of / Path(path))
    inside = target.is_relative_to(copy.copy_of)
    return any(target.is_relative_to(each) and each.is_relative_to(copy.copy_of) == inside for each in copy.lent)


async def _answer_from_record(call: RunningCall) -> ToolResult:
    return await db(_recorded, call)


def _recorded(running: RunningCall) -> ToolResult:
    """Equal calls get the original's results in their order, and after those its last one."""
    call = ToolCall.objects.select_related("session").get(pk=running.id)
    deed = deed_of(call.tool, call.input)
    same_tool = ToolCall.objects.filter(source=call.source, tool_name=call.tool_name)
    equals = [
        each
        for each in same_tool.filter(turn=call.session.replay_of_id).order_by("seq")
        if _has_result(each)
        and deed_of(each.tool, each.input if each.original_input is None else each.original_input) == deed
    ]
    if not equals:
        return ToolResult(NOT_MADE, is_error=True, data={"not_made": True})
    before = same_tool.filter(turn=call.turn_id, seq__lt=call.seq).values_list("input", flat=True)
    found = equals[min(sum(deed_of(call.tool, each) == deed for each in before), len(equals) - 1)]
    text = found.whole_output if found.original_input is None else results.edited(found.input, found.whole_output)
    return ToolResult(
        results.noted(found.note, text) if found.note and found.state != CallState.DENIED else text,
        is_error=found.state != CallState.SUCCEEDED,
        images=tuple(Image(**image) for image in found.images),
        # `found` is the list of tools that a search discovered.
        data={"recorded": True} | ({"found": found.data["found"]} if "found" in found.data else {}),
    )


def _has_result(call: ToolCall) -> bool:
    """What a rule denied, or Stop cut short, says nothing of what the tool or the user would answer."""
    if call.state == CallState.DENIED:
        return call.basis == Basis.USER
    return call.state in (CallState.SUCCEEDED, CallState.FAILED) and call.basis != Basis.INVALID
