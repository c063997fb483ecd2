"""An agent's outside harness is not installed. Nothing is started to find that out."""

from django.urls import reverse

from playground.domain.conditions import Finding
from playground.domain.config import NATIVE
from playground.domain.errors import Refusal
from playground.features.harnesses.engine.presets import not_installed
from playground.features.harnesses.queries import profile_named
from playground.queries.conditions import setups_in_use


def findings() -> list[Finding]:
    outside = [setup for setup in setups_in_use() if setup.config.harness != NATIVE]
    faults = {slug: _fault(slug) for slug in {setup.config.harness for setup in outside}}
    return [
        Finding(*fault, setup.agent_id, subject=setup.config.harness, link=reverse("harnesses"), link_text="Harnesses")
        for setup in outside
        if (fault := faults[setup.config.harness])
    ]


def _fault(slug: str) -> tuple[str, str] | None:
    try:
        return not_installed(profile_named(slug))
    except Refusal as error:
        return "The agent's harness can't be used", str(error)
