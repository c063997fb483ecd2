"""Which tool a call is, and what the dock shows of it. Only a frame's structured fields count; a title is a guess."""

import os
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from playground.domain.diffs import unified
from playground.domain.shapes import Json, dig, object_at, objects_at, text_at
from playground.domain.tools import BUILTIN, WRITES, Preview
from playground.features.harnesses.engine.frames import Facts
from resolver import identity as spelled

READS = frozenset({"read", "ls", "glob", "grep"})
"""A patch that does several of these is named after the first."""
TASK_LIST = {"TaskCreate": "todowrite", "TaskUpdate": "todowrite", "TaskList": "todoread", "TaskGet": "todoread"}
MCP_NAME = re.compile(r"mcp__(.+?)__(.+)", re.DOTALL)
SHELL_NAMES = ("exec_command", "shell", "shell_command")
CHANGING_KINDS = {"edit": "edit", "delete": "delete_file", "move": "move_file", "execute": "bash"}
SEARCH_TITLE = re.compile(r"Search for '(?P<pattern>.*)'(?: in (?P<path>.+))?", re.DOTALL)
LIST_TITLE = re.compile(r"List files(?: in '(?P<path>.*)')?", re.DOTALL)
# Read from left to right, as a shell does: a quote inside the other kind of quotes is only a letter.
# What is left out here lets the shell run or name something that we don't see.
NO_SHELL_SYNTAX = re.compile(r"""(?:'[^']*'|"[^"$`\\!]*"|[^'";&|<>()$`\\\n\r{}*?\[\]~!#=]|(?<=\S)=)*""")
SEARCH_FLAGS = r"-[nilwFScvH]+|--(line-number|ignore-case|fixed-strings|hidden|no-heading)"
READERS = {
    "cat": ("read", r"-n"),
    "nl": ("read", r"-ba"),
    "head": ("read", r"-n?\d*"),
    "tail": ("read", r"-n?\d*"),
    "sed": ("read", r"-n"),
    "ls": ("ls", r"-[1aAlhFRtr]+"),
    "rg": ("grep", SEARCH_FLAGS + "|--files"),
    "grep": ("grep", SEARCH_FLAGS + "|-[rnilwFEIcvH]+"),
}
ALSO = {"edit": "edits a file", "write": "writes a file", "move_file": "moves a file"}


@dataclass(frozen=True)
class Identity:
    source: str
    """`builtin`, or an MCP server's name as the harness spells it."""
    name: str
    input: Json
    trusted: bool = True
    is_mcp: bool = False
    paths: tuple[str, ...] = ()
    """For a read that is a command, the paths in that command."""
    also: tuple[str, ...] = ()
    """For a patch, the other built-in tools whose work it does, or may do."""
    unshown: tuple[str, ...] = ()
    """Files that a patch changes in a way that its harness left out."""

    @property
    def slug(self) -> str:
        """The source as the resolver spells it, so that no server can pass for `builtin`."""
        return spelled.identify(f"mcp__{self.source}__tool", None)[0].source if self.is_mcp else self.source

    @property
    def is_read(self) -> bool:
        return self.trusted and not self.is_mcp and self.name in READS


def identify(facts: Facts) -> Identity:
    if facts.is_mcp or _titled_as_mcp(facts):
        server, tool = text_at(facts.input, "server"), text_at(facts.input, "tool")
        if server and tool:
            return Identity(server, tool, object_at(facts.input, "arguments"), is_mcp=True)
        return Identity(BUILTIN, facts.title or "tool", facts.input, trusted=False)
    if facts.name and facts.name not in (*SHELL_NAMES, "apply_patch"):
        found = _named(facts.name, facts)
        # Whatever it is called, a tool that executes a command is the shell.
        if found.is_mcp or facts.kind != "execute" or not command_of(facts.input):
            return found
    return _by_kind(facts) or _guess(facts)


def command_of(input: Json) -> str:
    command = input.get("command")
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        return shlex.join(command)
    return command if isinstance(command, str) else ""


