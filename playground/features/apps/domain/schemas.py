"""Repairs the input schemas that providers reject, as one such tool fails every request of the agent.

A repair only ever loosens a schema: the server checks its own arguments, so no call that it would take is refused.
"""

import itertools
import math
import re
import warnings
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]
MOST_PARTS = 5000
DEEPEST = 24

_TYPES = {name: name for name in ("string", "integer", "number", "boolean", "object", "array", "null")} | {
    "str": "string", "int": "integer", "float": "number", "double": "number", "bool": "boolean",
    "dict": "object", "list": "array", "none": "null",
}  # fmt: skip
_PROPERTY_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_CHOICES = ("anyOf", "oneOf", "allOf")


class Unrepairable(Exception):
    """The message completes "Switched off because …"."""


def repair(schema: Any) -> tuple[Schema, dict[str, str]]:
    """Also gives the server's name for each argument that the model knows by another."""
    if schema is None or schema is True:
        schema = {}
    if not isinstance(schema, dict):
        raise Unrepairable("its input schema is not a JSON object")
    root = _flatten(_Cleaner(schema).clean(schema, ("#",), 0))
    kinds = root.get("type", "object")
    if "object" not in ([kinds] if isinstance(kinds, str) else kinds):
        raise Unrepairable(f"its input is of type {kinds}, and a model can only send an object")
    root = {key: value for key, value in root.items() if key not in ("enum", "const", "items")}
    return _rename({**root, "type": "object", "properties": root.get("properties", {})})


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def _is_pattern(value: Any) -> bool:
    # OpenAI refuses lookarounds, Python lacks some of JavaScript's syntax, and a repeated group can take for ever.
    if not isinstance(value, str) or re.search(r"\(\?<?[=!]|\)[+*{]", value):
        return False
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(value)
    except (re.error, Warning, OverflowError, RecursionError):
        return False
    return True


_PLAIN: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("title", "description", "format"), lambda value: isinstance(value, str)),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), _is_number),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), _is_count),
    **dict.fromkeys(("default", "const"), lambda _: True),
    **dict.fromkeys(("enum", "examples"), lambda value: isinstance(value, list) and bool(value)),
    "uniqueItems": lambda value: isinstance(value, bool),
    "pattern": _is_pattern,
}


class _Cleaner:
    """Keeps the keywords that providers know, where their values are valid, and writes references out in full."""

    def __init__(self, document: Schema) -> None:
        self.document = document
        self.parts = 0

    def clean(self, node: Any, open_refs: tuple[str, ...], depth: int) -> Schema:
        self.parts += 1
        if self.parts > MOST_PARTS:
            raise Unrepairable(f"its input schema has more than {MOST_PARTS:,} parts")
        if isinstance(node, str):
            node = {"type": node}
        if not isinstance(node, dict) or depth > DEEPEST:
            return {}
        if isinstance(ref := node.get("$ref"), str):
            target = self._find(ref)
            beside = {key: value for key, value in node.items() if key != "$ref"}
            if ref in open_refs or (self.parts > MOST_PARTS // 5 and depth > 1):
                target = {key: target[key] for key in ("type", "description", "nullable") if key in target}
            return self.clean(target | beside, (*open_refs, ref), depth + 1)

        def inner(child: Any) -> Schema:
            return self.clean(child, open_refs, depth + 1)

        cleaned = {key: value for key, value in node.items() if key in _PLAIN and _PLAIN[key](value)}
        if kinds := _types(node):
            cleaned["type"] = kinds[0] if len(kinds) == 1 else kinds
        if node.get("nullable") is True and "enum" in cleaned and None not in cleaned["enum"]:
            cleaned["enum"] = [*cleaned["enum"], None]
        if "array" in kinds or "items" in node:
            # A tuple's `items` is a list in older drafts, and in newer ones covers only what follows `prefixItems`.
            cleaned["items"] = {} if "prefixItems" in node else inner(node.get("items"))
        for key in _CHOICES:
            if isinstance(node.get(key), list) and node[key]:
                # Loosened choices may overlap, and `oneOf` would then refuse a value for matching two.
                cleaned["allOf" if key == "allOf" else "anyOf"] = [inner(choice) for choice in node[key]]
        return cleaned | _fields(node, inner)

    def _find(self, ref: str) -> Schema:
        """What a reference names. One that dangles or leaves the document is never fetched, and allows anything."""
        found: Any = self.document if ref == "#" or ref.startswith("#/") else None
        for step in unquote(ref).split("/")[1:]:
            if isinstance(found, list):
                found = {str(index): item for index, item in enumerate(found)}
            found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}


