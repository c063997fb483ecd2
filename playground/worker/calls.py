"""Assesses calls for the gate, and runs those that it allows. Every mishap becomes a result that the model can read."""

import asyncio
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self
from uuid import UUID

from playground.actions.calls import Assessment, record_outcome, start_calls, store_progress
from playground.actions.decisions import ask_live
from playground.actions.log import Claim, Superseded
from playground.bus.nudges import PROGRESS, Subscription, publish, session_topic, subscribe
from playground.bus.outages import is_outage
from playground.domain import results
from playground.domain.arguments import argument_fault, as_declared, size_fault
from playground.domain.errors import Refusal
from playground.domain.gate import Basis, Subject
from playground.domain.messages import CallRequest
from playground.domain.overwrites import same_change
from playground.domain.states import CallState
from playground.domain.terminal import Terminal
from playground.domain.text import storable_json
from playground.domain.tools import Effect, Outcome, Preview, Question, ToolError, ToolResult
from playground.engine import allowances
from playground.models.calls import ToolCall
from playground.models.threads import db
from playground.queries.grants import verdict_on
from playground.toolsets.tool import Arguments, RunningCall, Tool, TurnContext
from playground.worker.run import Run

logger = logging.getLogger(__name__)

RECHECK_SECONDS = 5
TAIL_CHARS = 4_000
FRAME_SECONDS = 0.2


async def assess_request(
    context: TurnContext, tools: list[Tool], request: CallRequest
) -> tuple[CallRequest, Assessment]:
    """The call as it will be stored, and its assessment."""
    fault = size_fault(request.arguments)
    if request.malformed:
        fault = f"they are not a JSON object ({request.malformed[:200]!r})"
    request = request.model_copy(update={"arguments": {} if fault else storable_json(request.arguments)})
    tool = next((tool for tool in tools if tool.spec.model_name == request.name), None)
    if tool is None:
        listed = (tool.spec.model_name for tool in tools if not tool.hidden)
        return request, Assessment(Subject("", request.name), fault=results.unknown_tool(request.name, listed))
    request = request.model_copy(update={"arguments": as_declared(tool.spec.schema, request.arguments)})
    if request.cut_off:
        spec = tool.spec
        subject = Subject(spec.source, spec.name, spec.effect, tool.scope, rules=tool.rules)
        return request, Assessment(subject, spec.title, fault=results.cut_off(spec.model_name))
    return request, await assess(context, tool, request.arguments, fault=fault)


async def assess(
    context: TurnContext, tool: Tool, arguments: Arguments, *, fault: str = "", with_preview: bool = True
) -> Assessment:
    spec = tool.spec
    subject = Subject(spec.source, spec.name, spec.effect, tool.scope, rules=tool.rules)
    try:
        if fault := fault or argument_fault(spec.schema, arguments):
            return Assessment(subject, spec.title, fault=results.bad_arguments(spec.model_name, fault))
        if tool.always_asks:
            subject = replace(subject, always_asks=await tool.always_asks(arguments))
        preview = Preview()
        # A read's preview costs less than finding out whether anybody will see it.
        if tool.preview is not None and (spec.effect is Effect.READ or await db(_may_ask, context, subject)):
            subject = await _with_exemptions(context, tool, subject, arguments)
            preview = await tool.preview(arguments) if with_preview else preview
    except ToolError as error:
        return Assessment(subject, spec.title, fault=str(error))
    except Exception as error:
        if is_outage(error):
            raise  # No fault of the call's: its turn is taken up again, and it keeps its approval.
        logger.exception("%s could not be assessed", spec.identity)
        return Assessment(subject, spec.title, fault=results.tool_crashed(spec.model_name, error))
    return Assessment(subject, spec.title, spec.schema, preview)


async def assess_again(context: TurnContext, tool: Tool, call: ToolCall) -> Assessment:
    """Just before a stored call starts."""
    if not (call.preview and tool.preview_again):
        approved = call.basis == Basis.USER and call.scope == tool.scope
        return await assess(context, tool, call.input, with_preview=not approved)
    assessment = await assess(context, tool, call.input, with_preview=False)
    if assessment.fault:
        return assessment
    shown, now = Preview(**call.preview), await tool.preview_again(call.input)
    if not now.marks or same_change(shown, now):
        # With no marks it can't be done at all, and the tool says why.
        return replace(assessment, preview=now)
    if call.original_input is None:
        # Where somebody has written what the model has not seen, the tool refuses, and has the model read that.
        return replace(assessment, preview=now, outdated=not (shown.diff and now.replaces_unseen))
    # The diff was of the model's arguments. What the user typed over them needs no showing, but another target does.
    proposed = await tool.preview_again(call.original_input)
    as_proposed = same_change(shown, proposed) or not (shown.marks or proposed.marks)
    on_target = bool(proposed.marks) and now.subject == proposed.subject
    return replace(assessment, preview=now, outdated=not as_proposed or (now.replaces_unseen and not on_target))


def _may_ask(context: TurnContext, subject: Subject) -> bool:
    """A grant counts for nothing here, as it may be revoked before the call is gated."""
    verdict, _ = verdict_on(context.turn, subject)
    return verdict.decision == "ask" or verdict.basis is Basis.GRANT