def _titled_as_mcp(facts: Facts) -> bool:
    server, tool = text_at(facts.input, "server"), text_at(facts.input, "tool")
    if facts.kind != "execute" or not facts.input.keys() <= {"server", "tool", "arguments"}:
        return False  # a model can choose another tool's input, and often its title
    return facts.title in (f"{server}: {tool}", f"mcp.{server}.{tool}")


def _named(name: str, facts: Facts) -> Identity:
    if match := MCP_NAME.fullmatch(name):
        return Identity(match[1], match[2], facts.input, is_mcp=True)
    tool = spelled.builtin_named(name) or TASK_LIST.get(name, name)
    if tool in READS and facts.kind in CHANGING_KINDS:
        return Identity(BUILTIN, CHANGING_KINDS[facts.kind], facts.input, trusted=False)
    return Identity(BUILTIN, tool, facts.input)


def _by_kind(facts: Facts) -> Identity | None:
    if command := command_of(facts.input):
        read = plain_read(command) if facts.kind in ("read", "search") else None
        if read:
            subject = {"pattern": read.pattern} if read.pattern else {}
            subject |= {"path": read.paths[0]} if read.paths else {}
            # Under its own key the command would be the row's detail, and a read would not look like a read.
            rest = {"shell_command" if key == "command" else key: value for key, value in facts.input.items()}
            return Identity(BUILTIN, read.tool, subject | rest, paths=read.paths or (".",))
        if facts.kind in ("execute", "read", "search"):
            return Identity(BUILTIN, "bash", facts.input)
    if MCP_NAME.fullmatch(facts.title):
        return None
    if facts.kind == "read" and (facts.locations or text_at(facts.input, "path")):
        return Identity(BUILTIN, "read", facts.input or {"path": facts.locations[0]})
    # Pi's `write` also sends a diff, but only once it has run.
    if facts.kind == "edit" and facts.diffs and facts.title != "write":
        return _patch(facts)
    if facts.kind == "search" and facts.input.get("type") == "webSearch":
        return Identity(BUILTIN, "websearch", facts.input)
    return None


def _patch(facts: Facts) -> Identity:
    """Codex leaves out the diff of a large file, and tells of a move only by asking about the old path."""
    files = [
        {"path": text_at(diff, "path"), "old_text": dig(diff, "oldText"), "new_text": dig(diff, "newText")}
        for diff in facts.diffs
    ]
    shown = {text_at(diff, "path") for diff in facts.diffs}
    others = [path for path in facts.locations if not any(f"/{each}".endswith(f"/{path}") for each in shown)]
    moved = len(others) <= len(shown - set(facts.locations))
    does = {_change_in(diff) for diff in facts.diffs} | ({"move_file"} if others and moved else set())
    tool = next((tool for tool in WRITES if tool in does), "edit")
    also = tuple(other for other in WRITES if other != tool and (other in does or not moved))
    given = files[0] if len(files) == 1 else {"files": files}
    given |= {"moved_from" if moved else "also_changes": others} if others else {}
    return Identity(BUILTIN, tool, facts.input or given, also=also, unshown=() if moved else tuple(others))


def _change_in(diff: Json) -> str:
    kind = text_at(diff, "_meta", "kind") or ("add" if diff.get("oldText") is None else "")
    unchanged = diff.get("oldText") == diff.get("newText")
    return {"add": "write", "delete": "delete_file"}.get(kind, "" if unchanged else "edit")


