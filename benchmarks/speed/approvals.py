"""From Approve to the tool's start, beside a bare `/healthz`. The tool writes a file, which shows that it ran."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.speed.browser import Tab, chromium
from benchmarks.speed.ours import Playground
from benchmarks.speed.processes import until

CLICK = """button => new Promise(done => setTimeout(() => {
    done(performance.timeOrigin + performance.now());
    button.click();
}, 50))"""
FETCH = """async () => {
    const began = performance.now();
    await (await fetch("/healthz")).text();
    return performance.now() - began;
}"""
_watcher = ThreadPoolExecutor(1)


def approvals(ours: Playground, rounds: int) -> dict[str, Any]:
    """Medians, for a click in a live page and for a decision through the API, each against its own `/healthz`."""
    samples: dict[str, list[float]] = {}

    def note(name: str, milliseconds: float) -> None:
        samples.setdefault(name, []).append(milliseconds)

    session = ours.new_session()
    for number in range(rounds):
        call = ours.turn(session, f"gate api-{number}", "waiting")["calls"][0]["id"]
        for _ in range(5):
            began = time.time()
            ours.request("GET", "/healthz")
            note("api_healthz_ms", 1000 * (time.time() - began))
        started, began = _watch(ours.workspace / f"api-{number}"), time.time()
        ours.api(f"calls/{call}/decision", {"decision": "allow"})
        note("api_start_ms", 1000 * (started.result() - began))
        _settle(ours, session)
    with chromium() as browser, Tab(browser, ours.url, ours.cookie) as tab:
        tab.open(f"/sessions/{session}", "")
        for number in range(rounds):
            ours.turn(session, f"gate page-{number}", "waiting")
            tab.page.wait_for_timeout(800)  # The dock ignores a click that comes too soon to be meant.
            for _ in range(5):
                note("page_healthz_ms", tab.page.evaluate(FETCH))
            started = _watch(ours.workspace / f"page-{number}")
            began = tab.page.get_by_role("button", name="Approve", exact=True).evaluate(CLICK)
            note("page_start_ms", 1000 * started.result() - began)
            _settle(ours, session)
    return {name: median(values) for name, values in samples.items()}


def _watch(file: Path) -> Future[float]:
    """When the file is first seen. That is a little after the tool's start, so the figure errs against us."""

    def seen() -> float:
        until(file.exists, every=0.0005)
        return time.time()

    return _watcher.submit(seen)


def _settle(ours: Playground, session: str) -> None:
    until(lambda: ours.api(f"sessions/{session}")["status"] == "idle")
