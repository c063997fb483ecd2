"""What every route shares: the token check, strict bodies, and paged lists."""

import json
import math
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic import BaseModel, ConfigDict, Field

from playground.actions.accounts import use_token
from playground.domain.errors import Invalid
from playground.domain.text import UNSTORABLE
from playground.models.base import Row

DEEPEST = 64
Item = TypeVar("Item")
Stored = TypeVar("Stored", bound=Row)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)


class ApiRequest(HttpRequest):
    user: User


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := use_token(token.strip()):
            request.user = user
        return user


class Body(BaseModel):
    """A misspelt field is an error, and "false" is not taken for true."""

    model_config = ConfigDict(extra="forbid", strict=True)


class BodyParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        try:
            body = json.loads(request.body)
        except RecursionError:
            raise Invalid(f"The body is nested more than {DEEPEST} levels deep.") from None
        except ValueError as error:
            raise Invalid(f"The body is not valid JSON: {error}") from None
        if not isinstance(body, dict):
            raise Invalid("The body must be a JSON object.")
        _check(body, depth=1)
        return body


def _check(value: object, depth: int) -> None:
    if isinstance(value, str) and (found := UNSTORABLE.search(value)):
        raise Invalid(f"Text can't hold the character U+{ord(found[0]):04X}.")
    if isinstance(value, float) and not math.isfinite(value):
        raise Invalid("Numbers must be finite.")
    if isinstance(value, dict | list):
        if depth > DEEPEST:
            raise Invalid(f"The body is nested more than {DEEPEST} levels deep.")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(item, depth + 1)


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
