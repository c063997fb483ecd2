"""What waiting turns cost an idle server, and how storage grows."""

import time
from collections.abc import Callable
from typing import Any

from benchmarks.speed.ours import Playground

LEAST_IDLE_SECONDS = 60


def waiting(empty: Playground, full: Playground, turns: int) -> Callable[[], dict[str, Any]]:
    """Leaves two servers to idle side by side, one with the waiting turns. Call the result later for the figures."""
    for ours in (empty, full):
        session = ours.new_session()
        ours.turn(session, "gate waiting", "waiting")
        if ours is empty:
            ours.api(f"sessions/{session}/stop", {})
        else:
            turns = ours.records("multiply", session, turns)
    began, before = time.monotonic(), [ours.process.cpu() for ours in (empty, full)]

    def figures() -> dict[str, Any]:
        time.sleep(max(0, began + LEAST_IDLE_SECONDS - time.monotonic()))
        seconds = time.monotonic() - began
        return {"seconds": seconds} | {
            str(count): {"core_share": (ours.process.cpu() - cpu) / seconds, "megabytes": ours.process.megabytes()}
            for count, ours, cpu in zip((0, turns), (empty, full), before, strict=True)
        }

    return figures


def storage(ours: Playground, turns: int) -> dict[str, int]:
    """The bytes that one session adds, in real turns of three calls each, at this length and at ten times it."""
    before, session, sizes = ours.records("stored"), ours.new_session(), {}
    for number in range(1, 10 * turns + 1):
        ours.turn(session, "work")
        if number in (turns, 10 * turns):
            sizes[str(number)] = ours.records("stored") - before
    return sizes
