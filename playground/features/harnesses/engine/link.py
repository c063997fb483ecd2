"""A harness's process, and the JSON-RPC connection to it."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from acp.connection import Connection
from acp.exceptions import RequestError

from playground.domain.shapes import Json, object_at, text_at
from playground.domain.text import without_escapes
from playground.engine import processes
from playground.features.harnesses.engine.hiding import hiding_command
from playground.features.harnesses.engine.presets import Profile
from playground.features.harnesses.engine.setup import HarnessError, Setup

AUTH_REQUIRED = -32000
STDERR_KEPT = 2000
SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
Handler = Callable[[str, Any, bool], Awaitable[Any]]


class Refused(HarnessError):
    """It answered a request with an error, and is still there."""


class Link:
    def __init__(self, profile: Profile, process: asyncio.subprocess.Process, env: dict[str, str], handler: Handler):
        assert process.stdin and process.stdout and process.stderr  # noqa: PT018
        self._profile = profile
        self._process = process
        self._secrets = [value for name, value in env.items() if SECRET_NAME.search(name) and len(value) >= 8]
        self._stderr = b""
        self._draining = asyncio.create_task(self._drain(process.stderr))
        # The SDK's typed client drops a whole update over one unknown value, and harnesses differ from its schema.
        self._connection = Connection(handler, process.stdin, process.stdout)

    @classmethod
    async def start(cls, setup: Setup, env: dict[str, str], handler: Handler) -> "Link":
        profile, command = setup.profile, await asyncio.to_thread(hiding_command, setup)
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        try:
            process = await processes.start(command, cwd=setup.workspace, env=env, **pipes)
        except OSError as error:
            raise HarnessError(f"{profile.name} could not be started", str(error)) from None
        return cls(profile, process, env, handler)

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def request(self, method: str, params: Json, *, seconds: float | None = None) -> Json:
        try:
            return object_at(await asyncio.wait_for(self._connection.send_request(method, params), seconds))
        except TimeoutError:
            detail = f"It did not answer `{method}` within {seconds:g} seconds, so it was ended."
            raise self.fault("is not responding", detail) from None
        except RequestError as error:
            raise self._refusal(error) from None
        except ConnectionError:
            raise await self._crash() from None

    async def notify(self, method: str, params: Json) -> None:
        with suppress(ConnectionError, TimeoutError):
            await asyncio.wait_for(self._connection.send_notification(method, params), 1)

    async def close(self) -> None:
        await processes.end_tree(self._process)
        self._draining.cancel()
        with suppress(ConnectionError):
            await self._connection.close()

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text

    def fault(self, how: str, detail: str) -> HarnessError:
        """With the end of what it printed on standard error."""
        said = self.redact(without_escapes(self._stderr.decode(errors="replace")))[-STDERR_KEPT:].strip()
        return HarnessError(f"{self._profile.name} {how}", f"{detail}\n\nIts last words:\n{said}" if said else detail)

    async def _drain(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(65536):
            self._stderr = (self._stderr + chunk)[-4 * STDERR_KEPT :]

    async def _crash(self) -> HarnessError:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), 5)
        await asyncio.wait([self._draining], timeout=1)
        status = self._process.returncode
        how = "It closed its connection." if status is None else f"Its process ended with exit status {status}."
        return self.fault("stopped unexpectedly", f"{how} Your next message starts it again.")

    def _refusal(self, error: RequestError) -> HarnessError:
        profile = self._profile
        message = str(error).removeprefix("Internal error: ")
        more = text_at(error.data) or text_at(error.data, "details") or text_at(error.data, "message")
        said = self.redact(f"{message}\n{more}".strip() if more not in message else message)
        if error.code == AUTH_REQUIRED:
            fix = f"Run `{profile.sign_in}`" if profile.sign_in else "Sign in with its own command"
            return HarnessError(f"{profile.name} is not signed in", f"{fix} as the server's user.\n\n{said}")
        return failure(profile, said)


def failure(profile: Profile, said: str) -> Refused:
    cause = " ".join(said.split())
    if quoted := re.search(r'"message":\s*"([^"]+)"', cause):
        cause = quoted[1]
    return Refused(f"{profile.name} failed: {cause[:120]}{'…' * (len(cause) > 120)}", said.strip())
