"""Answers a harness's permission requests and its uses of the bridge, from our gate and the user's decisions."""

import asyncio
import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import UUID

from playground.actions.calls import Assessment, start_call
from playground.actions.log import Superseded
from playground.actions.transcript import result_of
from playground.bus.nudges import session_topic, subscribe
from playground.domain.arguments import size_fault
from playground.domain.gate import Subject
from playground.domain.shapes import text_at
from playground.domain.states import ALLOWED_CALL, CallState
from playground.domain.tools import WRITES, Effect, ToolResult
from playground.engine.allowances import for_command, for_edit
from playground.engine.workspace import Workspace, real, steers_git
from playground.features.harnesses.actions import confirm_identity, expire_calls, gate_outside_call, note_waiting
from playground.features.harnesses.engine.frames import Facts, can_allow_once, choose
from playground.features.harnesses.engine.harness import Harness, Invocation, Request
from playground.features.harnesses.engine.hook_gate import Checkpoint
from playground.features.harnesses.engine.identity import READS, TASK_LIST, Identity, left_out, preview
from playground.features.harnesses.engine.presets import Profile
from playground.features.harnesses.engine.reach import named_paths, places_of, reads_beyond, why_the_read_asks
from playground.features.harnesses.worker.hosting import check_access
from playground.features.harnesses.worker.prompts import fate_of
from playground.features.harnesses.worker.tracking import Entry
from playground.models.calls import ToolCall
from playground.models.threads import db
from playground.queries.workers import still_holds
from playground.toolsets.tool import TurnContext, tools_for
from playground.worker.calls import assess, nudged, run_calls
from playground.worker.run import Run

ONLY_ALWAYS = "This call did not run: its harness offered no way to allow it just once."
TOOLSETS = {"bash": "shell"} | dict.fromkeys((*READS, *WRITES), "files")
SETTINGS_FOLDERS = {".codex", ".claude", ".pi"}
UNNAMED = "Its harness did not say which tool this is, so the name comes from a title. Check the whole input."


class Gatekeeper:
    def __init__(self, run: Run, harness: Harness) -> None:
        self._run, self._harness = run, harness
        self.denied = False
        self.notes: list[str] = []
        """Notes on denials that a further prompt has to deliver."""
        self._held: set[UUID] = set()
        """The calls that the harness waits on."""

    async def admit(self, entry: Entry, request: Request | None) -> None:
        """Send a call through the gate, once. This is quick; what follows may wait for the user."""
        if entry.gated:
            return
        entry.gated = True
        self._held.add(entry.id)
        await self._run.watchers.end(None)  # While it waits for us, what changes is not its doing.
        assessment = await self._assess(entry)
        if request and not can_allow_once(request.body):
            assessment = replace(assessment, fault=ONLY_ALWAYS)
        await db(gate_outside_call, self._run.claim, entry.id, entry.request, assessment)

    async def answer_hook(self, entry: Entry, checkpoint: Checkpoint) -> None:
        call = await self._decided(entry, checkpoint.answer)
        if not checkpoint.answer.done():
            checkpoint.answer.set_result(None if call.is_open else call.output)

    async def answer(self, entry: Entry, request: Request) -> None:
        call = await self._decided(entry, request.answer)
        note = fate_of(call) if call.state == CallState.DENIED and call.note else ""
        way = self._harness.setup.profile.notes
        self.denied |= call.state == CallState.DENIED
        # Without the file, Pi would tell its model that the user said no, whatever the cause was.
        if entry.refused and way == "file" and not request.answer.done():
            await asyncio.to_thread((self._harness.setup.folder / "note").write_text, call.output, "utf-8")
        if note and way in ("prompt", "interrupt"):
            self.notes.append(note)
        if note and way == "interrupt":
            await self._harness.interrupt()
        if not request.answer.done():
            request.answer.set_result(choose(request.body, allow=call.is_open))

    async def invoke(self, entry: Entry, invocation: Invocation) -> None:
        claim = self._run.claim
        if not entry.identity.trusted:
            entry.identity = replace(entry.identity, trusted=True)
            await db(confirm_identity, claim, entry.id, (await self._assess(entry)).subject)
        with subscribe(session_topic(claim.session_id)) as nudges:
            while (call := await self._look(entry, invocation.answer)).is_open:
                if call.state in ALLOWED_CALL:
                    await db(check_access, self._run, self._harness.setup)
                    await run_calls(self._run, await tools_for(self._run.context), [call])
                    await db(note_waiting, claim)
                await nudged(nudges, invocation.answer)
        if self._harness.setup.unlisted:
            tools = await tools_for(self._run.context)
            await self._harness.bridge.reveal(tool.spec.identity for tool in tools if not tool.hidden)
        await self._let_go(entry)
        told = result_of(call)
        if not invocation.answer.done():
            invocation.answer.set_result(ToolResult(told.text, is_error=told.is_error, images=told.images))

    async def _decided(self, entry: Entry, answer: asyncio.Future[Any]) -> ToolCall:
        """The call, once it may run or never will."""
        with subscribe(session_topic(self._run.claim.session_id)) as nudges:
            while (call := await self._look(entry, answer)).is_open and call.state != CallState.RUNNING:
                if call.state in ALLOWED_CALL:
                    await db(check_access, self._run, self._harness.setup)
                    # Our own tool starts when the harness reaches the bridge; the harness's starts with our answer.
                    if entry.ours:
                        break
                    await self._run.watchers.begin(call)
                    if await db(start_call, self._run.claim, entry.id, await self._assess(entry)):
                        continue
                    await self._run.watchers.end(call)
                    await db(note_waiting, self._run.claim)
                await nudged(nudges, answer)
        entry.refused = not call.is_open
        if entry.refused or not entry.ours:
            await self._let_go(entry)
        return call

    async def _let_go(self, entry: Entry) -> None:
        self._held.discard(entry.id)
        if self._harness.setup.profile.ungated and not self._held:
            await self._run.watchers.begin(None)

    async def _look(self, entry: Entry, answer: asyncio.Future[Any]) -> ToolCall:
        claim = self._run.claim
        if answer.done():  # the harness has withdrawn its request, or its prompt was interrupted
            await db(expire_calls, claim, entry.id)
        call = await db(ToolCall.objects.get, pk=entry.id)
        # After Stop the harness must hear the cancel first: given an answer, it would go on to its model.
        if call.state == CallState.CANCELLED and not await db(still_holds, claim.turn_id, claim.attempt):
            raise Superseded
        return call

    async def _assess(self, entry: Entry) -> Assessment:
        context, identity = self._run.context, entry.identity
        if not (entry.ours and identity.trusted):
            profile, facts = self._harness.setup.profile, entry.hooked or entry.facts or Facts("")
            own = await asyncio.to_thread(assess_own_tool, context, profile, identity, facts)
            return replace(own, subject=replace(own.subject, source=entry.subject.source))
        tool = next((tool for tool in await tools_for(context) if tool.spec.identity == entry.ours.identity), None)
        if tool is None:
            fault = f"{entry.ours.name} did not run: it is no longer available."
            return Assessment(Subject(entry.ours.source, entry.ours.name), fault=fault)
        return await assess(context, tool, identity.input, fault=size_fault(identity.input))


