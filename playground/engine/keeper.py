"""A program that runs one command and leaves nothing of it behind: `keeper.py SERVER_PID PROGRAM ARGUMENT...`.

The command gets this program's standard streams, and its exit status becomes ours. Everything that it started
is ended when it exits, when we get SIGTERM, and when the server dies, even by SIGKILL. See `processes.py`.

It starts before every command, so it imports as little as it can, and nothing of the project.
"""

import os
import select
import signal
import sys
import time

GRACE_SECONDS = 0.5
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        try:
            import ctypes  # Some builds of Python lack it.
        except ImportError:
            return
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def parents() -> dict[int, int]:
    """The parent of every process."""
    if sys.platform != "linux":
        with os.popen("/bin/ps -A -o pid= -o ppid=") as table:
            return {int(pid): int(parent) for pid, parent in map(str.split, table)}
    found = {}
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
                found[int(name)] = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
    return found


def descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid, parent in parents().items():
        children.setdefault(parent, []).append(pid)
    family = [os.getpid()]
    for pid in family:
        family.extend(children.pop(pid, ()))
    return family[1:]


def send(pids: list[int], number: int) -> None:
    for pid in pids:
        try:
            os.kill(pid, number)
        except OSError:
            continue


def reap(statuses: dict[int, int]) -> bool:
    """Collect the children that have ended. True while others are left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            statuses[ended[0]] = os.waitstatus_to_exitcode(ended[1])
    except ChildProcessError:
        return False
    return True


def end_all(command: int, statuses: dict[int, int]) -> None:
    if reap(statuses):
        send(descendants(), signal.SIGTERM)
        patience = time.monotonic() + GRACE_SECONDS
        while reap(statuses) and time.monotonic() < patience:
            time.sleep(0.005)
    # A process may fork between our look and our signal, so look again until none is left.
    patience = time.monotonic() + 3
    while reap(statuses) and time.monotonic() < patience:
        send(descendants(), signal.SIGKILL)
        time.sleep(0.005)
    if sys.platform != "linux":
        send([-command], signal.SIGKILL)  # Orphans don't come to us here, but most stay in their group.


def start(argv: list[str]) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setpgid(0, 0)  # So that its `kill 0` misses us.
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, which a program would inherit.
            signal.signal(number, signal.SIG_DFL)
        os.execvp(argv[0], argv)
    except OSError as error:
        os.write(2, os.fsencode(f"Can't start {argv[0]}: {error.strerror}\n"))
    finally:
        os._exit(127)


def main(server: int, argv: list[str]) -> int:
    prctl(PR_SET_CHILD_SUBREAPER, 1)  # Orphans become our children, so `setsid` and double forks stay in sight.
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)

    command = start(argv)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):  # Our copies would hide the command's closing of them from the server.
        os.dup2(nowhere, stream)

    statuses: dict[int, int] = {}
    # The server is watched by its id: a parent-death signal would fire when the thread that started us ends.
    while reap(statuses) and command not in statuses and os.getppid() == server:
        if select.select([signals], [], [], 0.5)[0] and set(os.read(signals, 512)) - {signal.SIGCHLD}:
            break
    end_all(command, statuses)
    status = statuses.get(command, -signal.SIGKILL)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2:]))
