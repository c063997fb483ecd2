"""What steps have used and cost, and how full a session's context is."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, Q, QuerySet, Sum

from playground.domain.states import EventKind
from playground.models.events import Event
from playground.models.prepared import prepared
from playground.models.sessions import Session, Step
from playground.queries.history import replies_in

SUMS = {
    "read": Sum("input_tokens", default=0),
    "cached": Sum("cached_tokens", default=0),
    "written": Sum("output_tokens", default=0),
    "paid": Sum("cost"),
    "unpriced": Count("pk", filter=Q(cost=None, input_tokens__gt=0)),
}
"""In the order of `Usage`'s fields."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """Of the steps whose price is known."""
    unpriced_steps: int = 0


@dataclass(frozen=True)
class Meter:
    usage: Usage
    """Rewound turns count: they were paid for."""
    tokens: int
    window: int | None

    @property
    def percent(self) -> int | None:
        return min(100, max(1, round(100 * self.tokens / self.window))) if self.tokens and self.window else None

    @property
    def short_tokens(self) -> str:
        return f"{self.tokens / 1000:.0f}k" if self.tokens >= 1000 else str(self.tokens)


def meter_of(session: Session) -> Meter:
    sums = Step.objects.filter(turn__session=session).aggregate(**SUMS)
    return Meter(Usage(*(sums[name] for name in SUMS)), *next(iter(_context(session.pk)), (0, None)))


@prepared
def _context(session_id: UUID) -> QuerySet[Step, tuple[int, int | None]]:
    return replies_in(session_id).filter(turn__dropped="").values_list("context_tokens", "context_window")[:1]


@prepared
def meter_version(session_id: UUID) -> QuerySet[Event, int]:
    """It reads the log from its end, where the meter itself reads every step."""
    moves = Event.objects.filter(session=session_id, kind__in=(EventKind.STEP_ENDED, EventKind.TURN_DROPPED))
    return moves.order_by("-seq").values_list("seq", flat=True)[:1]
