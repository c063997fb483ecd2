"""The long reply and the long session, in a browser: ours, and the peers'."""

from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.speed import peers
from benchmarks.speed.browser import Tab, chromium
from benchmarks.speed.ours import Playground

LAST_LINE = "the report on slow pages"


def our_pages(ours: Playground, lengths: list[int], rounds: int) -> dict[str, Any]:
    """Medians, by the number of turns before the reply. Rounds are interleaved, so that drift hits all alike."""
    ours.turn(ours.new_session(), "stream 1000 0.1 0 1")  # imports and caches
    long = {turns: _session(ours, turns) for turns in lengths if turns}
    opens: dict[int, list[Any]] = {turns: [] for turns in lengths}
    replies: dict[int, list[Any]] = {turns: [] for turns in lengths}
    queries = dict(zip(long, ours.records("queries", *long.values()), strict=True))
    with chromium() as browser:
        for turns in lengths * rounds:
            with Tab(browser, ours.url, ours.cookie) as tab:
                session = long.get(turns) or ours.new_session()
                opens[turns].append(tab.open(f"/sessions/{session}", LAST_LINE if turns else ""))
                replies[turns].append(tab.reply("#message", ours.process))
            ours.records("forget", session)
    return {
        str(turns): {"open": _medians(opens[turns]), "reply": _medians(replies[turns]), "queries": queries.get(turns)}
        for turns in lengths
    }


def peer_pages(name: str, environments: Path, scratch: Path, model: dict[str, str], turns: int) -> dict[str, Any]:
    with peers.peer(name, environments, scratch, model) as peer, chromium() as browser:
        with Tab(browser, peer.url) as tab:  # imports and caches
            tab.open("/", "")
            tab.page.locator(peers.BOXES[name]).first.fill("hello")
            tab.shows("")
            tab.page.keyboard.press("Enter")
            tab.shows(LAST_LINE)
        with Tab(browser, peer.url) as tab:
            tab.open("/", "")
            reply = tab.reply(peers.BOXES[name], peer.process)
        peer.hold(turns)
        with Tab(browser, peer.url) as tab:
            return {"version": peers.VERSIONS[name], "reply": reply, "open": tab.open("/", LAST_LINE)}


def _session(ours: Playground, turns: int) -> str:
    session = ours.new_session()
    ours.turn(session, "work")
    ours.records("lengthen", session, turns)
    return session


def _medians(samples: list[dict[str, float]]) -> dict[str, float]:
    return {name: median(sample[name] for sample in samples) for name in samples[0]}
