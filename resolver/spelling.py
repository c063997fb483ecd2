"""How an app is spelled when the caller's catalog has nothing better."""

import re

from resolver.text import one_line

LIMIT = 40
FILLER = frozenset({"mcp", "server", "servers", "official"})
_PART = re.compile(r"[^\s_./@-]+")


def spell_slug(slug: str) -> str:
    """`graphlit-mcp-server` is "Graphlit"."""
    parts = _PART.findall(slug[: LIMIT * 4])
    kept = [part for part in parts if part.lower() not in FILLER] or parts
    return one_line(" ".join(part[0].upper() + part[1:] for part in kept) or slug, LIMIT)


def without_filler(title: str) -> str:
    """A server's title as an app's name: "GitHub MCP Server" is "GitHub", but "SQL Server" stays."""
    words = title.split()
    if "mcp" not in (word.lower() for word in words):
        return " ".join(words)
    kept = [word for word in words if word.lower() not in FILLER]
    return " ".join(kept[1:] if kept[:1] == ["for"] else kept).strip(" -–—:")


def spell(slug: str, app_name: str | None) -> str:
    return (app_name and one_line(app_name, LIMIT)) or spell_slug(slug)
