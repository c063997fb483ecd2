"""Results are JSON. A row shows `summary`, and a list that is cut says so, with its total and the way on."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet

from playground.domain.tools import ToolResult, integer
from playground.toolsets.tool import Arguments

M = TypeVar("M", bound=Model)

PAGE = 20
PART_CHARS = 15_000
OFFSET = {"offset": integer("How many to skip.", minimum=0, maximum=10**9)}
PAGED = f"Gives {PAGE} at a time, with the total; pass offset for the rest."


def result(summary: str = "", *, link: str = "", **fields: Any) -> ToolResult:
    told = ({"summary": summary} if summary else {}) | fields
    return ToolResult(json.dumps(told, ensure_ascii=False, default=_plain), link=link)


def listing(
    rows: QuerySet[M], arguments: Arguments, show: Callable[[list[M]], Sequence[Any]], nouns: tuple[str, str]
) -> ToolResult:
    offset, total = int(arguments.get("offset", 0)), rows.count()
    items = show(list(rows[offset : offset + PAGE]))
    summary = f"{total:,} {nouns[total != 1]}"
    fields: dict[str, Any] = {"total": total, nouns[1]: items}
    return result(summary, **fields, **more(offset, len(items), total))


def more(offset: int, shown: int, total: int, noun: str = "") -> dict[str, Any]:
    end = offset + shown
    if end >= total:
        return {}
    return {"more": f"These are {noun + ' ' if noun else ''}{offset + 1} to {end} of {total}. Go on with offset={end}."}


def part_of(whole: str, arguments: Arguments) -> dict[str, Any]:
    offset = int(arguments.get("offset", 0))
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
