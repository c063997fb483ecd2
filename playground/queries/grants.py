"""Gathers the stored facts that the gate needs: the unrevoked grants and allowances, and the latest setup."""

from collections.abc import Collection
from dataclasses import replace
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from playground.domain.config import NATIVE, AgentConfig
from playground.domain.errors import or_not_found
from playground.domain.feature import installed
from playground.domain.gate import Basis, Subject, Verdict, judge
from playground.domain.states import WaitsFor
from playground.domain.tools import BUILTIN, WRITES, Effect
from playground.engine.allowances import MOST_OFFERED
from playground.models.agents import Agent, revision_by_id
from playground.models.calls import Allowance, DatabaseCopy, Grant, ToolCall
from playground.models.prepared import prepared
from playground.models.sessions import Turn
from playground.queries.drafts import Draft


def grants_of(user: User) -> QuerySet[Grant]:
    """Those that are not revoked, newest first."""
    return Grant.objects.filter(user=user, revoked_at=None).select_related("agent").order_by("-created_at")


def grant_of(user: User, grant_id: UUID) -> Grant:
    grant = grants_of(user).filter(pk=grant_id).first()
    return or_not_found(grant, "There is no such grant. It may have been revoked already.")


def change_since(call: ToolCall) -> str:
    """Why a grant for this call's tool would be void from the start. Blank if it would hold."""
    if call.source == BUILTIN:
        session = call.turn.session
        agent = Agent.objects.select_related("head").get(pk=session.agent_id)
        # A trigger's sessions go on with their revision, and Build mode with the draft.
        setups = [(session.revision or agent.revision).config, Draft(agent).config]
        if all(setup.builtin_scope != call.turn.config.builtin_scope for setup in setups):
            return "the agent's harness, workspace or sandbox has changed since its turn began"
    return next(filter(None, (find(call) for find in installed().void_grants)), "")


def allowances_of(session_id: UUID) -> QuerySet[Allowance]:
    """Those that are not revoked, oldest first."""
    return Allowance.objects.filter(session=session_id, revoked_at=None).order_by("created_at", "label")


def allowance_of(user: User, allowance_id: UUID) -> Allowance:
    unrevoked = Allowance.objects.filter(pk=allowance_id, session__user=user, revoked_at=None)
    allowance = unrevoked.select_related("turn").first()
    return or_not_found(allowance, "There is no such allowance. It may have been revoked already.")


def are_allowed(session_id: UUID, kinds: Collection[str], scope: str) -> bool:
    return bool(kinds) and set(kinds) <= set(
        allowances_of(session_id).filter(scope=scope).values_list("label", flat=True)
    )


def kinds_of(call: ToolCall) -> list[str]:
    """The allowances that together would let a waiting call run."""
    return call.data.get("kinds", []) if call.waits_for == WaitsFor.APPROVAL else []


def offer_for(call: ToolCall) -> str | None:
    """What can be allowed for the session when this call is approved: "pytest, npm run check"."""
    kinds = kinds_of(call)
    return ", ".join(kinds) if 0 < len(kinds) <= MOST_OFFERED else None


def verdict_on(turn: Turn, subject: Subject) -> tuple[Verdict, Grant | None]:
    """The gate's word on a call now, and the grant that allowed it, if one did."""
    return min((_verdict_on(turn, part) for part in subject.parts), key=lambda found: found[0].leniency)


def _verdict_on(turn: Turn, subject: Subject) -> tuple[Verdict, Grant | None]:
    session = turn.session
    head_id = next(iter(_head_of(session.agent_id)), None)
    newer = next(iter(revision_by_id(head_id)), None) if head_id and head_id != turn.revision_id else None
    if newer and turn.revision and (lost := _lost(subject, turn.revision.config, newer.config)):
        subject = replace(subject, always_asks=f"This turn runs on {turn.revision}, and {newer} no longer has {lost}.")
    grant = next(iter(_grants(session.user_id, session.agent_id, subject.source, subject.name)), None)
    granted = grant is not None and grant.scope == subject.scope
    allowed = are_allowed(session.pk, subject.kinds, subject.scope)
    latest = newer.config.permissions if newer else None
    in_replay = session.replay_of_id is not None
    verdict = judge(
        subject, turn.config.permissions, granted=granted, allowed=allowed, latest=latest, in_replay=in_replay
    )
    if grant and not granted and verdict.decision == "ask" and subject.takes_grants:
        reason = f"You always allowed this tool, but its {_difference(grant.scope, subject.scope)} changed since then."
        verdict = replace(verdict, basis=Basis.TOOL_CHANGED, reason=reason)
    return verdict, grant if verdict.basis is Basis.GRANT else None


@prepared
def _head_of(agent_id: UUID) -> QuerySet[Agent, UUID | None]:
    return Agent.objects.filter(pk=agent_id).values_list("head", flat=True)


@prepared
def _grants(user_id: int, agent_id: UUID, source: str, name: str) -> QuerySet[Grant]:
    return Grant.objects.filter(revoked_at=None, user=user_id, agent=agent_id, source=source, tool_name=name)


def _lost(subject: Subject, old: AgentConfig, new: AgentConfig) -> str:
    """What this call would use that has been taken from the agent since. A pinned trigger may be months behind."""
    if subject.source in set(old.apps) - set(new.apps):
        return "this app"
    for each in installed().toolsets:
        names = (*each.tools, *(WRITES if each.key == "files" else ()))
        if each.key in {*old.toolsets} - {*new.toolsets} and subject.source == each.source and subject.name in names:
            return "this tool"
    if subject.source != BUILTIN:
        return ""
    if {old.workspace, *old.sandbox.folders} - {"", new.workspace, *new.sandbox.folders}:
        return "one of its folders"
    if old.sandbox.network and not new.sandbox.network and subject.name == "bash":
        return "the network"
    return "its outside harness" if old.harness not in (NATIVE, new.harness) else ""


def _difference(old: str, new: str) -> str:
    """A scope may name its parts, as in `address=…;description=…`."""
    changed = (part.partition("=")[0] for part in new.split(";") if "=" in part and part not in old.split(";"))
    return " and ".join(changed) or "reach"


def may_have_run(call: ToolCall) -> bool:
    """Whether this is a write that was allowed before the database was put back from a backup."""
    allowed_at = call.decided_at or call.created_at
    return call.effect == Effect.WRITE and DatabaseCopy.objects.filter(restored_at__gt=allowed_at).exists()
