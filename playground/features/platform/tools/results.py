"""Results are JSON. A row shows `summary`, and a list that is cut says so, with its total and the way on."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet

from playground.domain.text import counted
from playground.domain.tools import ToolResult, integer

M = TypeVar("M", bound=Model)

PAGE = 20
PART_CHARS = 15_000
OFFSET = {"offset": integer("How many to skip.", minimum=0, maximum=10**9)}
PAGED = f"Gives {PAGE} at a time, with the total; pass offset for the rest."


def result(summary: str = "", *, link: str = "", **fields: Any) -> ToolResult:
    told = ({"summary": summary} if summary else {}) | fields
    return ToolResult(json.dumps(told, ensure_ascii=False, default=_plain), link=link)


def listing(rows: QuerySet[M], offset: int, show: Callable[[list[M]], list[Any]], one: str, many: str) -> ToolResult:
    total, items = rows.count(), show(list(rows[offset : offset + PAGE]))
    fields: dict[str, Any] = {"total": total, many: items}
    return result(counted(total, one, many), **fields, **more(offset, len(items), total))


def more(offset: int, shown: int, total: int, noun: str = "") -> dict[str, Any]:
    end = offset + shown
    if end >= total:
        return {}
    return {"more": f"These are {noun + ' ' if noun else ''}{offset + 1} to {end} of {total}. Go on with offset={end}."}


def part_of(whole: str, offset: int) -> dict[str, Any]:
    part = whole[offset : offset + PART_CHARS]
    return {"text": part} | more(offset, len(part), len(whole), "characters")


def id_in(text: str) -> list[UUID]:
    """For `pk__in`, so that text which is no id finds nothing."""
    try:
        return [UUID(text.strip())]
    except ValueError:
        return []


def _plain(value: object) -> str:
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else str(value)
