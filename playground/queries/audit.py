"""Every decision on a call and every grant: who, when, which tool and why."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from playground.domain.feature import installed
from playground.domain.gate import Basis
from playground.domain.masking import Masker
from playground.domain.matching import Terms
from playground.domain.states import DECISIONS, EventKind
from playground.models.calls import Allowance, Grant, KeptDecision, ToolCall
from playground.models.events import ToolEvent
from playground.queries.rows import CallRow, labelled, masked_rows
from playground.queries.search import calls_that_may_match
from playground.queries.secrets import masker
from resolver import Description

T = TypeVar("T", Grant, KeptDecision)

OUTCOMES = {"allowed": "Allowed", "denied": "Denied", "unasked": "Ran unasked"}
OUTCOMES |= {"granted": "Grant given", "revoked": "Grant revoked", "undone": "Undone or redone"}
BASES = {Basis.USER: "A person", Basis.GRANT: "A grant", Basis.RULE: "A rule", Basis.MODE: "The mode"}
BASES |= {Basis.QUESTION: "Being a question", Basis.UNASKED: "Nobody"}
BASES |= {Basis.ALLOWANCE: "An allowance", Basis.READ_ONLY: "Only reading", Basis.REPLAY: "Being a replay"}
_RAN = Q(kind__in=(EventKind.CALL_APPROVED, EventKind.CALL_DEFERRED))
_DENIED = Q(kind=EventKind.CALL_DENIED)
_UNASKED = Q(data__basis=Basis.UNASKED)
_ASKED = ~_UNASKED | Q(data__basis__isnull=True)
_CHOSEN = {"": Q(kind__in=DECISIONS), "allowed": _RAN & _ASKED, "denied": _DENIED, "unasked": _RAN & _UNASKED}
_BATCH = 200


@dataclass(frozen=True)
class Filters:
    user: User | None
    """None is everyone."""
    outcome: str = ""
    basis: str = ""
    tool: str = ""
    """Words of what the page shows of it: its sentence, its detail or its key."""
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
    mask = masker()
    lines = _decisions(filters, limit, mask) + _kept_decisions(filters, limit)
    if filters.basis in ("", Basis.USER):
        for outcome in [each for each in ("granted", "revoked") if filters.outcome in ("", each)]:
            lines += _grants(filters, outcome, limit) + _allowances(filters, outcome, limit)
    lines += [line for more in installed().audit_lines for line in more(filters, limit)]
    lines.sort(key=lambda line: line.at, reverse=True)
    return [
        replace(line, sentence=mask.text(line.sentence), why=mask.text(line.why), note=mask.text(line.note))
        for line in lines[:limit]
    ]


def _within(filters: Filters, *, owner: str, time: str) -> Q:
    tests = {
        f"{owner}user": filters.user,
        f"{owner}agent": filters.agent,
        f"{time}__gte": filters.since,
        f"{time}__lt": filters.before,
    }
    return Q(**{name: value for name, value in tests.items() if value})


def _chosen(filters: Filters) -> Q:
    return _CHOSEN.get(filters.outcome, Q(pk=None)) & (Q(data__basis=filters.basis) if filters.basis else Q())


def _decisions(filters: Filters, limit: int | None, mask: Masker) -> list[AuditLine]:
    events = ToolEvent.objects.filter(_within(filters, owner="session__", time="created_at"), _chosen(filters))
    if (terms := Terms.parse(filters.tool)).words:
        calls = ToolCall.objects.filter(**{"session__user": filters.user} if filters.user else {})
        events = events.filter(call__in=calls_that_may_match(calls, terms, _text_of))
    ids = list(events.order_by("-created_at").values_list("pk", flat=True)[: None if terms.words else limit])
    batches = (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
    return list(islice((line for batch in batches for line in _matching_lines(batch, terms, mask)), limit))


def _matching_lines(event_ids: list[int], terms: Terms, mask: Masker) -> Iterator[AuditLine]:
    """They are matched once masked, so that the filter can't be used to guess a secret."""
    events = ToolEvent.objects.filter(pk__in=event_ids).select_related("call__turn", "session__user", "session__agent")
    events = events.defer("call__images", "call__output", "call__preview", "call__turn__message")
    found = [(event, event.call) for event in events.order_by("-created_at") if event.call]
    for _, call in found:
        call.output = ""  # a line shows none of it, so it is neither loaded nor masked
    for (event, call), row in zip(found, masked_rows((call for _, call in found), mask), strict=True):
        if terms.match(_text_of(row)):
            outcome, by, why = _told(event)
            who = (event.session.user.username, event.session.agent.name, outcome, by)
            sentence = " · ".join(filter(None, [row.words.running, row.gist]))
            what = (call.tool, sentence, row.detail, why, event.data.get("note", ""))
            yield AuditLine(event.created_at, *who, *what, event.turn_id)


