"""Keeps one user's connection to one app alive: reconnects, follows its tools, and says how it is doing."""

import asyncio
import logging
import time
from contextlib import suppress

import anyio

from playground.domain.tools import ToolError, ToolResult
from playground.features.apps.domain.failures import AppDown, NotConnected, OutcomeUnknown
from playground.features.apps.domain.listings import ListedTool, Listing
from playground.features.apps.engine.calls import Request
from playground.features.apps.engine.connections import START_SECONDS, Connection, connect
from playground.features.apps.engine.oauth import Account
from playground.features.apps.engine.pool import EDITED, Server

IDLE_SECONDS = 30 * 60.0
CHECK_SECONDS = 5.0
HEARTBEAT_SECONDS = 60.0
STEADY_SECONDS = 30.0
PATIENCE_SECONDS = 3.0
"""How long a turn waits for a server that is busy, or was slow to fail, before it goes on with what we know."""
FIRST_WAIT_SECONDS = 15.0
WEDGED_SECONDS = 10.0

logger = logging.getLogger(__name__)


class Link:
    """One task, `run`, owns the connection. Others ask it to look again, and wait until it has."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self._connection: Connection | None = None
        self._failure: AppDown | None = None
        self._asked = asyncio.Event()
        self._next_look: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._look: asyncio.Future[None] | None = None
        self._turn = ""
        self._suspect = False
        self._used_at = time.monotonic()
        self._scope = anyio.CancelScope()

    @property
    def closed(self) -> bool:
        return self._scope.cancel_called

    def close(self) -> None:
        self._scope.cancel()

    def keep_alive(self) -> None:
        self._used_at = time.monotonic()

    async def listing(self, turn: str) -> Listing:
        """The tools as of now. Once in each turn the server is asked again, as not all of them announce changes."""
        is_new, self._turn, self._used_at = turn != self._turn, turn, time.monotonic()
        if live := self._connection:
            is_due = live.listing_took < 0.5 or time.monotonic() - live.listed_at > 60
            if live.stale.is_set() or live.wire.lost.is_set() or (is_new and is_due):
                await self._look_again(PATIENCE_SECONDS)
            elif self._look:
                await asyncio.wait([self._look], timeout=PATIENCE_SECONDS)
        if not self._connection and (is_new or not self._failure):
            await self._look_again(PATIENCE_SECONDS if self._failure and self._failure.slow else FIRST_WAIT_SECONDS)
            if not (self._connection or self._failure or self.closed):
                self._failure = AppDown("it has not answered yet", slow=True)
                await self._tell(self._failure)
        return self._live().listing

    async def call(self, tool: ListedTool, request: Request) -> ToolResult:
        try:
            return await self._call_once(tool, request)
        except _Refused:
            # The server certainly did not take it, so this is no second run.
            try:
                return await self._call_once(tool, request)
            except _Refused as refusal:
                raise refusal.failure from None

    async def _call_once(self, tool: ListedTool, request: Request) -> ToolResult:
        if not self._connection or self._connection.wire.lost.is_set() or self._connection.stale.is_set():
            await self._look_again(None)
        elif self._look:
            await asyncio.wait([self._look])
        # Last of all, as a server can take a minute to start.
        if not await self.server.is_current():
            self.close()
            raise AppDown(EDITED)
        live = self._live()
        if live.listing.by_name.get(tool.name) != tool:
            raise ToolError("The app changed or withdrew this tool just now, so the call was not sent.")
        try:
            return await live.call(request)
        except NotConnected as failure:
            await self._tell(failure)
            raise
        except AppDown as failure:
            self._suspect = True
            await self._look_again(None)
            raise _Refused(failure) from None
        except (OutcomeUnknown, asyncio.CancelledError):
            self._suspect = True
            self._asked.set()
            raise
        finally:
            self._used_at = time.monotonic()

    def _live(self) -> Connection:
        if self._connection and not self.closed:
            return self._connection
        known = self._failure
        if isinstance(known, NotConnected):
            raise NotConnected(known.reason, known.scopes)
        raise AppDown(known.reason, known.output) if known else AppDown(EDITED)

    async def _look_again(self, patience: float | None) -> None:
        look = self._look if self._look and not self._connection else self._next_look
        if look is self._next_look:
            self._asked.set()
        await asyncio.wait([look], timeout=patience)

    def _begin_look(self) -> None:
        if self._look is None:
            self._asked.clear()
            self._look, self._next_look = self._next_look, asyncio.get_running_loop().create_future()

    def _end_look(self) -> None:
        if self._look:
            self._look.set_result(None)
            self._look = None

    async def run(self, after: asyncio.Task[None] | None) -> None:
        """`after` is the link that this one replaces. Two copies of a server may fight over a port or a file."""
        try:
            if after:
                await asyncio.wait([after])
            with self._scope:
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._close_when_unwanted)
                    await self._keep()
                    self.close()
        finally:
            self.close()
            self._connection = None
            self._end_look()
            self._next_look.set_result(None)

    async def _keep(self) -> None:
        steady_at = time.monotonic()
        while not await self._is_outdated():
            self._begin_look()
            opened_at = None
            try:
                async with connect(self.server.address, Account(self.server).auth()) as connection:
                    opened_at = time.monotonic()
                    await self._hold(connection)
            except AppDown as failure:
                if opened_at and time.monotonic() - opened_at > STEADY_SECONDS:
                    steady_at = time.monotonic()
                if opened_at and self._look:
                    continue  # Someone is waiting for this look, and a restarted server only needs a new session.
                self._failure = failure
                await self._tell(failure)
            self._end_look()
            # The longer it has been down, the less often it is tried: from each second to every five minutes.
            pause = min(1 + (time.monotonic() - steady_at) / 5, 300)
            await _any_of(self._asked, seconds=None if isinstance(self._failure, NotConnected) else pause)

    async def _hold(self, connection: Connection) -> None:
        self._connection, self._failure, self._suspect = connection, None, False
        try:
            while True:
                await self._tell(connection.listing)
                self._end_look()
                # A process that dies is noticed at once. A server at a URL has to be asked.
                beat = HEARTBEAT_SECONDS if self.server.address.url and connection.listing_took < 0.5 else None
                await _any_of(self._asked, connection.stale, connection.wire.lost, seconds=beat)
                # Some servers announce a change whenever they are asked for their list.
                if (rest := connection.listed_at + 1 - time.monotonic()) > 0:
                    await _any_of(self._asked, connection.wire.lost, seconds=rest)
                if self._asked.is_set() or not connection.wire.lost.is_set():
                    self._begin_look()
                if connection.wire.lost.is_set():
                    raise connection.wire.explain(ConnectionError())
                await self._relist(connection)
        finally:
            self._connection = None

    async def _relist(self, connection: Connection) -> None:
        """A server that stays deaf after a call was given up is replaced, unless it is busy with another."""
        suspect, self._suspect = self._suspect, False
        try:
            with anyio.fail_after((WEDGED_SECONDS if suspect else START_SECONDS) + connection.listing_took):
                await connection.relist()
        except Exception as error:
            # Hanging up would leave the outcome of every call in flight unknown.
            if not connection.flights or (suspect and not isinstance(error, TimeoutError)):
                raise

    async def _tell(self, news: Listing | AppDown) -> None:
        try:
            await self.server.report(news)
        except Exception:
            logger.exception("Could not record the state of app %s", self.server.app)

    async def _close_when_unwanted(self) -> None:
        while not self.closed:
            await anyio.sleep(CHECK_SECONDS)
            is_busy = bool(self._connection and self._connection.flights)
            is_idle = not is_busy and time.monotonic() - self._used_at > IDLE_SECONDS
            if is_idle or await self._is_outdated():
                self.close()

    async def _is_outdated(self) -> bool:
        # The database being away for a moment is no reason to drop a server.
        with suppress(Exception):
            return not await self.server.is_current()
        return False


class _Refused(Exception):
    def __init__(self, failure: AppDown) -> None:
        self.failure = failure


async def _any_of(*events: asyncio.Event, seconds: float | None = None) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
