"""Reads the `mcpServers` JSON of other MCP clients, as people really save and copy it."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Any

from playground.domain.errors import Invalid
from playground.domain.tools import RESERVED_SLUGS, slug_of
from playground.features.apps.domain.addresses import Address, check_address
from playground.features.apps.domain.spellings import Entry

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_NOISE = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/|[\u00a0\u200b\ufeff\x00\x1a]", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*(?:[}}\]]|\Z))")
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_VARIABLE = re.compile(r"(?:\$|(?=\{(?:env|file):))\{([^{}]+)\}")
_SECTIONS = ("mcpServers", "servers", "mcp.servers", "mcp_servers", "context_servers", "mcp")
_TRANSPORTS = {"command": ("stdio", "local"), "url": ("http", "streamablehttp", "remote")}
_EDITOR_VARIABLES = ("workspace", "file", "config:", "command:", "cwd")


@dataclass(frozen=True)
class PastedApp:
    slug: str
    name: str
    """Blank where the key is only a slug."""
    address: Address
    disabled: bool = False
    unused: tuple[str, ...] = ()
    """The keys of its entry that mean nothing here."""


def read_pasted(text: str, *, home: str) -> tuple[list[PastedApp], list[str]]:
    """Every server and the keys around them, or `Invalid` naming each that can't be used. `home` is `${userHome}`."""
    apps: dict[str, PastedApp] = {}
    faults = []
    servers, unused = _servers(_load(text))
    for key, entry in servers.items():
        try:
            app = _app(key, Entry.of(entry), home)
            if app.slug in apps:
                raise Invalid(f"Another server here also becomes “{app.slug}”. Rename one.")
            apps[app.slug] = app
        except Invalid as fault:
            faults.append(f"{key}: {fault}")
    if faults:
        raise Invalid("\n".join(faults))
    return list(apps.values()), unused


