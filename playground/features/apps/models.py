import json
import uuid

from django.contrib.auth.models import User
from django.db import models

from playground.features.apps.domain.addresses import CALL_SECONDS, Address
from playground.models.base import Row
from playground.models.ordered import OrderedJSONField
from playground.models.secrets import Secret


class App(Row):
    """A connected MCP server."""

    slug = models.SlugField(max_length=40, unique=True)
    name = models.CharField(max_length=100, blank=True, help_text="How sentences spell it: GitHub, Google Calendar.")
    server_title = models.CharField(max_length=100, blank=True)
    where = models.CharField(max_length=200, blank=True, help_text="The program or the host.")
    secret = models.OneToOneField(
        Secret, models.PROTECT, null=True, related_name="+", help_text="All of its address: any part may hold a key."
    )
    target = models.UUIDField(default=uuid.uuid4, help_text="New whenever it is pointed at another command or URL.")
    version = models.UUIDField(default=uuid.uuid4, help_text="New whenever its servers have to be restarted.")
    trust_hints = models.BooleanField(default=False)
    call_seconds = models.PositiveIntegerField(default=CALL_SECONDS)
    for_everyone = models.BooleanField(default=False, help_text="Staff can always use it.")
    users = models.ManyToManyField(User, blank=True, related_name="apps")

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name or self.server_title or self.slug

    def address(self) -> Address:
        fields = json.loads(self.secret.reveal()) if self.secret else {}
        return Address(**fields | {"command": tuple(fields.get("command", ())), "keys": ()})


class Connection(Row):
    """One user's connection to one app: their rules, and what we last heard from it on their behalf."""

    class State(models.TextChoices):
        UNTESTED = "untested", "Not tested"
        CONNECTED = "connected", "Connected"
        DOWN = "down", "Can’t be reached"
        NOT_CONNECTED = "not_connected", "Not connected"

    app = models.ForeignKey(App, models.CASCADE, related_name="connections")
    user = models.ForeignKey(User, models.CASCADE, related_name="connections")
    version = models.UUIDField(default=uuid.uuid4, help_text="New whenever the user's keys or sign-in change.")
    rules = models.JSONField(default=dict, help_text="Keyed as an agent's rules are.")
    state = models.CharField(max_length=20, choices=State, default=State.UNTESTED)
    since = models.DateTimeField(null=True)
    reason = models.TextField(blank=True)
    output = models.TextField(blank=True)
    scopes = models.JSONField(default=list, help_text="What the server last said that a token must allow.")
    tools = OrderedJSONField(default=list, help_text="As last listed, so that they are known while it is down.")
    tools_mark = models.CharField(max_length=16, blank=True)
    tool_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["app", "user"], name="one_connection")]

    def __str__(self) -> str:
        return f"{self.app} for {self.user}"


class ConnectionSecret(Row):
    """A user's keys for an app, or what OAuth keeps for them. It goes when the user or the app does."""

    KEYS = "keys"

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="secrets")
    key = models.CharField(max_length=128)
    ciphertext = models.TextField()
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "key"], name="one_connection_secret")]

    def reveal(self) -> str:
        return Secret(ciphertext=self.ciphertext).reveal()
