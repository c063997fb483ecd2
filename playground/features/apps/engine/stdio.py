"""A server that we start. The SDK's own transport keeps no output to explain a failure with, and no exit status."""

import asyncio
import json
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
import mcp_types as types
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage

from playground.engine import processes
from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.failures import AppDown
from playground.features.apps.engine.calls import LARGEST_MESSAGE, Wire, causes

TAIL = 1500
JUNK_SECONDS = 12.0
MOST_JUNK_LINES = 1000
"""Many servers print a banner first. One that prints only junk for this long, or this much, is no MCP server."""
GOODBYE_SECONDS = 0.5

_NETWORK_SETTINGS = re.compile(
    r"(https?|no|all)_proxy|ssl_cert_(file|dir)|node_extra_ca_certs|lang|lc_all|tmpdir", re.I
)
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")


class StdioWire(Wire):
    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self._stderr = self._junk = b""
        self._junk_lines = 0
        self._ending = ""
        self._has_spoken = False

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        # The rest of our environment holds model keys and the database's password.
        inherited = {name: value for name, value in os.environ.items() if _NETWORK_SETTINGS.fullmatch(name)}
        env = get_default_environment() | inherited | dict(self.address.env)
        argv = self._argv(env.get("PATH"))
        pipe = asyncio.subprocess.PIPE
        inbox, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, outbox = anyio.create_memory_object_stream[SessionMessage]()
        process = await processes.start(
            argv, env=env, cwd=self.address.folder or None, stdin=pipe, stdout=pipe, stderr=pipe, limit=LARGEST_MESSAGE
        )
        assert process.stdin and process.stdout and process.stderr  # noqa: PT018
        draining = asyncio.create_task(self._keep_stderr(process.stderr))
        pumps = [
            draining,
            asyncio.create_task(self._read(process, inbox, draining)),
            asyncio.create_task(self._write(process.stdin, outbox)),
        ]
        try:
            yield incoming, outgoing
        finally:
            with anyio.CancelScope(shield=True), inbox, incoming, outgoing, outbox:
                try:
                    process.stdin.close()
                    with anyio.move_on_after(GOODBYE_SECONDS):
                        await process.wait()
                finally:
                    for pump in pumps:
                        pump.cancel()
                    dropping = [asyncio.create_task(_drop(stream)) for stream in (process.stdout, process.stderr)]
                    await processes.end_tree(process)
                    for task in dropping:
                        task.cancel()

    def _argv(self, path: str | None) -> list[str]:
        program, *arguments = self.address.command
        folder = Path(self.address.folder or ".")
        if not folder.is_dir():
            raise AppDown("its folder does not exist", str(folder))
        program = os.path.expanduser(program)  # noqa: PTH111
        found = shutil.which(folder.absolute() / program if os.sep in program else program, path=path)
        if not found:
            raise AppDown(f"the program “{Path(program).name}” was not found", "Install it, or give its full path.")
        return [str(found), *arguments]

    async def _keep_stderr(self, stderr: asyncio.StreamReader) -> None:
        while chunk := await stderr.read(65536):
            self._stderr = (self._stderr + chunk)[-8 * TAIL :]

    async def _read(
        self,
        process: asyncio.subprocess.Process,
        inbox: MemoryObjectSendStream[SessionMessage | Exception],
        draining: asyncio.Task[None],
    ) -> None:
        assert process.stdout
        with inbox, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            try:
                await self._pass_on(process.stdout, inbox)
            except TimeoutError:
                self._ending = "it printed something other than MCP messages"
            except ValueError:
                self._ending = f"it sent a message of more than {LARGEST_MESSAGE >> 20} MB"
            else:
                with anyio.move_on_after(1):
                    await process.wait()
                    await asyncio.wait([draining])
                status = process.returncode
                self._ending = "it closed its output" if status is None else f"it exited with status {status}"
            self.lost.set()

    async def _pass_on(
        self, stdout: asyncio.StreamReader, inbox: MemoryObjectSendStream[SessionMessage | Exception]
    ) -> None:
        async with asyncio.timeout(None) as patience:
            while line := await stdout.readline():
                if message := _parse(line):
                    self._has_spoken = True
                    patience.reschedule(None)
                    await inbox.send(SessionMessage(message))
                elif line.strip():
                    self._junk = (self._junk + line)[-8 * TAIL :]
                    self._junk_lines += 1
                    if not self._has_spoken and self._junk_lines > MOST_JUNK_LINES:
                        raise TimeoutError
                    if not self._has_spoken and patience.when() is None:
                        patience.reschedule(asyncio.get_running_loop().time() + JUNK_SECONDS)
                await asyncio.sleep(0)

    async def _write(self, stdin: asyncio.StreamWriter, outbox: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with suppress(anyio.ClosedResourceError):
            async for each in outbox:
                # A broken pipe is for the reader to report, with the exit status.
                if not stdin.is_closing():
                    stdin.write(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    def explain(self, error: BaseException) -> AppDown:
        timed_out = any(isinstance(cause, TimeoutError) for cause in causes(error))
        said = next((str(cause) for cause in causes(error) if isinstance(cause, MCPError | OSError | ValueError)), "")
        reason = self._ending or (
            "it did not answer in time" if timed_out else "it did not answer as an MCP server does"
        )
        junk, stderr = self._tail(self._junk), self._tail(self._stderr)
        parts = [
            "" if self._ending else self.address.hide_secrets(said)[:TAIL],
            f"Standard output, which must hold only MCP messages:\n{junk}" if junk and not self._has_spoken else "",
            f"End of standard error:\n{stderr}" if stderr else "",
        ]
        return AppDown(reason, "\n\n".join(filter(None, parts)), slow=timed_out or "printed" in reason)

    def _tail(self, output: bytes) -> str:
        return self.address.hide_secrets(_ESCAPES.sub("", output.decode(errors="replace"))).strip()[-TAIL:]


async def _drop(stream: asyncio.StreamReader) -> None:
    """A process counts as ended only once its pipes have been read to their end."""
    while await stream.read(65536):
        pass


def _parse(line: bytes) -> types.JSONRPCMessage | None:
    # A banner with no line break runs into the first message.
    text = line[max(line.find(b"{"), 0) :].decode(errors="replace")
    with suppress(ValueError):
        return types.jsonrpc_message_adapter.validate_json(text, by_name=False)
    # JavaScript that cuts text in the middle of an emoji sends half of it, which is no reason to lose the result.
    with suppress(ValueError, RecursionError):
        whole = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
        return types.jsonrpc_message_adapter.validate_json(whole, by_name=False)
    return None
