"""A session's title."""

import re
import textwrap

from playground.domain.errors import Invalid
from playground.domain.text import storable, without_escapes

MOST_CHARS = 200
_LENGTH = 60
_LINK = re.compile(r"\[([^\[\]]+)\]\([^\s()]+\)")


def title_for(message: str) -> str:
    """The first line that says something, without its Markdown."""
    text = _LINK.sub(r"\1", without_escapes(message[:2000]))
    lines = (
        re.sub(r"`+|\*\*", "", line).lstrip("#>*_ \t").rstrip("*_ \t")
        for line in text.splitlines()
        if not _is_fence(line)
    )
    first = next((line for line in lines if line), "")
    short = textwrap.shorten(first, _LENGTH, placeholder="…")
    return f"{first[: _LENGTH - 1]}…" if short == "…" else short


def checked_title(title: str) -> str:
    title = " ".join(storable(without_escapes(title)).split())
    if not title:
        raise Invalid("The title is empty.")
    if len(title) > MOST_CHARS:
        raise Invalid(f"A title can hold at most {MOST_CHARS} characters.")
    return title


def _is_fence(line: str) -> bool:
    return line.lstrip().startswith("```") and line.count("```") == 1
