"""The `bash` tool."""

import asyncio
import os
import shutil
from collections.abc import Callable
from typing import Any

from playground.domain.tools import BUILTIN, Effect, Preview, ToolError, ToolResult, ToolSpec
from playground.engine import processes
from playground.engine.shell import sandbox
from playground.engine.shell.output import HEAD_BYTES, TAIL_BYTES, Output
from playground.engine.shell.sandbox import sandbox_works
from playground.engine.workspace import Bounds, Workspace

__all__ = ["SPEC", "preview", "run", "sandbox_works"]

DEFAULT_SECONDS = 120
MAX_SECONDS = 600
MAX_COMMAND_BYTES = 100_000  # Linux takes at most 128 KiB in one argument.
ENVIRONMENT = {"LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0"}
INHERITED_OUTSIDE_SANDBOX = ("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG")

SPEC = ToolSpec(
    source=BUILTIN,
    name="bash",
    effect=Effect.WRITE,
    description=(
        "Run a bash command in the workspace folder and get its output, standard error included. Each call is a new "
        "shell with a clean environment and no input, and whatever it leaves running in the background is ended when "
        "it exits. In the sandbox only the workspace is kept between calls (/tmp is not), and the network is off "
        f"unless the user has allowed it. A command is ended after {DEFAULT_SECONDS} seconds; `timeout` allows up to "
        f"{MAX_SECONDS}. Of longer output you get the first {HEAD_BYTES:,} and the last {TAIL_BYTES:,} bytes: for all "
        f"of it, send it to a file and use read or grep. A command may be {MAX_COMMAND_BYTES:,} bytes long."
    ),
    schema={
        "type": "object",
        "properties": {
            "command": {"type": "string", "minLength": 1, "description": "The command."},
            "timeout": {
                "type": "number",
                "exclusiveMinimum": 0,
                "maximum": MAX_SECONDS,
                "description": f"The time limit in seconds. Default {DEFAULT_SECONDS}.",
            },
        },
        "required": ["command"],
    },
)


def preview(workspace: Workspace, arguments: dict[str, Any], *, sandboxed: bool) -> Preview:
    command = str(arguments.get("command", ""))
    if not sandboxed:
        warning = "This command runs outside a sandbox. It can reach the network and every file that the server can."
        return Preview(command=command, warning=warning)
    note = f"in the sandbox, network {'on' if workspace.network else 'off'}"
    if workspace.folders:
        note += f"; it can also change {', '.join(map(str, workspace.folders))}"
    return Preview(command=command, note=note)


async def run(
    workspace: Workspace,
    arguments: dict[str, Any],
    *,
    sandboxed: bool,
    on_output: Callable[[str], None] | None = None,
) -> ToolResult:
    """Run a command. However this ends, cancellation included, none of its processes is left."""
    seconds = min(arguments.get("timeout") or DEFAULT_SECONDS, MAX_SECONDS)
    argv = _bash(arguments["command"], sandboxed=sandboxed)
    bounds = Bounds(workspace)
    if sandboxed:
        argv = sandbox.sandboxed_command(workspace, bounds, argv)
        own = {"PATH": sandbox.PATH, "HOME": sandbox.HOME}
    else:
        own = {name: os.environ[name] for name in INHERITED_OUTSIDE_SANDBOX if name in os.environ}
    output = Output(on_output)
    try:
        status = await _capture(argv, output, seconds, cwd=bounds.root, env=ENVIRONMENT | own)
    except OSError as error:
        raise ToolError(f"The command couldn't be run: {error.strerror or error}. Tell the user.") from error

    if status == 0:
        return ToolResult(output.text(), data={"exit_code": 0})
    if status is None:
        verdict = (
            f"The command was ended at its time limit of {seconds:g} s. "
            f"Split the work, or pass a larger `timeout` (at most {MAX_SECONDS})."
        )
    else:
        verdict = f"The command failed with exit code {status}."
    return ToolResult(f"{verdict}\n{output.text()}".rstrip("\n"), is_error=True, data={"exit_code": status})


def _bash(command: str, *, sandboxed: bool) -> list[str]:
    if os.name != "posix":
        raise ToolError("Commands need Linux, macOS or WSL, and this server runs on none. Use the file tools instead.")
    program = shutil.which("bash", path=sandbox.PATH if sandboxed else None)
    if program is None:
        raise ToolError("bash isn't installed on the server. Tell the user, and use the file tools instead.")
    if "\0" in command or (encoded := command.encode(errors="replace")).decode() != command:
        raise ToolError("The command holds a NUL or half of a surrogate pair. Write it as an escape for printf.")
    if len(encoded) > MAX_COMMAND_BYTES:
        raise ToolError(f"The command is over {MAX_COMMAND_BYTES:,} bytes. Save it with write, then run that file.")
    return [program, "--noprofile", "--norc", "-c", "--", command]


async def _capture(argv: list[str], output: Output, seconds: float, **options: Any) -> int | None:
    """Run `argv` into `output`. Returns its exit status, or None if time ran out."""
    loop = asyncio.get_running_loop()
    # A pipe of our own: asyncio's would make us wait for any stray process that still holds it.
    reading, writing = os.pipe()
    os.set_blocking(reading, False)

    def take() -> bool:
        try:
            data = os.read(reading, 1 << 16)
        except BlockingIOError:
            return False
        output.add(data)
        return bool(data)

    loop.add_reader(reading, take)
    try:
        streams = {"stdin": asyncio.subprocess.DEVNULL, "stdout": writing, "stderr": writing}
        async with processes.running(argv, **streams, **options) as process:
            try:
                status = await asyncio.wait_for(process.wait(), seconds)
            except TimeoutError:
                status = None
        for _ in range(16):  # A pipe holds at most 1 MiB.
            if not take():
                break
        return status
    finally:
        loop.remove_reader(reading)
        os.close(reading)
        os.close(writing)
