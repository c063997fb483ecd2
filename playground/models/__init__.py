"""Tables, one subject a module. Import a model from its own module."""

# Django finds a model only once its module is loaded.
from playground.models import accounts, agents, calls, catalog, events, secrets, sessions  # noqa: F401
