"""Keeps one row for each call, however its frames, its permission request and its use of the bridge interleave."""

import asyncio
import shlex
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from uuid import UUID, uuid4

from playground.domain.gate import Subject
from playground.domain.messages import CallRequest
from playground.domain.shapes import Json, object_at
from playground.domain.states import CallState
from playground.domain.tools import ToolResult, ToolSpec
from playground.features.harnesses.actions import fill_in_call, finish_call, mark_unasked, open_call, report_fault
from playground.features.harnesses.engine.frames import Facts
from playground.features.harnesses.engine.harness import Harness
from playground.features.harnesses.engine.identity import CHANGING_KINDS, Identity, command_of, identify, preview
from playground.models.calls import ToolCall
from playground.models.threads import db
from playground.worker.calls import Progress
from playground.worker.run import Run

NO_RESULT = "Its harness could not carry out this call, and gave no reason."
READING_KINDS = ("read", "search", "fetch", "think")


@dataclass
class Entry:
    id: UUID
    identity: Identity
    ours: ToolSpec | None
    """The tool of ours that it is, or that its title says it is."""
    facts: Facts | None = None
    gated: bool = False
    """The gate has seen it, or it has run unasked. Either way its identity and input are settled."""
    hooked: Facts | None = None
    """What the hook said of it, before any frame."""
    returned: str | None = None
    """Its output, by the hook."""
    invoked: bool = False
    refused: bool = False
    ended: bool = False
    requests: int = 0
    shown: object = None
    streamed: int = 0
    progress: Progress | None = None
    streaming: ExitStack = field(default_factory=ExitStack)

    @property
    def request(self) -> CallRequest:
        facts = self.hooked or self.facts or Facts(f"bridge-{self.id.hex[:12]}")
        name = facts.name or facts.title or self.identity.name
        return CallRequest(id=facts.key, name=name, arguments=self.identity.input)

    @property
    def subject(self) -> Subject:
        if self.ours:
            return Subject(self.ours.source, self.ours.name, self.ours.effect)
        return Subject(self.identity.slug, self.identity.name)

    @property
    def can_be_asked_again(self) -> bool:
        """The same answer would run nothing more: it was no, or the tool is ours and runs once from its row."""
        return self.refused or bool(self.ours and self.identity.trusted and self.requests and not self.invoked)

    def passed_hook_as(self, request: Json) -> bool:
        """Codex asks again when a command that the hook let through leaves its sandbox. That is the same one run."""
        if not self.hooked or self.requests:
            return False
        asked, passed = object_at(request, "toolCall", "rawInput"), self.hooked.input
        return asked.get("cwd") == passed.get("cwd") and _is_same_command(command_of(asked), command_of(passed))


