"""Sessions, their turns, and each turn's model requests and words, with the marks and share links that hang on them."""

from functools import cached_property

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from playground.domain.config import AgentConfig
from playground.domain.errors import Conflict
from playground.domain.states import ACTIVE_TURN, StepStatus, TurnStatus
from playground.models.agents import Agent, Revision, revision_by_id
from playground.models.base import Row
from playground.models.ordered import OrderedJSONField

IDLE = "idle"
OWN_ORIGIN = "playground"


class Session(Row):
    user = models.ForeignKey(User, models.CASCADE, related_name="sessions")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="sessions")
    title = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, default=IDLE, help_text="Idle, or the status of its active turn.")
    origin = models.CharField(max_length=20, default=OWN_ORIGIN, help_text="Or the program whose log it was read from.")
    pinned = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    seq = models.PositiveIntegerField(default=0, help_text="The last event's number.")
    active_at = models.DateTimeField(default=timezone.now)
    revision = models.ForeignKey(
        Revision, models.CASCADE, null=True, blank=True, related_name="+", help_text="Used instead of the latest."
    )
    parent_call = models.ForeignKey("ToolCall", models.CASCADE, null=True, blank=True, related_name="child_sessions")
    root = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="+", help_text="Whose dock shows its approvals too."
    )
    replay_of = models.ForeignKey(
        "Turn", models.CASCADE, null=True, blank=True, related_name="+", help_text="What its one turn replays."
    )

    class Meta:
        indexes = [models.Index(fields=["user", "-active_at"]), models.Index(fields=["user", "origin", "-active_at"])]

    def __str__(self) -> str:
        return self.title or "New session"

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.pk])

    @property
    def is_imported(self) -> bool:
        return self.origin != OWN_ORIGIN

    @property
    def is_read_only(self) -> bool:
        return self.is_imported or self.replay_of_id is not None

    def refuse_if_read_only(self) -> None:
        if self.replay_of_id:
            raise Conflict("This session holds a replay, and is read-only. Replay the original again instead.")
        if self.is_imported:
            raise Conflict("This session was imported from a log, and is read-only.")


class Turn(Row):
    class Dropped(models.TextChoices):
        REMOVED = "removed"
        REWOUND = "rewound"

    session = models.ForeignKey(Session, models.CASCADE, related_name="turns")
    message = models.TextField()
    attachments = models.JSONField(default=list, blank=True, help_text="Each has path, name, size and media_type.")
    status = models.CharField(max_length=10, default=TurnStatus.QUEUED.value)
    position = models.PositiveIntegerField(default=0, help_text="The seq at which it was queued, then started.")
    paused = models.BooleanField(default=False, help_text="Queued, but held back since Stop.")
    dropped = models.CharField(max_length=10, blank=True, choices=Dropped)
    idempotency_key = models.CharField(max_length=255, blank=True)
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, blank=True, related_name="+")
    draft = models.JSONField(null=True, blank=True, help_text="The unsaved setup that it ran with, if any.")
    build_kit = models.BooleanField(default=False)
    workspace = models.TextField(blank=True, help_text="The folder that it worked in.")
    attempt = models.PositiveIntegerField(default=0, help_text="Only the worker that holds this number may write.")
    suspended = models.BooleanField(default=False, db_column="parked", help_text="Unfinished, but given to no worker.")
    at_ceiling = models.BooleanField(default=False)
    started_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["session", "position"]),
            models.Index(fields=["session", "status", "position"]),
            # Sweeps look for due turns and for test runs, and must not walk the turns that wait.
            models.Index(fields=["status", "suspended"]),
            models.Index(fields=["idempotency_key", "status"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["session", "idempotency_key"], condition=~models.Q(idempotency_key=""), name="turn_sent_once"
            ),
            models.UniqueConstraint(
                fields=["session"], condition=models.Q(status__in=["running", "waiting"]), name="one_active_turn"
            ),
        ]

    def __str__(self) -> str:
        return self.message[:80]

    @cached_property
    def config(self) -> AgentConfig:
        """What it runs with. A turn that has not started would get the agent's latest."""
        if self.draft is not None:
            return AgentConfig.model_validate(self.draft)
        if self.revision_id and not Turn.revision.is_cached(self):
            (self.revision,) = revision_by_id(self.revision_id)
        return (self.revision or self.session.agent.revision).config

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE_TURN


