"""One worker's hold on one turn."""

import threading
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from playground.actions.log import Claim, Superseded
from playground.domain.config import AgentConfig
from playground.domain.errors import Forbidden
from playground.domain.feature import installed
from playground.models.calls import ToolCall
from playground.models.prepared import prepared
from playground.models.sessions import Turn
from playground.queries.agents import staff_only_part
from playground.queries.workspaces import workspace_for
from playground.toolsets.tool import Tool, TurnContext, tools_for

draining = threading.Event()


class Watcher(Protocol):
    """Is told when a turn's calls are at work, whichever harness runs them. There is one for each hold on a turn.

    In place of a call, None is a harness that may act at any time, without asking.
    """

    async def start(self) -> None:
        """Before the first step."""

    async def begin(self, call: ToolCall | None) -> None:
        """It is about to start, or to go on. This may be said twice."""

    async def end(self, call: ToolCall | None) -> None:
        """It is over, waits for the user, or did not start after all."""

    async def finish(self) -> None:
        """Nothing runs any more, as after Stop. This may be said twice."""


@dataclass(frozen=True)
class Watchers:
    each: Sequence[Watcher]

    async def start(self) -> None:
        for watcher in self.each:
            await watcher.start()

    async def begin(self, call: ToolCall | None) -> None:
        for watcher in self.each:
            await watcher.begin(call)

    async def end(self, call: ToolCall | None) -> None:
        for watcher in self.each:
            await watcher.end(call)

    async def finish(self) -> None:
        for watcher in self.each:
            await watcher.finish()


@dataclass(frozen=True)
class Run:
    claim: Claim
    context: TurnContext
    tools: Callable[[TurnContext], Awaitable[list[Tool]]] = tools_for

    @cached_property
    def watchers(self) -> Watchers:
        return Watchers([watcher(self.context) for watcher in installed().watchers])


@prepared
def _whole_turn(turn_id: UUID) -> QuerySet[Turn]:
    whole = Turn.objects.select_related("revision", "session__user", "session__agent__head", "session__agent__user")
    return whole.filter(pk=turn_id)


def load_run(claim: Claim) -> Run:
    if not (found := _whole_turn(claim.turn_id)):
        raise Superseded
    turn = found[0]
    session, config = turn.session, turn.config
    _check_access(session.user, config)
    workspace = workspace_for(session.agent, config)
    if not config.workspace:
        workspace.root.mkdir(parents=True, exist_ok=True)
    return Run(claim, TurnContext(session.user, session.agent, session, turn, config, workspace))


def recheck_access(run: Run) -> None:
    """Staff can deactivate or demote a user while their turn runs."""
    user = run.context.user
    user.is_active, user.is_staff = next(iter(_active_and_staff(user.pk)), (False, False))
    _check_access(user, run.context.config)


@prepared
def _active_and_staff(user_id: int) -> QuerySet[User, tuple[bool, bool]]:
    return User.objects.filter(pk=user_id).values_list("is_active", "is_staff")


def _check_access(user: User, config: AgentConfig) -> None:
    if not user.is_active:
        raise Forbidden("This account has been deactivated.")
    # The user may have been staff when the setup was saved.
    if not user.is_staff and (part := staff_only_part(config)):
        raise Forbidden(f"Only staff can run an agent that has {part}. Remove that from its setup.")


class Drained(Exception):
    """The turn is still due, and its job goes to another worker."""


def leave_if_draining() -> None:
    """A worker that is stopping lets go of each turn where nothing is in hand: between a step and a call."""
    if draining.is_set():
        raise Drained
