"""A setup as the panel's flat fields, each a name and a text. Edits travel, and are merged, one field at a time."""

import re
from collections.abc import Mapping
from typing import Any

from playground.domain.config import MOST_STEPS, AgentConfig, exact_amount, parse_config
from playground.domain.errors import Invalid
from playground.domain.text import with_line_feeds

ON = "on"
MODEL = "model"
"""Its text is `provider:name`, then a line break and the key's id if one is chosen: the two change together."""
RULE = "rule"
MEMBERS = {"toolset": "toolsets", "app": "apps", "skill": "skills"}
"""A field such as `app:linear` says whether the list holds that item."""
SECTIONS = {
    "name": "name",
    "instructions": "instructions",
    **dict.fromkeys([MODEL, "effort", "max_steps", "max_cost", "harness"], "model"),
    **dict.fromkeys(["toolset", "app", "workspace"], "tools"),
    "skill": "skills",
    **dict.fromkeys(["mode", RULE], "permissions"),
    **dict.fromkeys(["network", "folders"], "sandbox"),
    "starters": "starters",
}
"""Every kind of field, and where the panel shows it."""
_BREAK = "↵"


def kind_of(name: str) -> str:
    kind, _, item = name.partition(":")
    if kind not in SECTIONS or bool(item) != (kind in MEMBERS or kind == RULE):
        raise Invalid(f"An agent has no field called “{name[:100]}”.")
    return kind


def texts_of(config: AgentConfig) -> dict[str, str]:
    """A field that is left out is blank."""
    return {
        "name": config.name,
        "instructions": config.instructions,
        MODEL: f"{config.model}\n{config.model_key}".strip(),
        "effort": config.effort,
        "max_steps": str(config.max_steps or ""),
        "max_cost": exact_amount(config.max_cost) if config.max_cost else "",
        "harness": config.harness,
        "workspace": config.workspace,
        "mode": config.permissions.mode,
        "network": ON if config.sandbox.network else "",
        "folders": _as_lines(config.sandbox.folders),
        "starters": _as_lines(config.starters),
        **{f"{kind}:{item}": ON for kind, field in MEMBERS.items() for item in getattr(config, field)},
        **{f"{RULE}:{key}": rule for key, rule in config.permissions.rules.items()},
    }


def edits_between(old: AgentConfig, new: AgentConfig) -> dict[str, str]:
    before, after = texts_of(old), texts_of(new)
    return {name: after.get(name, "") for name in before | after if before.get(name, "") != after.get(name, "")}


def edited(config: AgentConfig, edits: Mapping[str, str], *, saved: AgentConfig) -> AgentConfig:
    """Apply edits. A field that is put back becomes exactly what is `saved`, so it leaves no false difference."""
    fields, kept = config.model_dump(), saved.model_dump()
    for name, text in edits.items():
        _set(fields, name, text, kept)
    for field in MEMBERS.values():
        if set(fields[field]) == set(kept[field]):
            fields[field] = kept[field]
    return parse_config(fields)


def _set(fields: dict[str, Any], name: str, text: str, saved: dict[str, Any]) -> None:
    kind, item = kind_of(name), name.partition(":")[2]
    if kind in MEMBERS:
        members = fields[MEMBERS[kind]]
        fields[MEMBERS[kind]] = [*dict.fromkeys([*members, item])] if text else [x for x in members if x != item]
    elif kind == RULE:
        _set_rule(fields["permissions"]["rules"], item, text)
    elif kind == MODEL:
        model, _, key = text.partition("\n")
        fields["model"], fields["model_key"] = _needed(model, "Name a model, or choose demo."), key
    elif kind == "name":
        fields["name"] = _needed(text, "An agent needs a name.")
    elif kind == "instructions":
        fields[kind] = saved[kind] if with_line_feeds(saved[kind]) == text else text
    elif kind == "max_steps":
        fields[kind] = _steps(text.strip()) if text.strip() else None
    elif kind == "max_cost":
        fields[kind] = _dollars(text.strip()) if text.strip() else None
    elif kind == "mode":
        fields["permissions"]["mode"] = text
    elif kind == "network":
        fields["sandbox"]["network"] = bool(text)
    elif kind == "folders":
        fields["sandbox"]["folders"] = _from_lines(text, saved["sandbox"]["folders"])
    elif kind == "starters":
        fields["starters"] = _from_lines(text, saved["starters"])
    else:
        fields[kind] = text.strip()


def _set_rule(rules: dict[str, str], key: str, rule: str) -> None:
    source, _, tool = key.partition(":")
    if not rule:
        rules.pop(key, None)
    elif source and tool and " " not in source:
        rules[key] = rule
    else:
        raise Invalid("A rule names a source and a tool, such as builtin:bash or linear:*.")


def _steps(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text) or not 1 <= int(text) <= MOST_STEPS:
        raise Invalid(f"Give a whole number from 1 to {MOST_STEPS}, or leave it blank.")
    return int(text)


def _dollars(text: str) -> float:
    """A comma is refused, as "1,500" is a thousand times more in one country than in another."""
    amount = text.removeprefix("$").strip()
    if not re.fullmatch(r"[0-9]{1,15}\.?|[0-9]{0,15}\.[0-9]+", amount) or not float(amount):
        raise Invalid("Give an amount above 0, such as 2.50, or leave it blank for no limit.")
    return float(amount)


def _needed(text: str, advice: str) -> str:
    if not text.strip():
        raise Invalid(advice)
    return text


def _as_lines(items: list[str]) -> str:
    return "\n".join(with_line_feeds(item).replace("\n", _BREAK) for item in items)


def _from_lines(text: str, saved: list[str]) -> list[str]:
    known = {_as_lines([item]): item for item in saved}
    return [known.get(line) or line.strip().replace(_BREAK, "\n") for line in text.split("\n") if line.strip()]