def _guess(facts: Facts) -> Identity:
    """Good enough to word a row and to meet a deny rule, and never to allow anything."""
    title, given = facts.title, facts.input
    if facts.kind == "execute" and (facts.has_terminal or facts.name or not MCP_NAME.fullmatch(title)):
        shown = {"command": facts.latest_title} if facts.has_terminal and facts.latest_title else {}
        return Identity(BUILTIN, "bash", given or shown, trusted=False)
    for kind, pattern, tool in (("search", SEARCH_TITLE, "grep"), ("read", LIST_TITLE, "ls")):
        if facts.kind == kind and (match := pattern.fullmatch(title)):
            shown = {key: value for key, value in match.groupdict().items() if value}
            return Identity(BUILTIN, tool, given or shown, trusted=False)
    if facts.kind == "edit" and facts.locations and not (given or facts.diffs):
        return replace(_patch(facts), input={"paths": facts.locations}, trusted=False)
    if facts.kind in CHANGING_KINDS and title != "write" and not MCP_NAME.fullmatch(title):
        return Identity(BUILTIN, CHANGING_KINDS[facts.kind], given, trusted=False)
    guess, _ = spelled.identify(title, given)
    if guess.source not in (BUILTIN, ""):
        return Identity(guess.source, guess.name, given, trusted=False, is_mcp=True)
    return replace(_named(guess.name or "tool", facts), trusted=False)


@dataclass(frozen=True)
class PlainRead:
    tool: str
    paths: tuple[str, ...]
    pattern: str = ""


def plain_read(command: str) -> PlainRead | None:
    """Codex reads through its shell and labels commands itself, generously: `find . -delete` is a search to it.

    Only a command that passes this much narrower test counts as a read.
    """
    if not NO_SHELL_SYNTAX.fullmatch(command):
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
    counts = [index + 1 for index, word in enumerate(words) if word == "-n" and program in ("head", "tail")]
    operands = [word for index, word in enumerate(words) if not word.startswith("-") and index not in counts]
    if program == "sed" and not (operands and re.fullmatch(r"\d+(,(\d+|\$))?p", operands.pop(0))):
        return None
    if "--files" in words:
        tool = "ls"
    pattern = operands.pop(0) if tool == "grep" and operands else ""
    return PlainRead(tool, tuple(operands), pattern)


def preview(identity: Identity, facts: Facts, workspace: Path) -> Preview:
    if identity.is_mcp:
        return Preview()
    changes = facts.diffs or _changes_in(identity)
    paths = [text_at(change, "path").removeprefix(f"{workspace}/") for change in changes]
    diffs = [_diff_of(change, path) for change, path in zip(changes, paths, strict=True)]
    return Preview(
        command=command_of(facts.input if identity.paths else identity.input),
        diff="\n".join(diffs),
        subject=", ".join(dict.fromkeys(paths)),
        note="at every occurrence" if identity.input.get("replace_all") is True else "",
    )


def left_out(identity: Identity, facts: Facts, workspace: Path) -> str:
    """What a change that is about to be made does beyond its sentence and its diff."""
    if identity.unshown:
        names = ", ".join(path.removeprefix(f"{workspace}/") for path in identity.unshown)
        said = [f"This {'also ' * bool(facts.diffs)}changes {names}, and its harness does not show how."]
    else:
        said = [f"This also {ALSO[tool]}." for tool in identity.also]
    for change in facts.diffs or _changes_in(identity):
        path = text_at(change, "path")
        if change.get("oldText") is None and os.path.isfile(workspace / path):  # noqa: PTH113 (it never raises)
            said.append(f"This replaces all that is in {path.removeprefix(f'{workspace}/')}.")
    return " ".join(said)


def _changes_in(identity: Identity) -> list[Json]:
    """Pi sends a diff only afterwards, but its input says the same."""
    given = identity.input
    path = text_at(given, "path")
    if identity.name == "write" and "content" in given:
        return [{"path": path, "newText": given["content"]}]
    edits = objects_at(given, "edits") if identity.name == "edit" else []
    return [edit | {"path": path} for edit in edits]


def _diff_of(change: Json, path: str) -> str:
    # The texts are often a part of the file, whose end is not the file's.
    texts = (text_at(change, key) for key in ("oldText", "newText"))
    old, new = (text.removesuffix("\n") + "\n" if text else "" for text in texts)
    return unified(path, old, new).removesuffix("\n")
