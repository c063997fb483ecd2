"""The `bash` tool."""

import asyncio
import codecs
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from playground.domain.terminal import HEAD_BYTES, TAIL_BYTES, Terminal
from playground.domain.text import counted
from playground.domain.tools import BUILTIN, Effect, Preview, ToolError, ToolResult, ToolSpec, flag, record, string
from playground.engine import processes
from playground.engine.git.guarding import guarding
from playground.engine.shell.bubblewrap import launcher
from playground.engine.shell.sandbox import HOME, PRELUDE, CopySandbox, Provisions, Sandbox
from playground.engine.shell.toolchains import SYSTEM_PATH
from playground.engine.shell.verdicts import MAX_SECONDS, MOST_PROCESSES, Ending
from playground.engine.workspace import Bounds, Workspace

__all__ = ["SPEC", "Provisions", "has_sandbox", "memory_limit", "preview", "run", "sandbox_works", "why_no_sandbox"]

DEFAULT_SECONDS = 120
MAX_COMMAND_BYTES = 100_000  # Linux takes at most 128 KiB in one argument.
ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    # These come before the editor that a repository sets, and leave git's text as it is.
    "GIT_EDITOR": "true",
    "GIT_SEQUENCE_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
}
INHERITED_OUTSIDE_SANDBOX = ("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG")
_NAMES_HOME = re.compile(r"(?<![\w@^}~/-])~(?![\w~])|\$\{?HOME\b|(?<![\w.])/tmp\b")
_NO_REPOSITORY = re.compile("not a git repository", re.IGNORECASE)

SPEC = ToolSpec(
    source=BUILTIN,
    name="bash",
    effect=Effect.WRITE,
    description=(
        "Run a bash command in the workspace folder and get its output, standard error included. Each call is a new "
        "shell with a clean environment and no input, and whatever it leaves running in the background is ended when "
        f"it exits. A command is ended after {DEFAULT_SECONDS} seconds; `timeout` allows up to "
        f"{MAX_SECONDS}. Of longer output you get the first {HEAD_BYTES:,} and the last {TAIL_BYTES:,} bytes: for all "
        f"of it, send it to a file and search that. A command may be {MAX_COMMAND_BYTES:,} bytes long."
    ),
    schema=record(
        {"command": string("The command.", minLength=1)},
        {
            "timeout": {
                "type": "number",
                "exclusiveMinimum": 0,
                "maximum": MAX_SECONDS,
                "description": f"The time limit in seconds. Default {DEFAULT_SECONDS}.",
            },
            "network": flag("True lends the network to this one command, as to install or fetch. It always asks."),
        },
    ),
)


def sandbox_works() -> bool:
    return not why_no_sandbox()


async def has_sandbox() -> bool:
    """`sandbox_works`, for the event loop: the first answer starts a sandbox to find out."""
    return sandbox_works() if launcher.cache_info().currsize else await asyncio.to_thread(sandbox_works)


def why_no_sandbox() -> str:
    return launcher().fault


