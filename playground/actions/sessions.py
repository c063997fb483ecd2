from playground.bus.nudges import signal_user
from playground.models.agents import Agent, Revision
from playground.models.calls import ToolCall
from playground.models.sessions import Session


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
