"""Reads records. Their formats drift, so a field of the wrong type counts as absent."""

import hashlib
import json
import math
from datetime import UTC, datetime
from typing import Any

from playground.domain.shapes import Json, object_at, objects_at, text_at
from playground.domain.text import storable_json

MOST_REMEMBERED = 500

_decode = json.JSONDecoder(parse_constant=str, parse_float=lambda x: n if math.isfinite(n := float(x)) else x).decode


def parsed(source: str) -> Any:
    """Fit to store, or None for what is not JSON."""
    try:
        value = _decode(source)
        return storable_json(value) if "\\u0000" in source or "\\ud" in source or "\\uD" in source else value
    except (ValueError, RecursionError):
        return None


def is_deeper(value: Any, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(is_deeper(each, levels - 1) for each in inner if isinstance(each, dict | list))


def count(value: Any) -> int:
    return value if isinstance(value, int) and 0 <= value < 2**40 else 0


def amount(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 < value < 2**40 else None


def moment(value: Any) -> datetime | None:
    try:
        found = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    if not 1970 < found.year < 3000:
        return None
    return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)


def blocks(content: Any) -> list[Json]:
    """A message's content, which may be a text, one block or a list of them."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [content] if isinstance(content, dict) else objects_at(content)


def text_in(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in blocks(content) if isinstance(block.get("text"), str))


def images_in(content: Any) -> list[dict[str, str]]:
    """Those that the log holds itself. An address is never fetched."""
    images = []
    for block in objects_at(content):
        source = object_at(block, "source") or block
        media_type, data = text_at(source.get("media_type") or source.get("mimeType")), text_at(source, "data")
        if (address := text_at(block, "image_url")).startswith("data:"):
            media_type, _, data = address.removeprefix("data:").partition(";base64,")
        if data and media_type.startswith("image/"):
            images.append({"media_type": media_type, "data": data})
    return images


def fingerprint(value: Any) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=8).hexdigest()


def remember(memory: Json, key: str, value: Any) -> None:
    """The oldest gives way, so that memory stays flat however long the log is."""
    memory[key] = value
    if len(memory) > MOST_REMEMBERED:
        del memory[next(iter(memory))]