def memory_limit(chosen: int) -> int:
    """By default half of the machine's memory, but 4 GiB where the machine can spare that."""
    whole = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return chosen or min(max(whole // 2, 4 << 30), whole * 4 // 5)


def preview(workspace: Workspace, arguments: dict[str, Any], *, sandboxed: bool) -> Preview:
    command = str(arguments.get("command", ""))
    if not sandboxed:
        warning = "This command runs outside a sandbox. It can reach the network and every file that the server can."
        return Preview(command=command, warning=f"{warning} {why_no_sandbox()}".strip())
    lent = arguments.get("network") is True
    note = f"in the sandbox, network {'on' if workspace.network or lent else 'off'}"
    if workspace.folders:
        note += f"; it can also change {', '.join(map(str, workspace.folders))}"
    if _NAMES_HOME.search(command):
        note += "; ~ and /tmp are this session's own, not yours"
    warning = "This one command gets the network, this machine's own services included."
    return Preview(command=command, note=note, warning=warning if lent else "")


async def run(
    workspace: Workspace,
    arguments: dict[str, Any],
    provisions: Provisions,
    *,
    sandboxed: bool,
    read_only: bool = False,
    on_output: Callable[[str], None] = lambda _: None,
) -> ToolResult:
    """Run a command. However this ends, cancellation included, none of its processes is left.

    With `read_only`, which needs the sandbox, it can change no folder, has no network and sees no secret file.
    """
    argv = _bash(arguments["command"], sandboxed=sandboxed or read_only or bool(workspace.copy_of))
    seconds = min(arguments.get("timeout") or DEFAULT_SECONDS, MAX_SECONDS)
    ending = Ending(None, "", [], seconds, memory_limit(provisions.memory_bytes))
    try:
        if workspace.copy_of:
            copy = await asyncio.to_thread(CopySandbox, workspace, provisions, at=workspace.copy_of)
            await _run_inside(copy, provisions, argv, ending, on_output)
        elif sandboxed or read_only:
            lent = arguments.get("network") is True and provisions.staff
            network = workspace.network or lent
            sandbox = await asyncio.to_thread(Sandbox, workspace, provisions, network=network, read_only=read_only)
            await _run_inside(sandbox, provisions, argv, ending, on_output)
            ending.caveats += ["had the network"] if lent and sandbox.network else []
        else:
            own = {name: os.environ[name] for name in INHERITED_OUTSIDE_SANDBOX if name in os.environ}
            await _capture(argv, ending, on_output, Bounds(workspace).root, own | {"BASH_ENV": str(PRELUDE)})
    except OSError as error:
        raise ToolError(f"The command couldn't be run: {error.strerror or error}. Tell the user.") from error
    return ending.result()


async def _run_inside(
    sandbox: Sandbox, provisions: Provisions, argv: list[str], ending: Ending, on_output: Callable[[str], None]
) -> None:
    watched = sandbox.folders if provisions.staff and not sandbox.read_only else []
    async with guarding(watched, sandbox.bounds.hidden) as guarded:
        with ExitStack() as stack:
            building = asyncio.ensure_future(asyncio.to_thread(sandbox.command, argv, guarded.read_only, stack))
            try:
                argv, descriptors = await asyncio.shield(building)
            finally:
                await asyncio.wait([building])  # After Stop too, or what it goes on to open would stay open.
            await _capture(argv, ending, on_output, sandbox.bounds.root, sandbox.variables, *descriptors, *guarded.hold)
    if isinstance(sandbox, CopySandbox):
        ending.hint_at_sandbox(
            offline="This is a replay, which has no network and can't borrow it.",
            read_only="This is a replay, in which dependency folders and extra folders are read-only.",
        )
        return
    if guarded.disarmed:
        ending.flag(
            "git hook or setting disabled",
            "A command may not leave git a program to run outside the sandbox, so what it added was taken out, and "
            f"kept with the ending .disabled: {_some(guarded.disarmed)}. Use write or edit, which ask the user.",
        )
    if cause := sandbox.repository.out_of_reach:
        ending.hint(
            _NO_REPOSITORY,
            f"The sandbox is the reason that git finds no repository: {cause}. Don't run `git init`. The user can add "
            "the repository's folder under Sandbox, Extra folders.",
        )
    if sandbox.secret_files:
        ending.hint(
            re.compile("|".join(re.escape(path.name) for path in sandbox.secret_files)),
            f"Files that usually hold secrets were hidden from this command, so they may seem changed or unreadable: "
            f"{_some(sandbox.secret_files)}. To see one, use read, which asks the user.",
        )
    ask = (
        "Call bash again with `network: true`, which asks the user." if provisions.staff else "Only staff can lend it."
    )
    ending.hint_at_sandbox(
        offline="" if sandbox.network else f"The sandbox has no network. {ask}",
        read_only="This command ran unasked as one that only reads, so every folder was read-only."
        if sandbox.read_only
        else f"In the sandbox only the workspace, {HOME} and /tmp can be changed, and git's hooks and configuration "
        "are read-only. For one command, use `git -c key=value`; to change such a file use edit, which asks the user.",
    )


def _some(paths: list[Path]) -> str:
    return ", ".join(map(str, paths[:5])) + (f" and {counted(len(paths) - 5, 'other')}" if paths[5:] else "")


def _bash(command: str, *, sandboxed: bool) -> list[str]:
    if os.name != "posix":
        raise ToolError("Commands need Linux, macOS or WSL, and this server runs on none. Use the file tools instead.")
    program = shutil.which("bash", path=os.pathsep.join(SYSTEM_PATH) if sandboxed else None)
    if program is None:
        raise ToolError("bash isn't installed on the server. Tell the user, and use the file tools instead.")
    if "\0" in command or (encoded := command.encode(errors="replace")).decode() != command:
        raise ToolError("The command holds a NUL or half of a surrogate pair. Write it as an escape for printf.")
    if len(encoded) > MAX_COMMAND_BYTES:
        raise ToolError(f"The command is over {MAX_COMMAND_BYTES:,} bytes. Save it with write, then run that file.")
    return [program, "--noprofile", "--norc", "-c", "--", command]


async def _capture(
    argv: list[str], ending: Ending, on_output: Callable[[str], None], cwd: Path, env: dict[str, str], *inherited: int
) -> None:
    """Run `argv`, and note in `ending` how it went."""
    output, reports = Terminal(), Terminal()
    with _pipe_to(output.add, on_output) as writing, _pipe_to(reports.add) as reporting:
        async with processes.running(
            argv,
            limits=(ending.memory_bytes, MOST_PROCESSES, reporting),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=writing,
            stderr=writing,
            pass_fds=(reporting, *inherited),
            cwd=cwd,
            env=ENVIRONMENT | env | {"PLAYGROUND_REPORTS": str(reporting)},
        ) as process:
            try:
                ending.status = await asyncio.wait_for(process.wait(), ending.seconds)
            except TimeoutError:
                ending.status = None
    ending.output, ending.reports = output.text(), reports.text().splitlines()


@contextmanager
def _pipe_to(*readers: Callable[[str], None]) -> Iterator[int]:
    """A pipe of our own: asyncio's would make us wait for any stray process that still holds it."""
    loop, decoder = asyncio.get_running_loop(), codecs.getincrementaldecoder("utf-8")("replace")
    reading, writing = os.pipe()
    os.set_blocking(reading, False)

    def take() -> bool:
        try:
            text = decoder.decode(os.read(reading, 1 << 16))
        except BlockingIOError:
            return False
        for reader in readers:
            reader(text)
        return True

    loop.add_reader(reading, take)
    try:
        yield writing
        for _ in range(16):  # A pipe holds at most 1 MiB.
            if not take():
                break
    finally:
        loop.remove_reader(reading)
        os.close(reading)
        os.close(writing)
