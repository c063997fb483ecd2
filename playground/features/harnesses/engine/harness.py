"""A running harness with one session. All that it sends during a turn arrives in one queue, in order."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from acp import PROTOCOL_VERSION
from acp.exceptions import RequestError

from playground.domain.shapes import Json, dig, object_at, objects_at, text_at
from playground.domain.tools import ToolResult, ToolSpec
from playground.features.harnesses.engine.bridge import Bridge, Offers
from playground.features.harnesses.engine.frames import choose
from playground.features.harnesses.engine.hook_gate import Checkpoint, HookGate, Returned, trust_hooks
from playground.features.harnesses.engine.launch import Launch, prepare
from playground.features.harnesses.engine.link import Link, Refused
from playground.features.harnesses.engine.presets import not_installed
from playground.features.harnesses.engine.setup import HarnessError, Setup

HELLO_SECONDS = 45.0
SESSION_SECONDS = 120.0
WITHDRAW_SECONDS = 5.0
PARTING_SECONDS = 0.5
HELLO = {
    "protocolVersion": PROTOCOL_VERSION,
    "clientCapabilities": {"fs": {"readTextFile": False, "writeTextFile": False}, "terminal": False},
    "clientInfo": {"name": "agent-playground", "version": "1"},
}


@dataclass
class Request:
    """The harness asks for permission."""

    body: Json
    answer: asyncio.Future[Json] = field(default_factory=asyncio.Future)


@dataclass
class Invocation:
    """The harness calls one of our tools through the bridge."""

    tool: ToolSpec
    arguments: Json
    answer: asyncio.Future[ToolResult] = field(default_factory=asyncio.Future)


@dataclass
class Ended:
    result: Json | HarnessError


Arrival = Json | Request | Invocation | Checkpoint | Returned
"""Plain JSON is an update of the session."""


class Harness:
    link: Link
    _launch: Launch

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.offers = Offers(setup.tools)
        self.session_id = ""
        self.banner = ""
        self.remembers = False
        """It knows the session's earlier turns."""
        self.instructed = False
        self.cost = 0.0
        self.reusable = False
        """Its last prompt ended properly, and left nothing running."""
        self.capabilities: Json = {}
        self.inbox: asyncio.Queue[Arrival | Ended] = asyncio.Queue()
        self.bridge = Bridge(self.offers, setup.unlisted, self._invoke)
        self._hook_gate = HookGate(self.offers, self._hear_hook)
        self._prompt: asyncio.Task[None] | None = None
        self._unanswered: set[asyncio.Future[Json]] = set()

    async def start(self, earlier_session: str = "") -> None:
        """Whatever happens here, `close` must follow."""
        profile = self.setup.profile
        if fault := not_installed(profile):
            raise HarnessError(*fault)
        self._launch = prepare(self.setup, await self.bridge.open())
        self._launch.env |= await self._hook_gate.open() if profile.hooked else {}
        self.link = await Link.start(self.setup, self._launch.env, self._receive)
        hello = await self.link.request("initialize", HELLO, seconds=HELLO_SECONDS)
        if (version := hello.get("protocolVersion", PROTOCOL_VERSION)) != PROTOCOL_VERSION:
            raise HarnessError(
                f"{profile.name} speaks version {version} of ACP", f"Only {PROTOCOL_VERSION} is spoken here."
            )
        self.capabilities = object_at(hello, "agentCapabilities")
        if profile.hooked and not await trust_hooks(self.link, self.setup.workspace):
            raise self._ungated()
        session = await self._open(earlier_session)
        self.banner = text_at(session, "_meta", "piAcp", "startupInfo")
        if self._launch.proof and not self._launch.proof.exists():
            raise self._ungated()
        await self._configure(session)

    def can_serve(self, setup: Setup, session_id: str) -> bool:
        return self.link.is_alive and (self.session_id, self.setup.fingerprint) == (session_id, setup.fingerprint)

    def prompt(self, blocks: list[Json]) -> None:
        async def ask() -> None:
            try:
                ended = Ended(await self.link.request("session/prompt", self._about(prompt=blocks)))
            except HarnessError as error:
                ended = Ended(error)
            self._prompt = None
            self.inbox.put_nowait(ended)

        self._prompt = asyncio.create_task(ask())

    async def interrupt(self, *, seconds: float = WITHDRAW_SECONDS) -> None:
        """End the prompt. The protocol wants every open request answered as cancelled."""
        try:
            await self.link.notify("session/cancel", self._about())
            # An answer can overtake the cancel inside Claude, which then tells its model that the request failed and
            # goes on. So the harness first gets time to withdraw its requests itself.
            if self._unanswered:
                await asyncio.wait(self._unanswered, timeout=seconds)
        finally:
            for answer in self._unanswered:
                if not answer.done():
                    answer.set_result({"outcome": {"outcome": "cancelled"}})

    async def close(self) -> None:
        if prompt := self._prompt:
            await self.interrupt(seconds=PARTING_SECONDS)
            # A moment for it to save its session. Codex leaves its command running, so the tree is ended regardless.
            await asyncio.wait([prompt], timeout=PARTING_SECONDS)
        if hasattr(self, "link"):
            await self.link.close()
        await self.bridge.close()
        await self._hook_gate.close()

    def _ungated(self) -> HarnessError:
        profile = self.setup.profile
        detail = f"Nothing was sent to it, as its calls would run unasked. Run `{profile.install}`."
        return HarnessError(f"{profile.name} did not load the playground's gate", detail)

    async def _open(self, earlier_session: str) -> Json:
        servers = [
            server | {"name": name, "env": [{"name": key, "value": value} for key, value in server["env"].items()]}
            for name, server in self._launch.servers.items()
        ]
        params: Json = {"cwd": self._launch.cwd, "mcpServers": servers}
        params |= {"_meta": self._launch.meta} if self._launch.meta else {}
        self.instructed = self._launch.has_instructions
        if self.setup.instructions and dig(self.capabilities, "sessionCapabilities", "systemPrompt") is not None:
            params["systemPrompt"] = {"mode": "append", "content": [text_block(self.setup.instructions)]}
            self.instructed = True
        if earlier_session and self.capabilities.get("loadSession") is True:
            with suppress(Refused):
                load = params | {"sessionId": earlier_session}
                session = await self.link.request("session/load", load, seconds=SESSION_SECONDS)
                self.session_id, self.remembers = earlier_session, True
                return session
        session = await self.link.request("session/new", params, seconds=SESSION_SECONDS)
        self.session_id = text_at(session, "sessionId")
        return session

    async def _configure(self, session: Json) -> None:
        if mode := self.setup.profile.ask_mode:
            await self.link.request("session/set_mode", self._about(modeId=mode), seconds=HELLO_SECONDS)
        for option in objects_at(session, "configOptions") if self.setup.profile.providers else ():
            values = [choice.get("value") for choice in objects_at(option, "options")]
            if option.get("category") == "thought_level" and self.setup.effort in values:
                choice = self._about(configId=option.get("id"), value=self.setup.effort)
                await self.link.request("session/set_config_option", choice, seconds=HELLO_SECONDS)

    def _about(self, **params: Any) -> Json:
        return {"sessionId": self.session_id, **params}

    async def _receive(self, method: str, params: Any, is_notification: bool) -> Json | None:
        # Outside a turn there is nobody to ask, and an update is only `session/load` replaying what our log has.
        if method == "session/update" and self._prompt:
            self.inbox.put_nowait(object_at(params, "update"))
        if is_notification:
            return None
        if method != "session/request_permission":
            raise RequestError.method_not_found(method)
        if not self._prompt:
            return choose(object_at(params), allow=False)
        self.inbox.put_nowait(request := Request(object_at(params)))
        self._unanswered.add(request.answer)
        request.answer.add_done_callback(self._unanswered.discard)
        return await request.answer

    def _hear_hook(self, news: Checkpoint | Returned) -> None:
        if self._prompt:
            self.inbox.put_nowait(news)
        elif isinstance(news, Checkpoint):
            news.answer.set_result("A call can only be made during a turn.")

    async def _invoke(self, tool: ToolSpec, arguments: Json) -> ToolResult:
        if not self._prompt:
            return ToolResult("This tool can only be called during a turn.", is_error=True)
        self.inbox.put_nowait(invocation := Invocation(tool, arguments))
        return await invocation.answer


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}
