"""What a call waits for from the user: a yes or no, or the answer to its question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone

from playground.actions.calls import end_call, end_with, put_question
from playground.actions.grants import create_allowances, create_grant, release_allowed_calls, release_waiting_calls
from playground.actions.log import Claim, holding, locked, move_call, wake_turn
from playground.domain import limits, results
from playground.domain.arguments import argument_fault, undeclared
from playground.domain.errors import Conflict, Invalid, TooLarge
from playground.domain.feature import installed
from playground.domain.gate import Basis
from playground.domain.questions import settle
from playground.domain.states import CallState, WaitsFor
from playground.domain.text import counted, storable, storable_json
from playground.domain.tools import Question, ToolResult
from playground.models.calls import ToolCall
from playground.queries.grants import change_since

MOST_EDITORS = 20
_AWAITED = {WaitsFor.APPROVAL: "approval", WaitsFor.ANSWER: "an answer"}


@dataclass(frozen=True)
class Choice:
    """What a call's card held when all were decided at once."""

    call: ToolCall
    shown: int | None = None
    always: bool = False
    for_session: bool = False
    note: str = ""


def approve_call(
    call: ToolCall,
    *,
    by: User,
    always: bool = False,
    for_session: bool = False,
    input: Any = None,
    note: str = "",
    shown: int | None = None,
) -> ToolCall:
    """Let a waiting call run, with `input` in place of the model's arguments if that is given.

    `shown` is its `changed` as the page drew it. A call may ask again, and a yes to the old diff is none to the new.
    """
    with locked(call.session_id):
        call = still_waiting(call, WaitsFor.APPROVAL)
        if shown not in (None, call.changed):
            raise Conflict("This call has changed since the page showed it, so it was not approved. Look at it again.")
        fields = _decided(by, note, f"{by.username} approved it.")
        if input is not None and input != call.input:
            fields |= _edit(call, input)
        if always and not call.grantable:
            raise Invalid("This call can be approved once, but not always.")
        if always and (change := change_since(call)):
            raise Invalid(f"This call can be approved once, but not always: {change}.")
        told = {
            "basis": Basis.USER,
            "by": by.username,
            "always": always,
            "edited": "input" in fields,
            "note": fields["note"],
        }
        if for_session:
            told["allowance"] = create_allowances(call, by=by)
        move_call(call, CallState.APPROVED, told=told, editors=[], **fields)
        if for_session:
            release_allowed_calls(call)
        grant = create_grant(call, by=by) if always else None
        wake_turn(call.turn)
    if grant:
        release_waiting_calls(grant)
    return call


def deny_call(call: ToolCall, *, by: User, note: str = "") -> ToolCall:
    with locked(call.session_id):
        call = still_waiting(call, WaitsFor.APPROVAL)
        fields = _decided(by, note, f"{by.username} denied it.")
        told = {"basis": Basis.USER, "by": by.username, "note": fields["note"]}
        result = ToolResult(results.denied_by_user(by.username, fields["note"]))
        end_call(call, CallState.DENIED, result, told=told, **fields)
        wake_turn(call.turn)
    return call


def decide_calls(choices: Sequence[Choice], *, by: User, allow: bool, tab: str = "") -> None:
    """Decide just these calls, passing over any that another tab has decided. Refuses only once the rest is done."""
    reasons = []
    # A grant releases the calls that it covers, so those that give one come last.
    for choice in sorted(choices, key=lambda choice: (choice.always, choice.for_session)):
        try:
            if not allow:
                deny_call(choice.call, by=by, note=choice.note)
            elif set(choice.call.editors) - {tab}:
                raise Conflict("It was opened for editing in another tab. Approve it there, or on its own card.")
            else:
                approve_call(
                    choice.call, by=by, always=choice.always, for_session=choice.for_session, shown=choice.shown
                )
        except (Conflict, Invalid) as refusal:
            if ToolCall.objects.filter(pk=choice.call.pk, waits_for=WaitsFor.APPROVAL).exists():
                reasons.append(str(refusal))
    if reasons:
        raise Conflict(f"{counted(len(reasons), 'call')} still waiting. {' '.join(dict.fromkeys(reasons))}")


