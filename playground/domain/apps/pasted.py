"""Reads the `mcpServers` JSON of other MCP clients, as people really save and copy it."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Any

from playground.domain.apps.addresses import RESERVED_SLUGS, Address, check_address, slug_of
from playground.domain.errors import Invalid

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_NOISE = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/|[\u00a0\u200b\ufeff\x00\x1a]", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*(?:[}}\]]|\Z))")
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)
_VARIABLE = re.compile(r"\$\{([^{}]+)\}")
_SECTIONS = ("mcpServers", "servers", "mcp.servers", "mcp_servers", "context_servers", "mcp")
_URL_KEYS = ("url", "serverUrl", "httpUrl")
_EDITOR_VARIABLES = ("workspace", "file", "config:", "command:", "cwd")


@dataclass(frozen=True)
class PastedApp:
    slug: str
    name: str
    """Blank where the key is only a slug."""
    address: Address
    disabled: bool = False


def read_pasted(text: str, *, home: str) -> list[PastedApp]:
    """Every server in the text, or `Invalid` naming each one that can't be used. `home` replaces `${userHome}`."""
    apps: dict[str, PastedApp] = {}
    faults = []
    for key, entry in _servers(_load(text)).items():
        try:
            app = _app(key, entry, home)
            if app.slug in apps:
                raise Invalid(f"Another server here also becomes “{app.slug}”. Rename one.")
            apps[app.slug] = app
        except Invalid as fault:
            faults.append(f"{key}: {fault}")
    if faults:
        raise Invalid("\n".join(faults))
    return list(apps.values())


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
    return isinstance(value, dict) and any(key in value for key in ("command", *_URL_KEYS))


def _servers(document: Any) -> dict[str, Any]:
    if _is_server(document):
        if not isinstance(document.get("name"), str):
            raise Invalid('This server has no name. Wrap it like so: {"my-app": { … }}')
        return {document["name"]: document}
    if isinstance(document, dict):
        sections = [document[key] for key in _SECTIONS if isinstance(document.get(key), dict)]
        found: dict[str, Any] = {}
        for section in (section for section in sections if not _is_server(section)):
            inner = section.get("servers")
            found |= inner if isinstance(inner, dict) and not _is_server(inner) else section
        if found := found or (document if any(map(_is_server, document.values())) else {}):
            return found
    raise Invalid("No servers found. They belong under “mcpServers” or “servers”, each with a command or a URL.")


def _app(key: str, entry: Any, home: str) -> PastedApp:
    if not _is_server(entry):
        raise Invalid("It has neither a command nor a URL.")
    if entry.get("envFile"):
        raise Invalid("envFile isn't read. Put its values under “env”.")
    slug = slug_of(key)
    if not slug or slug in RESERVED_SLUGS:
        raise Invalid("This name can't be a slug. Rename it, with some Latin letters.")
    if entry.get("command"):
        address = Address(
            command=tuple(_expand(word, home) for word in _command(entry)),
            folder=_expand(_text(entry.get("cwd") or "", "cwd"), home),
            env=_values(entry, "env", home),
        )
    else:
        url = next((entry[name] for name in _URL_KEYS if entry.get(name)), "")
        headers = {name: value.strip() for name, value in _values(entry, "headers", home).items()}
        address = Address(url=_expand(_text(url, "url").strip(), home), headers=headers)
    check_address(address)
    disabled = entry.get("disabled") is True or entry.get("enabled") is False
    return PastedApp(slug, "" if key == slug else key.strip()[:100], address, disabled)


def _command(entry: dict[str, Any]) -> list[str]:
    command, args = entry["command"], entry.get("args") or []
    if not isinstance(args, list):
        raise Invalid("“args” must be a list.")
    if isinstance(command, str) and "args" not in entry and not re.match(r"/|[A-Za-z]:\\", command):
        command = split_command(command)
    return [_text(word, "command") for word in [*(command if isinstance(command, list) else [command]), *args]]


def split_command(line: str) -> list[str]:
    """Words as a shell would split them, except that a Windows path keeps its backslashes."""
    if re.search(r"[A-Za-z]:\\\w", line):
        line = line.replace("\\", "\\\\")
    try:
        return shlex.split(re.sub(r"\\\r?\n", " ", line))
    except ValueError as error:
        raise Invalid(f"The command can't be split into words: {str(error).lower()}.") from None


def _values(entry: dict[str, Any], key: str, home: str) -> dict[str, str]:
    values = entry.get(key) or {}
    if not isinstance(values, dict):
        raise Invalid(f"“{key}” must be an object of names and values.")
    return {name: _expand(_text(value, name), home) for name, value in values.items() if value is not None}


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