def _types(node: Schema) -> list[str]:
    named = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    kinds = [_TYPES.get(str(name).lower(), "") if isinstance(name, str) else "" for name in named]
    if not kinds or "" in kinds:
        return []
    return list(dict.fromkeys([*kinds, "null"] if node.get("nullable") is True else kinds))


def _fields(node: Schema, inner: Callable[[Any], Schema]) -> Schema:
    given = node["properties"] if isinstance(node.get("properties"), dict) else {}
    listed = node["required"] if isinstance(node.get("required"), list) else []
    required = [name for name in listed if isinstance(name, str)]
    required += [name for name, value in given.items() if isinstance(value, dict) and value.get("required") is True]
    fields: Schema = {}
    if given or required:
        fields["properties"] = {name: inner(given.get(name)) for name in dict.fromkeys([*given, *required])}
    if required:
        fields["required"] = list(dict.fromkeys(required))
    others = node.get("additionalProperties")
    if isinstance(others, bool | dict) and "patternProperties" not in node:
        fields["additionalProperties"] = others if isinstance(others, bool) else inner(others)
    return fields


def _flatten(root: Schema) -> Schema:
    """Fold choices at the top level, which providers refuse, into one object that allows each of them."""
    every = [_flatten(part) for part in root.get("allOf", [])]
    choices = [_flatten(part) for part in root.get("anyOf", [])]
    if not every and not choices:
        return root
    flat = {key: value for key, value in root.items() if key not in (*_CHOICES, "additionalProperties")}
    properties: Schema = {}
    for part in (*every, root):
        properties |= {
            name: shape for name, shape in part.get("properties", {}).items() if shape or name not in properties
        }
    for name in dict.fromkeys(name for choice in choices for name in choice.get("properties", {})):
        shapes = [choice["properties"][name] for choice in choices if name in choice.get("properties", {})]
        shapes = [shape for index, shape in enumerate(shapes) if shape not in shapes[:index]]
        properties[name] = properties.get(name) or (shapes[0] if len(shapes) == 1 else {"anyOf": shapes})
    needs = [choice.get("required", []) for choice in choices]
    required = [name for part in (root, *every) for name in part.get("required", [])]
    required += [name for need in needs[:1] for name in need if all(name in other for other in needs)]
    if len({tuple(need) for need in needs}) > 1 and all(needs):
        hint = "Give one of: " + "; ".join(dict.fromkeys(" and ".join(need) for need in needs)) + "."
        flat["description"] = f"{flat.get('description', '')} {hint}".strip()
    return flat | {"properties": properties} | ({"required": list(dict.fromkeys(required))} if required else {})


def _rename(root: Schema) -> tuple[Schema, dict[str, str]]:
    """Anthropic refuses an argument called `$filter` or `page[size]`."""
    names: dict[str, str] = {}
    for name in root["properties"]:
        legal = name
        if not _PROPERTY_NAME.fullmatch(name):
            stem = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_")[:58] or "argument"
            tries = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
            legal = next(each for each in tries if each not in root["properties"] and each not in names.values())
        names[name] = legal
    root["properties"] = {names[name]: shape for name, shape in root["properties"].items()}
    if "required" in root:
        root["required"] = [names[name] for name in root["required"]]
    return root, {legal: name for name, legal in names.items() if legal != name}
