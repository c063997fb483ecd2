from django.contrib.auth.models import User
from django.db import models

from playground.models.agents import Agent
from playground.models.calls import NamesTool


class KeptDecision(NamesTool):
    """What the audit keeps of a decision once its session is deleted: nothing of the call's input, output or note."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=30, help_text="Of the event that logged it.")
    data = models.JSONField(default=dict, help_text="That event's basis, reason, by and edited.")

    class Meta:
        indexes = [models.Index(fields=["user", "-created_at"])]

    def __str__(self) -> str:
        return self.tool
