"""Every decision on a call and every grant: who, when, which tool and why."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Concat

from playground.domain.events import EventKind
from playground.domain.gate import Basis
from playground.models.audit import KeptDecision
from playground.models.calls import Grant
from playground.models.events import Event
from playground.queries.rows import labelled, masked_rows
from playground.queries.secrets import masker

OUTCOMES = {"allowed": "Allowed", "denied": "Denied", "granted": "Grant given", "revoked": "Grant revoked"}
BASES = {Basis.USER: "A person", Basis.GRANT: "A grant", Basis.RULE: "A rule", Basis.MODE: "The mode"}
BASES |= {Basis.QUESTION: "Being a question", Basis.UNASKED: "Nobody"}
_KINDS = {"allowed": (EventKind.CALL_APPROVED, EventKind.CALL_DEFERRED), "denied": (EventKind.CALL_DENIED,)}


@dataclass(frozen=True)
class Filters:
    user: User | None
    """None is everyone."""
    outcome: str = ""
    basis: str = ""
    tool: str = ""
    agent: UUID | None = None
    since: datetime | None = None
    before: datetime | None = None


@dataclass(frozen=True)
class AuditLine:
    at: datetime
    user: str
    agent: str
    outcome: str
    by: str
    tool: str
    sentence: str
    detail: str
    why: str
    note: str
    turn_id: UUID | None


def audit_lines(filters: Filters, limit: int | None) -> list[AuditLine]:
    """Newest first."""
    lines = _decisions(filters, limit) + _kept_decisions(filters, limit)
    if filters.basis in ("", Basis.USER):
        lines += [line for outcome in ("granted", "revoked") for line in _grants(filters, outcome, limit)]
    return sorted(lines, key=lambda line: line.at, reverse=True)[:limit]


def _within(filters: Filters, *, owner: str, named: str, time: str) -> Q:
    tests = {
        f"{owner}user": filters.user,
        f"{owner}agent": filters.agent,
        f"{named}__icontains": filters.tool,
        f"{time}__gte": filters.since,
        f"{time}__lt": filters.before,
    }
    return Q(**{name: value for name, value in tests.items() if value})


def _identity(prefix: str) -> Concat:
    return Concat(f"{prefix}source", Value(":"), f"{prefix}tool_name", output_field=TextField())


def _chosen(filters: Filters) -> Q:
    kinds = [kind for outcome, kinds in _KINDS.items() if filters.outcome in ("", outcome) for kind in kinds]
    return Q(kind__in=kinds) & (Q(data__basis=filters.basis) if filters.basis else Q())


def _decisions(filters: Filters, limit: int | None) -> list[AuditLine]:
    events: QuerySet[Event] = Event.objects.alias(identity=_identity("call__"))
    events = events.filter(_within(filters, owner="session__", named="identity", time="created_at"), _chosen(filters))
    events = events.select_related("call__turn", "session__user", "session__agent").defer(
        "call__images", "call__output"
    )
    found = [(event, event.call) for event in events.order_by("-created_at")[:limit] if event.call]
    for _, call in found:
        call.output = ""  # a line shows none of it, so it is neither loaded nor masked
    lines = []
    for (event, call), row in zip(found, masked_rows((call for _, call in found), masker()), strict=True):
        outcome, by, why = _told(event)
        who = (event.session.user.username, event.session.agent.name, outcome, by)
        what = (call.tool, row.words.running, row.detail, why, event.data.get("note", ""))
        lines.append(AuditLine(event.created_at, *who, *what, event.turn_id))
    return lines


def _kept_decisions(filters: Filters, limit: int | None) -> list[AuditLine]:
    kept = KeptDecision.objects.alias(identity=_identity(""))
    kept = kept.filter(_within(filters, owner="", named="identity", time="created_at"), _chosen(filters))
    lines = []
    for decision, words in labelled(kept.select_related("user", "agent").order_by("-created_at")[:limit]):
        outcome, by, why = _told(decision)
        who = (decision.user.username, decision.agent.name, outcome, by)
        what = (decision.tool, words.running, "", f"{why} Its session was deleted.", "")
        lines.append(AuditLine(decision.created_at, *who, *what, None))
    return lines


def _told(decision: Event | KeptDecision) -> tuple[str, str, str]:
    """Its outcome, who decided, and why."""
    data, denied = decision.data, decision.kind == EventKind.CALL_DENIED
    chose = "Denied in person." if denied else "Edited and approved." if data.get("edited") else "Approved in person."
    outcome = "Ran unasked" if data.get("basis") == Basis.UNASKED else OUTCOMES["denied" if denied else "allowed"]
    return outcome, data.get("by", ""), data.get("reason", chose)


def _grants(filters: Filters, outcome: str, limit: int | None) -> list[AuditLine]:
    if filters.outcome not in ("", outcome):
        return []
    time = "created_at" if outcome == "granted" else "revoked_at"
    grants = Grant.objects.alias(identity=_identity("")).filter(_within(filters, owner="", named="identity", time=time))
    latest = grants.exclude(**{time: None}).select_related("user", "agent", "revoked_by").order_by(f"-{time}")[:limit]
    lines = []
    for grant, words in labelled(latest):
        by, why = (grant.user, "Ticked when approving a call.") if outcome == "granted" else (grant.revoked_by, "")
        who = (grant.user.username, grant.agent.name, OUTCOMES[outcome], by.username if by else "")
        what = (grant.tool, words.grant_label, "", why or grant.revoked_why or "Revoked in person.", "")
        lines.append(AuditLine(getattr(grant, time), *who, *what, grant.turn_id))
    return lines
