"""A call's way from the model's request, through the gate, to its start and its end."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from playground.actions.log import Claim, append_event, holding, locked, move_call, update_call, wake_turn
from playground.actions.transcript import store_blob
from playground.domain import limits, results
from playground.domain.arguments import undeclared
from playground.domain.errors import Conflict
from playground.domain.gate import Basis, Subject, Verdict
from playground.domain.messages import CallRequest
from playground.domain.states import ALLOWED_CALL, CallState, EventKind, WaitsFor
from playground.domain.text import storable, storable_json
from playground.domain.tools import BUILTIN, LateResult, Outcome, Preview, Question, ToolResult
from playground.models.calls import DatabaseCopy, Grant, ToolCall
from playground.models.prepared import insert
from playground.models.sessions import Turn
from playground.queries.grants import change_since, may_have_run, verdict_on
from playground.queries.loop import call_in, waiting_before
from playground.queries.rows import has_failed
from resolver import describe_tool

CHANGED_SINCE_APPROVAL = Verdict("ask", Basis.TOOL_CHANGED, "This tool has changed since you approved the call.")
MAY_HAVE_RUN = Verdict(
    "ask",
    Basis.ALWAYS_ASKS,
    "The playground was restored from a backup, and this call may have run since it was taken.",
)


@dataclass(frozen=True)
class Assessment:
    """What our own registry says about a call. With a `fault`, the call fails with that text and never runs."""

    subject: Subject
    title: str = ""
    schema: dict[str, Any] | None = None
    preview: Preview = field(default_factory=Preview)
    fault: str = ""
    outdated: bool = False
    """The preview that the user was shown no longer says what the call would do."""


def record_call(turn: Turn, step_id: UUID | None, request: CallRequest, subject: Subject, **fields: Any) -> ToolCall:
    """Store a pending call. The session must be locked."""
    call = ToolCall(
        session_id=turn.session_id,
        turn=turn,
        step_id=step_id,
        wire_id=storable(request.id),
        name=storable(request.name),
        source=subject.source,
        tool_name=storable(subject.name),
        effect=subject.effect,
        input=storable_json(request.arguments),
        **fields,
    )
    # The event may come first, as references are checked when the transaction commits.
    call.seq = call.changed = append_event(turn, EventKind.CALL_PENDING, call=call, tool=call.tool)
    return insert(call)


def gate_call(call: ToolCall, assessment: Assessment) -> None:
    """Send a pending call through the gate. The session must be locked."""
    verdict, grant = verdict_on(call.turn, assessment.subject)
    if _held_back(call, assessment, verdict):
        return
    state = CallState.DEFERRED if _behind_undecided(call) else CallState.APPROVED
    move_call(call, state, told=_why(verdict, grant), grant=grant, **_facts(call, assessment, verdict))


def start_call(claim: Claim, call_id: UUID, assessment: Assessment) -> ToolCall | None:
    return start_calls(claim, {call_id: assessment})[0]


def start_calls(claim: Claim, assessments: dict[UUID, Assessment]) -> list[ToolCall | None]:
    """Store "running" before the tools start. None is a call that must not start.

    The gate is asked again, as a grant may have been revoked or a deny rule saved since it allowed the call.
    """
    with holding(claim) as turn:
        return [_start(call_in(turn, call_id), assessment) for call_id, assessment in assessments.items()]


def _start(call: ToolCall, assessment: Assessment) -> ToolCall | None:
    if call.state not in ALLOWED_CALL or _behind_undecided(call):
        return None
    verdict, grant = verdict_on(call.turn, assessment.subject)
    consented = call.basis == Basis.USER and verdict.decision != "deny" and not assessment.fault
    if consented and call.scope != assessment.subject.scope:
        consented, verdict = False, CHANGED_SINCE_APPROVAL
    if verdict.decision != "deny" and may_have_run(call):
        consented, verdict = False, MAY_HAVE_RUN
    if assessment.outdated and verdict.decision != "deny":
        consented, verdict = False, _asking_again(assessment.subject)
    if not consented and _held_back(call, assessment, verdict):
        return None
    why = {} if consented else {"grant": grant, "basis": verdict.basis, "reason": verdict.reason}
    move_call(call, CallState.RUNNING, told=None, started_at=timezone.now(), **why)
    return call


def _asking_again(subject: Subject) -> Verdict:
    reason = "This call would now make a change that you were not shown, so it asks again."
    return Verdict("ask", Basis.TOOL_CHANGED, f"{reason} {subject.always_asks}".strip())


def _held_back(call: ToolCall, assessment: Assessment, verdict: Verdict) -> bool:
    if assessment.fault:
        reason = "The call was not valid, so it did not run."
        end_call(call, CallState.FAILED, ToolResult(assessment.fault), basis=Basis.INVALID, reason=reason, grant=None)
    elif verdict.decision == "deny":
        result = ToolResult(results.denied_by_gate(verdict.reason))
        end_call(call, CallState.DENIED, result, told=_why(verdict), grant=None, **_facts(call, assessment, verdict))
    elif verdict.decision == "ask":
        move_call(
            call,
            CallState.WAITING,
            told={"waits_for": WaitsFor.APPROVAL, **_why(verdict)},
            waits_for=WaitsFor.APPROVAL,
            preview=storable_json(asdict(assessment.preview)),
            schema=storable_json(assessment.schema),
            grantable=assessment.subject.takes_grants and not (call.source == BUILTIN and change_since(call)),
            grant=None,
            data=call.data | {"kinds": [] if verdict.basis is Basis.ALWAYS_ASKS else list(assessment.subject.kinds)},
            decided_by=None,
            decided_at=None,
            **_facts(call, assessment, verdict),
        )
    else:
        return False
    return True


def _behind_undecided(call: ToolCall) -> bool:
    return bool(waiting_before(call.turn_id, call.seq))


def _facts(call: ToolCall, assessment: Assessment, verdict: Verdict) -> dict[str, Any]:
    return {
        "scope": assessment.subject.scope,
        "title": storable(assessment.title),
        "undeclared": undeclared(assessment.schema, call.input),
        "basis": verdict.basis,
        "reason": storable(verdict.reason),
    }


def _why(verdict: Verdict, grant: Grant | None = None) -> dict[str, Any]:
    return {"basis": verdict.basis, "reason": verdict.reason} | ({"grant": str(grant.pk)} if grant else {})


def end_call(call: ToolCall, state: CallState, result: ToolResult, **fields: Any) -> None:
    """The session must be locked."""
    text = storable(result.text[: limits.OUTPUT_CHARS])
    if len(text) > limits.RESULT_CHARS:
        fields["overflow"] = store_blob(call.session_id, text)
        words = describe_tool(call.source, call.tool_name, call.input, text, failed=has_failed(state, result.data))
        fields["overflow_summary"] = words.summary
    move_call(
        call,
        state,
        output=text[: limits.RESULT_CHARS],
        output_chars=len(result.text),
        images=[image.model_dump() for image in result.images],
        image_count=len(result.images),
        link=result.link or call.link,
        data=call.data | storable_json(result.data),
        progress="",
        result_due_at=None,
        ended_at=timezone.now(),
        **fields,
    )


def end_with(call: ToolCall, result: ToolResult, **fields: Any) -> None:
    state = CallState.UNKNOWN if result.unknown else CallState.FAILED if result.is_error else CallState.SUCCEEDED
    end_call(call, state, result, **fields)


def record_outcome(claim: Claim, call_id: UUID, outcome: Outcome) -> None:
    with holding(claim) as turn:
        call = call_in(turn, call_id)
        if not call.is_open:
            return  # a late result came before its tool had returned
        if isinstance(outcome, Question):
            put_question(call, outcome, live=False)
        elif isinstance(outcome, LateResult):
            expect_late_result(call, outcome)
        else:
            end_with(call, outcome)
            wake_turn(turn)  # it may have given up on a question that it had asked


def put_question(call: ToolCall, question: Question, *, live: bool) -> None:
    told = {"waits_for": WaitsFor.ANSWER}
    asked = storable_json(asdict(question))
    move_call(call, CallState.WAITING, told=told, waits_for=WaitsFor.ANSWER, question=asked, answer=None, live=live)


def give_late_result(call: ToolCall, result: ToolResult) -> bool:
    """End a call that returned `LateResult`. False if it has ended already, by Stop or by its time limit."""
    with locked(call.session_id):
        running = ToolCall.objects.filter(pk=call.pk, state=CallState.RUNNING).first()
        if running:
            end_with(running, result)
            wake_turn(running.turn)
        return running is not None


def expire_late_results() -> None:
    for call in ToolCall.objects.filter(result_due_at__lte=timezone.now()):
        give_late_result(call, ToolResult(call.data["timeout_text"], is_error=True))


def store_progress(claim: Claim, call_id: UUID, text: str) -> None:
    """Progress is not history, so it gets no event: the result replaces it."""
    running = ToolCall.objects.filter(pk=call_id, state=CallState.RUNNING, turn__attempt=claim.attempt)
    running.update(progress=storable(text))


@contextmanager
def still_running(session_id: UUID, call_id: UUID) -> Iterator[ToolCall]:
    with locked(session_id) as session:
        call = session.calls.filter(pk=call_id, state=CallState.RUNNING).first()
        if call is None:
            raise Conflict("The turn was stopped.")
        yield call


def expect_late_result(call: ToolCall, late: LateResult, **data: Any) -> LateResult:
    """Call it in the `still_running` that starts what the call waits for, so that a crash can't leave it `unknown`."""
    until = timezone.now() + timedelta(seconds=late.seconds)
    data = call.data | data | {"timeout_text": late.timeout_text}
    update_call(call, result_due_at=until, link=late.link, data=data)
    return late


def notice_restore(mark: str) -> None:
    """A restored database knows nothing of the calls that ran after its backup was taken."""
    known, _ = DatabaseCopy.objects.get_or_create(pk=1, defaults={"mark": mark})
    if known.mark != mark:
        DatabaseCopy.objects.update(mark=mark, restored_at=timezone.now())
