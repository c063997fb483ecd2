"""The part of a setup that decides what an agent can do and where its data goes. No agent changes it unasked."""

from playground.domain.config import AgentConfig
from playground.domain.config_diff import changed_fields, config_diff

REACH = {
    "permissions": "permissions",
    "toolsets": "toolsets",
    "apps": "apps",
    "sandbox": "sandbox",
    "workspace": "workspace",
    "model": "model",
    "model_key": "model key",
    "harness": "harness",
}


def reach_changes(old: AgentConfig, new: AgentConfig) -> str:
    """What differs, in words: "permissions and model". Blank if nothing does."""
    names = [REACH[field] for field in changed_fields(old, new) if field in REACH]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def reach_diff(old: AgentConfig, new: AgentConfig) -> str:
    return config_diff(old, old.model_copy(update={field: getattr(new, field) for field in REACH}))
