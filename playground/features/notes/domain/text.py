"""Text as notes store, compare and quote it."""

import unicodedata

from playground.domain.errors import Invalid
from playground.domain.text import storable, with_line_feeds

TITLE_LIMIT = 200
NAME_LIMIT = 80

# Control characters become their pictures: PostgreSQL refuses NUL, and nothing should hide in a note.
PICTURES = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"}


def clean(text: str) -> str:
    return storable(with_line_feeds(text.removeprefix("\ufeff")).translate(PICTURES))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def label(text: str, what: str, limit: int = NAME_LIMIT) -> str:
    """A title or a name: one line, neither empty nor too long."""
    line = one_line(text)
    if not line:
        raise Invalid(f"{what} can't be empty.")
    if len(line) > limit:
        raise Invalid(f"{what} can have at most {limit} characters; this one has {len(line):,}.")
    return line


def fold(text: str) -> str:
    """The form in which two names are the same name."""
    return unicodedata.normalize("NFC", one_line(text).casefold())


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quoted(value: object) -> str:
    return f"“{clip(one_line(str(value)), NAME_LIMIT)}”"
