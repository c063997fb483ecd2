"""Whether a shell command is no more than one plain read.

Codex reads through its shell and labels commands itself, generously: `find . -delete` is a search to it.
We accept its label only for a command that passes this much narrower test.
"""

import re
import shlex
from dataclasses import dataclass

# Outside single quotes, any of these lets the shell run or name something that we don't see.
SHELL_SYNTAX = re.compile(r"[;&|<>()$`\\\n\r{}*?\[\]~!#]")
QUOTED = re.compile(r"""'[^']*'|"[^"$`\\!]*\"""")
SEARCH_FLAGS = r"-[nilwFEScvH]+|--(line-number|ignore-case|fixed-strings|hidden|no-heading)"
READERS = {
    "cat": ("read", r"-n"),
    "nl": ("read", r"-ba"),
    "head": ("read", r"-n?\d*"),
    "tail": ("read", r"-n?\d*"),
    "sed": ("read", r"-n"),
    "ls": ("ls", r"-[1aAlhFRtr]+"),
    "rg": ("grep", SEARCH_FLAGS + "|--files"),
    "grep": ("grep", SEARCH_FLAGS + "|-[nilwFEIcvH]*r[nilwFEIcvH]*"),
}


@dataclass(frozen=True)
class PlainRead:
    tool: str
    paths: tuple[str, ...]
    pattern: str = ""


def plain_read(command: str) -> PlainRead | None:
    if SHELL_SYNTAX.search(QUOTED.sub("", command)):
        return None
    try:
        program, *words = shlex.split(command)
    except ValueError:
        return None
    if program not in READERS:
        return None
    tool, flags = READERS[program]
    if not all(re.fullmatch(flags, word) for word in words if word.startswith("-")):
        return None
    operands = [word for word in words if not word.startswith("-")]
    if program == "sed" and not (operands and re.fullmatch(r"\d+(,(\d+|\$))?p", operands.pop(0))):
        return None
    if program in ("head", "tail") and "-n" in words:
        operands = [word for word in operands if not word.isdigit()]
    if "--files" in words:
        tool = "ls"
    pattern = operands.pop(0) if tool == "grep" and operands else ""
    return PlainRead(tool, tuple(operands), pattern)
