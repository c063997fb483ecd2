"""Checks what the user gave for a form's fields."""

import re
from collections.abc import Callable
from datetime import date, datetime
from fractions import Fraction
from typing import Any

from playground.domain.errors import Invalid
from playground.domain.questions.fields import Field
from playground.domain.text import counted

ANSWER_CHARS = 20_000

_SHAPES: dict[str, tuple[str, Callable[[str], object], str]] = {
    "email": (r"[^@\s]+@[^@\s]+", str, "Enter an email address, such as name@example.com."),
    "uri": (r"[A-Za-z][A-Za-z0-9+.-]*:\S+", str, "Enter a whole address, such as https://example.com."),
    "date": (r"\d{4}-\d\d-\d\d", date.fromisoformat, "Enter a date, such as 2030-01-31."),
    "date-time": (
        r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
        datetime.fromisoformat,
        "Enter a date and time, such as 2030-01-31T09:00:00Z.",
    ),
}


class BadAnswers(Invalid):
    """`faults` maps the position of each field or step at fault to what is wrong with its answer."""

    def __init__(self, faults: dict[int, str], labels: list[str]) -> None:
        super().__init__(" ".join(f"“{labels[index]}”: {fault}" for index, fault in faults.items()))
        self.faults = faults


def checked_content(fields: list[Field], content: Any) -> dict[str, Any]:
    """A field that is left out takes its default; one that is null is left empty."""
    content = {} if content is None else content
    if not isinstance(content, dict):
        raise Invalid("The content must be an object with a value for each field.")
    names = [field.name for field in fields]
    if unknown := [name for name in content if name not in names]:
        raise Invalid(f"The form has no field “{unknown[0]}”. Its fields are: {', '.join(names) or 'none'}.")
    values = [content.get(field.name, None if value_fault(field, field.default) else field.default) for field in fields]
    faults = {index: value_fault(field, values[index]) for index, field in enumerate(fields)}
    if faults := {index: fault for index, fault in faults.items() if fault}:
        raise BadAnswers(faults, names)
    given = [(field, value) for field, value in zip(fields, values, strict=True) if value is not None]
    return {field.name: int(value) if field.kind == "integer" else value for field, value in given}


def value_fault(field: Field, value: Any) -> str:
    if value is None:
        return "This is required." if field.required else ""
    if field.kind == "boolean":
        return "" if isinstance(value, bool) else "It must be true or false."
    if field.kind == "choice":
        return "" if _offered(field, value) else f"Choose one of: {_listed(field)}."
    if field.kind == "choices":
        return _choices_fault(field, value)
    return _number_fault(field, value) if field.kind in ("number", "integer") else _text_fault(field, value)


def _offered(field: Field, value: Any) -> bool:
    # In Python, True equals 1.
    return any(one.value == value and isinstance(one.value, bool) == isinstance(value, bool) for one in field.choices)


def _listed(field: Field) -> str:
    return ", ".join(str(choice.value) for choice in field.choices)


def _choices_fault(field: Field, values: Any) -> str:
    if not isinstance(values, list) or not all(_offered(field, value) for value in values):
        return f"Choose a list from: {_listed(field)}."
    if len(set(values)) < len(values):
        return "Choose each only once."
    if len(values) < (least := field.limits.get("minItems", field.required)):
        return f"Choose at least {least:.0f}."
    return f"Choose at most {most:.0f}." if len(values) > (most := field.limits.get("maxItems", len(values))) else ""


def _number_fault(field: Field, value: Any) -> str:
    if type(value) not in (int, float) or not abs(value) < 1e308:
        return "Enter a number."
    if field.kind == "integer" and value != int(value):
        return "Enter a whole number."
    rules: dict[str, tuple[Callable[[float], bool], str]] = {
        "minimum": (lambda limit: value >= limit, "at least"),
        "maximum": (lambda limit: value <= limit, "at most"),
        "exclusiveMinimum": (lambda limit: value > limit, "above"),
        "exclusiveMaximum": (lambda limit: value < limit, "below"),
        "multipleOf": (lambda limit: Fraction(str(value)) % Fraction(str(limit)) == 0, "a multiple of"),
    }
    for name, (holds, words) in rules.items():
        if name in field.limits and not holds(field.limits[name]):
            return f"It must be {words} {field.limits[name]}."
    return ""


def _text_fault(field: Field, value: Any) -> str:
    if not isinstance(value, str):
        return "It must be text."
    if field.required and not value.strip():
        return "This is required."
    if len(value) < (least := field.limits.get("minLength", 0)):
        return f"Use at least {counted(int(least), 'character')}."
    if len(value) > (most := min(field.limits.get("maxLength", ANSWER_CHARS), ANSWER_CHARS)):
        return f"Use at most {counted(int(most), 'character')}."
    if field.kind in _SHAPES:
        shape, parse, advice = _SHAPES[field.kind]
        try:
            parse(value)
        except ValueError:
            return advice
        if not re.fullmatch(shape, value):
            return advice
    return "It doesn't have the form asked for." if field.pattern and not field.pattern.isinstance_python(value) else ""
