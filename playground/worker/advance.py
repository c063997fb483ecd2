"""Runs a turn until it ends or waits. Its whole state is in rows, so it can be called again at any time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from uuid import UUID

from playground.actions.endings import fail_turn
from playground.actions.log import Claim, Superseded
from playground.actions.turns import claim_turn
from playground.bus.topics import subscribe, turn_topic
from playground.discovery import exports_of
from playground.domain.config import NATIVE
from playground.domain.errors import Invalid, Refusal
from playground.domain.steps import ModelError
from playground.models.threads import db
from playground.worker import native
from playground.worker.run import Run, load_run

logger = logging.getLogger(__name__)


async def advance(turn_id: UUID) -> None:
    # Subscribed before the claim, so that a Stop in between is either refused a claim or heard.
    with subscribe(turn_topic(turn_id)) as halts:
        claim = await db(claim_turn, turn_id)
        if claim is None:
            return
        work, halt = asyncio.create_task(_work(claim)), asyncio.create_task(halts.next())
        try:
            await asyncio.wait([work, halt], return_when=asyncio.FIRST_COMPLETED)
        finally:
            halt.cancel()
            work.cancel()
            await asyncio.wait([work])
        if not work.cancelled():
            work.result()


async def _work(claim: Claim) -> None:
    with suppress(Superseded):
        try:
            run = await db(load_run, claim)
            await _harness(run.context.config.harness)(run)
        except Superseded:
            raise
        except ModelError as error:
            await db(fail_turn, claim, error.headline, error.detail)
        except Refusal as error:
            await db(fail_turn, claim, "The agent can't run as it is set up", str(error))
        except Exception as error:
            logger.exception("Turn %s failed", claim.turn_id)
            detail = f"{type(error).__name__}. The server's log has the cause. Retry, or send another message."
            await db(fail_turn, claim, "The playground hit an internal error", detail)


@cache
def _harness(slug: str) -> Callable[[Run], Awaitable[None]]:
    runners = [native.run] if slug == NATIVE else exports_of("playground.worker", "run_outside")
    if not runners:
        raise Invalid(f"There is no harness called {slug!r}.")
    return runners[0]