class CallTracker:
    def __init__(self, run: Run, harness: Harness, step_id: UUID) -> None:
        self._run, self._harness, self._step_id = run, harness, step_id
        self.entries: list[Entry] = []

    @property
    def has_unfinished(self) -> bool:
        told = (entry for entry in self.entries if entry.facts or entry.hooked)
        return any(entry.gated and not (entry.ended or entry.refused) for entry in told)

    def find(self, facts: Facts) -> Entry | None:
        return next((entry for entry in reversed(self.entries) if entry.facts is facts), None)

    async def observe(self, facts: Facts) -> None:
        """Bring a call's row in line with its frames."""
        entry = self.find(facts) or self._adopt(facts) or await self._open(*self._identify(facts), facts)
        if entry.ended:
            return
        if not entry.gated:
            await self._fill_in(entry, facts)
        if facts.ended:
            # A command that turns out to be a patch has two rows, as it was asked about twice.
            for each in self.entries:
                if each is entry or (each.hooked and each.facts is facts and not each.ended):
                    await self._finish(each, facts)
        elif len(facts.streamed) > entry.streamed and not entry.ours:
            await self._stream(entry, facts)

    async def for_checkpoint(self, facts: Facts) -> Entry:
        return await self._open(identify(facts), None, None, hooked=facts)

    def note_return(self, key: str, output: str) -> Entry | None:
        if entry := self._unreported(key):
            entry.returned = output
        return entry

    async def end_unreported(self, *entries: Entry) -> None:
        """Codex sends no frame for a command that its sandbox blocked, or for a call that it could not begin."""
        for entry in entries:
            if entry.hooked and not (entry.facts or entry.ended or entry.refused):
                failed = entry.returned is None or bool(command_of(entry.hooked.input))
                output = NO_RESULT if entry.returned is None else entry.returned
                await self._finish(entry, Facts("", status="failed" if failed else "completed", raw_output=output))

    async def for_request(self, facts: Facts, request: Json) -> Entry:
        identity, ours = self._identify(facts)
        entry = self.find(facts) or self._adopt_hooked(facts)
        if entry and entry.passed_hook_as(request):
            return entry
        if entry and not entry.gated:
            entry.identity, entry.ours = identity, ours
        elif entry is None or not entry.can_be_asked_again or entry.identity != identity:
            # It asks for something else, or for a second run, under an old id. No earlier decision covers that.
            entry = await self._open(identity, ours, facts)
        return entry

    async def for_invocation(self, tool: ToolSpec, arguments: Json) -> Entry:
        waiting = [entry for entry in self.entries if entry.ours == tool and not (entry.invoked or entry.ended)]
        matches = [entry for entry in waiting if entry.identity.input == arguments]
        matches += [entry for entry in waiting if not entry.gated]
        identity = Identity(tool.source, tool.name, arguments, is_mcp=True)
        entry = matches[0] if matches else await self._open(identity, tool, None)
        entry.invoked = True
        if not entry.gated:
            entry.identity = identity
        return entry

    def close(self) -> None:
        for entry in self.entries:
            entry.streaming.close()

    def _identify(self, facts: Facts) -> tuple[Identity, ToolSpec | None]:
        identity, offers = identify(facts), self._harness.offers
        ours = offers.find(identity.source, identity.name) if identity.is_mcp else None
        # A path or a command in a title may well hold the name of a tool of ours.
        is_its_own = identity.trusted or facts.has_terminal or (facts.kind in CHANGING_KINDS and not identity.is_mcp)
        if not (ours or is_its_own) and (ours := offers.titled(facts.title)):
            identity = replace(identity, is_mcp=True)
        return (replace(identity, source=ours.source, name=ours.name) if ours else identity), ours

    def _adopt(self, facts: Facts) -> Entry | None:
        """The bridge and the frames travel apart, so a call can reach our tool before its frame reaches us."""
        if hooked := self._adopt_hooked(facts):
            return hooked
        identity, ours = self._identify(facts)
        for entry in self.entries:
            is_same = entry.ours == ours and identity.input in (entry.identity.input, {})
            if is_same and not (entry.facts or entry.hooked):
                entry.facts = facts
                return entry
        return None

    def _adopt_hooked(self, facts: Facts) -> Entry | None:
        if entry := self._unreported(facts.key):
            entry.facts = facts
        return entry

    def _unreported(self, key: str) -> Entry | None:
        hooked = (entry for entry in reversed(self.entries) if entry.hooked and entry.hooked.key == key)
        return next((entry for entry in hooked if not entry.facts), None)

    async def _open(
        self, identity: Identity, ours: ToolSpec | None, facts: Facts | None, hooked: Facts | None = None
    ) -> Entry:
        entry = Entry(uuid4(), identity, ours, facts, hooked=hooked)
        entry.id = await db(open_call, self._run.claim, self._step_id, entry.request, entry.subject)
        entry.shown = (entry.request, entry.subject, False)
        self.entries.append(entry)
        return entry

    async def _fill_in(self, entry: Entry, facts: Facts) -> None:
        entry.identity, entry.ours = self._identify(facts)
        begun = facts.status == "in_progress" and bool(self._harness.setup.profile.ungated) and not entry.ours
        if entry.shown != (shown := (entry.request, entry.subject, begun)):
            entry.shown = shown
            await db(fill_in_call, self._run.claim, entry.id, entry.request, entry.subject, begun=begun)

    async def _stream(self, entry: Entry, facts: Facts) -> None:
        if not entry.gated:
            entry.gated = True
            await db(mark_unasked, self._run.claim, entry.id)
        entry.progress = entry.progress or entry.streaming.enter_context(Progress(self._run.claim, entry.id))
        entry.progress.add(self._harness.link.redact(facts.streamed[entry.streamed :]))
        entry.streamed = len(facts.streamed)

    async def _finish(self, entry: Entry, facts: Facts) -> None:
        entry.ended = True
        entry.streaming.close()
        if entry.invoked:
            return  # our own tool's result is the record
        claim, profile = self._run.claim, self._harness.setup.profile
        shown = await asyncio.to_thread(preview, entry.identity, facts, self._run.context.workspace.root)
        failed = facts.status == "failed"
        result = ToolResult(self._harness.link.redact(facts.output or ("" if failed else shown.diff)), is_error=failed)
        if entry.gated or facts.kind not in READING_KINDS:
            await self._run.watchers.end(await db(ToolCall.objects.get, pk=entry.id))
        call = await db(finish_call, claim, entry.id, result, shown, may_have_run=bool(profile.ungated))
        if call.state == CallState.DENIED and not failed:
            detail = f"It was told not to run {call.tool}, but reports that the call completed. Check its effect."
            await db(report_fault, claim, f"{profile.name} may have run a denied call", detail)


def _is_same_command(shown: str, command: str) -> bool:
    """The adapter of Codex shows a command with both kinds of quotes as the one quoted word that its shell gets."""
    try:
        return bool(command) and (shown == command or shlex.split(shown) == [command])
    except ValueError:
        return False
