from django.contrib.auth.models import User
from django.db import models

from playground.models.base import Row


class App(Row):
    """A connected MCP server."""

    slug = models.SlugField(max_length=40, unique=True)
    name = models.CharField(max_length=100, blank=True, help_text="How sentences spell it: GitHub, Google Calendar.")
    server_title = models.CharField(max_length=100, blank=True, editable=False)
    for_everyone = models.BooleanField(default=False, help_text="Staff can always use it.")
    users = models.ManyToManyField(User, blank=True, related_name="apps")

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name or self.server_title or self.slug