def set_editing(call: ToolCall, *, tab: str, editing: bool) -> ToolCall:
    with locked(call.session_id):
        call = still_waiting(call, WaitsFor.APPROVAL)
        others = [editor for editor in call.editors if editor != tab][-MOST_EDITORS:]
        ToolCall.objects.filter(pk=call.pk).update(editors=[*others, tab] if editing else others)
    return call


def still_waiting(call: ToolCall, wanted: WaitsFor, *, kind: str = "") -> ToolCall:
    """The call as it is now. Two tabs may answer at once; the lock picks the winner, and the loser is refused here."""
    call = ToolCall.objects.select_related("turn__session").get(pk=call.pk)
    if call.waits_for != wanted:
        state = f"waits for {_AWAITED[WaitsFor(call.waits_for)]}" if call.waits_for else f"is {call.state}"
        raise Conflict(f"This call is not waiting for {_AWAITED[wanted]}: it {state}.")
    if kind and (call.question or {}).get("kind") != kind:
        raise Conflict("This call waits for an answer to another kind of question.")
    return call


def _decided(by: User, note: str, reason: str) -> dict[str, Any]:
    if len(note) > limits.NOTE_CHARS:
        raise TooLarge(f"A note can hold at most {limits.NOTE_CHARS:,} characters.")
    note = storable(note.strip())
    return {"basis": Basis.USER, "reason": reason, "decided_by": by, "decided_at": timezone.now(), "note": note}


def _edit(call: ToolCall, arguments: Any) -> dict[str, Any]:
    if call.schema is None:
        raise Invalid("This call's arguments can't be edited: its harness would not use the change.")
    if fault := argument_fault(call.schema, arguments):
        raise Invalid(f"The edited arguments are not valid: {fault}.")
    if call.is_command and arguments.get("network") and not call.asks_for_network:
        raise Invalid("An edit can't give a command the network. Deny it with a note, and the agent can ask for that.")
    original = call.input if call.original_input is None else call.original_input
    edited = storable_json(arguments)
    return {"input": edited, "undeclared": undeclared(call.schema, edited), "original_input": original}


def ask_live(claim: Claim, call_id: UUID, question: Question) -> None:
    """Ask on behalf of a running tool, which waits in its process."""
    with holding(claim) as turn:
        put_question(turn.calls.get(pk=call_id), question, live=True)
        wake_turn(turn)


def answer_call(call: ToolCall, *, by: User, action: str, content: Any = None) -> ToolCall:
    """Accept, decline or cancel. The content is checked against the stored question."""
    if action not in ("accept", "decline", "cancel"):
        raise Invalid("The action must be accept, decline or cancel.")
    if own := installed().answerers.get((call.question or {}).get("kind", "")):
        return own(call, by=by, action=action, content=content)
    with locked(call.session_id):
        call = still_waiting(call, WaitsFor.ANSWER)
        answer, result = settle(Question(**(call.question or {})), action, content)
        return deliver_answer(call, by=by, answer=answer, result=result)


def deliver_answer(call: ToolCall, *, by: User, answer: dict[str, Any], result: ToolResult) -> ToolCall:
    """A tool that is still running gets `answer`; otherwise `result` ends the call. `answer` has an "action"."""
    with locked(call.session_id):
        call = still_waiting(call, WaitsFor.ANSWER)
        told = {"by": by.username, "action": answer["action"]}
        if call.live:
            move_call(call, CallState.RUNNING, told=told, answer=storable_json(answer), live=False)
        else:
            end_with(call, result, told=told, answer=storable_json(answer))
        wake_turn(call.turn)
        return call
