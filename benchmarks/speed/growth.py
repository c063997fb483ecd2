"""What waiting turns cost an idle server, and how storage grows."""

import time
from typing import Any

from benchmarks.speed.ours import Playground


def waiting(empty: Playground, full: Playground, turns: int, seconds: float) -> dict[str, Any]:
    """Two servers that have done the same work idle side by side. One holds the waiting turns."""
    for ours in (empty, full):
        session = ours.new_session()
        ours.turn(session, "gate waiting", "waiting")
        if ours is empty:
            ours.api(f"sessions/{session}/stop", {})
        else:
            turns = ours.records("multiply", session, turns)
    time.sleep(5)
    before = [ours.process.cpu() for ours in (empty, full)]
    time.sleep(seconds)
    return {
        str(count): {"core_share": (ours.process.cpu() - cpu) / seconds, "megabytes": ours.process.megabytes()}
        for count, ours, cpu in zip((0, turns), (empty, full), before, strict=True)
    }


def storage(ours: Playground, turns: int) -> dict[str, int]:
    """The bytes that one session adds, in real turns of three calls each, at this length and at ten times it."""
    before, session, sizes = ours.records("stored"), ours.new_session(), {}
    for number in range(1, 10 * turns + 1):
        ours.turn(session, "work")
        if number in (turns, 10 * turns):
            sizes[str(number)] = ours.records("stored") - before
    return sizes
