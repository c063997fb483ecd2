"""The difference between two setups, as people read it before they approve, save or restore one."""

import json
from collections.abc import Mapping
from math import inf
from typing import Any

from playground.domain.config import AgentConfig
from playground.domain.diffs import hunks
from resolver.commands import listed

BLANKS = {"workspace": "(a folder of the agent's own)", "model_key": "(any that fits)"}
_SIGNS = str.maketrans(" \t", "·→")
REACH = {
    "permissions": "permissions",
    "toolsets": "toolsets",
    "apps": "apps",
    "sandbox": "sandbox",
    "workspace": "workspace",
    "model": "model",
    "model_key": "model key",
    "harness": "harness",
}
_LIMITS = ("effort", "max_steps", "max_cost")


def config_diff(old: AgentConfig | None, new: AgentConfig, labels: Mapping[str, str] | None = None) -> str:
    """A unified diff whose hunks are headed by field names. It is empty only if the two setups are equal.

    With no `old`, it lists the whole of `new`. `labels` gives names for the ids of skills and model keys.
    """
    before, after = _fields(old) if old else {}, _fields(new)
    lines: list[str] = []
    for name, value in after.items():
        if name not in before or before[name] != value:
            names = (labels or {}) if name in ("skills", "model_key") else {}
            was = _lines(name, before[name], names) if name in before else []
            for (_, _, first, _), marked in hunks(was, _lines(name, value, names)):
                lines += [f"@@ {name}, from line {first + 1} @@" if first else f"@@ {name} @@", *map(_drawn, marked)]
    return "".join(f"{line}\n" for line in lines)


def changed_fields(old: AgentConfig, new: AgentConfig) -> list[str]:
    return [name for name in AgentConfig.model_fields if getattr(old, name) != getattr(new, name)]


def _fields(config: AgentConfig) -> dict[str, Any]:
    """Taken from the model itself, so that a field added later can't be left out."""
    fields: dict[str, Any] = {}
    for name, value in config.model_dump(mode="json").items():
        fields |= {f"{name}.{key}": item for key, item in value.items()} if isinstance(value, dict) else {name: value}
    return fields


def _lines(name: str, value: Any, labels: Mapping[str, str]) -> list[str]:
    if name == "instructions":
        return value.split("\n") if value else []
    if isinstance(value, dict):
        return [f"{_word(key)} = {_word(item)}" for key, item in sorted(value.items())]
    if isinstance(value, list):
        return [f"{labels[item]} ({item})" if labels and item in labels else _word(item) for item in value]
    if labels and value in labels:
        return [f"key: {labels[value]}"]
    return [BLANKS[name] if value == "" and name in BLANKS else _word(value)]


def _word(value: Any) -> str:
    """Quoted wherever bare text could pass for another value, or for more than one line."""
    is_plain = isinstance(value, str) and value and value.isprintable() and value == value.strip()
    return value if is_plain and value[0] not in '"(' else json.dumps(value, ensure_ascii=False)


def _drawn(line: str) -> str:
    """What can't be seen at the end of a line is drawn, or a change to it would look like none."""
    mark, shown = line[0], line[1:].replace("\r", "␍")
    body = shown.rstrip(" \t")
    return mark + body + shown[len(body) :].translate(_SIGNS)


def reach_changes(old: AgentConfig, new: AgentConfig) -> str:
    """What differs, in words: "permissions and model". Blank if nothing does."""
    return listed([REACH[field] for field in changed_fields(old, new) if field in REACH] + _raised_limits(old, new))


def reach_diff(old: AgentConfig, new: AgentConfig) -> str:
    return config_diff(old, old.model_copy(update={field: getattr(new, field) for field in (*REACH, *_LIMITS)}))


def _raised_limits(old: AgentConfig, new: AgentConfig) -> list[str]:
    """Effort counts too, where it sets the steps. An agent may lower its limits."""
    more_steps = new.step_ceiling > old.step_ceiling
    more_money = (new.max_cost or inf) > (old.max_cost or inf)
    return ["step limit"] * more_steps + ["cost limit"] * more_money
