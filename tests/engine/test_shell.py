import asyncio
import fcntl
import socket
import subprocess
import sys
import time
import tracemalloc

import pytest

from playground.domain.terminal import Terminal
from playground.engine import shell
from playground.engine.workspace import Workspace
from tests.fixtures.shell import needs_sandbox

both_ways = pytest.mark.parametrize("sandboxed", [False, pytest.param(True, marks=needs_sandbox)])
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs setsid and flock")
# The lock is free again only when every process that inherited it has gone.
STUBBORN = "trap '' TERM; (setsid nohup flock lock sh -c 'touch ready; sleep 60' &); sleep 60"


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
def test_a_failure_gives_its_code_and_plain_output_from_a_clean_shell(bash, tmp_path, sandboxed, monkeypatch):
    monkeypatch.setenv("MADE_UP_KEY", "secret")
    result = bash(Workspace(tmp_path), r"cat; printf '\e[31mred\e[0m\0%s' $MADE_UP_KEY >&2; exit 3", sandboxed)
    assert (result.is_error, result.text) == (True, "The command failed with exit code 3.\nred")
    assert "time limit" in bash(Workspace(tmp_path), "sleep 60", sandboxed, timeout=0.2).text


@linux
@both_ways
def test_cancelling_ends_the_whole_tree(provisions, tmp_path, sandboxed):
    async def stop():
        task = asyncio.create_task(
            shell.run(Workspace(tmp_path), {"command": STUBBORN}, provisions, sandboxed=sandboxed)
        )
        await asyncio.to_thread(until, (tmp_path / "ready").exists)
        assert locked(tmp_path)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(stop())
    assert not locked(tmp_path)


@linux
@both_ways
def test_nothing_outlives_a_killed_server_on_daphnes_loop(provisions, tmp_path, sandboxed):
    script = f"""
import daphne.server, pathlib
from twisted.internet import reactor
from playground.domain.terminal import Terminal
from playground.engine import shell, workspace
space = workspace.Workspace(pathlib.Path({str(tmp_path)!r}))
given = shell.Provisions(pathlib.Path({str(provisions.session_folder)!r}), staff=True)
async def work():
    for command in ("true", {STUBBORN!r}):
        await shell.run(space, dict(command=command), given, sandboxed={sandboxed})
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


def test_100_megabytes_of_output_leave_memory_flat(bash, tmp_path):
    tracemalloc.start()
    result = bash(Workspace(tmp_path), "yes | head -c 100000000; echo end", False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000
    assert len(result.text) < 50_000
    assert "of 100,000,004 bytes are left out" in result.text
    assert result.text.endswith("end\n")


@needs_sandbox
@pytest.mark.parametrize("root", [".", "data/home/workspaces/1"])
def test_the_sandbox_can_neither_see_nor_move_what_is_hidden(bash, tmp_path, root):
    home = tmp_path / "data/home"
    (home / "workspaces/1").mkdir(parents=True)
    (home / "key").write_text("secret")
    command = f"(cd {tmp_path}; cat data/home/key; echo x > data/home/key; mv data/home h; mv data d); touch made"
    assert "secret" not in bash(Workspace(tmp_path / root, hidden=(home,)), command).text
    assert (home / "key").read_text() == "secret"
    assert (tmp_path / root / "made").exists()


@needs_sandbox
@pytest.mark.parametrize("network", [False, True])
def test_the_network_is_off_unless_allowed(bash, tmp_path, network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = bash(Workspace(tmp_path, network=network), f": > /dev/tcp/127.0.0.1/{server.getsockname()[1]}")
    assert result.is_error is not network


@both_ways
@pytest.mark.parametrize(
    ("command", "failed", "caveats"),
    [
        ("(echo 1 failed; exit 1) | tail -1", True, None),
        ("false | tail; echo done", False, ["a pipe stage failed"]),
        ("(cd . && false | tail)", False, ["a pipe stage failed"]),
        ("grep absent /dev/null | head; false | tail", True, None),
        ("yes | head -1 && echo next", False, None),
        ("grep absent /dev/null | head; ls | wc -l", False, None),
        ("sleep 60 &", False, ["background process ended"]),
        ("sleep 60 & sleep 0.3; kill $!", False, None),
    ],
)
def test_a_result_tells_what_an_exit_code_hides(bash, tmp_path, sandboxed, command, failed, caveats):
    result = bash(tmp_path, command, sandboxed, given={"staff": False})
    assert (result.is_error, result.data.get("caveats")) == (failed, caveats), result.text
    assert ("in a pipeline" in result.text or "in the background" in result.text) == bool(failed or caveats)


@both_ways
def test_watching_a_command_does_not_change_what_it_does(bash, tmp_path, sandboxed):
    command = "set -eu; mkdir a && cd $_; false | true && echo ${PIPESTATUS[@]} $? ${PWD##*/}; set -x; : b; bash -c env"
    lines = bash(tmp_path, command, sandboxed).text.splitlines()
    assert lines[1:4] == ["1 0 0 a", "+ : b", "+ bash -c env"]
    assert not [line for line in lines if line.startswith(("BASH_ENV", "PLAYGROUND"))]


def test_a_progress_bar_leaves_its_last_state(bash, tmp_path):
    bar = "for i in {1..1500}; do printf '\\r%s of 1500 [%30s]' $i; done; echo"
    lines = bash(tmp_path, f"{bar}; echo the real line; {bar}", False).text.splitlines()
    assert [line[:13] for line in lines] == ["1500 of 1500 ", "the real line", "1500 of 1500 "]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("a\r\nb\r\r\n", "a\nb\n"),
        ("loading 99%\r\x1b[Kdone\n", "done\n"),
        ("loading 99%\x1b[2K\x1b[1G\x1b[32mdone\x1b[0m", "done"),
        ("abcdef\rXY\nlast\r", "XYcdef\nlast"),
    ],
)
def test_output_reads_as_on_a_terminal_however_it_is_split(written, shown):
    for pieces in ([written], list(written)):
        terminal = Terminal()
        for piece in pieces:
            terminal.add(piece)
        assert terminal.text() == shown
