"""The append-only log."""

from typing import ClassVar

from django.db import models
from django.utils import timezone

from playground.domain.states import EventKind
from playground.models.calls import ToolCall
from playground.models.sessions import Session, Turn


class Event(models.Model):
    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    seq = models.PositiveIntegerField()
    kind = models.CharField(max_length=30)
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="events")
    call = models.ForeignKey(ToolCall, models.CASCADE, null=True, related_name="events")
    data = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "seq"], name="event_seq")]
        indexes = [models.Index(fields=["session", "kind", "seq"])]

    def __str__(self) -> str:
        return f"{self.seq} {self.kind}"


class _ToolEvents(models.Manager["ToolEvent"]):
    def get_queryset(self) -> models.QuerySet["ToolEvent"]:
        return super().get_queryset().filter(kind__startswith="call_")


class ToolEvent(Event):
    objects: ClassVar[_ToolEvents] = _ToolEvents()

    class Meta:
        proxy = True


class _ErrorEvents(models.Manager["ErrorEvent"]):
    def get_queryset(self) -> models.QuerySet["ErrorEvent"]:
        return super().get_queryset().filter(kind=EventKind.ERROR)


class ErrorEvent(Event):
    objects: ClassVar[_ErrorEvents] = _ErrorEvents()

    class Meta:
        proxy = True

    @property
    def headline(self) -> str:
        return str(self.data["headline"])

    @property
    def detail(self) -> str:
        return str(self.data["detail"])

    @property
    def source(self) -> str:
        """`agent` or `system`."""
        return str(self.data["source"])