def _text_of(row: CallRow) -> str:
    return f"{_tool_text(row.call.tool, row.words)}\n{row.gist}\n{row.detail}"


def _tool_text(tool: str, words: Description) -> str:
    """The past tense too, as that is how the chat shows it."""
    return f"{words.running}\n{words.done}\n{tool}"


def _of_tool(rows: QuerySet[T], filters: Filters) -> QuerySet[T]:
    """For rows that name a tool and have no input."""
    if not (terms := Terms.parse(filters.tool)).words:
        return rows
    kinds = labelled(rows.model(**kind) for kind in rows.values("source", "tool_name", "title").distinct())
    names = defaultdict(set)
    for kind, words in kinds:
        label = words.grant_label if isinstance(kind, Grant) else ""
        if terms.match(f"{label}\n{_tool_text(kind.tool, words)}"):
            names[kind.source].add(kind.tool_name)
    tools = [Q(source=source, tool_name__in=tools) for source, tools in names.items()]
    return rows.filter(Q(*tools, _connector=Q.OR)) if tools else rows.none()


def _kept_decisions(filters: Filters, limit: int | None) -> list[AuditLine]:
    kept = KeptDecision.objects.filter(_within(filters, owner="", time="created_at"), _chosen(filters))
    latest = _of_tool(kept, filters).select_related("user", "agent").order_by("-created_at")[:limit]
    lines = []
    for decision, words in labelled(latest):
        outcome, by, why = _told(decision)
        who = (decision.user.username, decision.agent.name, outcome, by)
        what = (decision.tool, words.running, "", f"{why} Its session was deleted.", "")
        lines.append(AuditLine(decision.created_at, *who, *what, None))
    return lines


def _told(decision: ToolEvent | KeptDecision) -> tuple[str, str, str]:
    """Its outcome, who decided, and why."""
    data, denied = decision.data, decision.kind == EventKind.CALL_DENIED
    chose = "Denied in person." if denied else "Edited and approved." if data.get("edited") else "Approved in person."
    outcome = "denied" if denied else "unasked" if data.get("basis") == Basis.UNASKED else "allowed"
    return OUTCOMES[outcome], data.get("by", ""), data.get("reason", chose)


def _allowances(filters: Filters, outcome: str, limit: int | None) -> list[AuditLine]:
    given = ("created_at", "Allowance given", "Ticked when approving a call.")
    time, said, why = given if outcome == "granted" else ("revoked_at", "Allowance revoked", "Revoked in person.")
    found = Allowance.objects.filter(_within(filters, owner="", time=time))
    for word in Terms.parse(filters.tool).words:
        found = found.filter(Q(label__icontains=word) | Q(tool_name__icontains=word.removeprefix("builtin:")))
    lines = []
    for each in found.exclude(**{time: None}).select_related("user", "agent").order_by(f"-{time}")[:limit]:
        who = (each.user.username, each.agent.name, said, each.user.username)
        what = (each.tool, f"Allow {each.label} for one session", "", why, "")
        lines.append(AuditLine(getattr(each, time), *who, *what, each.turn_id))
    return lines


def _grants(filters: Filters, outcome: str, limit: int | None) -> list[AuditLine]:
    time = "created_at" if outcome == "granted" else "revoked_at"
    grants = _of_tool(Grant.objects.filter(_within(filters, owner="", time=time)), filters)
    latest = grants.exclude(**{time: None}).select_related("user", "agent", "revoked_by").order_by(f"-{time}")[:limit]
    lines = []
    for grant, words in labelled(latest):
        by, why = (grant.user, "Ticked when approving a call.") if outcome == "granted" else (grant.revoked_by, "")
        who = (grant.user.username, grant.agent.name, OUTCOMES[outcome], by.username if by else "")
        what = (grant.tool, words.grant_label, "", why or grant.revoked_why or "Revoked in person.", "")
        lines.append(AuditLine(getattr(grant, time), *who, *what, grant.turn_id))
    return lines
