"""Turns a tool call into a plain sentence. No Django, and no I/O."""

from resolver.description import Description, command_of, describe, describe_tool
from resolver.identity import app_of
from resolver.reading.clauses import says_it_writes
from resolver.spelling import spell_slug, without_filler
from resolver.text import make_visible, strip_fence

__all__ = [
    "Description",
    "app_of",
    "command_of",
    "describe",
    "describe_tool",
    "make_visible",
    "says_it_writes",
    "spell_slug",
    "strip_fence",
    "without_filler",
]
