"""A replay is an ordinary turn in a hidden session. It stays suspended until its user has a place for one more copy."""

import time
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from playground.actions.agents import save_revision
from playground.actions.log import append_event, locked, move_turn, update_turn, wake_turn
from playground.actions.sessions import delete_session
from playground.domain.config import NATIVE, AgentConfig
from playground.domain.config_diff import changed_fields
from playground.domain.errors import Conflict, Forbidden, Invalid, NotFound, TooMany
from playground.domain.states import EventKind, TurnStatus
from playground.engine import shell
from playground.features.changes.actions.snapshots import snapshot_before
from playground.features.replays.domain import MOST_UNFINISHED, MOST_VARIANTS
from playground.features.replays.models import Case, Preference, Replay
from playground.features.replays.queries.replays import (
    copies_folder,
    history_up_to,
    needs_copy,
    setup_from,
    unfinished,
    why_never_replayed,
)
from playground.models.sessions import Briefing, Session, StoredMessage, Turn
from playground.queries.agents import check_setup, staff_only_part

RECORDING_TIME = timedelta(seconds=20)
NO_RECORD = (
    "There is no record of the workspace as it was before this turn. It may be older than the records, have run "
    "without file tools, or have worked in a folder that was too large to record."
)


def start_replay(
    original: Turn, revision: int | str | None = None, changes: dict[str, Any] | None = None, case: Case | None = None
) -> Replay:
    base, chosen, name = setup_from(original, revision)
    config = chosen.changed(changes or {})
    if config.workspace != chosen.workspace:
        raise Invalid("workspace: a replay always works in a copy of the folder that the turn worked in.")
    check_replayable(original, config)
    check_setup(original.session.user, config, chosen)
    changed = [config.model if each == "model" else f"other {each}" for each in changed_fields(chosen, config)]
    label = ", ".join([name, *(each.replace("_", " ") for each in changed if each != "other model_key")])
    with transaction.atomic():
        user = lock_user(original.session.user_id)
        if unfinished().filter(original=original).count() >= MOST_VARIANTS:
            raise TooMany(f"{MOST_VARIANTS} replays of this turn are under way. Wait for one, or stop it.")
        if unfinished().filter(turn__session__user=user).count() >= MOST_UNFINISHED:
            raise TooMany(f"{MOST_UNFINISHED} of your replays are under way or waiting. Wait for some, or stop them.")
        session = Session.objects.create(
            user=user,
            agent_id=base.agent_id,
            title=f"Replay: {original.session}"[:200],
            archived=True,
            revision=base,
            replay_of=original,
        )
        turn = _start_turn(session, original, None if config == base.config else config)
        replay = Replay.objects.create(turn=turn, original=original, label=label[:300], case=case)
        admit_replays(user.pk)
        return replay


def check_replayable(original: Turn, config: AgentConfig) -> None:
    if why := why_never_replayed(original):
        raise Conflict(why)
    if original.started_at is None or original.is_active:
        raise Conflict("This turn has not ended, so it can't be replayed yet.")
    if config.harness != NATIVE:
        raise Invalid("A replay runs on the playground's own loop. An outside harness's calls can't be held back.")
    check_access(original)
    if "shell" in config.toolsets and not shell.sandbox_works():
        raise Conflict(f"A replay's commands need the sandbox, and there is none. {shell.why_no_sandbox()}")
    while needs_copy(config) and snapshot_before(original) is None:
        # The record is made while the model thinks, and a quick reply can come first.
        if not needs_copy(original.config) or timezone.now() > original.started_at + RECORDING_TIME:
            raise Conflict(NO_RECORD)
        time.sleep(0.1)


def check_access(original: Turn) -> None:
    """The user may have been staff when it ran."""
    if not original.session.user.is_staff and (part := staff_only_part(original.config)):
        raise Forbidden(f"Only staff can replay a turn that had {part}.")


def lock_user(user_id: int) -> User:
    """Whatever counts a user's replays or cases holds this. It is taken before any session's lock."""
    return User.objects.select_for_update(no_key=True).get(pk=user_id)


def _start_turn(session: Session, original: Turn, draft: AgentConfig | None) -> Turn:
    turn = session.turns.create(
        message=original.message,
        revision=session.revision,
        draft=draft and draft.model_dump(mode="json"),
        build_kit=original.build_kit,
    )
    append_event(turn, EventKind.TURN_QUEUED)
    started = {"workspace": str(copies_folder() / str(turn.pk)), "suspended": True, "started_at": timezone.now()}
    update_turn(turn, position=move_turn(turn, TurnStatus.RUNNING, kind=EventKind.TURN_STARTED, **started))
    bodies = enumerate(history_up_to(original).values_list("body", flat=True), 1)
    messages = (StoredMessage(session=session, turn=turn, position=at, body=body) for at, body in bodies)
    StoredMessage.objects.bulk_create(messages, batch_size=200)
    briefings = Briefing.objects.filter(session=original.session_id, created_at__lte=original.ended_at)
    Briefing.objects.bulk_create(Briefing(session=session, setup=each.setup, text=each.text) for each in briefings)
    return turn


@transaction.atomic
def admit_replays(user_id: int) -> None:
    own = unfinished().filter(turn__session__user=lock_user(user_id))
    for replay in own.filter(admitted=False)[: max(0, MOST_VARIANTS - own.filter(admitted=True).count())]:
        with suppress(NotFound), locked(replay.turn.session_id) as session:
            Replay.objects.filter(pk=replay.pk).update(admitted=True)
            if (turn := session.turns.get()).is_active:
                update_turn(turn, started_at=timezone.now())
                append_event(turn, EventKind.TURN_RUNNING)
                wake_turn(turn)


def admit_all() -> None:
    """For a process that died between the end of one replay and the start of the next."""
    # In two queries, or SQLite would start from every turn that waits for its user.
    waiting = list(Replay.objects.filter(admitted=False).values_list("turn", flat=True))
    for user_id in set(Turn.objects.filter(pk__in=waiting).values_list("session__user", flat=True)):
        admit_replays(user_id)


def after_turn(turn: Turn) -> None:
    if turn.session.replay_of_id:
        Replay.objects.filter(turn=turn).update(admitted=True)  # It may have been stopped as it waited.
        transaction.on_commit(partial(admit_replays, turn.session.user_id), robust=True)


def delete_replays_of(session: Session) -> None:
    for each in Session.objects.filter(replay_of__session=session):
        delete_session(each)


def mark_better(original: Turn, better: Turn | None) -> None:
    if better is None:
        Preference.objects.filter(original=original).delete()
    else:
        Preference.objects.update_or_create(original=original, defaults={"better": better})


def save_setup(turn: Turn, *, base: int, message: str) -> None:
    save_revision(turn.session.agent, turn.config, by=turn.session.user, message=message[:2000], base=base)
