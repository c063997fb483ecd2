"""Making, filing and deleting sessions, and pruning those that nobody has used for long."""

import os
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet

from playground.actions.agents import agent_for_workspace, save_revision
from playground.actions.log import locked
from playground.actions.turns import stop_session
from playground.bus.nudges import nudge_session, signal_user
from playground.domain.errors import Conflict, Forbidden, Invalid, NotFound
from playground.domain.feature import installed
from playground.domain.states import DECISIONS, TurnStatus
from playground.domain.text import storable
from playground.domain.titles import checked_title
from playground.engine.shell.kept import remove_kept
from playground.models.agents import Agent, Revision
from playground.models.calls import KeptDecision, ToolCall
from playground.models.events import ToolEvent
from playground.models.sessions import IDLE, Briefing, ClosedTab, Session
from playground.queries.agents import agents_of
from playground.queries.workspaces import session_folder

KEPT_OF_A_DECISION = ("basis", "reason", "by", "edited")


def create_session(
    agent: Agent, *, title: str = "", revision: Revision | None = None, parent_call: ToolCall | None = None
) -> Session:
    """With `parent_call`, the session's approvals also show in the dock of the session that started it."""
    if agent.holds_imports:
        raise Conflict(f"{agent.name} only holds imported sessions. Start a session with one of your agents.")
    root_id = (parent_call.session.root_id or parent_call.session_id) if parent_call else None
    session = Session.objects.create(
        user_id=agent.user_id, agent=agent, title=title, revision=revision, parent_call=parent_call, root_id=root_id
    )
    signal_user(agent.user_id, "sessions")
    return session


@transaction.atomic
def session_in_folder(beside: Session, typed: str) -> Session:
    """An empty session of the agent for that folder. A new agent takes only its model from the one it was picked in."""
    # Locked, so that a double click makes one agent and one session.
    user = User.objects.select_for_update(no_key=True).get(pk=beside.user_id)
    if not user.is_staff:
        raise Forbidden("Only staff can give an agent a workspace folder.")
    text = os.path.expanduser(typed.strip().strip("\"'"))  # noqa: PTH111 (it leaves an unknown ~name as it is)
    if "\0" in text or not Path(text).is_absolute():
        raise Invalid(f"A folder needs its whole path, such as ~/code/my-project, not {typed[:200]!r}.")
    known = agents_of(user).filter(head__fields__workspace=str(Path(text).resolve())).exists()
    agent = agent_for_workspace(user, Path(text))
    if not known:
        model = beside.agent.config.model_dump(include={"harness", "model", "model_key"})
        with suppress(Invalid):  # Its key may have gone.
            agent = save_revision(
                agent, agent.config.changed(model), by=user, message=f"Took the model of {beside.agent}"
            )
    empty = agent.sessions.filter(turns=None, archived=False, parent_call=None, revision=None).first()
    return empty or create_session(agent)


def keep_briefing(session_id: UUID, setup: str, text: str) -> str:
    with locked(session_id) as session:
        return Briefing.objects.get_or_create(session=session, setup=setup, defaults={"text": storable(text)})[0].text


def rename_session(session: Session, title: str) -> None:
    _change(session, title=checked_title(title))


def pin_session(session: Session, *, pinned: bool) -> None:
    _change(session, pinned=pinned, **({"archived": False} if pinned else {}))
    if pinned:
        open_tab(session)


def archive_session(session: Session, *, archived: bool) -> None:
    """An archived session goes on with what it is doing, and a new message brings it back."""
    _change(session, archived=archived, **({"pinned": False} if archived else {}))
    if not archived:
        open_tab(session)


def close_tab(session: Session) -> None:
    with locked(session.pk):
        ClosedTab.objects.get_or_create(session=session)
        signal_user(session.user_id, "sessions")


def open_tab(session: Session) -> None:
    if ClosedTab.objects.filter(session=session).delete()[0]:
        signal_user(session.user_id, "sessions")


def delete_session(session: Session) -> None:
    """Its log, test runs, HOME and /tmp go with it. Its grants, the audit's bare decisions and the workspace stay."""
    # Stopping commits first, as whatever follows the end of a turn expects the turn to be there.
    stop_session(session)
    with locked(session.pk) as session:
        stop_session(session)  # a message may have come in between
        for watched in [session.pk, *Session.objects.filter(root=session).values_list("pk", flat=True)]:
            nudge_session(watched)
            transaction.on_commit(partial(remove_kept, session_folder(watched)))
        signal_user(session.user_id, "sessions")
        keep_decisions(session)
        for hook in installed().on_session_delete:
            hook(session)
        session.delete()


def _change(session: Session, **fields: str | bool) -> None:
    Session.objects.filter(pk=session.pk).update(**fields)
    signal_user(session.user_id, "sessions")


def keep_decisions(session: Session) -> None:
    """Decisions outlive their session and its test runs, so that nobody can erase the record of what they approved."""
    tool = {name: F(f"call__{name}") for name in ("source", "tool_name", "title")}
    kept = []
    decisions = ToolEvent.objects.filter(session=session, kind__in=DECISIONS)
    for row in decisions.values("created_at", "kind", "data", **tool):
        row["data"] = {name: value for name, value in row["data"].items() if name in KEPT_OF_A_DECISION}
        kept.append(KeptDecision(user_id=session.user_id, agent_id=session.agent_id, **row))
    KeptDecision.objects.bulk_create(kept, batch_size=500)
    for child in Session.objects.filter(parent_call__session=session):
        keep_decisions(child)


def stale_sessions(before: datetime) -> QuerySet[Session]:
    """A session that another started goes with that one. A message that was never sent keeps its session."""
    stale = Session.objects.filter(active_at__lt=before, status=IDLE, pinned=False, root=None)
    for spared in installed().spared_sessions:
        stale = stale.exclude(pk__in=spared())
    kept_children = Session.objects.exclude(root=None).exclude(active_at__lt=before, status=IDLE, pinned=False)
    return stale.exclude(turns__status=TurnStatus.QUEUED).exclude(pk__in=kept_children.values("root"))


def delete_stale_sessions(before: datetime) -> int:
    deleted = 0
    for pk in list(stale_sessions(before).values_list("pk", flat=True)):
        with suppress(NotFound), locked(pk) as session:
            # A message may have come since the list was made.
            if stale_sessions(before).filter(pk=pk).exists():
                delete_session(session)
                deleted += 1
    KeptDecision.objects.filter(created_at__lt=before).delete()
    for hook in installed().on_prune:
        hook(before)
    return deleted
