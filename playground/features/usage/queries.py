"""Adds up a user's turns, with one query each for turns, steps and calls. Rewound turns count: they were paid for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Case, Count, F, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Cast, Concat

from playground.domain.errors import Invalid
from playground.domain.states import CallState, TurnStatus
from playground.features.usage.domain import By, Line, Origin, Sums
from playground.models.agents import Revision
from playground.models.calls import ToolCall
from playground.models.sessions import OWN_ORIGIN, Step, Turn
from playground.queries.rows import labelled

_TURNS = {
    "turns": Count("pk", distinct=True),
    "failed_turns": Count("pk", distinct=True, filter=Q(status=TurnStatus.FAILED)),
}
_CALLS = {
    "calls": Count("*"),
    "failed": Count("state", filter=Q(state=CallState.FAILED) & ~Q(data__has_key="not_made")),
    "denied": Count("state", filter=Q(state=CallState.DENIED)),
}
_STEPS = {
    **{name: Sum(name) for name in ("input_tokens", "cached_tokens", "output_tokens", "cost")},
    "unpriced_steps": Count("input_tokens", filter=Q(cost=None, input_tokens__gt=0)),
}
_TOOL_TURNS = {
    "turns": Count("turn", distinct=True),
    "failed_turns": Count("turn", distinct=True, filter=Q(turn__status=TurnStatus.FAILED)),
}


@dataclass(frozen=True)
class Scope:
    user: User
    since: date | None = None
    until: date | None = None
    """Both days are included."""
    agent: UUID | None = None
    origin: Origin | None = None
    zone: tzinfo = UTC

    def within(self, rows: QuerySet[Any], turn: str = "") -> QuerySet[Any]:
        """`turn` is the way from these rows to their turn."""
        wanted = {
            "session__user": self.user,
            "started_at__isnull": False,
            "started_at__gte": self.since and self._midnight(self.since),
            "started_at__lt": self.until and self._midnight(self.until) + timedelta(days=1),
            "session__agent": self.agent,
        }
        origin = Case(
            When(**{f"{turn}session__replay_of__isnull": False}, then=Value("replay")),
            When(**{f"{turn}session__origin": OWN_ORIGIN}, then=Value("playground")),
            default=Value("imported"),
        )
        rows = rows.filter(**{turn + name: value for name, value in wanted.items() if value is not None})
        rows = rows.annotate(origin=origin)
        return rows.filter(origin=self.origin) if self.origin else rows

    def _midnight(self, day: date) -> datetime:
        day = min(max(day, date(1970, 1, 1)), date(9000, 1, 1))  # The calendar's very ends have no time in UTC.
        return datetime.combine(day, time(), self.zone)


def usage_by(scope: Scope, by: By) -> list[Line]:
    """Days come newest first, and anything else busiest first."""
    turns = scope.within(Turn.objects.all())
    steps, calls = scope.within(Step.objects.all(), "turn__"), scope.within(ToolCall.objects.all(), "turn__")
    groups: Sequence[tuple[QuerySet[Any], Any, dict[str, Any]]]
    if by == "tool":  # Tokens belong to steps, and no share of them to any one tool.
        groups = [(calls, _identity(), _CALLS | _TOOL_TURNS)]
    elif by == "model":
        groups = [(turns, F("steps__model"), _TURNS), (steps, F("model"), _STEPS), (calls, F("step__model"), _CALLS)]
    else:
        groups = [(turns, _of_turn(by), _TURNS), (steps, _of_turn(by, "turn__"), _STEPS)]
        groups += [(calls, _of_turn(by, "turn__"), _CALLS)]
    lines: dict[str, Line] = {}
    for rows, group, sums in groups:
        named = {f"sum_{name}": each for name, each in sums.items()}
        for value, origin, *amounts in rows.values_list(group, "origin").annotate(**named).order_by():
            # SQLite finds a local date by calling Python for each row, so days are made here, once for each turn.
            key = str(value.astimezone(scope.zone).date() if by == "day" else value or "")
            line = lines.get(key) or lines.setdefault(key, Line(key, key))
            part = line.origins.get(origin) or line.origins.setdefault(origin, Sums())
            part.add(dict(zip(sums, amounts, strict=True)))
    if by == "day":
        return sorted(lines.values(), key=lambda line: line.key, reverse=True)
    _label(scope.user, by, list(lines.values()))
    return sorted(lines.values(), key=lambda line: (-line.sums.calls, -line.sums.turns, line.label))


def turns_behind(scope: Scope, by: By, key: str) -> QuerySet[Turn]:
    turns: QuerySet[Turn] = scope.within(Turn.objects.all())
    try:
        if by == "day":
            day = date.fromisoformat(key)
            turns = Scope(scope.user, day, day, zone=scope.zone).within(turns)
        elif by == "agent":
            turns = turns.filter(session__agent=UUID(key))
        elif by == "revision":
            agent, version = key.split(":")
            turns = turns.filter(session__agent=UUID(agent), draft__isnull=version != "draft")
            turns = turns if version == "draft" else turns.filter(revision__number=int(version))
        elif by == "model":
            steps = Step.objects.filter(turn__session__user=scope.user, model=key).values("turn")
            turns = turns.filter(pk__in=steps) if key else turns.filter(steps=None)
        else:
            calls = ToolCall.objects.filter(session__user=scope.user).alias(identity=_identity())
            turns = turns.filter(pk__in=calls.filter(identity=key).values("turn"))
    except ValueError:
        raise Invalid(f"key: {key[:100]!r} names no {by}.") from None
    return turns.select_related("session__agent").order_by("-started_at", "pk")


def _of_turn(by: By, turn: str = "") -> Any:
    if by != "revision":
        return F(turn + ("started_at" if by == "day" else "session__agent"))
    revision, agent = (Cast(turn + name, TextField()) for name in ("revision", "session__agent"))
    return Case(When(**{f"{turn}draft__isnull": True}, then=revision), default=agent)


def _identity() -> Case:
    return Case(
        When(source="", then="tool_name"), default=Concat("source", Value(":"), "tool_name", output_field=TextField())
    )


def _label(user: User, by: By, lines: list[Line]) -> None:
    if by == "tool":
        parts = (line.key.partition(":") if ":" in line.key else ("", "", line.key) for line in lines)
        tools = labelled(ToolCall(source=source, tool_name=name) for source, _, name in parts)
        for line, (_, words) in zip(lines, tools, strict=True):
            line.label = words.running
    elif by == "model":
        for line in lines:
            line.label = line.key or "No model"
    else:
        known = {}
        revisions = Revision.objects.filter(agent__user=user).values_list("pk", "number", "agent", "agent__name")
        for revision, number, agent, name in revisions:
            known[revision] = f"{agent}:{number}", f"{name} v{number}"
            known[agent] = (str(agent), name) if by == "agent" else (f"{agent}:draft", f"{name}, unsaved setups")
        for line in lines:
            line.key, line.label = known[UUID(line.key)] if line.key else ("", "No revision")
