"""A model that follows a script, behind a real HTTP server on loopback. See `ScriptedModel`."""

from tests.scripted.model import ScriptedModel
from tests.scripted.steps import Hold, Step, calls, calls_many, fails, raw, says

__all__ = ["Hold", "ScriptedModel", "Step", "calls", "calls_many", "fails", "raw", "says"]
