"""How an agent's setups differ."""

from django.contrib.auth.models import User

from playground.domain.config import AgentConfig
from playground.domain.config_diff import config_diff
from playground.queries.skills import skill_labels


def diff_between(user: User, old: AgentConfig | None, new: AgentConfig) -> str:
    """The diff, with the names of the user's skills beside their ids."""
    return config_diff(old, new, skill_labels(user, [*(old.skills if old else []), *new.skills]))
