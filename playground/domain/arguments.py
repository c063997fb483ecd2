"""Checks a call's arguments against its tool's schema."""

import json
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from playground.domain import limits


def size_fault(value: Any) -> str:
    """Why a JSON value is too big to handle, or ""."""
    level, depth = [value], 0
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        if depth > limits.JSON_DEPTH:
            return f"they are nested more than {limits.JSON_DEPTH} levels deep"
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    if len(json.dumps(value, ensure_ascii=False)) > limits.ARGUMENT_CHARS:
        return f"they are longer than {limits.ARGUMENT_CHARS:,} characters"
    return ""


def argument_fault(schema: dict[str, Any], arguments: Any) -> str:
    """What is wrong with the arguments, or ""."""
    if not isinstance(arguments, dict):
        return "they must be a JSON object"
    if fault := size_fault(arguments):
        return fault
    # The empty registry keeps a schema's `$ref` from making us fetch a URL.
    validator = validator_for(schema, default=Draft202012Validator)(schema, registry=Registry())
    try:
        errors = list(islice(validator.iter_errors(arguments), 5))
    except Unresolvable as error:
        return f"the tool's schema refers to {error.ref}, which it does not contain"
    return "; ".join(f"{_place(error.absolute_path)}{_shortened(error.message)}" for error in errors)


def undeclared(schema: dict[str, Any] | None, arguments: Any) -> list[str]:
    """Most schemas let extra arguments pass, and most tools then ignore them: a `dry_run`, a `cwd`, a harmless path."""
    if schema is None or not isinstance(arguments, dict):
        return []
    return [name for name in arguments if name not in schema.get("properties", {})]


def _place(path: Any) -> str:
    return f"{'.'.join(map(str, path))}: " if path else ""


def _shortened(message: str) -> str:
    # The message starts with the offending value and ends with the rule that it broke.
    return message if len(message) <= 400 else f"{message[:120]} … {message[-240:]}"
