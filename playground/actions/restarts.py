"""Ways for the user to take a session up again: Retry, Continue, Send now and Rewind."""

from playground.actions.log import append_event, locked, move_turn, update_turn
from playground.actions.queue import checked_message, noted_message, send_message, start_turn, still_queued
from playground.actions.transcript import append_message
from playground.actions.turns import stop_session
from playground.bus.jobs import dispatch
from playground.domain.config import NATIVE, AgentConfig
from playground.domain.cuts import CONTINUE
from playground.domain.errors import Conflict
from playground.domain.states import EventKind, TurnStatus
from playground.models.agents import Revision
from playground.models.sessions import Turn
from playground.queries.sessions import RETRY, started_turns


def retry_turn(turn: Turn, *, in_build_mode: bool = False) -> Turn:
    """Ask the model again. Finished calls keep their results, so no tool runs twice."""
    with locked(turn.session_id) as session:
        session.refuse_if_read_only()
        turn = _still_latest(turn, "retried")
        if turn.status != TurnStatus.FAILED:
            raise Conflict(f"Only a failed turn can be retried, and this one is {turn.status}.")
        session = turn.session
        turn.revision, draft = setup_for_retry(turn, in_build_mode=in_build_mode)
        update_turn(turn, draft=draft.model_dump(mode="json") if draft else None)
        del turn.config
        text = f"Retried with {turn.config.model}." if turn.config.harness == NATIVE else "Retried."
        append_event(turn, EventKind.NOTICE, text=text, topic=RETRY)
        if noted := noted_message(turn):
            append_message(turn, noted)
        workspace = str(session.agent.folder_for(turn.config))
        move_turn(turn, TurnStatus.RUNNING, revision=turn.revision, workspace=workspace, ended_at=None)
        dispatch(turn.pk)
        return turn


def continue_turn(turn: Turn) -> Turn:
    """Give a turn that reached a limit a successor. A second click finds the same one."""
    with locked(turn.session_id) as session:
        key = f"continue:{turn.pk}"
        if not session.turns.filter(idempotency_key=key).exists() and not _still_latest(turn, "continued").at_ceiling:
            raise Conflict("This turn did not reach a limit, so there is nothing to continue.")
        draft = None if turn.draft is None else turn.config
        return send_message(session, CONTINUE, key=key, draft=draft, build_kit=turn.build_kit)


def send_now(turn: Turn) -> None:
    """Stop what is running and start this queued message. The others stay queued behind it."""
    with locked(turn.session_id) as session:
        turn = still_queued(turn)
        stop_session(session, pause_queue=False)
        start_turn(turn)


def rewind_to(turn: Turn, text: str, *, draft: AgentConfig | None = None, build_kit: bool = False) -> Turn:
    """Resend from this turn. It and all after it stay in the log, but the model no longer sees them."""
    text = checked_message(text, may_be_blank=bool(turn.attachments))
    with locked(turn.session_id) as session:
        if not started_turns(session).filter(pk=turn.pk, dropped="").exists():
            raise Conflict("This message has been rewound already, or has not been sent yet.")
        stop_session(session)
        for old in started_turns(session).filter(position__gte=turn.position, dropped=""):
            update_turn(old, dropped=Turn.Dropped.REWOUND)
            append_event(old, EventKind.TURN_DROPPED)
        return send_message(session, text, attachments=turn.attachments, draft=draft, build_kit=build_kit)


def _still_latest(turn: Turn, verb: str) -> Turn:
    latest = started_turns(turn.session).last()
    if latest is None or latest.pk != turn.pk:
        raise Conflict(f"A later message has been sent, so this turn can't be {verb}. Rewind to it instead.")
    return latest


def setup_for_retry(turn: Turn, *, in_build_mode: bool) -> tuple[Revision | None, AgentConfig | None]:
    """The revision and the draft of a message sent now, so that the fix which the error asked for applies."""
    agent = turn.session.agent
    revision = turn.session.revision or agent.revision
    tries_draft = agent.draft is not None and (in_build_mode or turn.draft is not None)
    draft = AgentConfig.model_validate(agent.draft) if tries_draft else None
    old, new = turn.config, draft or revision.config
    has_worked = turn.calls.exists() or turn.steps.exclude(response=None).exists()
    if not has_worked or (old.harness, old.workspace) == (new.harness, new.workspace):
        return revision, draft
    # Work that is half done can't move to another folder or program.
    if (old.model, old.model_key) != (new.model, new.model_key):
        raise Conflict("The agent’s workspace or harness has changed since this turn began. Send a message to go on.")
    return turn.revision, None if turn.draft is None else old
