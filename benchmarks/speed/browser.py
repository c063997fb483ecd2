"""A tab in Chromium that counts its main thread's CPU time and the bytes that it receives."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.speed import script
from benchmarks.speed.processes import Process, until

# The peers' pages ask for fonts from other hosts. Nothing may leave the machine.
FLAGS = ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
QUIET_SHARE = 0.05
LATE_SECONDS = 20
"""A page that is this far behind the model is given up on, and its CPU time is then a lower bound."""


@contextmanager
def chromium() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as browser:
        yield browser


class Tab:
    """Each has a profile of its own, so its cache is cold."""

    def __init__(self, browser: Browser, origin: str, cookie: str = "") -> None:
        self.context = browser.new_context(viewport={"width": 1440, "height": 900}, base_url=origin)
        self.context.set_default_timeout(180_000)
        for name, value in (pair.split("=", 1) for pair in cookie.split("; ") if pair):
            self.context.add_cookies([{"name": name, "value": value, "url": origin}])
        self.page = self.context.new_page()
        # A blank page of the same origin comes first, so that one renderer process is measured throughout.
        self.page.route("**/blank", lambda route: route.fulfill(body="", content_type="text/html"), times=1)
        self.page.goto("/blank")
        self.received = 0
        self.devtools = self.context.new_cdp_session(self.page)
        self.devtools.send("Performance.enable")
        self.devtools.send("Network.enable")
        self.devtools.on("Network.dataReceived", lambda data: self._count(data["dataLength"]))
        self.devtools.on(
            "Network.webSocketFrameReceived", lambda frame: self._count(len(frame["response"]["payloadData"].encode()))
        )

    def __enter__(self) -> "Tab":
        return self

    def __exit__(self, *_: object) -> None:
        self.context.close()

    def _count(self, size: int) -> None:
        self.received += size

    def cpu(self) -> float:
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))

    def shows(self, text: str, seconds: float = 240) -> None:
        """Wait for the text, and then until the page has nothing more to do."""
        until(lambda: self.page.evaluate("text => document.body.textContent.includes(text)", text), seconds, every=0.5)
        for _ in range(20):
            before = self.cpu()
            self.page.wait_for_timeout(400)
            if self.cpu() - before < 0.4 * QUIET_SHARE:
                return

    def open(self, path: str, text: str) -> dict[str, Any]:
        cpu, received = self.cpu(), self.received
        self.page.goto(path)
        self.shows(text)
        return {"browser_cpu": self.cpu() - cpu, "bytes": self.received - received}

    def reply(self, box: str, server: Process) -> dict[str, Any]:
        self.page.locator(box).first.fill("reply")
        self.shows("")
        cpu, received, server_cpu, began = self.cpu(), self.received, server.cpu(), time.monotonic()
        self.page.keyboard.press("Enter")
        self.page.wait_for_timeout(1000 * script.REPLY_TOKENS / script.REPLY_RATE)
        finished = True
        try:
            self.shows(script.LAST_WORD, LATE_SECONDS)
        except TimeoutError:
            finished = False
        return {
            "browser_cpu": self.cpu() - cpu,
            "server_cpu": server.cpu() - server_cpu,
            "bytes": self.received - received,
            "finished": finished,
            "seconds": time.monotonic() - began,
        }
