"""How much a result holds. One that is cut gives the total, and the call that gets the rest."""

import json
from typing import Any

from playground.domain.errors import Invalid
from playground.features.notes.domain.text import call, clip

SEARCH_CAP = 5
LIST_CAP = 40
OUTLINE_CAP = 100
TEXT_CAP = 20_000


def extent(things: str, offset: int, shown: int, total: int, tool: str, /, **arguments: Any) -> dict[str, Any]:
    if offset and offset >= total:
        raise Invalid(f"The offset {offset:,} is past the end: the total is {total:,}. Use an offset below that.")
    end = offset + shown
    if shown == total:
        return {"total": total}
    rest = f"For the next, call {call(tool, **arguments, offset=end)}." if end < total else "That is the end."
    return {"total": total, "showing": f"{things} {offset + 1:,} to {end:,} of {total:,}. {rest}"}


def window(text: str, offset: int, tool: str, /, **arguments: Any) -> tuple[str, dict[str, Any]]:
    """The next stretch of a long text, ending with a line if one ends near the cap."""
    part = text[offset : offset + TEXT_CAP]
    if offset + TEXT_CAP < len(text):
        part = part[: part.rfind("\n", TEXT_CAP * 9 // 10) + 1 or None]
    return part, extent("Characters", offset, len(part), len(text), tool, **arguments)


def size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def abridged(values: dict[str, Any], budget: int) -> dict[str, Any]:
    """As much of a row as fits: long values are clipped, and then the last ones are left out."""
    if size(values) <= budget:
        return values
    kept: dict[str, Any] = {}
    for name, value in values.items():
        short = value if size(value) <= 120 else clip(value if isinstance(value, str) else ", ".join(value), 100)
        if size(kept | {name: short}) > budget:
            break
        kept[name] = short
    return kept
