"""A server's result as text and images that a model and a page can take."""

import base64
import binascii
import json
from collections.abc import Callable
from typing import Any

import mcp_types as types
from mcp.client import MCPMessage, SendNext

from playground.domain.attachments import OPAQUE, media_type_of
from playground.domain.messages import Image
from playground.domain.shapes import json_in
from playground.domain.tools import ToolResult

MOST_IMAGES = 8
LARGEST_IMAGE = 3_750_000
"""Bytes. In base64 this is 5 MB, above which Anthropic fails the whole request."""


async def supply_content(message: MCPMessage[Any], call_next: SendNext) -> dict[str, Any]:
    """Middleware. Some servers send structured content alone, and the SDK refuses a result without `content`."""
    result = await call_next(message)
    is_bare = message.method == "tools/call" and "structuredContent" in result and result.get("content") is None
    return result | {"content": []} if is_bare else result


def result_of(result: types.CallToolResult, hide: Callable[[str], str]) -> ToolResult:
    parts = [_part(block) for block in result.content]
    images = [part for part in parts if isinstance(part, Image)]
    texts = [part for part in parts if isinstance(part, str) and part]
    if result.structured_content is not None and not _repeats(result.structured_content, texts):
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    if len(images) > MOST_IMAGES:
        texts.append(f"[{len(images) - MOST_IMAGES} more images left out]")
    if not texts and result.is_error:
        texts.append("The app reported an error, and gave no reason.")
    return ToolResult(hide("\n".join(texts)), is_error=result.is_error, images=tuple(images[:MOST_IMAGES]))


def _part(block: types.ContentBlock) -> str | Image:
    match block:
        case types.TextContent():
            return block.text
        case types.ImageContent():
            return _image(block.data, block.mime_type)
        case types.ResourceLink():
            return f"{block.title or block.name}: {block.uri}"
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"{resource.uri}:\n{resource.text}"
        case types.EmbeddedResource(resource=types.BlobResourceContents() as resource):
            if (resource.mime_type or "").startswith("image/"):
                return _image(resource.blob, resource.mime_type or "")
            return f"[{resource.uri} left out: it is binary ({resource.mime_type or 'type unknown'})]"
    return f"[{block.type} left out: only text and images can be read]"


def _image(data: str, claimed_type: str) -> str | Image:
    """The type comes from the bytes: a provider refuses a mislabelled image, at every later step too."""
    try:
        raw = base64.b64decode(data.rpartition("base64,")[2])
    except (binascii.Error, ValueError):
        return "[image left out: its data is not base64]"
    if (kind := media_type_of(raw)) == OPAQUE:
        return f"[image left out: it is not a PNG, JPEG, GIF or WebP, though sent as {claimed_type[:40]}]"
    if len(raw) > LARGEST_IMAGE:
        return f"[image left out: {len(raw) / 1e6:.1f} MB is more than a model takes]"
    return Image(media_type=kind, data=base64.b64encode(raw).decode())


def _repeats(structure: Any, texts: list[str]) -> bool:
    """Servers are meant to send structured content as text too, and SDKs wrap a plain value in one field."""
    forms = [structure, *structure.values()] if isinstance(structure, dict) and len(structure) == 1 else [structure]
    parsed = [json_in(text, otherwise=text) for text in texts]
    return bool(texts) and any(form in (texts, parsed) or form in texts or form in parsed for form in forms)
