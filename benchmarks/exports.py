"""How long another user's pages wait while a large session is exported, against an idle server. Linux only.

python -m benchmarks.exports [TURNS]
"""

import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

import django

from benchmarks.speed.processes import ROOT, environment, free_port, running

CALLS = 20
LINE = '2031-03-04 12:00:01 INFO GET /orders/1842 "ok" in 14 ms, cache_key=orders:1842\n'


def prepare(turns: int) -> tuple[str, str, str]:
    """The address of a session, a cookie for its user and one for another. At 200 turns an output is at its limit."""
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    from playground.actions.agents import create_starter_agent
    from playground.actions.sessions import create_session
    from playground.management.database import prepare_database
    from playground.models.calls import ToolCall
    from playground.models.events import Event
    from playground.models.sessions import Blob

    owner, other = prepare_database(), User.objects.create_user("other")
    create_starter_agent(other)
    session = create_session(create_starter_agent(owner))
    for position in range(turns):
        turn = session.turns.create(message="Go", status="completed", position=position, started_at=session.created_at)
        shared = {
            "session": session,
            "turn": turn,
            "state": "succeeded",
            "changed": 1,
            "source": "builtin",
            "tool_name": "read",
        }
        calls = ToolCall.objects.bulk_create(
            ToolCall(input={"path": f"{number}.log"}, output=f"{position} {number}\n{LINE * 50}", **shared)
            for number in range(CALLS)
        )
        Event.objects.bulk_create(
            Event(session=session, turn=turn, call=call, seq=seq, kind="call_approved", data={"basis": "mode"})
            for seq, call in enumerate(calls, position * CALLS + 1)
        )
    longest = Blob.objects.create(
        session=session, digest="longest", text=LINE * (min(turns, 200) * 100_000 // len(LINE))
    )
    ToolCall.objects.filter(pk=calls[0].pk).update(overflow=longest)
    cookies = []
    for user in (owner, other):
        (client := Client()).force_login(user)
        cookies.append(f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}")
    return session.get_absolute_url(), cookies[0], cookies[1]


def fetch(url: str, cookie: str) -> tuple[float, int]:
    start = time.monotonic()
    with urlopen(Request(url, headers={"Cookie": cookie}), timeout=900) as response:
        size = len(response.read())
    return time.monotonic() - start, size


def pings(url: str, cookie: str, during: Future[object]) -> str:
    waits = []
    while not waits or not during.done():
        waits.append(fetch(url, cookie)[0] * 1000)
        time.sleep(0.1)
    return f"the other user's overview took {statistics.median(waits):.0f} ms, and {max(waits):.0f} ms at worst"


def measure(home: str, turns: int) -> None:
    session, owner, other = prepare(turns)
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, str(ROOT / "manage.py"), "serve", "--no-browser", "--port", str(port)]
    with running(command, Path(home), environment(PLAYGROUND_HOME=home), port) as server, ThreadPoolExecutor() as pool:
        fetch(url, other)
        print(f"Idle: {pings(url, other, pool.submit(time.sleep, 5))}")
        for path in (f"{session}/export.json", f"{session}/export.md", "/audit.csv"):
            cpu, export = server.cpu(), pool.submit(fetch, url + path, owner)
            waited = pings(url, other, export)
            print(f"{Path(path).name}, {export.result()[1] / 1e6:.1f} MB, {server.cpu() - cpu:.1f} s of CPU: {waited}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"PLAYGROUND_HOME": home, "DJANGO_SETTINGS_MODULE": "playground.settings"}
        django.setup()
        measure(home, int(sys.argv[1]) if sys.argv[1:] else 200)
