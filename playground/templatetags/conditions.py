from django import template
from django.contrib.auth.models import User

from playground.models.agents import Agent
from playground.queries.conditions import Banner, banner_for

register = template.Library()


@register.simple_tag
def current_banner(user: User, agent: Agent | str | None) -> Banner:
    """On a page with no session, the template's `session.agent` is blank."""
    return banner_for(user, agent if isinstance(agent, Agent) else None)
