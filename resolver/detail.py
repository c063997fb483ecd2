"""The one argument that a row shows beside its sentence."""

import re

from resolver.identity import BUILTIN, PLAYGROUND, Identity, builtin_named
from resolver.ours import TERMINAL_KEYS
from resolver.text import one_line

LIMIT = 48
# Far more than can show, even after every root in it has gone.
_WINDOW = 4096

COMMAND_KEYS = ("command", "cmd")
PATH_KEYS = ("file_path", "path", "filePath", "notebook_path", "filename", "file_name")
QUERY_KEYS = ("pattern", "query", "q", "sql", "search", "search_query", "jql", "url", "use_cases")
OWN_KEYS = ("title", "query", "use_cases", "name", "property", "skill")
BUILTIN_KEYS = {"glob": ("pattern",), "grep": ("pattern",), "task": ("description",), "skill": ("skill", "name")}
# The keys that some harness's file tool acts on. Whatever else the model sends with them does nothing.
FILE_KEYS = {"ls": ("path",)} | dict.fromkeys(("read", "write", "edit", "notebookread", "notebookedit"), PATH_KEYS)
_COMMAND_OR_PATH = frozenset(COMMAND_KEYS + PATH_KEYS)

_SHELL = r"(?:/(?:usr/(?:local/)?|opt/homebrew/)?bin/)?(?:ba|z|da)?sh"
_WRAPPER = re.compile(rf"{_SHELL} +(?:-lc|-cl|-c|-l +-c|--login +-c) +(.+)", re.DOTALL)
_QUOTED = re.compile(r"""'([^']*+)'|"((?:[^"\\]++|\\.)*+)"|\\(.)""", re.DOTALL)
_ESCAPED = re.compile(r'\\([$`"\\])')
_GENERATED_ROOT = r"/tmp/agenta(?:-[\w-]++|(?:/mounts)?(?:/[0-9a-f]{8}[0-9a-f-]*+(?![^/\s'\"]))++)"
_PATH_START = " \t\n'\"=:(<>|;&"
_PATH_END = " \t\n'\");|&"
_GENERATED = re.compile(_GENERATED_ROOT)


def detail_of(identity: Identity, input: object, root: str | None) -> str:
    if not isinstance(input, dict) or not input:
        return ""
    if identity.source == PLAYGROUND:
        return one_line(_first(input, OWN_KEYS), LIMIT)
    if identity.source == BUILTIN:
        name = builtin_named(identity.name)
        if name in FILE_KEYS:
            # Of two different paths, either may be the one that is used.
            paths = {path for key in FILE_KEYS[name] if (path := _first(input, (key,)))}
            return one_line(_last_part(paths.pop(), root), LIMIT) if len(paths) == 1 else ""
        # A search is about its pattern, wherever it looks.
        if text := _first(input, BUILTIN_KEYS.get(name) or TERMINAL_KEYS.get(identity.name, ())):
            return one_line(_without_roots(text, root), LIMIT)
    if _COMMAND_OR_PATH.isdisjoint(input):
        return one_line(_first(input, QUERY_KEYS), LIMIT)
    if command := _command(input):
        return one_line(_without_roots(_without_wrapper(command), root), LIMIT)
    if path := _first(input, PATH_KEYS):
        return one_line(_last_part(path, root), LIMIT)
    return one_line(_first(input, QUERY_KEYS), LIMIT)


def _first(input: dict[str, object], keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in input:
            value = input[key]
            if isinstance(value, list):
                value = ", ".join(item for item in value[:LIMIT] if isinstance(item, str))
            if isinstance(value, str) and value:
                return value
    return ""


def _command(input: dict[str, object]) -> str:
    argv = input.get("command")
    if not isinstance(argv, list):
        return _first(input, COMMAND_KEYS).strip()
    words = [word for word in argv[:LIMIT] if isinstance(word, str)]
    if len(argv) == len(words) == 3 and _WRAPPER.fullmatch(f"{words[0]} {words[1]} _"):
        return words[2]
    return " ".join(words) + "…" * (len(argv) > LIMIT)


def _without_wrapper(command: str) -> str:
    """What `bash -lc '...'` runs. Where anything follows the quoted script, the whole command stays."""
    match = _WRAPPER.fullmatch(command)
    if not match:
        return command
    script, at, parts = match[1], 0, []
    if script.isalnum():
        return script
    while at < len(script):
        piece = _QUOTED.match(script, at)
        if not piece:
            return command
        parts.append(piece[1] or piece[3] or _ESCAPED.sub(r"\1", piece[2] or ""))
        at = piece.end()
    return "".join(parts) or command


def _without_roots(text: str, root: str | None) -> str:
    head, rest = text[:_WINDOW], "…" if len(text) > _WINDOW else ""
    roots = set(_GENERATED.findall(head)) if "/tmp/agenta" in head else set()
    if root and (root := root.rstrip("/")) and root in head:
        roots.add(root)
    for found in sorted(roots, key=len, reverse=True):
        head = _without(head, found)
    return head + rest


def _without(text: str, root: str) -> str:
    """Make paths under `root` relative. `/srv/ws/70` and `/old/srv/ws/7` are not under `/srv/ws/7`."""
    kept, *pieces = text.split(root)
    for piece in pieces:
        if kept[-1:] not in _PATH_START:
            kept += root + piece
        elif piece[:1] in _PATH_END:
            kept += "." + piece
        elif piece[0] == "/":
            # `root/` and `root//etc` must not turn into nothing, or into `/etc`.
            kept += "." + piece if piece[1:2] in _PATH_END + "/~-" else piece[1:]
        else:
            kept += root + piece
    return kept


def _last_part(path: str, root: str | None) -> str:
    trimmed = path.rstrip("/\\")
    if trimmed and ((root and trimmed == root.rstrip("/\\")) or _GENERATED.fullmatch(trimmed)):
        return "."
    return trimmed[max(trimmed.rfind("/"), trimmed.rfind("\\")) + 1 :] or path
