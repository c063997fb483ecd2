"""Calls that wait, the decisions on them, and the grants and allowances that those can give."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from ninja import Query, Router
from pydantic import BaseModel, Field

from playground.actions.decisions import answer_call, approve_call, deny_call
from playground.actions.grants import revoke_allowance, revoke_grant
from playground.api.conventions import ApiRequest, Body, Page, Paging, page_of
from playground.api.shapes import CallOut, show_call
from playground.queries.grants import allowance_of, allowances_of, grant_of, grants_of
from playground.queries.rows import labelled, row_of, rows_of
from playground.queries.sessions import call_of, calls_waiting_for, session_of

router = Router(tags=["Calls"])


class DecisionIn(Body):
    decision: Literal["allow", "deny"]
    always: bool | None = Field(False, description="With `allow`: grant every later call of this tool to this agent.")
    for_session: bool | None = Field(False, description="With `allow`: allow the call's `allowance` in its session.")
    note: str | None = Field("", description="The model is told this.")
    input: dict[str, Any] | None = Field(None, description="With `allow`: run with these arguments instead.")


class AnswerIn(Body):
    action: Literal["accept", "decline", "cancel"]
    content: Any = None


@router.get("/waiting-calls", response=Page[CallOut])
def list_waiting_calls(request: ApiRequest, paging: Query[Paging]) -> Page[CallOut]:
    """The calls that wait for you, in any session."""
    page = page_of(calls_waiting_for(request.user), paging, lambda call: call)
    return Page(items=[show_call(row) for row in rows_of(page.items)], next=page.next)


@router.get("/calls/{call_id}", response=CallOut)
def get_call(request: ApiRequest, call_id: UUID) -> CallOut:
    return show_call(row_of(call_of(request.user, call_id)), whole=True)


@router.post("/calls/{call_id}/decision", response=CallOut)
def decide(request: ApiRequest, call_id: UUID, body: DecisionIn) -> CallOut:
    """409 unless the call waits for approval."""
    call = call_of(request.user, call_id)
    if body.decision == "allow":
        call = approve_call(
            call,
            by=request.user,
            always=bool(body.always),
            for_session=bool(body.for_session),
            input=body.input,
            note=body.note or "",
        )
    else:
        call = deny_call(call, by=request.user, note=body.note or "")
    return show_call(row_of(call))


@router.post("/calls/{call_id}/answer", response=CallOut)
def answer(request: ApiRequest, call_id: UUID, body: AnswerIn) -> CallOut:
    """409 unless the call waits for an answer."""
    call = answer_call(call_of(request.user, call_id), by=request.user, action=body.action, content=body.content)
    return show_call(row_of(call))


class GrantOut(BaseModel):
    id: UUID
    agent: UUID
    tool: str
    label: str
    created_at: datetime


@router.get("/grants", response=Page[GrantOut], tags=["Grants"])
def list_grants(request: ApiRequest, paging: Query[Paging], agent: UUID | None = None) -> Page[GrantOut]:
    page = page_of(grants_of(request.user).filter(**({"agent": agent} if agent else {})), paging, lambda grant: grant)
    items = [
        GrantOut(
            id=grant.pk, agent=grant.agent_id, tool=grant.tool, label=words.grant_label, created_at=grant.created_at
        )
        for grant, words in labelled(page.items)
    ]
    return Page(items=items, next=page.next)


@router.delete("/grants/{grant_id}", response={204: None}, tags=["Grants"])
def revoke(request: ApiRequest, grant_id: UUID) -> None:
    revoke_grant(grant_of(request.user, grant_id), by=request.user)


class AllowanceOut(BaseModel):
    id: UUID
    label: str
    created_at: datetime


@router.get("/sessions/{session_id}/allowances", response=Page[AllowanceOut], tags=["Allowances"])
def list_allowances(request: ApiRequest, session_id: UUID, paging: Query[Paging]) -> Page[AllowanceOut]:
    """The kinds of call that run unasked in this session."""
    allowances = allowances_of(session_of(request.user, session_id).pk)
    return page_of(allowances, paging, lambda each: AllowanceOut.model_validate(each, from_attributes=True))


@router.delete("/allowances/{allowance_id}", response={204: None}, tags=["Allowances"])
def revoke_an_allowance(request: ApiRequest, allowance_id: UUID) -> None:
    revoke_allowance(allowance_of(request.user, allowance_id), by=request.user)
