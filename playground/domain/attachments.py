"""Files that come with a message: their limits, and what the model is told of them."""

from typing import TypedDict

FILE_MB = 25
IMAGE_MB = 5
"""A larger image goes to the workspace only, as providers refuse it."""
MOST_FILES = 10
MB = 1024 * 1024
OPAQUE = "application/octet-stream"

_LISTING = "[The user attached these files. Their paths are within the workspace."
_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
}


class Attachment(TypedDict):
    path: str
    """Within the workspace."""
    name: str
    size: int
    media_type: str


def media_type_of(start: bytes) -> str:
    """By a file's first 12 bytes, never by its name: only a real image is shown in a page or sent to a model."""
    if start[:4] == b"RIFF" and start[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), OPAQUE)


def with_listing(message: str, lines: list[str]) -> str:
    listing = "".join(f"\n- {line}" for line in lines)
    return f"{message}\n\n{_LISTING}{listing}]".lstrip("\n")


def without_listing(text: str) -> str:
    return text.partition(_LISTING)[0]
