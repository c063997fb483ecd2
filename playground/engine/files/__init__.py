"""The file tools: `read`, `ls`, `glob`, `grep`, `write` and `edit`. Arguments must already fit their schemas."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from playground.domain.overwrites import Seen, Terms
from playground.domain.tools import Preview, ToolError, ToolResult
from playground.engine.files.changes import Change
from playground.engine.files.job import Budget, Job, Planned
from playground.engine.files.places import MAX_PATH, locate, printable
from playground.engine.files.reading import read
from playground.engine.files.searching import glob, grep, ls
from playground.engine.files.specs import SPECS
from playground.engine.files.writing import edit, write
from playground.engine.workspace import Workspace

__all__ = ["PLANNERS", "SPECS", "Planned", "preview", "run", "why_it_asks"]

READERS: dict[str, Callable[..., ToolResult]] = {"read": read, "ls": ls, "glob": glob, "grep": grep}
PLANNERS: dict[str, Callable[..., Change]] = {"write": write, "edit": edit}
NAMES_ONLY = ("ls", "glob")

T = TypeVar("T")
logger = logging.getLogger(__name__)
# Threads of their own: slow searches must not use up those that the event loop needs to reach a model.
_threads = ThreadPoolExecutor(32, thread_name_prefix="file-tool")


async def run(
    workspace: Workspace, name: str, arguments: dict[str, Any], terms: Terms | None = None, unasked: bool = False
) -> ToolResult:
    def work(budget: Budget) -> ToolResult:
        job = Job(workspace, budget, terms.seen if terms else Seen(), unasked=unasked)
        if name not in PLANNERS:
            return READERS[name](job, **_known(name, arguments))
        change = PLANNERS[name](job, **_known(name, arguments))
        if terms:
            terms.check(partial(change.preview, job), change.unseen)
        return change.apply(job)

    return await _in_thread(work)


async def why_it_asks(workspace: Workspace, name: str, arguments: dict[str, Any]) -> str:
    """Why the user must be asked about this call, or ""."""

    def work(budget: Budget) -> str:
        job = Job(workspace, budget)
        return job.sensitive.why_it_asks(locate(job.bounds, arguments["path"]), writes=name in PLANNERS)

    try:
        return await _in_thread(work) if arguments.get("path") and name not in NAMES_ONLY else ""
    except ToolError:
        return ""  # The call itself looks again, and gives the error.


async def preview(
    workspace: Workspace, name: str, arguments: dict[str, Any], seen: Seen | None = None, planned: Planned | None = None
) -> Preview:
    """What the call would do to the workspace once those in `planned` have run. It never raises."""
    subject = printable(str(arguments.get("path") or "")[:MAX_PATH])
    if name not in PLANNERS:
        return Preview(subject=subject)

    def work(budget: Budget) -> Preview:
        job = Job(workspace, budget, seen or Seen(), {} if planned is None else planned)
        change = PLANNERS[name](job, **_known(name, arguments))
        job.planned[change.place.key] = change.outcome
        return change.preview(job)

    try:
        return await _in_thread(work)
    except ToolError as error:
        # An earlier call of the same step may yet make this one possible. It then asks again, with its diff.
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
    timer = loop.call_later(budget.seconds, budget.end)
    try:
        return await loop.run_in_executor(_threads, work, budget)
    finally:
        timer.cancel()
        budget.end()
