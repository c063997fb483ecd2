"""The file tools: `read`, `ls`, `glob`, `grep`, `write` and `edit`. Arguments must already fit their schemas."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from playground.domain.tools import Preview, ToolError, ToolResult
from playground.engine.files import budget as budgets
from playground.engine.files.budget import Budget
from playground.engine.files.changes import Change
from playground.engine.files.editing import edit
from playground.engine.files.listing import glob, ls
from playground.engine.files.places import MAX_PATH, printable
from playground.engine.files.reading import read
from playground.engine.files.searching import grep
from playground.engine.files.specs import SPECS
from playground.engine.files.writing import write
from playground.engine.workspace import Bounds, Workspace

__all__ = ["SPECS", "preview", "run"]

READERS: dict[str, Callable[..., str]] = {"read": read, "ls": ls, "glob": glob, "grep": grep}
PLANNERS: dict[str, Callable[..., Change]] = {"write": write, "edit": edit}

T = TypeVar("T")
logger = logging.getLogger(__name__)
# Threads of their own: slow searches must not use up those that the event loop needs to reach a model.
_threads = ThreadPoolExecutor(32, thread_name_prefix="file-tool")


async def run(workspace: Workspace, name: str, arguments: dict[str, Any]) -> ToolResult:
    def work(budget: Budget) -> str:
        bounds, known = Bounds(workspace), _known(name, arguments)
        if name in PLANNERS:
            return PLANNERS[name](bounds, **known).apply(budget)
        return READERS[name](bounds, budget, **known)

    return ToolResult(await _in_thread(work))


async def preview(workspace: Workspace, name: str, arguments: dict[str, Any]) -> Preview:
    """What the call would do to the workspace as it is now. It changes nothing, and never raises."""
    subject = printable(str(arguments.get("path") or "")[:MAX_PATH])
    if name not in PLANNERS:
        return Preview(subject=subject)
    try:
        return await _in_thread(lambda _: PLANNERS[name](Bounds(workspace), **_known(name, arguments)).preview())
    except ToolError as error:
        # An earlier call of the same step may yet make this one possible, so it can't be said to be harmless.
        reason = str(error).partition(". ")[0].removesuffix(".")
        return Preview(subject=subject, warning=f"No diff can be made as things stand: {reason}. Check the input.")
    except Exception:
        logger.exception("The preview of %s failed", name)
        return Preview(subject=subject, warning="No diff could be made. Check the input.")


def _known(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that the tool declares. JSON Schema lets 2.0 pass for an integer, and any size of one."""
    properties = SPECS[name].schema["properties"]
    return {
        key: min(int(value), 2**31 - 1) if properties[key]["type"] == "integer" else value
        for key, value in arguments.items()
        if key in properties and value is not None
    }


async def _in_thread(work: Callable[[Budget], T]) -> T:
    loop = asyncio.get_running_loop()
    budget = Budget()
    timer = loop.call_later(budgets.SECONDS, budget.end)
    try:
        return await loop.run_in_executor(_threads, work, budget)
    finally:
        timer.cancel()
        budget.end()
