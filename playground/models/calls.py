"""Calls, the records of consent to them, and the annotations that they leave."""

from django.contrib.auth.models import User
from django.db import models

from playground.domain.states import OPEN_CALL, CallState
from playground.domain.tools import BUILTIN, PLAYGROUND, Effect
from playground.models.agents import Agent
from playground.models.base import Row
from playground.models.ordered import OrderedJSONField
from playground.models.sessions import Blob, Session, Step, Turn


class NamesTool(Row):
    source = models.CharField(max_length=200, blank=True, help_text="Blank for a tool that the model made up.")
    tool_name = models.TextField()
    title = models.TextField(blank=True)
    scope = models.CharField(max_length=200, blank=True)

    class Meta:
        abstract = True

    @property
    def tool(self) -> str:
        return f"{self.source}:{self.tool_name}" if self.source else self.tool_name


class Grant(NamesTool):
    """A stored "always allow". A revoked one stays, for the audit."""

    user = models.ForeignKey(User, models.CASCADE, related_name="grants")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="grants")
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="+", help_text="Where it was given.")
    revoked_at = models.DateTimeField(null=True, blank=True)
    revoked_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    revoked_why = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["user", "agent", "source", "tool_name"], condition=models.Q(revoked_at=None), name="one_grant"
            )
        ]

    def __str__(self) -> str:
        return self.tool


class ToolCall(NamesTool):
    """A call's current state. Its history is in the log."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="calls")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="calls")
    step = models.ForeignKey(Step, models.CASCADE, null=True, related_name="calls")
    seq = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0, help_text="The seq of its latest event.")
    wire_id = models.TextField(blank=True)
    name = models.TextField(help_text="The wire name, as the model or the harness sent it.")
    effect = models.CharField(max_length=10, default=Effect.WRITE.value)
    input = OrderedJSONField(default=dict)
    original_input = OrderedJSONField(null=True, help_text="The model's arguments, if the user edited them.")
    undeclared = models.JSONField(default=list, help_text="The arguments that the tool's schema does not list.")

    state = models.CharField(max_length=10, default=CallState.PENDING.value)
    waits_for = models.CharField(max_length=10, blank=True)
    live = models.BooleanField(default=False, help_text="A process waits on the user, and the wait ends with it.")
    result_due_at = models.DateTimeField(null=True, db_column="parked_until")

    preview = OrderedJSONField(default=dict)
    schema = OrderedJSONField(null=True, help_text="For checking edits. Without it, arguments can't be edited.")
    grantable = models.BooleanField(default=False)
    editors = models.JSONField(default=list, help_text="The browser tabs that have its arguments open for editing.")
    basis = models.CharField(max_length=20, blank=True)
    reason = models.TextField(blank=True)
    grant = models.ForeignKey(Grant, models.SET_NULL, null=True, related_name="calls")
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    note = models.TextField(blank=True)
    question = OrderedJSONField(null=True)
    answer = OrderedJSONField(null=True)

    progress = models.TextField(blank=True)
    output = models.TextField(blank=True, help_text="Only the start, if there is an overflow.")
    overflow = models.ForeignKey(Blob, models.CASCADE, null=True, related_name="+")
    output_chars = models.PositiveIntegerField(default=0)
    overflow_summary = models.TextField(blank=True, help_text="So that a row never has to load the overflow.")
    images = models.JSONField(default=list)
    image_count = models.PositiveIntegerField(default=0)
    link = models.TextField(blank=True)
    data = models.JSONField(default=dict)
    reported = models.BooleanField(default=False, help_text="Its result is in the model's history.")
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["session"], condition=models.Q(state="waiting"), name="waiting_calls"),
            # SQLite would not use a whole index to find those that are not null.
            models.Index(
                fields=["result_due_at"], condition=models.Q(result_due_at__isnull=False), name="parked_calls"
            ),
        ]

    def __str__(self) -> str:
        return self.tool

    @property
    def is_open(self) -> bool:
        return self.state in OPEN_CALL

    @property
    def is_command(self) -> bool:
        return self.tool == f"{BUILTIN}:bash"

    @property
    def asks_for_network(self) -> bool:
        return self.is_command and bool(self.input.get("network"))

    @property
    def declared_input(self) -> object:
        if not self.undeclared:
            return self.input
        skipped = set(self.undeclared)
        return {name: value for name, value in self.input.items() if name not in skipped}

    @property
    def whole_output(self) -> str:
        return self.overflow.text if self.overflow else self.output

    @property
    def wire_name(self) -> str:
        """As it was sent, unless that was an alias of ours that had to cut or change the tool's own name."""
        return self.name if self.tool_name in self.name or self.source in (BUILTIN, PLAYGROUND) else self.tool_name


class Allowance(NamesTool):
    """A kind of call that may run unasked in one session. It outlasts revocation and its session only for the audit."""

    label = models.CharField(max_length=200)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="allowances")
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="+", help_text="Where it was given.")
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["session", "label", "scope"], condition=models.Q(revoked_at=None), name="one_allowance"
            )
        ]


class KeptDecision(NamesTool):
    """What the audit keeps of a decision once its session is deleted: nothing of the call's input, output or note."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=30, help_text="Of the event that logged it.")
    data = models.JSONField(default=dict, help_text="That event's basis, reason, by and edited.")

    class Meta:
        indexes = [models.Index(fields=["user", "-created_at"])]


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


class DatabaseCopy(models.Model):
    """One row, by which a database notices that it has been put back from a backup."""

    mark = models.CharField(max_length=200, help_text="Of where it is stored. A copy does not keep that.")
    restored_at = models.DateTimeField(null=True, help_text="When the mark was last found changed.")
