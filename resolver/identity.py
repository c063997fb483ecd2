"""Which tool a name means, whichever way it arrived."""

import re
from typing import NamedTuple

from resolver.english.verb_table import Use
from resolver.english.verbs import VERBS
from resolver.ours import BUILTIN_ALIASES, BUILTINS, OWN_TOOLS

BUILTIN = "builtin"
PLAYGROUND = "playground"
OWN_SERVERS = (PLAYGROUND, "agenta-tools")
RESERVED = frozenset({BUILTIN, *OWN_SERVERS})
GATEWAYS = ("composio", "rube", "gateway")

_MCP = re.compile(r"mcp__(.+?)__(.+)|mcp\.([^.]+)\.(.+)|([\w.-]++): (\S+)", re.DOTALL)
_GATEWAY = re.compile(r"tools__[A-Za-z0-9-]++__([\w-]{1,64}?)__(\w+)|([\w-]{1,64}?)__([A-Z0-9][A-Z0-9_]*+)", re.ASCII)
_SHOUTED = re.compile(r"_?[A-Z0-9]++(?:_[A-Z0-9]++){2,}+")
_PROSE = (
    ("read", "path", re.compile(r"Read file '(.*)'", re.DOTALL)),
    ("ls", "path", re.compile(r"List files(?: in '(.*)')?", re.DOTALL)),
    ("grep", "pattern", re.compile(r"Search for '(.*?)'(?: in .*)?", re.DOTALL)),
)


class Identity(NamedTuple):
    source: str
    """`builtin`, `playground`, an app's slug, or "" for a bare name that is nobody's."""
    name: str
    app: str = ""
    """The app that the sentence is about: not `source`, for a tool behind a gateway."""
    action: str = ""
    """The part of an app's tool name that says what it does."""

    @property
    def key(self) -> str:
        # A bare name must not be able to spell another tool's key.
        return f"{self.source}:{self.name}" if self.source or ":" in self.name else self.name


def identify(name: str, input: object) -> tuple[Identity, object]:
    """The tool behind a wire name, and its input, which some wire forms hold in the name."""
    if name and isinstance(input, dict) and input.get("command") == name:
        return Identity(BUILTIN, "bash"), input
    if name.startswith("__ag__"):
        return Identity(PLAYGROUND, name.removeprefix("__ag__")), input
    if match := _MCP.fullmatch(name):
        server, tool = (part for part in match.groups() if part)
        # Pi turns a server's hyphens into underscores, so the two have to count as one.
        server = server.replace("_", "-")
        identity = known(PLAYGROUND if server in OWN_SERVERS else _not_ours(server), tool)
        if isinstance(input, dict) and input.keys() == {"server", "tool", "arguments"}:
            return identity, input["arguments"]
        return identity, input
    if unwrapped := _unwrap(name):
        app, action = unwrapped
        return Identity(_not_ours(app), action.lower(), _not_ours(app), action), input
    if name in OWN_TOOLS:
        return Identity(PLAYGROUND, name), input
    if builtin := builtin_named(name):
        return Identity(BUILTIN, builtin), input
    for tool, key, pattern in _PROSE:
        if match := pattern.fullmatch(name):
            return Identity(BUILTIN, tool), {key: match[1]}
    return Identity("", name, "", name), input


def known(source: str, name: str) -> Identity:
    """The identity of a tool whose source is certain. Nothing in `name` can change the source."""
    if source in (BUILTIN, PLAYGROUND, ""):
        return Identity(source, name)
    unwrapped = ("__" in name and _unwrap(name)) or (name.isupper() and _unwrap_shouted(source, name))
    if unwrapped and not _is_reserved(unwrapped[0]):
        return Identity(source, name, *unwrapped)
    return Identity(source, name, source, name)


def app_of(source: str, name: str) -> str:
    """The slug whose spelling `describe_tool` wants as `app_name`, or "" for a tool that is no app's."""
    return known(source, name).app


def builtin_named(name: str) -> str:
    lower = name.lower()
    return lower if lower in BUILTINS else BUILTIN_ALIASES.get(lower, "")


def _is_reserved(slug: str) -> bool:
    return slug.lower().replace("_", "-").strip("-") in RESERVED


def _not_ours(slug: str) -> str:
    return f"{slug}-app" if _is_reserved(slug) else slug


def _unwrap(name: str) -> tuple[str, str] | None:
    """The app and action of `tools__{provider}__{app}__{ACTION}__{connection}` or `{app}__ACTION`."""
    if not (match := _GATEWAY.fullmatch(name)):
        return None
    app, action = (match[1], match[2].rpartition("__")[0] or match[2]) if match[1] else (match[3], match[4])
    # In `delete_all__GET_ROWS` the front is no app, and treating it as one would hide the write.
    if not match[1] and any(map(_is_a_deed, app.lower().replace("-", "_").split("_"))):
        return None
    return app.lower(), action


def _unwrap_shouted(source: str, name: str) -> tuple[str, str] | None:
    """The app and action of `SLACK_SEND_MESSAGE`, as a gateway's MCP server lists it."""
    if not _SHOUTED.fullmatch(name):
        return None
    words = name.lower().lstrip("_").split("_", 3)
    if _is_a_deed(words[0]) or words[0] == source:
        return None
    is_gateway = any(gateway in source for gateway in GATEWAYS)
    # Close is an app, but on an ordinary server `CLOSE_CHECK_RUN` closes a check run.
    if not is_gateway and (words[1] not in VERBS or _may_be_a_deed(words[0])):
        return None
    length = 1
    if len(words) == 4 and words[1] not in VERBS and words[2] in VERBS:
        length += words[1].isalpha() and not words[1].endswith("s")
    return "_".join(words[:length]), "_".join(words[length:]).upper()


def _is_a_deed(word: str) -> bool:
    return word in VERBS and VERBS[word].use <= Use.MOSTLY_VERB


def _may_be_a_deed(word: str) -> bool:
    return word in VERBS and VERBS[word].use <= Use.MOSTLY_NOUN
