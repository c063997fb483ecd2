"""How notes are named and quoted: their text, ids that say what they name, and refusals with a hint.

The hint is the call that has the answer. People see a refusal's message, and a model its hint too. An id used in the
wrong place gets a precise one.
"""

import re
import secrets
import unicodedata
from typing import Any

from playground.domain.errors import Invalid, NotFound, Refusal
from playground.domain.text import storable, with_line_feeds

TITLE_LIMIT = 200
NAME_LIMIT = 80

# Control characters become their pictures: PostgreSQL refuses NUL, and nothing should hide in a note.
PICTURES = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"}
PREFIXES = {
    "page": "page",
    "database": "db",
    "block": "block",
    "property": "prop",
    "option": "opt",
    "row": "row",
    "view": "view",
}
ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
LENGTH = 12
ID_SHAPES = {kind: re.compile(rf"{prefix}_[{ALPHABET}]{{{LENGTH}}}") for kind, prefix in PREFIXES.items()}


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


def new_id(kind: str) -> str:
    return f"{PREFIXES[kind]}_{''.join(secrets.choice(ALPHABET) for _ in range(LENGTH))}"


def kind_of(reference: str) -> str:
    """What this is the id of, or "" if it is no id."""
    return next((kind for kind, shape in ID_SHAPES.items() if shape.fullmatch(reference)), "")


class Hinted(Refusal):
    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class Unfit(Hinted, Invalid):
    pass


class Missing(Hinted, NotFound):
    pass


class Trashed(Hinted, NotFound):
    """`restored_with` is the id of the item in the trash that brings it back."""

    def __init__(self, what: str, restored_with: str) -> None:
        hint = "No tool can restore it: ask the user to, from the trash in Notes."
        super().__init__(f"{what} is in the trash.", hint)
        self.restored_with = restored_with


def explained(refusal: Refusal) -> str:
    return f"{refusal} {refusal.hint}".strip() if isinstance(refusal, Hinted) else str(refusal)


def call(tool: str, **arguments: Any) -> str:
    """A call that a model can copy."""
    return f"{tool}({', '.join(f'{name}={value!r}' for name, value in arguments.items() if value is not None)})"
