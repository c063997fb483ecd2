"""A real server does one user's heavy jobs, while another user pings it. The CPU time includes the pings."""

import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from websockets.sync.client import connect
from websockets.typing import Origin

from benchmarks.speed.ours import MANAGE, Playground, playground
from benchmarks.stalls import shapes
from benchmarks.stalls.results import Cost, Result
from tests.scripted import ScriptedModel

SECONDS = 30
MEMORY_BYTES = 2 << 30
Work = Callable[[], object]


@dataclass
class Jobs:
    """Each job prepares for some times the usual size, and gives the work that is measured."""

    ours: Playground
    model: ScriptedModel

    def reply(self, shape: str, times: int) -> Work:
        text = shapes.MARKDOWN[shape](9_000 * times)
        self.model.says([text[start : start + 500] for start in range(0, len(text), 500)], delay=0.005)
        return lambda: self._watched("Go", "completed")

    def message(self, shape: str, times: int) -> Work:
        self.model.says("Seen.")
        return lambda: self._watched(shapes.MARKDOWN[shape](19_000 * times), "completed")

    def edit(self, shape: str, times: int) -> Work:
        (self.ours.workspace / "lines.txt").write_text(shapes.LINES[shape](48_000 * times))
        self.model.calls("edit", path="lines.txt", old_text="OLD", new_text="NEW", replace_all=True)
        return lambda: self._watched("Go", "waiting")

    def upload(self, shape: str, times: int) -> Work:
        head = '--edge\r\nContent-Disposition: form-data; name="file"; filename="big.txt"\r\n\r\n'
        body = head + shapes.ANY[shape](2_400_000 * times) + "\r\n--edge--\r\n"
        path = f"/sessions/{self.ours.new_session()}/uploads"
        return lambda: self._post(path, body, "multipart/form-data; boundary=edge")

    def export(self, ending: str, times: int) -> Work:
        (self.ours.workspace / "lines.txt").write_text(shapes.LINES["readings"](20_000))
        self.model.calls("read", path="lines.txt").then_says("Read.")
        self.ours.turn(session := self.ours.new_session(), "Go")
        self.ours.records("lengthen", session, 10 * times)
        return lambda: self.ours.request("GET", f"/sessions/{session}/export.{ending}", Cookie=self.ours.cookie)

    def type_change(self, kind: str, times: int) -> Work:
        path = self.ours.records("numbers", 1_000 * times)
        return lambda: self._post(path, urlencode({"name": "Name", "type": kind}), "application/x-www-form-urlencoded")

    def _watched(self, message: str, status: str) -> None:
        """A turn with its page open, and then a reload."""
        ours, session = self.ours, self.ours.new_session()
        url, headers = f"ws://127.0.0.1:{ours.port}/ws/sessions/{session}", {"Cookie": ours.cookie}
        with connect(url, origin=Origin(ours.url), additional_headers=headers, proxy=None, max_size=None) as socket:
            ours.api(f"sessions/{session}/messages", {"text": message})
            deadline = time.monotonic() + SECONDS
            while f'data-status=\\"{status}\\"' not in str(socket.recv(deadline - time.monotonic())):
                pass
        ours.request("GET", f"/sessions/{session}", Cookie=ours.cookie)

    def _post(self, path: str, body: str, kind: str) -> Any:
        headers = {"Content-Type": kind, "X-CSRFToken": self.ours.cookie.partition("-csrf=")[2].partition(";")[0]}
        return self.ours.request("POST", path, body, Cookie=self.ours.cookie, **headers)


CASES = [
    *((Jobs.reply, shape) for shape in ("blank lines in C", "> signs", "short table rows", "many fences")),
    (Jobs.message, "blank lines in C"),
    (Jobs.edit, "readings"),
    (Jobs.upload, "blank lines"),
    (Jobs.export, "json"),
    (Jobs.export, "md"),
    (Jobs.type_change, "number"),
]


def results(only: str) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch, ScriptedModel() as model:
        variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "sk-made-up"}
        with playground(Path(scratch), variables) as ours:
            resource.prlimit(ours.process.pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
            token = subprocess.check_output([*MANAGE, "token", "--user", "bystander"], env=ours.env, text=True)
            command = [
                sys.executable,
                "-m",
                "benchmarks.stalls.pinger",
                str(ours.port),
                token.strip(),
                str(ours.process.pid),
            ]
            with subprocess.Popen(command, env=ours.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pinger:
                yield from _measured(Jobs(ours, model), pinger, only)


def _measured(jobs: Jobs, pinger: Any, only: str) -> Iterator[Result]:
    process = jobs.ours.process

    def longest_ping() -> list[float]:
        pinger.stdin.write(b"\n")
        pinger.stdin.flush()
        return [float(seconds) for seconds in pinger.stdout.readline().split()]

    def cost(work: Work) -> Cost:
        longest_ping()
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Resets the peak.
        cpu, megabytes, fault = process.cpu(), process.megabytes(), ""
        try:
            work()
        except (OSError, RuntimeError) as error:
            fault = f"{type(error).__name__} {error}"[:200]
        peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) * 1024 / 1e6
        wait, cpu_wait = (max(0, busy - quiet) for busy, quiet in zip(longest_ping(), idle, strict=True))
        return Cost(process.cpu() - cpu, wait, fault, peak - megabytes, cpu_wait)

    jobs.reply("many fences", 1)()  # The first turn imports the provider's client.
    longest_ping()
    time.sleep(2)
    idle = longest_ping()
    print(f"  The longest ping of an idle server took {idle[0] * 1000:.0f} ms. A wait is what a ping took beyond that.")
    for job, shape in CASES:
        if only in f"{(name := job.__name__.replace('_', ' '))}: {shape}":
            yield Result(name, shape, *(cost(job(jobs, shape, times)) for times in (1, 10)))
