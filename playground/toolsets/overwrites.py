"""A write may wait hours for approval. It must not then destroy text that the dock never showed."""

from collections import Counter
from dataclasses import replace
from uuid import UUID

from playground.domain.gate import Basis
from playground.domain.text import storable
from playground.domain.tools import BUILTIN, Effect, Outcome, Preview, ToolError
from playground.models.calls import ToolCall
from playground.models.threads import db
from playground.toolsets.tool import RunningCall, Tool

CHANGED = (
    "What this call would overwrite has changed since the user was shown it, so nothing was written. "
    "Read it as it is now, then call again."
)


def held_to_preview(tool: Tool) -> Tool:
    """The same tool, but an approved call fails if it would now remove lines that its diff did not."""
    preview = tool.preview
    if preview is None:
        return tool

    async def run(call: RunningCall) -> Outcome:
        if approved := await db(_approved_on_its_diff, call.id):
            # The diff was of the model's arguments, whatever the user has typed over them.
            now = await preview(approved.input if approved.original_input is None else approved.original_input)
            if _removed(now) - _removed(Preview(**approved.preview)) or (now.diff and now.warning):
                raise ToolError(CHANGED)
        return await tool.run(call)

    return replace(tool, run=run)


def _approved_on_its_diff(call_id: UUID) -> ToolCall | None:
    """None too where the dock warned that it had no diff, or an earlier call may be what made the difference."""
    call = ToolCall.objects.filter(pk=call_id, basis=Basis.USER).first()
    if call is None or not call.preview or call.preview["warning"]:
        return None
    earlier = ToolCall.objects.filter(turn=call.turn_id, step=call.step_id, seq__lt=call.seq, effect=Effect.WRITE)
    for source, preview in earlier.exclude(started_at=None).values_list("source", "preview"):
        to_another_file = source == BUILTIN and preview.get("diff") and preview["subject"] != call.preview["subject"]
        if not to_another_file:
            return None
    return call


def _removed(preview: Preview) -> Counter[str]:
    """Lines that are gone for good. One that only moves is also among the added."""
    lines = storable(preview.diff).split("\n")[2:]
    removed, added = (Counter(line[1:] for line in lines if line.startswith(mark)) for mark in "-+")
    return removed - added
