"""An agent's history."""

from django.contrib.auth.models import User

from playground.domain.config import AgentConfig
from playground.domain.config_diff import config_diff


def diff_between(user: User, old: AgentConfig | None, new: AgentConfig) -> str:
    return config_diff(old, new)