class ClosedTab(models.Model):
    """A session has a tab in its agent's strip until the user closes it."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="closed_tab")

    def __str__(self) -> str:
        return str(self.session)


class FailedRun(Row):
    """An unattended turn that failed, until its user dismisses it."""

    turn = models.OneToOneField(Turn, models.CASCADE, related_name="+")


class Briefing(Row):
    """What the prompt says of where a session works. Stored, as any change to a prompt empties the provider's cache."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    setup = models.CharField(max_length=64, help_text="A digest of what in the agent's setup it depends on.")
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "setup"], name="briefing_for_setup")]

    def __str__(self) -> str:
        return self.text[:80]


class Share(Row):
    """A snapshot of one turn. Until it has a digest it is only its owner's preview."""

    user = models.ForeignKey(User, models.CASCADE, related_name="shares")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="shares")
    digest = models.CharField(max_length=64, blank=True, db_index=True, help_text="Of the link's token.")
    snapshot = models.JSONField()
    include_payloads = models.BooleanField(default=False)
    include_context = models.BooleanField(default=False)
    signed_in_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "share link"

    def __str__(self) -> str:
        return str(self.turn)

    @property
    def opens(self) -> bool:
        return bool(self.digest) and not self.revoked_at and (not self.expires_at or self.expires_at > timezone.now())


class Blob(models.Model):
    """A long, immutable text that a session stores once, however often it is used."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "digest"], name="blob_once")]


class StoredMessage(models.Model):
    """Immutable, and stored once: steps refer to it. The body is one of `domain.messages`."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()
    body = OrderedJSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "position"], name="message_position")]


class Step(Row):
    class Purpose(models.TextChoices):
        REPLY = "reply"
        SUMMARY = "summary"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="steps")
    seq = models.PositiveIntegerField()
    status = models.CharField(max_length=10, default=StepStatus.RUNNING.value)
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.REPLY)
    model = models.CharField(max_length=200)
    system = models.ForeignKey(Blob, models.CASCADE, related_name="+")
    tools = models.ForeignKey(Blob, models.CASCADE, related_name="+", help_text="JSON: name, description, schema.")
    settings = models.JSONField(default=dict)
    history = models.JSONField(default=list, help_text="Inclusive ranges of message positions.")
    trim = models.JSONField(null=True, help_text="A `domain.trimming.Trim` that was applied to the history.")
    response = models.ForeignKey(StoredMessage, models.CASCADE, null=True, related_name="+")
    input_tokens = models.PositiveBigIntegerField(default=0)
    cached_tokens = models.PositiveBigIntegerField(default=0, help_text="Those of the input that a cache served.")
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(null=True)
    context_tokens = models.PositiveBigIntegerField(default=0, help_text="How much the context held at its end.")
    context_window = models.PositiveBigIntegerField(null=True)
    learnt = models.JSONField(null=True, help_text="A `Learnt`, for the session's next step on this model.")
    first_token_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    @property
    def seconds_to_first_token(self) -> float | None:
        return (self.first_token_at - self.created_at).total_seconds() if self.first_token_at else None


class Part(Row):
    """A stretch of the agent's own words in the transcript."""

    class Kind(models.TextChoices):
        TEXT = "text"
        REASONING = "reasoning"
        PLAN = "plan"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="parts")
    step = models.ForeignKey(Step, models.CASCADE, null=True, related_name="parts")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(blank=True)
    seq = models.PositiveIntegerField()
    changed = models.PositiveIntegerField(help_text="The seq at which it opened or closed.")
    streaming = models.BooleanField(default=True)
    discarded = models.BooleanField(default=False, help_text="Its step was cut short and asked again.")
