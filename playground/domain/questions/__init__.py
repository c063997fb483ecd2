"""Turns the user's answer to a form, or to a row of steps, into the call's result."""

import json
from typing import Any

from playground.domain.questions.answers import checked_answers, checked_content, steps_of
from playground.domain.questions.fields import fields_of, form_fault
from playground.domain.tools import Question, ToolResult

__all__ = ["FORM", "STEPS", "form_fault", "settle"]

FORM = "form"
STEPS = "steps"

_UNANSWERED = {
    "decline": {
        "summary": "Declined",
        "advice": "The user declined to answer. Do not ask this again: go on without it, or say what you can't do.",
    },
    "cancel": {
        "summary": "Cancelled",
        "advice": "The user cancelled the question without choosing. Assume no answer, and ask again only if you must.",
    },
}


def settle(question: Question, action: str, content: Any) -> tuple[dict[str, Any], ToolResult]:
    """The answer to store, and what the model is told. Raises Invalid unless the content fits the question."""
    answer: dict[str, Any] = {"action": action}
    if action == "accept" and question.kind == FORM:
        answer["content"] = checked_content(fields_of(question.data["schema"]), content)
    elif action == "accept" and question.kind == STEPS:
        answer["content"] = {"answers": checked_answers(steps_of(question.data["steps"]), content)}
    return answer, ToolResult(json.dumps(answer | _UNANSWERED.get(action, {}), ensure_ascii=False))
