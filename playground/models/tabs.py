from django.db import models

from playground.models.sessions import Session


class ClosedTab(models.Model):
    """A session has a tab in its agent's strip until the user closes it."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="closed_tab")

    def __str__(self) -> str:
        return str(self.session)
