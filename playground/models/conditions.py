from django.db import models

from playground.models.agents import Agent
from playground.models.base import Row


class Condition(Row):
    """What a check found when it last ran. The row exists only while that is true."""

    source = models.CharField(max_length=100, help_text="The check that found it.")
    fingerprint = models.CharField(max_length=64, help_text="Of its agent, audience and subject.")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="conditions")
    staff_only = models.BooleanField(default=False)
    headline = models.TextField()
    detail = models.TextField(blank=True)
    link = models.TextField(blank=True)
    link_text = models.TextField(blank=True)
    since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "fingerprint"], name="condition_found_once")]

    def __str__(self) -> str:
        return self.headline
