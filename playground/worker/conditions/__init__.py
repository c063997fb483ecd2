"""The background checks. A module here exports `async def check() -> list[Finding]`, giving all that is true now."""

import asyncio
import logging
from types import ModuleType

from playground.actions.conditions import clear_other_sources, set_conditions
from playground.discovery import modules_of
from playground.models.threads import db
from playground.worker.periodic import Periodic

logger = logging.getLogger(__name__)

EVERY_SECONDS = 5
LIMIT_SECONDS = 20


async def check_conditions() -> None:
    checks = {module.__name__.rpartition(".")[2]: module for module in modules_of(__name__)}
    await asyncio.gather(*map(_run, checks, checks.values()))
    await db(clear_other_sources, list(checks))


async def _run(source: str, module: ModuleType) -> None:
    """A check that fails has learned nothing, so its conditions stay as they were. The others go on."""
    try:
        async with asyncio.timeout(LIMIT_SECONDS):
            findings = await module.check()
        await db(set_conditions, source, findings)
    except Exception:
        logger.exception("The %s check failed", source)


PERIODIC = Periodic(EVERY_SECONDS, check_conditions)
