from django.db import models

from playground.models.base import Row
from playground.models.calls import ToolCall
from playground.models.sessions import Turn


class Annotation(Row):
    """A score or a note that an agent gave to a turn."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="annotations")
    score = models.FloatField(null=True, blank=True, help_text="From 0 to 1.")
    note = models.TextField(blank=True)
    author = models.CharField(max_length=200, help_text="The agent's name at the time.")
    call = models.ForeignKey(ToolCall, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.note[:80] or f"Score {self.score}"
