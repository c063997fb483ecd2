"""Whether the key of a permission rule can match a call. A deny that matches nothing would silently allow."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from playground.domain.tools import BUILTIN, RESERVED_SLUGS, slug_of
from resolver.identity import builtin_named

EVERY = "*"
_NAME = re.compile(r"[^\s(*?\[{]*")
_MOST_COMPARED = 500


@dataclass(frozen=True)
class Source:
    tools: Collection[str] = ()
    complete: bool = True
    """False where it may have more: an app that was never connected, or an outside harness."""


@dataclass(frozen=True)
class BrokenRule:
    key: str
    cause: str
    nearest: str = ""

    def __str__(self) -> str:
        advice = f" Did you mean {self.nearest}?" if self.nearest else ""
        return f"The rule for {self.key} matches nothing: {self.cause}.{advice}"


def broken_rule(key: str, sources: Mapping[str, Source]) -> BrokenRule | None:
    slug, _, tool = key.partition(":")
    if not (slug and tool):
        return BrokenRule(key, "a rule names a source and a tool", _exactly(_name_in(key), sources))
    if (source := sources.get(slug)) is None:
        nearest = _in_another_source(slug, tool, sources)
        if not nearest and slug == slug_of(slug) and slug not in RESERVED_SLUGS:
            return broken_rule(key, {slug: Source(complete=False)})  # It holds as soon as that app is added.
        return BrokenRule(key, f"there is no app called “{slug}”", nearest)
    if tool == EVERY or tool in source.tools:
        return None
    if (name := _name_in(tool)) != tool:
        nearest = _tool_like(name, slug, source) or (
            EVERY if source.complete or EVERY in tool[len(name) :][:1] else name
        )
        cause = "a rule covers one whole tool or, with *, all of them, and takes no arguments or patterns"
        return BrokenRule(key, cause, f"{slug}:{nearest}")
    nearest = _tool_like(tool, slug, source, likeness=0.6 if source.complete else 0.8)
    if not nearest and not source.complete:
        return None
    meant = f"{slug}:{nearest}" if nearest else _exactly(tool, sources) or f"{slug}:{EVERY}"
    return BrokenRule(key, f"{slug} has no tool called “{tool}”", meant)


def _name_in(tool: str) -> str:
    """`read` of `read(.env)`, and `get_` of `get_*`."""
    return found[0] if (found := _NAME.match(tool.lstrip())) else ""


def _tool_like(name: str, slug: str, source: Source, likeness: float = 0.8) -> str:
    alias = builtin_named(name) if slug == BUILTIN else ""
    return alias or _closest(name.removeprefix(f"{slug}__"), source.tools, likeness)


def _in_another_source(slug: str, tool: str, sources: Mapping[str, Source]) -> str:
    """`Linear:*`, and the keys of other programs: `Bash:rm *`, `files:read`, `mcp:linear`."""
    name = _name_in(tool)
    if near := _closest(slug, sources, 0.75):
        source = sources[near]
        return f"{near}:{_tool_like(name, near, source, 0.6) or ('' if source.complete else name) or EVERY}"
    return _exactly(_name_in(slug), sources) or _exactly(name, sources) or (f"{name}:*" if name in sources else "")


def _exactly(name: str, sources: Mapping[str, Source]) -> str:
    keys = (f"{slug}:{name}" for slug, source in sources.items() if name in source.tools)
    return f"{BUILTIN}:{alias}" if (alias := builtin_named(name)) else next(keys, "")


def _closest(word: str, choices: Iterable[str], likeness: float) -> str:
    by_spelling = {choice.casefold(): choice for choice in sorted(choices)}
    word = word.casefold()
    # A gateway lists thousands of tools, and comparing is slow.
    alike = sorted(by_spelling, key=lambda each: (each != word, abs(len(each) - len(word))))[:_MOST_COMPARED]
    return next((by_spelling[each] for each in get_close_matches(word, alike, 1, likeness)), "")
