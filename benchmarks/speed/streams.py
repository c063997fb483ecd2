"""Many replies at once, each read by a socket of its own. The delay is from the model's write to the socket's read."""

import asyncio
import re
import time
from collections.abc import Sequence
from statistics import quantiles
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Origin

from benchmarks.speed.ours import Playground
from benchmarks.speed.processes import Process

RATE = 50
STAMP = re.compile(r"t(\d+)x")
STARTS_A_SECOND = 20


def socket_of(ours: Playground, session: str) -> connect:
    url, headers = f"ws://127.0.0.1:{ours.port}/ws/sessions/{session}", {"Cookie": ours.cookie}
    return connect(url, origin=Origin(ours.url), additional_headers=headers, proxy=None, open_timeout=120)


async def streams(ours: Playground, count: int, seconds: float, workers: Sequence[Process] = ()) -> dict[str, Any]:
    """They start one after another, and are measured while all of them run."""
    sessions = [ours.new_session() for _ in range(count)]
    sockets = [await socket_of(ours, session) for session in sessions]
    delays: list[dict[int, float]] = [{} for _ in sessions]
    readers = [asyncio.create_task(_read(socket, seen)) for socket, seen in zip(sockets, delays, strict=True)]
    for session in sessions:
        began = time.monotonic()
        await asyncio.to_thread(ours.api, f"sessions/{session}/messages", {"text": f"stream {RATE * 300} {RATE}"})
        await asyncio.sleep(began + 1 / STARTS_A_SECOND - time.monotonic())
    async with asyncio.timeout(120):
        while not all(delays):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    await asyncio.sleep(1)
    processes = [ours.process, *workers]
    began, cpu = time.monotonic(), [process.cpu() for process in processes]
    await asyncio.sleep(seconds)
    ended, cores = time.monotonic(), [(p.cpu() - used) / seconds for p, used in zip(processes, cpu, strict=True)]
    # A token that is late must count, so wait until every stream has passed the end of the window.
    async with asyncio.timeout(120):
        while any(max(seen) < ended * 1e6 for seen in delays):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    for reader, socket in zip(readers, sockets, strict=True):
        reader.cancel()
        socket.transport.abort()
    for session in sessions:
        ours.api(f"sessions/{session}/stop", {})
    within = [delay for seen in delays for stamp, delay in seen.items() if began <= stamp / 1e6 <= ended]
    cuts = quantiles(within, n=100)
    return {"p50_ms": cuts[49], "p95_ms": cuts[94], "tokens_a_second": len(within) / seconds, "cores": cores}


async def _read(socket: ClientConnection, delays: dict[int, float]) -> None:
    async for frame in socket:
        now = time.monotonic() * 1000
        for stamp in map(int, STAMP.findall(str(frame))):
            delays.setdefault(stamp, now - stamp / 1000)
