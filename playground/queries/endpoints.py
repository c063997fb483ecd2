from django.contrib.auth.models import User

from playground.domain.config import AgentConfig
from playground.domain.steps import Endpoint


def endpoint_for(user: User, config: AgentConfig) -> Endpoint:
    """Where this user's agent reaches its model."""
    return Endpoint(config.model)
