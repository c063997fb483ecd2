"""Runs a turn until it ends or waits. Its whole state is in rows, so it can be called again at any time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import UUID
from weakref import WeakKeyDictionary

from django.conf import settings
from django.db import Error

from playground.actions.log import Claim, Superseded
from playground.actions.turns import Due, claim_turn, fail_turn, whats_due
from playground.bus.jobs import BACKLOG
from playground.bus.nudges import HALT, Subscription, subscribe, turn_topic
from playground.bus.outages import is_outage
from playground.domain import disks
from playground.domain.config import NATIVE
from playground.domain.errors import Invalid, Refusal
from playground.domain.feature import installed
from playground.domain.steps import ModelError
from playground.models.calls import ToolCall
from playground.models.threads import db, is_busy
from playground.queries.workers import still_holds
from playground.worker.calls import nudged, run_calls
from playground.worker.run import Drained, Run, leave_if_draining, load_run, recheck_access
from playground.worker.steps import take_step

logger = logging.getLogger(__name__)

RECHECK_SECONDS = 3
LOOK_SECONDS = 0.02
MOST_LOOKS = 25
"""However busy the process is, the next turn starts after this many."""

_lines: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


async def advance(turn_id: UUID) -> None:
    # Subscribed before the claim, so that a Stop in between is either refused a claim or heard.
    with subscribe(turn_topic(turn_id)) as halts:
        claim = await db(claim_turn, turn_id)
        if claim is None:
            return
        work, halt = asyncio.create_task(_work(claim)), asyncio.create_task(_until_halted(claim, halts))
        try:
            await asyncio.wait([work, halt], return_when=asyncio.FIRST_COMPLETED)
        finally:
            halt.cancel()
            work.cancel()
            await asyncio.wait([work])
        if not work.cancelled():
            work.result()


async def _until_halted(claim: Claim, halts: Subscription) -> None:
    """Poll too: with several processes, a Stop message can be lost, and a takeover sends none."""
    while HALT not in await nudged(halts, seconds=RECHECK_SECONDS if settings.ON_POSTGRESQL else None):
        with suppress(Error):
            if not await db(still_holds, claim.turn_id, claim.attempt):
                return


async def _work(claim: Claim) -> None:
    with suppress(Superseded):
        try:
            run = await _contained(await db(load_run, claim))
            try:
                await run.watchers.start()
                await _harness(run.context.config.harness)(run)
            finally:
                await run.watchers.finish()
        except (Superseded, Drained):
            raise
        except ModelError as error:
            await db(fail_turn, claim, error.headline, error.detail)
        except Refusal as error:
            await db(fail_turn, claim, "The agent can't run as it is set up", str(error))
        except Exception as error:
            if is_outage(error):
                raise  # Its job is tried again, and the turn goes on as it would after a crash.
            logger.exception("Turn %s failed", claim.turn_id)
            if disks.is_disk_full(error):
                return await db(fail_turn, claim, disks.HEADLINE, disks.ADVICE)
            detail = f"{type(error).__name__}. The server's log has the cause. Retry, or send another message."
            await db(fail_turn, claim, "The playground hit an internal error", detail)


async def _contained(run: Run) -> Run:
    """The gate asks about nothing in a replay, so one must never run with the real workspace and tools."""
    if run.context.session.replay_of_id is None:
        return run
    if not installed().enter_replay:
        raise Invalid("This is a replay, and replays are not installed.")
    return await installed().enter_replay[0](run)


def _harness(slug: str) -> Callable[[Run], Awaitable[None]]:
    runners = [run_native] if slug == NATIVE else installed().run_harness
    if not runners:
        raise Invalid(f"There is no harness called {slug!r}.")
    return runners[0]


async def run_native(run: Run) -> None:
    """Our own loop: run the calls that are due, or else ask the model."""
    while (due := await db(_next_for, run)) is not Due.NOTHING:
        leave_if_draining()
        tools = await run.tools(run.context)
        if isinstance(due, list):
            await run_calls(run, tools, due)
        elif not await take_step(run, tools):
            return


def _next_for(run: Run) -> list[ToolCall] | Due:
    if (due := whats_due(run.claim)) is not Due.NOTHING:
        recheck_access(run)
    return due


async def admitted(priority: int) -> None:
    """Lets a backlog of turns start no faster than the process gets through their work.

    One "Always allow", or a restart, can make thousands due at once. Started together, they would queue in front of
    every page and stream for minutes. A turn that waits here is only a row that is due, to Stop and to a crash alike.
    """
    if priority != BACKLOG:
        return
    async with _lines.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
        for _ in range(MOST_LOOKS):
            await asyncio.sleep(LOOK_SECONDS)
            if not is_busy():
                return