def _load(text: str) -> Any:
    text = _FENCE.sub("", re.sub(r"\r\n?", "\n", text))
    if '"' not in text:
        text = text.replace("“", '"').replace("”", '"')
    # Noise becomes spaces, so that an error's line and column are those of the text as it was pasted.
    text = _NOISE.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)
    text = _TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
    if not text.strip():
        raise Invalid("Paste the JSON that lists your servers.")
    try:
        return json.loads(f"{{{text}}}" if text.lstrip().startswith('"') else text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        hint = " Write each backslash twice." if "escape" in error.msg else ""
        raise Invalid(f"This isn't JSON. Line {error.lineno}, column {error.colno}: {error.msg}.{hint}") from None
    except (RecursionError, ValueError):
        raise Invalid("This JSON is nested too deeply, or holds an endless number.") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Two snippets pasted into one file repeat `mcpServers`, and JSON alone would drop the first."""
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if key in _SECTIONS and isinstance(value, dict) and isinstance(merged.get(key), dict):
            value = _object([*merged[key].items(), *value.items()])
        elif key in merged and _is_server(value) and merged[key] != value:
            raise Invalid(f"“{key}” is listed twice with different settings. Remove or rename one.")
        merged[key] = value
    return merged


def _is_server(value: Any) -> bool:
    return Entry.of(value).is_server


def _servers(document: Any) -> tuple[dict[str, Any], list[str]]:
    """The entries by their names, and the keys beside them."""
    if _is_server(document):
        if not isinstance(document.get("name"), str):
            raise Invalid('This server has no name. Wrap it like so: {"my-app": { … }}')
        return {document["name"]: document}, []
    if isinstance(document, dict):
        found: dict[str, Any] = {}
        unused = []
        for key, section in document.items():
            if key not in _SECTIONS or not isinstance(section, dict) or _is_server(section):
                unused.append(key)
            elif isinstance(inner := section.get("servers"), dict) and not _is_server(inner):
                found = _object([*found.items(), *inner.items()])
                unused += [f"{key}.{other}" for other in section if other != "servers"]
            else:
                found = _object([*found.items(), *section.items()])
        if found:
            return found, unused
        if any(map(_is_server, document.values())):
            return document, []
    raise Invalid("No servers found. They belong under “mcpServers” or “servers”, each with a command or a URL.")


def _app(key: str, entry: Entry, home: str) -> PastedApp:
    if not entry.is_server:
        raise Invalid("It has neither a command nor a URL.")
    if entry.first("envFile"):
        raise Invalid("envFile isn't read. Put its values under “env”.")
    slug = slug_of(key)
    if not slug or slug in RESERVED_SLUGS:
        raise Invalid("This name can't be a slug. Rename it, with some Latin letters.")
    if command := entry.first("command"):
        address = Address(
            command=tuple(_expand(word, home) for word in _command(command, entry.first("args"))),
            folder=_expand(_text(entry.first("cwd") or "", "cwd"), home),
            env=_values(entry, "env", home),
        )
    else:
        url = _expand(_text(entry.first("url") or "", "url").strip(), home)
        address = Address(url=url, headers=_headers(entry, home))
    check_address(address)
    disabled = entry.first("disabled") is True or entry.first("enabled") is False
    entry.read.update(name for name, kind in entry.peek("type").items() if _is_spoken(str(kind), address))
    entry.read.update(name for name, value in entry.peek("name").items() if value == key)
    return PastedApp(slug, "" if key == slug else key.strip()[:100], address, disabled, tuple(entry.unused))


def _is_spoken(transport: str, address: Address) -> bool:
    """The transport follows from the address, so one that is named counts as used only where the two agree."""
    transport = re.sub("[-_]", "", transport.lower())
    is_sse = transport == "sse" and address.url.partition("?")[0].rstrip("/").endswith("/sse")
    return is_sse or transport in _TRANSPORTS["command" if address.command else "url"]


def _command(command: Any, args: Any) -> list[str]:
    if not isinstance(args, list | None):
        raise Invalid("“args” must be a list.")
    if isinstance(command, str) and args is None and not re.match(r"/|[A-Za-z]:\\", command):
        command = split_command(command)
    return [_text(word, "command") for word in [*(command if isinstance(command, list) else [command]), *(args or [])]]


def split_command(line: str) -> list[str]:
    """Words as a shell would split them, except that a Windows path keeps its backslashes."""
    if re.search(r"[A-Za-z]:\\\w", line):
        line = line.replace("\\", "\\\\")
    try:
        return shlex.split(re.sub(r"\\\r?\n", " ", line))
    except ValueError as error:
        raise Invalid(f"The command can't be split into words: {str(error).lower()}.") from None


def _headers(entry: Entry, home: str) -> dict[str, str]:
    headers = {name: value.strip() for name, value in _values(entry, "headers", home).items()}
    variables = {name: f"${{{variable}}}" for name, variable in _values(entry, "headerVariables", home).items()}
    if bearer := entry.first("bearerVariable"):
        variables["Authorization"] = f"Bearer ${{{_text(bearer, 'bearer_token_env_var')}}}"
    return _joined([*headers.items(), *((name, _expand(value, home)) for name, value in variables.items())])


def _values(entry: Entry, meaning: str, home: str) -> dict[str, str]:
    pairs = [pair for key, values in entry.every(meaning).items() for pair in _pairs(key, values or {})]
    return _joined([(name, _expand(_text(value, name), home)) for name, value in pairs if value is not None])


def _pairs(key: str, values: Any) -> list[tuple[str, Any]]:
    if isinstance(values, dict):
        return list(values.items())
    pairs = []
    for item in values if isinstance(values, list) else [None]:
        match item:
            case {"name": str(name), "value": value}:
                pairs.append((name, value))
            case str() if found := re.fullmatch(r"([\w.-]+)(?:[=:](.*))?", item, re.DOTALL):
                # A name alone stands for the variable of that name.
                pairs.append((found[1], f"${{{found[1]}}}" if found[2] is None else found[2]))
            case _:
                raise Invalid(f"“{key}” must be an object of names and values.")
    return pairs


def _joined(pairs: list[tuple[str, str]]) -> dict[str, str]:
    joined: dict[str, str] = {}
    for name, value in pairs:
        if joined.setdefault(name, value) != value:
            raise Invalid(f"“{name}” is given twice, with different values. Remove one.")
    return joined


def _text(value: Any, name: str) -> str:
    if isinstance(value, dict | list) or value is None:
        raise Invalid(f"“{name}” must be text.")
    return value if isinstance(value, str) else json.dumps(value)


def _expand(text: str, home: str) -> str:
    """A variable never reads this server's environment, which holds the model keys: each user is asked for it."""

    def value(found: re.Match[str]) -> str:
        name, has_default, default = found[1].partition(":-")
        if name in ("userHome", "HOME", "env:HOME"):
            return home
        if name in ("/", "pathSeparator"):
            return "/"
        if name.startswith(_EDITOR_VARIABLES):
            raise Invalid(f"Replace {found[0]} with its value: only your editor knows it.")
        if has_default:
            return default
        return "${input:" + re.sub(r"[^\w.-]", "_", name.removeprefix("input:").removeprefix("env:"))[:100] + "}"

    return _VARIABLE.sub(value, text)
