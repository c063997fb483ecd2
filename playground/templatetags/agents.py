"""The Configuration panel and its fields."""

import hashlib

from django import template
from django.contrib.auth.models import User

from playground.models.agents import Agent
from playground.queries.drafts import Draft
from playground.web.panel import Panel, summaries_of, tool_count

register = template.Library()
register.filter("summaries", summaries_of)
register.simple_tag(tool_count)
register.filter("draft", lambda agent: Draft(agent))


@register.simple_tag
def panel_for(user: User, agent: Agent) -> Panel:
    return Panel(user, agent)


@register.filter
def field(panel: Panel, name: str) -> dict[str, str]:
    # A tool's name may hold anything, and an id may not.
    key = name if name.isalpha() else hashlib.sha256(name.encode()).hexdigest()[:10]
    text, fault = panel.draft.texts.get(name, ""), panel.draft.faults.get(name, "")
    return {"name": name, "id": f"field-{key}", "text": text, "fault": fault}
