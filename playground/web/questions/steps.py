"""The card of `ask_user`: one question at a time, and then a review of them all."""

from dataclasses import dataclass
from typing import Any

from django.http import QueryDict

from playground.domain.questions.steps import Step, answer_fault, steps_of, texts_of
from playground.domain.text import storable

OTHER = "other"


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
