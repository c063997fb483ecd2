"""Checks what the user gave: for a form's fields, or for the questions of one `ask_user` call."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from fractions import Fraction
from typing import Any

from playground.domain.errors import Invalid
from playground.domain.questions.fields import NO_SECRETS, Field, asks_for_secret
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
MOST_STEPS = 8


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


@dataclass(frozen=True)
class Option:
    label: str
    description: str = ""


@dataclass(frozen=True)
class Step:
    question: str
    options: tuple[Option, ...] = ()
    multiple: bool = False
    optional: bool = False


def steps_of(declared: list[dict[str, Any]]) -> list[Step]:
    """From arguments that fit the tool's schema."""
    steps = []
    for step in declared:
        given = [{"label": one} if isinstance(one, str) else one for one in step.get("options") or []]
        options = {one["label"]: Option(one["label"], one.get("description") or "") for one in given}
        multiple = bool(options and step.get("multiple"))
        steps.append(Step(step["question"], tuple(options.values()), multiple, bool(step.get("optional"))))
    return steps


def steps_fault(steps: list[Step]) -> str:
    """Why these can't be put to the user, or ""."""
    for number, step in enumerate(steps, 1):
        if not step.options and asks_for_secret(step.question):
            return f"Step {number} asks for a secret. {NO_SECRETS}"
    return ""


def checked_answers(steps: list[Step], content: Any) -> list[dict[str, Any]]:
    """Each question with its answer: text, a list where several may be chosen, or None where it was skipped."""
    answers = _in_order(steps, content)
    faults = {index: answer_fault(step, answers[index]) for index, step in enumerate(steps)}
    if faults := {index: fault for index, fault in faults.items() if fault}:
        raise BadAnswers(faults, [step.question for step in steps])
    told = []
    for step, answer in zip(steps, answers, strict=True):
        texts = texts_of(answer)
        told.append({"question": step.question, "answer": (texts if step.multiple else texts[0]) if texts else None})
    return told


def answer_fault(step: Step, answer: Any) -> str:
    """Bare text must be one of the options, so that a typo is caught. The user's own words are `{"other": text}`."""
    parts = _parts(answer)
    if not all(isinstance(_text(part), str) for part in parts):
        return 'An answer must be text, or {"other": text}.'
    if not parts:
        return "" if step.optional else "Choose an answer." if step.options else "Enter an answer."
    if len(parts) > 1 and not step.multiple:
        return "Give only one answer."
    if any(not _text(part).strip() for part in parts):
        return "Enter your own answer, or choose another."
    if sum(len(_text(part)) for part in parts) > ANSWER_CHARS:
        return f"Use at most {ANSWER_CHARS:,} characters."
    labels = [option.label for option in step.options]
    if labels and any(isinstance(part, str) and part not in labels for part in parts):
        return f'Choose from: {", ".join(labels)}. For an answer of your own, send {{"other": text}}.'
    return ""


def texts_of(answer: Any) -> list[str]:
    return list(dict.fromkeys(_text(part) for part in _parts(answer)))


def _parts(answer: Any) -> list[Any]:
    parts = answer if isinstance(answer, list) else [answer]
    return [part for part in parts if part is not None and not (isinstance(part, str) and not part.strip())]


def _text(part: Any) -> Any:
    return part["other"] if isinstance(part, dict) and set(part) == {"other"} else part


def _in_order(steps: list[Step], content: Any) -> list[Any]:
    questions = [step.question for step in steps]
    if isinstance(content, dict) and len(content) == 1 and not set(content) & set(questions):
        content = content.get("answers", content.get("answer", content))
    if isinstance(content, list) and content and all(isinstance(one, dict) and "answer" in one for one in content):
        if all(isinstance(one.get("question"), str) for one in content) and len(set(questions)) == len(questions):
            content = {one["question"]: one["answer"] for one in content}
        else:
            content = [one["answer"] for one in content]
    if isinstance(content, dict) and set(content) != {"other"}:
        places = {str(index): index for index in range(len(steps))} | {text: at for at, text in enumerate(questions)}
        if unknown := [key for key in content if key not in places]:
            raise Invalid(f"“{unknown[0]}” is neither one of the questions nor its index, counted from 0.")
        by_place = {places[key]: answer for key, answer in content.items()}
        return [by_place.get(index) for index in range(len(steps))]
    if len(steps) == 1 and (not isinstance(content, list) or (steps[0].multiple and len(content) != 1)):
        return [content]
    if content is None:
        return [None] * len(steps)
    if not isinstance(content, list) or len(content) > len(steps):
        raise Invalid(f"The content must be a list of {counted(len(steps), 'answer')}, in the order of the questions.")
    return content + [None] * (len(steps) - len(content))
