"""Gates Codex, which has no setting that asks about every command, through its PreToolUse hook."""

import asyncio
import json
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playground.domain.shapes import Json, object_at, objects_at, text_at
from playground.features.harnesses.engine import hook
from playground.features.harnesses.engine.bridge import Offers
from playground.features.harnesses.engine.frames import Facts
from playground.features.harnesses.engine.identity import MCP_NAME, plain_read
from playground.features.harnesses.engine.link import Link, Refused
from playground.features.harnesses.engine.loopback import Listener
from playground.features.harnesses.engine.setup import WAIT_SECONDS

EVENTS = ("PreToolUse", "PostToolUse")
TRUST_SECONDS = 45.0
GATED_ELSEWHERE = ("apply_patch",)
"""Codex asks about a patch itself, and only then shows its diff."""
HARMLESS = (
    *("update_plan", "tool_search", "request_user_input", "exec", "wait"),
    *("list_mcp_resources", "list_mcp_resource_templates"),
)
"""They reach nothing. `exec` is a script whose only powers are the other tools, which each meet the hook."""


@dataclass
class Checkpoint:
    """Codex waits for our word before it makes a call."""

    facts: Facts
    answer: asyncio.Future[str | None] = field(default_factory=asyncio.Future)
    """None lets the call run. Text refuses it, and is what the model reads."""


@dataclass
class Returned:
    """A call has given its model this output."""

    key: str
    output: str


def hook_settings() -> Json:
    words = [sys.executable, "-I", "-S", hook.__file__, str(WAIT_SECONDS)]
    command = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
    # The hook gives up first: after Codex's own timeout the call would run.
    handler = {"type": "command", "timeout": WAIT_SECONDS + 3600}
    commands = (f"{command} || exit 2", command)
    return {event: [{"hooks": [handler | {"command": line}]}] for event, line in zip(EVENTS, commands, strict=True)}


async def trust_hooks(link: Link, workspace: Path) -> bool:
    """Whether Codex will run our hooks. It passes over one that is not trusted, without a word.

    The adapter lists only the hooks that it was started with, and stores their trust in the session's own home.
    """
    where = {"cwd": str(workspace)}
    try:
        listed = objects_at(await link.request("_codex/hooks/list", where, seconds=TRUST_SECONDS), "hooks")
        ours = [each for each in listed if each.get("enabled") is True and hook.__file__ in text_at(each, "command")]
        if len(ours) != len(EVENTS):
            return False
        answer = await link.request("_codex/hooks/trust", where | {"hooks": ours}, seconds=TRUST_SECONDS)
    except Refused:
        return False
    return answer.get("trusted") is True


class HookGate(Listener):
    def __init__(self, offers: Offers, deliver: Callable[[Checkpoint | Returned], None]) -> None:
        super().__init__()
        self._offers, self._deliver = offers, deliver

    async def open(self) -> dict[str, str]:
        """Start listening, and return the variable by which the hook finds us."""
        return {hook.ADDRESS: f"{await self.listen()} {self.token}"}

    async def serve(self, _: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            event = object_at(json.loads(await reader.readline()))
        except (OSError, ValueError, RecursionError):
            writer.write(b"The playground could not read it. It may be too large.")
            return
        refusal = await self._judge(event, reader) if self._is_gated_here(text_at(event, "tool_name")) else None
        writer.write(hook.ALLOWED if refusal is None else refusal.encode(errors="replace"))

    def _is_gated_here(self, name: str) -> bool:
        is_ours = (match := MCP_NAME.fullmatch(name)) and self._offers.find(match[1], match[2])
        return not is_ours and name not in (*GATED_ELSEWHERE, *HARMLESS)

    async def _judge(self, event: Json, reader: asyncio.StreamReader) -> str | None:
        if event.get("hook_event_name") == "PostToolUse":
            self._deliver(Returned(text_at(event, "tool_use_id"), text_at(event, "tool_response")))
            return None
        self._deliver(checkpoint := Checkpoint(_facts_of(event)))
        hung_up = asyncio.ensure_future(reader.read(1))
        try:
            either: list[asyncio.Future[Any]] = [checkpoint.answer, hung_up]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            return checkpoint.answer.result() if checkpoint.answer.done() else ""
        finally:
            hung_up.cancel()
            checkpoint.answer.cancel()


def _facts_of(event: Json) -> Facts:
    key, name, given = text_at(event, "tool_use_id"), text_at(event, "tool_name"), object_at(event, "tool_input")
    if name == "Bash":
        kind = "read" if plain_read(text_at(given, "command")) else "execute"
        return Facts(key, name="exec_command", kind=kind, input=given | {"cwd": text_at(event, "cwd")})
    if name == "view_image":
        return Facts(key, title=name, kind="read", input=given)
    return Facts(key, name=name, input=given)
