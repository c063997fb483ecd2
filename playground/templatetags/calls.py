"""How a call is shown: its app's icon, its payloads, and the card of its question."""

import json
from dataclasses import dataclass
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from playground.domain.questions import FORM
from playground.domain.states import CallState
from playground.domain.text import indented_json
from playground.models.calls import ToolCall
from playground.models.catalog import LONGEST_SLUG
from playground.queries.rows import brand_of
from playground.web.questions import FormCard, StepsCard
from resolver import make_visible, strip_fence
from resolver.commands import MARKED, Command, Step

register = template.Library()

INLINE_CHARS = 2_000
ONE_LINE_CHARS = 80
MOST_STEPS = 12
ICONS = {
    CallState.PENDING: "circle-dashed",
    CallState.WAITING: "circle-dot",
    CallState.DEFERRED: "circle-dashed",
    CallState.APPROVED: "circle-dashed",
    CallState.RUNNING: "loader-circle",
    CallState.SUCCEEDED: "check",
    CallState.FAILED: "x",
    CallState.DENIED: "ban",
    CallState.CANCELLED: "circle-slash",
    CallState.UNKNOWN: "circle-question-mark",
}


@dataclass(frozen=True)
class Clip:
    text: str
    whole_chars: int = 0
    """Set when `text` is only the start."""


@register.filter
def state_icon(state: str) -> str:
    return ICONS[CallState(state)]


@register.filter
def input_clip(call: ToolCall) -> Clip:
    text = json.dumps(call.input, ensure_ascii=False)
    if ONE_LINE_CHARS < len(text) <= 10 * INLINE_CHARS:
        text = indented_json(call.input)
    return Clip(text[:INLINE_CHARS], len(text) if len(text) > INLINE_CHARS else 0)


@register.filter
def output_clip(call: ToolCall) -> Clip:
    text = strip_fence(call.output)
    return Clip(text[:INLINE_CHARS], call.output_chars if len(text) > INLINE_CHARS else 0)


@register.filter
def upto(count: int) -> range:
    return range(count)


@register.filter
def argument_text(value: Any) -> str:
    return value if isinstance(value, str) else indented_json(value)


@register.filter
def arguments_of(call: ToolCall) -> list[tuple[str, Any]]:
    # A template would take an argument called "items" for the method.
    return list(call.input.items()) if isinstance(call.input, dict) else [("input", call.input)]


@register.filter
def shown_steps(command: Command) -> list[Step]:
    """In order. Where there are too many, reads give way first, and the last line keeps the marks of all the rest."""
    steps = [step for step in command.steps if step.says]
    if len(steps) <= MOST_STEPS:
        return steps
    ranked = sorted(range(len(steps)), key=lambda at: (not steps[at].is_marked, not steps[at].effects))
    kept, rest = sorted(ranked[: MOST_STEPS - 1]), [steps[at] for at in ranked[MOST_STEPS - 1 :]]
    effects = frozenset(effect for step in rest for effect in step.effects)
    more = f"And {len(rest):,} more steps" + ("" if effects else ", which only read")
    return [*(steps[at] for at in kept), Step(more, "", effects)]


@register.filter
def marks(step: Step) -> list[str]:
    return sorted(step.effects & MARKED)


@register.filter
def line_count(text: str) -> int:
    return text.rstrip("\n").count("\n") + 1


@register.filter
def diff_lines(diff: str) -> list[tuple[str, str]]:
    """Each line with its kind. A removed line may start with `--`, so only the top can be a header."""
    lines = diff.removesuffix("\n").split("\n")
    has_header = len(lines) > 2 and lines[0].startswith("--- ") and lines[1].startswith("+++ ") and lines[2][:2] == "@@"
    kinds = {"+": "added", "-": "removed", "@": "hunk"}
    return [(kinds.get(line[:1], "same"), make_visible(line.removesuffix("\r"))) for line in lines[2 * has_header :]]


@register.simple_tag
def app_icon(slug: str) -> str:
    """A decorative brand icon in the colour of the text, or "" for an app that has none."""
    if not (slug and (brand := brand_of(slug[:LONGEST_SLUG]))):
        return ""
    return format_html(
        '<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">'
        '<use href="{}#icon" fill="currentColor" stroke="none"/></svg>',
        reverse("brand_icon", args=[brand.slug]),
    )


@register.simple_tag
def card_of(question: dict[str, Any], posted: FormCard | StepsCard | None) -> FormCard | StepsCard:
    """The card as the user has filled it in, or as it first appears."""
    return posted or (FormCard if question["kind"] == FORM else StepsCard)(question["data"])