def assess_own_tool(context: TurnContext, profile: Profile, identity: Identity, facts: Facts) -> Assessment:
    """What the gate and the dock are told of a harness's own tool."""
    workspace = context.workspace
    # A harness that is removed and added again under its old slug is another program.
    program = hashlib.sha256(repr(profile.command).encode()).hexdigest()[:8]
    scope = f"{context.config.builtin_scope}-{program}"
    subject = Subject(identity.slug, identity.name, scope=scope, also=identity.also)
    shown = preview(identity, facts, workspace.root)
    toolset = "" if identity.is_mcp else TOOLSETS.get(identity.name, "")
    if toolset and not context.has(toolset):
        return Assessment(subject, fault=f"This call did not run: the agent's {toolset} toolset is off.")
    warning = ""
    if not identity.trusted:
        # A guessed name may meet a deny rule, but only the mode can allow the call.
        asks = "" if context.config.permissions.mode == "allow" else "Its harness did not say which tool this is."
        if not asks and toolset and identity.name in WRITES and named_paths(identity, facts, workspace.root):
            asks = _why_the_change_asks(identity, facts, workspace)
        subject, warning = replace(subject, grantable=False, always_asks=asks), UNNAMED
    elif identity.is_read:
        beyond = reads_beyond(identity, facts, workspace.root, workspace.hidden)
        secret = "" if context.config.permissions.mode == "allow" else why_the_read_asks(identity, facts, workspace)
        subject = replace(subject, effect=Effect.READ, outside_workspace=beyond, always_asks=secret)
        warning = secret or ("This may read beyond the workspace." if beyond else "")
    elif not identity.is_mcp and identity.name in TASK_LIST.values():
        subject = replace(subject, effect=Effect.READ)  # it touches nothing but the plan that the page shows
    elif toolset == "files":
        warning = _why_the_change_asks(identity, facts, workspace)
        subject = replace(subject, always_asks=warning)
        if not (warning or identity.unshown) and {identity.name, *identity.also} <= {"edit", "write"}:
            subject = replace(subject, kinds=for_edit(workspace, named_paths(identity, facts, workspace.root)))
    elif toolset == "shell":
        subject = replace(subject, kinds=for_command(workspace, identity.input, sandboxed=False))
        shown = replace(shown, note=f"run by {profile.name} as the server's user")
        folder = text_at(identity.input, "cwd").replace("\0", "")
        if not real(workspace.root / folder).is_relative_to(real(workspace.root)):
            warning = f"This runs in {folder}, outside the workspace."
    more = left_out(identity, facts, workspace.root) if toolset == "files" and identity.name in WRITES else ""
    return Assessment(subject, preview=replace(shown, warning=f"{more} {warning}".strip()))


def _why_the_change_asks(identity: Identity, facts: Facts, workspace: Workspace) -> str:
    """A harness's file tools are not confined as ours are, so no rule or grant covers what ours would refuse."""
    root = real(workspace.root)
    paths = [path for given in named_paths(identity, facts, root) for path in places_of(given)]
    private = [real(path) for path in workspace.hidden]
    if not paths:
        return "Its harness did not say which file this changes."
    if not all(path.is_relative_to(root) for path in paths):
        return "This changes a file outside the workspace."
    if any(_is_setting(path, root, private) for path in paths):
        return "This changes files that decide what the agent may do."
    if any(steers_git(workspace, path) for path in paths):
        return "This changes a file through which git can run a program."
    return ""


def _is_setting(path: Path, root: Path, private: list[Path]) -> bool:
    if SETTINGS_FOLDERS & {part.lower() for part in path.relative_to(root).parts}:
        return True
    return any(path.is_relative_to(folder) and not root.is_relative_to(folder) for folder in private)
