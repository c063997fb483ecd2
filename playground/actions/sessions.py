"""Making, filing and deleting sessions."""

from playground.actions.audit import keep_decisions
from playground.actions.endings import stop_session
from playground.actions.log import locked
from playground.bus.nudges import nudge_session, signal_user
from playground.domain.titles import checked_title
from playground.models.agents import Agent, Revision
from playground.models.calls import ToolCall
from playground.models.sessions import Session
from playground.models.tabs import ClosedTab


def create_session(
    agent: Agent, *, title: str = "", revision: Revision | None = None, parent_call: ToolCall | None = None
) -> Session:
    """With `parent_call`, the session's approvals also show in the dock of the session that started it."""
    root_id = (parent_call.session.root_id or parent_call.session_id) if parent_call else None
    session = Session.objects.create(
        user_id=agent.user_id, agent=agent, title=title, revision=revision, parent_call=parent_call, root_id=root_id
    )
    signal_user(agent.user_id, "sessions")
    return session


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
    """Its log and its test runs go with it. Its grants, the audit's bare decisions and its files stay."""
    # Stopping commits first, as whatever follows the end of a turn expects the turn to be there.
    stop_session(session)
    with locked(session.pk) as session:
        stop_session(session)  # a message may have come in between
        for watched in [session.pk, *Session.objects.filter(root=session).values_list("pk", flat=True)]:
            nudge_session(watched)
        signal_user(session.user_id, "sessions")
        keep_decisions(session)
        session.delete()


def _change(session: Session, **fields: str | bool) -> None:
    Session.objects.filter(pk=session.pk).update(**fields)
    signal_user(session.user_id, "sessions")
