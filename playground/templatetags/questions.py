from typing import Any

from django import template

from playground.domain.questions import FORM
from playground.web.questions.forms import FormCard
from playground.web.questions.steps import StepsCard

register = template.Library()


@register.simple_tag
def card_of(question: dict[str, Any], posted: FormCard | StepsCard | None) -> FormCard | StepsCard:
    """The card as the user has filled it in, or as it first appears."""
    return posted or (FormCard if question["kind"] == FORM else StepsCard)(question["data"])
