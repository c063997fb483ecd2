"""The Django admin, one subject a module."""

from playground.admin import agents, sessions, users  # noqa: F401
