"""How a notes tool is declared, and the pieces that their schemas share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User

from playground.domain.tools import PLAYGROUND, Effect, ToolSpec

Schema = dict[str, Any]


@dataclass(frozen=True)
class Report:
    summary: str
    """A few words for the row. They come first in the result."""
    result: dict[str, Any]
    link: str = ""
    subject: str = ""
    before: str = ""
    after: str = ""
    """What a write touched, as text that the dock compares."""
    aside: str = ""


@dataclass(frozen=True)
class NoteTool:
    spec: ToolSpec
    work: Callable[..., Report] = field(repr=False)
    """Takes the owner, then the call's arguments by name."""

    def __call__(self, owner: User, arguments: dict[str, Any]) -> Report:
        # JSON Schema lets 40.0 pass for an integer.
        offset = {"offset": int(arguments["offset"])} if "offset" in arguments else {}
        return self.work(owner, **(arguments | offset))


def declare(
    effect: Effect, description: str, required: Schema, optional: Schema | None = None
) -> Callable[[Callable[..., Report]], NoteTool]:
    def wrap(work: Callable[..., Report]) -> NoteTool:
        return NoteTool(ToolSpec(PLAYGROUND, work.__name__, description, record(required, optional), effect), work)

    return wrap


def record(required: Schema, optional: Schema | None = None) -> Schema:
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def string(description: str) -> Schema:
    return {"type": "string", "description": description}


def strings(description: str) -> Schema:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def choice(values: Any, description: str) -> Schema:
    return {"type": "string", "enum": list(values), "description": description}


def skip(things: str) -> Schema:
    return {"type": "integer", "minimum": 0, "maximum": 10**9, "description": f"How many {things} to skip. Default 0."}


PAGE = string("The page's id, or its title if no other page has it.")
PARENT = string("The id or title of the page to put it in. Leave out for the top level.")
DATABASE = string("The database's id, or its title if no other database has it.")
