"""Searches a user's titles, messages, replies, errors, and calls with their results."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Concat

from playground.domain.feature import installed
from playground.domain.matching import Terms
from playground.domain.tools import BUILTIN, PLAYGROUND
from playground.models.calls import ToolCall
from playground.models.events import ErrorEvent
from playground.models.sessions import OWN_ORIGIN, Part, Session, Turn
from playground.queries.rows import NAME_AN_APP, CallRow, rows_of
from playground.queries.sessions import sessions_of
from resolver.commands import may_say

MOST_HITS = 30
ENOUGH = MOST_HITS + 1
MOST_CALLS_READ = 1000
_BATCH = 100
_WORDED_BY_CONTENT = Q(source=PLAYGROUND, tool_name__in=NAME_AN_APP)


@dataclass(frozen=True)
class Hit:
    kind: str
    """title, message, reply, error, call or result."""
    session: Session
    turn_id: UUID | None
    at: datetime
    pieces: list[str]
    status: str = ""
    """Shown beside a call that is worded in the present but is not under way."""
    call_id: UUID | None = None
    sentence: str = ""
    """Of the call that gave a result."""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    is_partial: bool


def search(user: User, query: str) -> Found:
    """Titles first, then the newest hits."""
    terms = Terms.parse(query)
    if not terms.words:
        return Found([], is_partial=False)
    titled = sessions_of(user).filter(_holds("title", terms))[:ENOUGH]
    own = Session.objects.filter(user=user, origin=OWN_ORIGIN, replay_of=None)
    hits, is_cut = _hits(Turn.objects.filter(session__in=own), terms)
    imported: dict[object, Hit] = {}  # A turn can be in two lots.
    for lot in (lot for hook in installed().imported_turns_that_may_match for lot in hook(user, terms)):
        found, is_lot_cut = _hits(Turn.objects.filter(pk__in=lot), terms)
        imported |= {(hit.kind, hit.turn_id, hit.call_id, hit.at, *hit.pieces): hit for hit in found}
        is_cut |= is_lot_cut
        if len(imported) >= ENOUGH:
            break
    hits += imported.values()
    # An automatic title only repeats the first message.
    said = {(hit.session.pk, "".join(hit.pieces)[:40]) for hit in hits if hit.kind == "message"}
    titles = [
        Hit("title", session, None, session.active_at, terms.excerpt(session.title))
        for session in titled
        if (session.pk, session.title[:40]) not in said
    ]
    hits = titles + sorted(hits, key=lambda hit: hit.at, reverse=True)
    return Found(hits[:MOST_HITS], is_partial=len(hits) > MOST_HITS or is_cut)


def _hits(turns: QuerySet[Turn], terms: Terms) -> tuple[list[Hit], bool]:
    """Also whether there were more calls than could be read."""
    asked = turns.filter(_holds("message", terms)).exclude(dropped=Turn.Dropped.REMOVED)
    parts = Part.objects.filter(_holds("text", terms), turn__in=turns, kind=Part.Kind.TEXT, discarded=False)
    calls = calls_that_may_match(ToolCall.objects.filter(turn__in=turns), terms, _text_of)
    candidates = list(calls.order_by("-created_at").values_list("pk", flat=True)[: MOST_CALLS_READ + 1])
    hits = [
        Hit("message", turn.session, turn.pk, turn.created_at, terms.excerpt(turn.message))
        for turn in asked.select_related("session__agent").order_by("-created_at")[:ENOUGH]
    ]
    hits += [
        Hit("reply", part.turn.session, part.turn_id, part.created_at, terms.excerpt(part.text))
        for part in parts.select_related("turn__session__agent").order_by("-created_at")[:ENOUGH]
    ]
    hits += islice(_call_hits(candidates[:MOST_CALLS_READ], terms), ENOUGH)
    worded = {hit.call_id for hit in hits}
    hits += [hit for hit in _result_hits(turns, terms) if hit.call_id not in worded]
    return hits + _error_hits(turns, terms), len(candidates) > MOST_CALLS_READ


def _holds(column: str, terms: Terms) -> Q:
    # SQLite's LIKE ignores case only in ASCII, and its regular expressions are slower.
    lookups = [("icontains", word) if word.isascii() else ("iregex", re.escape(word)) for word in terms.words]
    return Q(*[(f"{column}__{lookup}", value) for lookup, value in lookups])


def _error_hits(turns: QuerySet[Turn], terms: Terms) -> list[Hit]:
    text = Concat(KT("data__headline"), Value("\n"), KT("data__detail"), output_field=TextField())
    errors = ErrorEvent.objects.filter(session__in=turns.values("session")).annotate(text=text)
    errors = errors.filter(_holds("text", terms))
    return [
        Hit("error", error.session, error.turn_id, error.created_at, terms.excerpt(error.text))
        for error in errors.select_related("session__agent").order_by("-created_at")[:ENOUGH]
    ]


def _result_hits(turns: QuerySet[Turn], terms: Terms) -> list[Hit]:
    # The ids come first, or the database would carry every matching output through its sort.
    found = ToolCall.objects.filter(_holds("output", terms), turn__in=turns).order_by("-created_at")
    return [
        _hit("result", row, terms.excerpt(row.call.output), sentence=row.sentence)
        for row in _rows(list(found.values_list("pk", flat=True)[:ENOUGH]))
    ]


def _call_hits(ids: list[UUID], terms: Terms) -> Iterator[Hit]:
    for start in range(0, len(ids), _BATCH):
        for row in _rows(ids[start : start + _BATCH]):
            if terms.match(text := _text_of(row)):
                yield _hit("call", row, terms.excerpt(text))


def _rows(ids: list[UUID]) -> list[CallRow]:
    calls = ToolCall.objects.filter(pk__in=ids).select_related("turn__session__agent")
    return rows_of(calls.defer("images", "preview", "schema", "turn__message").order_by("-created_at"))


def _hit(kind: str, row: CallRow, pieces: list[str], sentence: str = "") -> Hit:
    call = row.call
    return Hit(kind, call.turn.session, call.turn_id, call.created_at, pieces, row.status, call.pk, sentence)


def _text_of(row: CallRow) -> str:
    return " · ".join(filter(None, [row.sentence, row.gist, row.detail, row.words.chip]))


def calls_that_may_match(
    calls: QuerySet[ToolCall], terms: Terms, text_of: Callable[[CallRow], str]
) -> QuerySet[ToolCall]:
    """`text_of` gives the words of a row that count."""
    distinct = calls.values("source", "tool_name", "title", "state").distinct()
    kinds = rows_of(ToolCall(turn=Turn(), **kind) for kind in distinct)
    calls = calls.alias(arguments=Cast("input", TextField()))
    for word in terms.words:
        names = defaultdict(set)
        for row in kinds:
            if word.lower() in text_of(row).lower():
                names[row.call.state].add(row.call.tool_name)
        worded = [Q(state=state, tool_name__in=tools) for state, tools in names.items()]
        worded += [Q(source=BUILTIN, tool_name="bash")] if may_say(word) else []
        given = [Q(arguments__icontains=spelling) for spelling in _spellings_in_json(word)]
        calls = calls.filter(Q(_WORDED_BY_CONTENT, *worded, *given, _connector=Q.OR))
    return calls


def _spellings_in_json(word: str) -> set[str]:
    """SQLite stores JSON with everything beyond ASCII escaped, and PostgreSQL doesn't."""
    cases = {word} if word.isascii() else {word, word.lower(), word.upper(), word.title()}
    return {json.dumps(case, ensure_ascii=escaped)[1:-1] for case in cases for escaped in (True, False)}
