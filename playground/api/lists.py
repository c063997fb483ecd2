"""Lists are `{"items": [...], "next": cursor or null}`, newest first."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar
from uuid import UUID

from django.db.models import Q, QuerySet
from pydantic import BaseModel, Field

from playground.domain.errors import Invalid
from playground.models.base import Row

Item = TypeVar("Item")
Stored = TypeVar("Stored", bound=Row)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None


class Paging(BaseModel):
    cursor: str = Field("", description="The `next` of the page before.")
    limit: int = Field(100, ge=1, le=500)


def page_of(rows: QuerySet[Stored], paging: Paging, show: Callable[[Stored], Item]) -> Page[Item]:
    """The cursor names a place in the order, so rows added or deleted meanwhile shift nothing."""
    if paging.cursor:
        time, row_id = _place(paging.cursor)
        rows = rows.filter(Q(created_at__lt=time) | Q(created_at=time, pk__lt=row_id))
    found = list(rows.order_by("-created_at", "-pk")[: paging.limit + 1])
    shown = found[: paging.limit]
    cursor = f"{(shown[-1].created_at - EPOCH) // MICROSECOND}_{shown[-1].pk.hex}" if found[paging.limit :] else None
    return Page(items=[show(row) for row in shown], next=cursor)


def _place(cursor: str) -> tuple[datetime, UUID]:
    try:
        time, row_id = cursor.split("_")
        return EPOCH + int(time) * MICROSECOND, UUID(row_id)
    except (ValueError, OverflowError):
        raise Invalid("cursor: pass the `next` of an earlier page, unchanged.") from None
