"""Allowing a tool for good, or a kind of call for one session, and taking that back."""

import time

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from playground.actions.log import append_event, locked, move_call, wake_turn
from playground.bus.jobs import as_backlog
from playground.bus.nudges import signal_user
from playground.domain.errors import Invalid
from playground.domain.gate import GRANTED, allowed_for_session
from playground.domain.states import CallState, EventKind, WaitsFor
from playground.models.calls import Allowance, Grant, ToolCall
from playground.queries.grants import are_allowed, kinds_of, offer_for

RELEASED_WITHOUT_REST = 20


def create_grant(call: ToolCall, *, by: User) -> Grant:
    """The key comes from the stored call's identity and never from its arguments. The session must be locked."""
    key = {"user": by, "agent_id": call.turn.session.agent_id, "source": call.source, "tool_name": call.tool_name}
    outdated = Grant.objects.filter(revoked_at=None, **key).exclude(scope=call.scope)
    outdated.update(revoked_at=timezone.now(), revoked_why="The tool changed, and a new grant replaced this one.")
    facts = {"scope": call.scope, "title": call.title, "turn": call.turn}
    grant, created = Grant.objects.get_or_create(revoked_at=None, defaults=facts, **key)
    if created:
        append_event(
            call.turn, EventKind.GRANT_CREATED, call=call, grant=str(grant.pk), tool=grant.tool, by=by.username
        )
        signal_user(by.pk, "grants")
    return grant


def release_waiting_calls(grant: Grant) -> None:
    """Each call meets the gate again before it starts, so a grant that is undone at once releases nothing for good."""
    covered = ToolCall.objects.filter(
        state=CallState.WAITING,
        waits_for=WaitsFor.APPROVAL,
        grantable=True,
        session__user_id=grant.user_id,
        session__agent_id=grant.agent_id,
        source=grant.source,
        tool_name=grant.tool_name,
        scope=grant.scope,
    )
    why = {"basis": GRANTED.basis, "reason": GRANTED.reason}
    for number, session_id in enumerate(set(covered.values_list("session_id", flat=True))):
        with as_backlog(), locked(session_id):
            began = time.monotonic()
            # A call that is being edited waits for its editor, or it would run as it was before the edit.
            calls = [call for call in covered.filter(session_id=session_id).order_by("seq") if not call.editors]
            for call in calls:
                move_call(call, CallState.APPROVED, told={**why, "grant": str(grant.pk)}, grant=grant, **why)
            if calls:
                wake_turn(calls[0].turn)
        if number >= RELEASED_WITHOUT_REST:
            time.sleep(time.monotonic() - began)  # SQLite's lock has no queue, so other writers need gaps to find.


def revoke_grant(grant: Grant, *, by: User | None, why: str = "") -> None:
    unrevoked = Grant.objects.filter(pk=grant.pk, revoked_at=None)
    revocation = {"revoked_at": timezone.now(), "revoked_by": by, "revoked_why": why}
    if grant.turn is None:
        unrevoked.update(**revocation)
    else:
        with locked(grant.turn.session_id):
            if unrevoked.update(**revocation):
                who = by.username if by else ""
                append_event(grant.turn, EventKind.GRANT_REVOKED, grant=str(grant.pk), tool=grant.tool, by=who, why=why)
    signal_user(grant.user_id, "grants")
    grant.refresh_from_db()


def void_grants(grants: QuerySet[Grant], why: str) -> None:
    """Revoke grants because what they were given for has changed."""
    for grant in grants.filter(revoked_at=None).order_by("turn__session_id"):
        revoke_grant(grant, by=None, why=why)


def create_allowances(call: ToolCall, *, by: User) -> str:
    """Allow just what a waiting call's card offered, and return its label. The session must be locked."""
    if (offer := offer_for(call)) is None:
        raise Invalid("This call can be approved once, but nothing in it can be allowed for the session.")
    facts = {"user": by, "agent_id": call.turn.session.agent_id, "turn": call.turn}
    facts |= {"source": call.source, "tool_name": call.tool_name}
    for label in kinds_of(call):
        key = {"session_id": call.session_id, "label": label, "scope": call.scope, "revoked_at": None}
        allowance, created = Allowance.objects.get_or_create(defaults=facts, **key)
        if created:
            append_event(
                call.turn, EventKind.ALLOWANCE_CREATED, allowance=str(allowance.pk), label=label, by=by.username
            )
    return offer


def release_allowed_calls(decided: ToolCall) -> None:
    """Those of its turn that waited for the same. Each meets the gate again before it starts."""
    for call in decided.turn.calls.filter(state=CallState.WAITING, waits_for=WaitsFor.APPROVAL).order_by("seq"):
        # A call that is being edited waits for its editor, or it would run as it was before the edit.
        if not call.editors and are_allowed(call.session_id, kinds_of(call), call.scope):
            verdict = allowed_for_session(kinds_of(call))
            why = {"basis": verdict.basis, "reason": verdict.reason}
            move_call(call, CallState.APPROVED, told=why, **why)


def revoke_allowance(allowance: Allowance, *, by: User) -> None:
    assert allowance.session_id is not None
    with locked(allowance.session_id):
        revoked = Allowance.objects.filter(pk=allowance.pk, revoked_at=None).update(revoked_at=timezone.now())
        if revoked and allowance.turn:
            told = {"allowance": str(allowance.pk), "label": allowance.label, "by": by.username}
            append_event(allowance.turn, EventKind.ALLOWANCE_REVOKED, call=None, **told)
