"""Which of our tool identities a logged call has, so that it gets the same sentence as a call of ours."""

from functools import lru_cache
from typing import Any

from playground.domain.limits import JSON_DEPTH
from playground.domain.shapes import Json, text_at
from playground.domain.tools import BUILTIN
from playground.features.logs.domain.edits import from_patch
from playground.features.logs.domain.fields import is_deeper
from resolver.identity import builtin_named, identify

EDITS = ("edit", "write", "delete_file", "notebookedit")
STARTERS = ("task", "spawn_agent", "skill")
"""These can start a subagent."""
READS = ("read", "ls", "glob", "grep", "todoread", "webfetch", "websearch", "toolsearch", "bashoutput", "view_image")
ALIASES = {
    "shell_command": "bash",
    "local_shell": "bash",
    "container.exec": "bash",
    "unified_exec": "bash",
    "read_file": "read",
    "list_dir": "ls",
    "grep_files": "grep",
    "update_plan": "todowrite",
    "TaskCreate": "todowrite",
    "TaskUpdate": "todowrite",
    "TaskList": "todoread",
    "TaskGet": "todoread",
    "web_search": "websearch",
    "web_fetch": "webfetch",
    "tool_search": "toolsearch",
    "request_user_input": "askuserquestion",
}


def tool_of(name: str, given: Any) -> tuple[str, str, Json]:
    """Its source, its name there, and its input as an object."""
    source, tool = _named(name)
    if not isinstance(given, dict):
        given = {} if given is None else {"input": given}
    if is_deeper(given, JSON_DEPTH):
        return source, tool, {"input": "(nested too deeply to show)"}
    if source != BUILTIN:
        return source, tool, given
    if tool == "write_stdin" and not given.get("chars"):
        return source, "bashoutput", given
    if edits := from_patch(patch := _patch_in(name, tool, given)):
        kinds, files = {edit.kind for edit in edits}, [{"path": edit.path} for edit in edits]
        tool = "write" if kinds == {"added"} else "delete_file" if kinds == {"deleted"} else "edit"
        return source, tool, (files[0] if len(files) == 1 else {"files": files}) | {"patch": patch}
    return source, tool, given


@lru_cache(maxsize=1024)
def _named(name: str) -> tuple[str, str]:
    if name.startswith("mcp__") and (identity := identify(name, None)[0]).source:
        return identity.source[:200], identity.name
    return BUILTIN, ALIASES.get(name) or builtin_named(name) or name or "tool"


def _patch_in(name: str, tool: str, given: Json) -> str:
    """Older versions of Codex send a patch through the shell tool."""
    if name == "apply_patch":
        return text_at(given.get("input") or given.get("patch"))
    argv = given.get("command") if tool == "bash" else None
    return text_at(argv[1]) if isinstance(argv, list) and len(argv) == 2 and argv[0] == "apply_patch" else ""
