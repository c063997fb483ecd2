"""A user's replays and cases, and what a replay starts from."""

from collections.abc import Iterable
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from playground.domain.config import NATIVE, AgentConfig
from playground.domain.errors import Invalid, or_not_found
from playground.domain.states import ACTIVE_TURN
from playground.features.replays.models import Case, Replay
from playground.models.agents import Agent, Revision
from playground.models.sessions import Step, StoredMessage, Turn
from playground.queries.agents import revision_of
from playground.queries.drafts import Draft

DRAFT = "draft"


def replays_of(user: User) -> QuerySet[Replay]:
    replays = Replay.objects.filter(turn__session__user=user)
    return replays.select_related("turn__revision", "turn__session").order_by("created_at")


def replay_of(user: User, replay_id: UUID) -> Replay:
    return or_not_found(replays_of(user).filter(pk=replay_id).first(), "There is no such replay.")


def unfinished() -> QuerySet[Replay]:
    return Replay.objects.filter(turn__status__in=ACTIVE_TURN).order_by("created_at")


def cases_of(agent: Agent) -> QuerySet[Case]:
    cases = Case.objects.filter(turn__session__agent=agent)
    return cases.select_related("turn__revision", "turn__session__agent").order_by("created_at")


def case_of(user: User, case_id: UUID) -> Case:
    case = Case.objects.filter(turn__session__user=user, pk=case_id).select_related("turn__session").first()
    return or_not_found(case, "There is no such case.")


def sessions_with_cases() -> Iterable[UUID]:
    return Case.objects.values_list("turn__session", flat=True)


def copies_folder() -> Path:
    return Path(settings.PLAYGROUND_HOME, "replays")


def needs_copy(config: AgentConfig) -> bool:
    return "files" in config.toolsets or "shell" in config.toolsets


def why_never_replayed(turn: Turn) -> str:
    if turn.session.is_imported:
        return "This turn was imported from a log. Only a turn that ran here can be replayed."
    if turn.session.replay_of_id:
        return "This turn is a replay. Replay its original instead."
    if turn.config.harness != NATIVE:
        return "This turn ran on an outside harness, whose calls a replay can't hold back."
    return ""


def setup_from(original: Turn, revision: int | str | None) -> tuple[Revision, AgentConfig, str]:
    """The revision that a choice rests on, its setup, and its name. With no choice it is what the turn ran with."""
    agent = original.session.agent
    if revision == DRAFT:
        if not (draft := Draft(agent)).changed:
            raise Invalid("This agent has no unsaved draft.")
        return agent.revision, draft.rest, "Draft"
    if isinstance(revision, int):
        chosen = revision_of(agent, revision)
        return chosen, chosen.config, str(chosen)
    return original.revision or agent.revision, original.config, name_of_setup(original)


def name_of_setup(turn: Turn) -> str:
    return f"Draft of {turn.revision}" if turn.draft else str(turn.revision)


def history_up_to(turn: Turn) -> QuerySet[StoredMessage]:
    """Its own message and all that the model knew before. A rewind since then changes nothing of that."""
    stored = StoredMessage.objects.filter(session=turn.session_id).order_by("position")
    opening = stored.filter(turn=turn).values_list("position", flat=True).first() or 0
    ranges = turn.steps.filter(purpose=Step.Purpose.REPLY).order_by("seq").values_list("history", flat=True).first()
    known = Q(position=opening) if ranges else Q(position=opening) | Q(turn__dropped="")
    for first, last in ranges or ():
        known |= Q(position__range=(first, last))
    return stored.filter(known, position__lte=opening)
