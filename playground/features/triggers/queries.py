"""Triggers and their deliveries are private to the agent's user."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from playground.domain.errors import or_not_found
from playground.domain.tools import PLAYGROUND
from playground.features.triggers.models import Delivery, Trigger
from playground.models.agents import Agent
from playground.models.calls import ToolCall


def existing_triggers() -> QuerySet[Trigger]:
    return Trigger.objects.filter(removed_at=None).order_by("created_at")


def triggers_of(agent: Agent) -> QuerySet[Trigger]:
    return existing_triggers().filter(agent=agent).select_related("revision", "agent__head")


def trigger_of(user: User, trigger_id: UUID) -> Trigger:
    """A removed one too, as rows in old sessions link to it."""
    triggers = Trigger.objects.filter(agent__user=user, pk=trigger_id).select_related("revision", "agent__head")
    return or_not_found(triggers.first(), "There is no such trigger.")


def subscription_at(trigger_id: UUID) -> Trigger:
    hooks = existing_triggers().filter(pk=trigger_id, secret__isnull=False).select_related("secret", "agent")
    return or_not_found(hooks.first(), "There is no such webhook. It may have been removed.")


def deliveries_of(agent: Agent) -> QuerySet[Delivery]:
    """Newest first, without their payloads."""
    deliveries = Delivery.objects.filter(trigger__agent=agent).select_related("trigger", "turn__revision")
    return deliveries.defer("payload", "turn__message").order_by("-created_at")


def calls_testing(trigger: Trigger) -> QuerySet[ToolCall]:
    """The calls that wait for its next event."""
    waiting = ToolCall.objects.filter(result_due_at__isnull=False, source=PLAYGROUND, tool_name="test_subscription")
    return waiting.filter(data__trigger=str(trigger.pk)).order_by("session_id")