async def _with_exemptions(context: TurnContext, tool: Tool, subject: Subject, arguments: Arguments) -> Subject:
    """What could spare the call its approval: the read-only sandbox, or the session's allowances."""
    workspace = context.workspace
    if subject.always_asks:
        return subject
    if subject.identity in ("builtin:edit", "builtin:write") and not arguments["path"].startswith("~"):
        return replace(
            subject, kinds=await asyncio.to_thread(allowances.for_edit, workspace, [Path(arguments["path"])])
        )
    if subject.identity != "builtin:bash":
        return subject
    if tool.confines and context.config.permissions.mode != "ask" and await tool.confines(arguments):
        return replace(subject, confinable=True)
    kinds = await asyncio.to_thread(allowances.for_command, workspace, arguments, sandboxed=tool.confines is not None)
    return replace(subject, kinds=kinds)


async def run_calls(run: Run, tools: list[Tool], calls: list[ToolCall]) -> None:
    """Start these allowed calls in order, and run them side by side."""
    by_identity, assessments = {tool.spec.identity: tool for tool in reversed(tools)}, {}
    for call in calls:
        # Watchers can be slow, and the last look at the call must be just before it runs.
        await run.watchers.begin(call)
        assessments[call.pk] = await _reassess(run, by_identity.get(call.tool), call)
    started = []
    for call, running in zip(calls, await db(start_calls, run.claim, assessments), strict=True):
        if running and (tool := by_identity.get(call.tool)):
            started.append((tool, running))
        else:
            await run.watchers.end(call)
    runs = (_execute(run, tool, call) for tool, call in started)
    for outcome in await asyncio.gather(*runs, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


async def wait_while(claim: Claim, call_id: UUID, states: tuple[CallState, ...]) -> ToolCall:
    """Hold this process until the call has left `states`."""
    with subscribe(session_topic(claim.session_id)) as nudges:
        while (call := await db(ToolCall.objects.get, pk=call_id)).state in states:
            await nudged(nudges)
        return call


async def nudged(
    nudges: Subscription, *others: asyncio.Future[Any], seconds: float | None = RECHECK_SECONDS
) -> dict[str, Any]:
    """Wait for a nudge, for one of `others`, or until it is time to look anyway: a lost nudge only delays us."""
    waiter = asyncio.ensure_future(nudges.next())
    try:
        await asyncio.wait([waiter, *others], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        return waiter.result() if waiter.done() else {}
    finally:
        waiter.cancel()


async def _reassess(run: Run, tool: Tool | None, call: ToolCall) -> Assessment:
    if tool is None:
        fault = f"{call.name} did not run: it is no longer available. Use another tool, or tell the user."
        return Assessment(Subject(call.source, call.tool_name), fault=fault)
    return await assess_again(run.context, tool, call)


async def _execute(run: Run, tool: Tool, call: ToolCall) -> None:
    claim = run.claim
    outcome: Outcome
    await run.watchers.begin(call)  # The gate may no longer hold it to reading.
    try:
        with Progress(claim, call.pk) as progress:
            ask, read_only = partial(_ask, run, call), call.basis == Basis.READ_ONLY
            approved = call.basis == Basis.USER
            outcome = await tool.run(RunningCall(call.pk, call.input, progress.add, ask, read_only, approved))
    except Superseded:
        raise
    except (ToolError, Refusal) as error:
        outcome = ToolResult(f"{call.name} failed: {error}", is_error=True)
    except Exception as error:
        if is_outage(error):
            raise  # It may have had its effect, so it ends as it would after a crash.
        logger.exception("%s raised", call.tool)
        outcome = ToolResult(results.tool_crashed(call.name, error), is_error=True)
    await run.watchers.end(call)
    await db(record_outcome, claim, call.pk, outcome)


async def _ask(run: Run, call: ToolCall, question: Question) -> dict[str, Any]:
    await run.watchers.end(call)
    await db(ask_live, run.claim, call.pk, question)
    call = await wait_while(run.claim, call.pk, (CallState.WAITING,))
    await run.watchers.begin(call)
    return call.answer or {"action": "cancel"}


class Progress:
    """Stores a running call's output, which is all that Stop can keep of it, and streams its end into the row."""

    def __init__(self, claim: Claim, call_id: UUID) -> None:
        self._claim, self._call_id = claim, call_id
        self._terminal = Terminal()
        self._sender: asyncio.Task[None] | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        if self._sender:
            self._sender.cancel()

    def add(self, text: str) -> None:
        self._terminal.add(text)
        if not self._closed and (self._sender is None or self._sender.done()):
            self._sender = asyncio.create_task(self._send())

    async def _send(self) -> None:
        sent = None
        while (text := self._terminal.text()) != sent:
            sent = text
            await db(store_progress, self._claim, self._call_id, text)
            publish(session_topic(self._claim.session_id), f"{PROGRESS}{self._call_id}", text[-TAIL_CHARS:])
            await asyncio.sleep(FRAME_SECONDS)
