"""What a tool declares, shows before it runs, and gives back, and the JSON Schema in which ours declare it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from playground.domain.messages import Image

BUILTIN = "builtin"
PLAYGROUND = "playground"
WRITES = ("delete_file", "edit", "write", "move_file")
"""The built-in tools that change files, an outside harness's among them."""
Schema = dict[str, Any]
RESERVED_SLUGS = frozenset({"builtin", "playground", "agenta-tools", "agenta_tools"})
SLUG_LENGTH = 40


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    QUESTION = "question"


@dataclass(frozen=True)
class ToolSpec:
    source: str
    """`builtin`, `playground` or an app's slug."""
    name: str
    """The exact name within its source."""
    description: str
    schema: dict[str, Any]
    effect: Effect = Effect.WRITE
    alias: str = ""
    """The name that the model sees, where it can't be `name`."""
    title: str = ""
    """The tool's own title, where the resolver may trust it."""

    @property
    def identity(self) -> str:
        return f"{self.source}:{self.name}"

    @property
    def model_name(self) -> str:
        return self.alias or self.name


@dataclass(frozen=True)
class Preview:
    """What the dock shows beside the call's whole input. It is stored when the call is gated."""

    command: str = ""
    diff: str = ""
    """A unified diff."""
    subject: str = ""
    """What is changed: a path, a page's title."""
    note: str = ""
    """A calm aside, such as "in the sandbox"."""
    warning: str = ""
    """Something that the user must not miss."""
    marks: Sequence[str] = ()
    """Fingerprints of the change. Two previews that share one are of the same change."""
    replaces_unseen: bool = False
    """It would replace text that the model has not seen."""
    diff_omits_input: bool = False
    """The diff is not of what the arguments ask for, so the dock must not fold those away."""


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool = False
    unknown: bool = False
    """It was sent, and may or may not have had its effect."""
    images: tuple[Image, ...] = ()
    link: str = ""
    """A path on this site that the row links to."""
    data: dict[str, Any] = field(default_factory=dict)
    """Stored on the call for our own later use; the model never sees it."""


class ToolError(Exception):
    """A mishap that the tool foresaw. The message says what went wrong and how to recover."""


@dataclass(frozen=True)
class Question:
    """A card for the user, drawn by `templates/questions/_<kind>.html`. Returned by a tool, it waits as rows."""

    kind: str
    data: dict[str, Any]
    asked_by: str = ""
    """The name of the third party that asks. Blank for our own tools."""


@dataclass(frozen=True)
class LateResult:
    """Returned by a tool whose result comes later, from `give_late_result`. The turn waits as rows meanwhile."""

    seconds: float
    timeout_text: str
    """The call's error result, if none has come in time."""
    link: str = ""


Outcome = ToolResult | Question | LateResult


def record(required: Schema, optional: Schema | None = None, *, closed: bool = False) -> Schema:
    schema = {"type": "object", "properties": required | (optional or {}), "required": list(required)}
    return schema | ({"additionalProperties": False} if closed else {})


def string(description: str = "", **limits: Any) -> Schema:
    return _typed("string", description, limits)


def choice(values: Iterable[str], description: str = "") -> Schema:
    return string(description, enum=list(values))


def integer(description: str = "", **limits: int) -> Schema:
    return _typed("integer", description, limits)


def flag(description: str = "") -> Schema:
    return _typed("boolean", description, {})


def array(items: Schema, description: str = "", **limits: int) -> Schema:
    return _typed("array", description, {"items": items, **limits})


def _typed(kind: str, description: str, limits: Schema) -> Schema:
    """`limits` are JSON Schema's keywords."""
    return {"type": kind, **limits} | ({"description": description} if description else {})


def slug_of(name: str) -> str:
    """An app's short name, which is the source in its tools' keys. Blank if `name` has no Latin letter or digit."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    joined = re.sub(r"[^a-z0-9]+", lambda gap: "_" if gap[0] == "_" else "-", plain)
    return joined.strip("-_")[:SLUG_LENGTH].strip("-_")
