"""A tool that is named after a command reads as that command: "Ran git status"."""

from resolver.english.programs import PROGRAMS, SUBCOMMANDS
from resolver.mention import App

_CHANGES = ("staged", "unstaged")


def command_in(words: list[str], app: App) -> tuple[str, str] | None:
    """What is run, and the chip. None unless every word of the name is a part of the command."""
    if not 1 < len(words) <= 4 or words[0] not in PROGRAMS:
        return None
    scope = ""
    if len(words) > 2 and words[-1] in _CHANGES:
        words, scope = words[:-1], f" on {words[-1]} changes"
    if not SUBCOMMANDS.issuperset(words[1:]):
        return None
    return " ".join(words) + scope, "" if words[0] in app.forms else app.name
