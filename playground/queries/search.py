"""Searches a user's titles, messages, replies and sentences."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from playground.domain.matching import Terms
from playground.domain.tools import PLAYGROUND
from playground.models.calls import ToolCall
from playground.models.sessions import Session, Turn
from playground.models.steps import Part
from playground.queries.rows import CallRow, rows_of
from playground.queries.sessions import sessions_of

MOST_HITS = 30
MOST_CALLS_READ = 1000
_BATCH = 100
_WORDED_BY_CONTENT = Q(source=PLAYGROUND, tool_name__in=("request_connection", "discover_tools"))


@dataclass(frozen=True)
class Hit:
    kind: str
    """title, message, reply or call."""
    session: Session
    turn_id: UUID | None
    at: datetime
    pieces: list[str]
    status: str = ""
    """Shown beside a call that is worded in the present but is not under way."""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    is_partial: bool


def search(user: User, query: str) -> Found:
    """Titles first, then the newest hits."""
    terms = Terms.parse(query)
    if not terms.words:
        return Found([], is_partial=False)
    enough = MOST_HITS + 1
    titled = sessions_of(user).filter(_holds("title", terms))[:enough]
    turns = Turn.objects.filter(_holds("message", terms), session__user=user).exclude(dropped=Turn.Dropped.REMOVED)
    parts = Part.objects.filter(_holds("text", terms), turn__session__user=user, kind=Part.Kind.TEXT, discarded=False)
    candidates = _candidate_calls(user, terms)
    hits = [
        Hit("message", turn.session, turn.pk, turn.created_at, terms.excerpt(turn.message))
        for turn in turns.select_related("session__agent").order_by("-created_at")[:enough]
    ]
    hits += [
        Hit("reply", part.turn.session, part.turn_id, part.created_at, terms.excerpt(part.text))
        for part in parts.select_related("turn__session__agent").order_by("-created_at")[:enough]
    ]
    hits += islice(_call_hits(candidates[:MOST_CALLS_READ], terms), enough)
    # An automatic title only repeats the first message.
    said = {(hit.session.pk, "".join(hit.pieces)[:40]) for hit in hits if hit.kind == "message"}
    titles = [
        Hit("title", session, None, session.active_at, terms.excerpt(session.title))
        for session in titled
        if (session.pk, session.title[:40]) not in said
    ]
    hits = titles + sorted(hits, key=lambda hit: hit.at, reverse=True)
    return Found(hits[:MOST_HITS], is_partial=len(hits) > MOST_HITS or len(candidates) > MOST_CALLS_READ)


def _holds(column: str, terms: Terms) -> Q:
    # SQLite's LIKE ignores case only in ASCII, and its regular expressions are slower.
    lookups = [("icontains", word) if word.isascii() else ("iregex", re.escape(word)) for word in terms.words]
    return Q(*[(f"{column}__{lookup}", value) for lookup, value in lookups])


def _candidate_calls(user: User, terms: Terms) -> list[UUID]:
    """The calls that may match, newest first.

    Sentences are not stored, and deriving one for every call would be slow. But all calls of one tool in one state
    share theirs, and the detail comes from the input. So each word must be in the shared sentence or in the input.
    """
    calls = ToolCall.objects.filter(session__user=user)
    kinds = _kinds(calls)
    calls = calls.alias(arguments=Cast("input", TextField()))
    for word in terms.words:
        names = defaultdict(set)
        for row in kinds:
            if word.lower() in _text_of(row).lower():
                names[row.call.state].add(row.call.tool_name)
        worded = [Q(state=state, tool_name__in=tools) for state, tools in names.items()]
        # SQLite stores JSON with everything beyond ASCII escaped, and PostgreSQL doesn't.
        cases = {word, word.lower(), word.upper(), word.title()}
        spellings = {json.dumps(case, ensure_ascii=escaped)[1:-1] for case in cases for escaped in (True, False)}
        given = [
            Q(arguments__icontains=spelling) for spelling in ({json.dumps(word)[1:-1]} if word.isascii() else spellings)
        ]
        calls = calls.filter(Q(_WORDED_BY_CONTENT, *worded, *given, _connector=Q.OR))
    return list(calls.order_by("-created_at").values_list("pk", flat=True)[: MOST_CALLS_READ + 1])


def _kinds(calls: QuerySet[ToolCall]) -> list[CallRow]:
    distinct = calls.values("source", "tool_name", "title", "state").distinct()
    return rows_of(ToolCall(turn=Turn(), **kind) for kind in distinct)


def _call_hits(ids: list[UUID], terms: Terms) -> Iterator[Hit]:
    for start in range(0, len(ids), _BATCH):
        calls = ToolCall.objects.filter(pk__in=ids[start : start + _BATCH]).select_related("turn__session__agent")
        for row in rows_of(calls.defer("images", "preview", "schema", "turn__message").order_by("-created_at")):
            if terms.match(text := _text_of(row)):
                yield Hit(
                    "call",
                    row.call.turn.session,
                    row.call.turn_id,
                    row.call.created_at,
                    terms.excerpt(text),
                    row.status,
                )


def _text_of(row: CallRow) -> str:
    return " · ".join(filter(None, [row.sentence, row.detail, row.words.chip]))
