"""The questions of one `ask_user` call, and their answers."""

from dataclasses import dataclass
from typing import Any

from playground.domain.errors import Invalid
from playground.domain.questions.fields import NO_SECRETS, asks_for_secret
from playground.domain.questions.values import ANSWER_CHARS, BadAnswers
from playground.domain.text import counted

MOST_STEPS = 8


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
