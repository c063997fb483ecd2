"""Daphne in this process, with the runner on its event loop."""

import asyncio
import json
import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from autobahn.exception import Disconnected
from daphne import server as daphne  # It installs Twisted's reactor, so it comes before the rest of Daphne.
from daphne.endpoints import build_endpoint_description_strings
from daphne.http_protocol import WebRequest
from django.conf import settings

from playground.bus.relay import relaying
from playground.engine.heap import spare_imports
from playground.web.live.repair import repairing
from playground.worker.runner import working

logger = logging.getLogger(__name__)

# Daphne's own limit of 1 MiB also closes the socket on what we send, and a long transcript is larger.
LARGEST_MESSAGE = 64 * 1024 * 1024
LARGEST_REQUEST = 64 * 1024 * 1024
SHUTDOWN_SECONDS = max(20, settings.PLAYGROUND_WORKER_TIMEOUT) if settings.ON_POSTGRESQL else 20
REQUEST_GRACE_SECONDS = 5
STALL_SECONDS = 30.0


class BoundedRequest(WebRequest):  # type: ignore[misc]
    """Daphne reads a whole body into memory before anyone has signed in. Past the limit, we drop it instead."""

    received = 0

    def __init__(self, *args: Any, **options: Any) -> None:
        # Django parses a form, in a thread. Twisted would too, on the event loop and at many times its size in memory.
        super().__init__(*args, parsePOSTFormSubmission=False, **options)

    def handleContentChunk(self, data: bytes) -> None:
        self.received += len(data)
        if self.received <= LARGEST_REQUEST:
            super().handleContentChunk(data)

    def process(self) -> Any:
        if self.received <= LARGEST_REQUEST:
            return super().process()
        self.setResponseCode(413)
        self.setHeader(b"Content-Type", b"application/json")
        self.write(json.dumps({"detail": f"A request can hold at most {LARGEST_REQUEST >> 20} MiB."}).encode())
        return self.finish()


class Server(daphne.Server):  # type: ignore[misc]
    """Runs once in a process, in any thread. `on_ready` gets the port, which matters when 0 was asked for."""

    def __init__(
        self, application: Any, host: str, port: int, *, worker: bool, on_ready: Callable[[int], None]
    ) -> None:
        endpoints = [f"{endpoint}:backlog=1024" for endpoint in build_endpoint_description_strings(host, port)]
        super().__init__(
            application,
            endpoints,
            signal_handlers=False,
            websocket_timeout=-1,
            websocket_max_message_size=LARGEST_MESSAGE,
            websocket_max_frame_size=LARGEST_MESSAGE,
            request_buffer_size=256 * 1024,
            ready_callable=self._ready,
            server_name="playground",
        )
        self.loop: asyncio.AbstractEventLoop = daphne.twisted_loop
        self.worker, self.on_ready = worker, on_ready
        self.failure: BaseException | None = None
        self._stopping = asyncio.Event()
        self._ports: list[Any] = []
        self._duties = AsyncExitStack()

    def run(self) -> None:
        """Serve until `stop` or a signal. Raises OSError if the address can't be had."""
        super().run()
        if self.failure:
            raise self.failure

    def stop(self) -> None:
        """Safe to call from any thread."""
        self.loop.call_soon_threadsafe(self._stopping.set)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        with suppress(Disconnected):  # The page has said goodbye, and its consumer is about to hear of that.
            await super().handle_reply(protocol, message)
            await keep_pace(protocol, message)

    def listen_success(self, port: Any) -> None:
        super().listen_success(port)
        self._ports.append(port)

    def listen_error(self, failure: Any) -> None:
        self.failure = getattr(failure.value, "socketError", failure.value)
        self.abort_start = True

    def kill_all_applications(self) -> None:
        """`_live` has done this. Daphne's version fails on a connection that has no application."""

    def _ready(self) -> None:
        build_protocol = self.http_factory.buildProtocol

        def build_bounded(address: Any) -> Any:
            protocol = build_protocol(address)
            protocol.requestFactory = BoundedRequest
            return protocol

        self.http_factory.buildProtocol = build_bounded
        if threading.current_thread() is threading.main_thread():
            self._catch_signals()
        self._life = self.loop.create_task(self._live())

    def _catch_signals(self) -> None:
        def on_signal(*_: object) -> None:
            if self._stopping.is_set():
                os._exit(1)  # Asked twice.
            self.stop()

        numbers = [signal.SIGINT, signal.SIGTERM]
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            numbers.append(signal.SIGHUP)  # The terminal was closed, and `nohup` did not ask us to stay.
        for number in numbers:
            try:
                self.loop.add_signal_handler(number, on_signal)
            except NotImplementedError:
                signal.signal(number, on_signal)

    async def _live(self) -> None:
        try:
            spare_imports()
            self._duties.enter_context(relaying())
            self._duties.enter_context(repairing())
            if self.worker:
                await self._duties.enter_async_context(working())
            await asyncio.to_thread(self.on_ready, self.listening_addresses[0][1])
            await self._stopping.wait()
        except Exception as error:
            self.failure = error
        try:
            await asyncio.wait_for(self._wind_down(), SHUTDOWN_SECONDS)
        except Exception:
            logger.exception("The server did not stop cleanly")
        finally:
            daphne.reactor.stop()

    async def _wind_down(self) -> None:
        for port in self._ports:
            port.stopListening()
        tasks = {task: key for key, found in self.connections.items() if (task := found.get("application_instance"))}
        if settings.ON_POSTGRESQL and (requests := [task for task in tasks if isinstance(tasks[task], WebRequest)]):
            await asyncio.wait(requests, timeout=REQUEST_GRACE_SECONDS)
        for task in tasks:
            task.cancel()
        await self._duties.aclose()
        await asyncio.gather(*tasks, return_exceptions=True)


class Valve:
    """A Twisted producer: the transport pauses it past 64 kB of unsent data, and resumes it once that has gone."""

    def __init__(self) -> None:
        self.open = asyncio.Event()
        self.open.set()

    def pauseProducing(self) -> None:
        self.open.clear()

    def resumeProducing(self) -> None:
        self.open.set()

    stopProducing = resumeProducing


async def keep_pace(protocol: Any, message: dict[str, Any]) -> None:
    """Daphne buffers without limit what a reader has not taken. This makes the sender wait, and then give up.

    Call it after each ASGI message that was sent. Only the task that writes to this socket waits.
    """
    if message["type"] == "websocket.accept" and protocol.transport and protocol.transport.connected:
        # The HTTP channel that took the handshake is still registered, and has nothing more to write.
        protocol.transport.unregisterProducer()
        protocol.valve = Valve()
        protocol.transport.registerProducer(protocol.valve, True)
        protocol.transport.write = partial(_write_now, protocol.transport)
    elif (
        message["type"] == "websocket.send" and (valve := getattr(protocol, "valve", None)) and not valve.open.is_set()
    ):
        try:
            async with asyncio.timeout(STALL_SECONDS):
                await valve.open.wait()
        except TimeoutError:
            # A close frame would queue behind the rest. The page reconnects, and catches up from the log.
            protocol.dropConnection(abort=True)


def _write_now(transport: Any, data: bytes) -> None:
    """Twisted would first ask the event loop whether the socket has room, which costs more than a frame's write."""
    if transport.connected and not (transport.dataBuffer or transport._tempDataLen):
        sent = transport.writeSomeData(data)
        data = data if isinstance(sent, Exception) else data[sent:]
    type(transport).write(transport, data)  # What is left, or a lost connection, takes the usual way.
