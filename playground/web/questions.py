"""The cards of questions: a form, and the steps of `ask_user`. The server draws each state from what was posted."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from django.http import QueryDict

from playground.domain.questions.answers import Step, answer_fault, steps_of, texts_of, value_fault
from playground.domain.questions.fields import Field, fields_of
from playground.domain.text import storable

_INPUT_TYPES = {"uri": "url", "date-time": "datetime-local", "integer": "number"}
OTHER = "other"


@dataclass
class Control:
    field: Field
    name: str
    """By position, as a field's own name could be that of one of our parameters."""
    typed: list[str]
    """The text in it, or the positions of its ticked choices."""
    fault: str = ""

    @property
    def input_type(self) -> str:
        return _INPUT_TYPES.get(self.field.kind, self.field.kind)

    @property
    def default_zone(self) -> tzinfo | None:
        """A time that comes with a default is shown, and read back, in the default's zone."""
        has_one = self.field.kind == "date-time" and (default := _default(self.field))
        return datetime.fromisoformat(default).tzinfo if has_one else None

    def value(self, zone: tzinfo) -> Any:
        """What can't be converted stays text, for the check to refuse."""
        kind, text = self.field.kind, storable("".join(self.typed[:1])).replace("\r\n", "\n")
        if kind == "boolean":
            return bool(text)
        if kind in ("choice", "choices"):
            offered = {str(index): choice.value for index, choice in enumerate(self.field.choices)}
            chosen = [offered.get(position, {}) for position in self.typed if position]
            if kind == "choices":
                return chosen if chosen or self.field.required else None
            return chosen[0] if chosen else None
        if not text.strip():
            return None
        with suppress(ValueError):
            if kind in ("number", "integer"):
                return int(text) if text.strip().lstrip("+-").isdigit() else float(text)
            if kind == "date-time":
                return datetime.fromisoformat(text).replace(tzinfo=self.default_zone or zone).isoformat()
        return text if kind == "text" else text.strip()


class FormCard:
    is_submitted = True

    def __init__(self, data: dict[str, Any], posted: QueryDict | None = None) -> None:
        self.zone = _zone(posted.get("zone", "") if posted else "")
        self.controls = [
            Control(field, f"field-{index}", _preset(field) if posted is None else posted.getlist(f"field-{index}"))
            for index, field in enumerate(fields_of(data["schema"]))
        ]
        self.required = sum(control.field.required for control in self.controls)
        self.first_at_fault: Control | None = None

    @property
    def content(self) -> dict[str, Any]:
        return {control.field.name: control.value(self.zone) for control in self.controls}

    def show_faults(self, faults: dict[int, str]) -> None:
        for index, fault in faults.items():
            self.controls[index].fault = fault
        self.first_at_fault = self.controls[min(faults)]


def _default(field: Field) -> Any:
    return None if value_fault(field, field.default) else field.default


def _preset(field: Field) -> list[str]:
    default = _default(field)
    if default is None or (field.kind == "boolean" and not default):
        return []
    if field.choices:
        chosen = default if field.kind == "choices" else [default]
        return [str(index) for index, choice in enumerate(field.choices) if choice.value in chosen]
    return [default[:19] if field.kind == "date-time" else str(default)]


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        return UTC


@dataclass
class Reply:
    step: Step
    ticked: list[str]
    """The positions of the chosen options, and maybe OTHER."""
    text: str
    fault: str = ""

    @property
    def answer(self) -> list[Any]:
        if not self.step.options:
            return [self.text]
        chosen: list[Any] = [option.label for at, option in enumerate(self.step.options) if str(at) in self.ticked]
        is_own = OTHER in self.ticked or (self.text and not chosen)
        return [*chosen, {OTHER: self.text}] if is_own else chosen

    @property
    def words(self) -> str:
        return ", ".join(texts_of(self.answer))


class StepsCard:
    """The form posts `at`, the step that it shows, and maybe `go` or `skip`. The review follows the last step."""

    def __init__(self, data: dict[str, Any], posted: QueryDict | None = None) -> None:
        form = QueryDict() if posted is None else posted
        self.replies = [
            Reply(
                step, form.getlist(f"choice-{at}"), storable(form.get(f"text-{at}", "")).replace("\r\n", "\n").strip()
            )
            for at, step in enumerate(steps_of(data["steps"]))
        ]
        self.required = sum(not reply.step.optional for reply in self.replies)
        self.at = self._place(form.get("at", ""))
        self.reviewed = "reviewed" in form or self.in_review
        self.is_submitted = False
        if "go" in form:
            self.at = self._place(form.get("go", ""))
        elif posted is not None:
            self._go_on(skip="skip" in form)

    @property
    def in_review(self) -> bool:
        return self.at == len(self.replies)

    @property
    def current(self) -> Reply | None:
        return None if self.in_review else self.replies[self.at]

    @property
    def content(self) -> list[Any]:
        return [reply.answer for reply in self.replies]

    def show_faults(self, faults: dict[int, str]) -> None:
        self.at = min(faults)
        self.replies[self.at].fault = faults[self.at]

    def _go_on(self, *, skip: bool) -> None:
        if reply := self.current:
            if skip:
                reply.ticked, reply.text = [], ""
            reply.fault = answer_fault(reply.step, reply.answer)
            if reply.fault:
                return
        # A lone question is its own review.
        self.is_submitted = self.in_review or len(self.replies) == 1
        self.at = len(self.replies) if self.reviewed else self.at + 1

    def _place(self, text: str) -> int:
        return int(text) if text in map(str, range(len(self.replies) + 1)) else 0
