import asyncio
import fcntl
import socket
import subprocess
import sys
import time
import tracemalloc

import pytest

from playground.engine import shell
from playground.engine.workspace import Workspace

needs_sandbox = pytest.mark.skipif(not shell.sandbox_works(), reason="bubblewrap is absent or doesn't work here")
both_ways = pytest.mark.parametrize("sandboxed", [False, pytest.param(True, marks=needs_sandbox)])
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs setsid and flock")
# The lock is free again only when every process that inherited it has gone.
STUBBORN = "trap '' TERM; (setsid nohup flock lock sh -c 'touch ready; sleep 60' &); sleep 60"


def bash(space, command, sandboxed=True, on_output=None, **more):
    return asyncio.run(shell.run(space, {"command": command, **more}, sandboxed=sandboxed, on_output=on_output))


def locked(root):
    with (root / "lock").open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@both_ways
def test_a_failure_gives_its_code_and_plain_output_from_a_clean_shell(tmp_path, sandboxed, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", "secret")
    result = bash(Workspace(tmp_path), r"cat; printf '\e[31mred\e[0m\0%s' $MADE_UP_KEY >&2; exit 3", sandboxed)
    assert (result.is_error, result.text) == (True, "The command failed with exit code 3.\nred")
    assert "time limit" in bash(Workspace(tmp_path), "sleep 60", sandboxed, timeout=0.2).text


@linux
@both_ways
def test_cancelling_ends_the_whole_tree(tmp_path, sandboxed):
    async def stop():
        task = asyncio.create_task(shell.run(Workspace(tmp_path), {"command": STUBBORN}, sandboxed=sandboxed))
        await asyncio.to_thread(until, (tmp_path / "ready").exists)
        assert locked(tmp_path)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(stop())
    assert not locked(tmp_path)


@linux
@both_ways
def test_nothing_outlives_a_killed_server_on_daphnes_loop(tmp_path, sandboxed):
    script = f"""
import daphne.server, pathlib
from twisted.internet import reactor
from playground.engine import shell, workspace
space = workspace.Workspace(pathlib.Path({str(tmp_path)!r}))
async def work():
    for command in ("true", {STUBBORN!r}):
        await shell.run(space, dict(command=command), sandboxed={sandboxed})
task = daphne.server.twisted_loop.create_task(work())
reactor.run()
"""
    with subprocess.Popen([sys.executable, "-c", script]) as server:
        try:
            until((tmp_path / "ready").exists)
            assert locked(tmp_path)
        finally:
            server.kill()
    until(lambda: not locked(tmp_path))


def test_500_megabytes_of_output_leave_memory_flat(tmp_path):
    live = []
    tracemalloc.start()
    result = bash(Workspace(tmp_path), "yes | head -c 500000000; echo end", False, live.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000
    assert max(len(result.text), len("".join(live))) < 50_000
    assert "of 500,000,004 bytes are left out" in result.text
    assert result.text.endswith("end\n")


@needs_sandbox
@pytest.mark.parametrize("root", [".", "data/home/workspaces/1"])
def test_the_sandbox_can_neither_see_nor_move_what_is_hidden(tmp_path, root):
    home = tmp_path / "data/home"
    (home / "workspaces/1").mkdir(parents=True)
    (home / "key").write_text("secret")
    command = f"touch made; cd {tmp_path}; cat data/home/key; echo x > data/home/key; mv data/home h; mv data d"
    assert "secret" not in bash(Workspace(tmp_path / root, hidden=(home,)), command).text
    assert (home / "key").read_text() == "secret"
    assert (tmp_path / root / "made").exists()


@needs_sandbox
@pytest.mark.parametrize("network", [False, True])
def test_the_network_is_off_unless_allowed(tmp_path, network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = bash(Workspace(tmp_path, network=network), f": > /dev/tcp/127.0.0.1/{server.getsockname()[1]}")
    assert result.is_error is not network
