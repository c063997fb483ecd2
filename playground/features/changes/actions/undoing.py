"""Undo, and the undo of an undo. Run again after a kill, either finishes what it began."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

from django.contrib.auth.models import User
from django.utils import timezone

from playground.actions.log import append_event, locked
from playground.actions.turns import stop_session
from playground.domain.errors import Conflict, Invalid
from playground.domain.states import ACTIVE_TURN, EventKind
from playground.domain.text import counted
from playground.domain.tools import ToolError
from playground.engine.workspace import Bounds, real
from playground.features.changes.actions.recording import changes_so_far, save_changes
from playground.features.changes.domain.entries import Change
from playground.features.changes.domain.files import FileChange, dump, load, summary_of
from playground.features.changes.engine.restoring import Result, holds, restore
from playground.features.changes.models import Recording, Undo
from playground.features.changes.queries import overlaps, rows_from, store
from playground.models.sessions import Turn
from playground.queries.sessions import started_turns
from playground.queries.workspaces import upload_workspace

SETTLE_SECONDS = 5
MIXED = "It was also edited between two of the agent’s calls."
UNKEPT = "It was too large to keep, or could not be read."
UNSURE = "It may not be the agent’s change. To undo it all the same, choose it."
MOVED = "Its workspace has been moved or replaced."
_ONE_AT_A_TIME = [Lock() for _ in range(16)]


@dataclass
class Undone:
    restored: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)


def undo_turn(turn: Turn, *, by: User, paths: Collection[str] | None = None, redo: bool = False) -> Undone:
    """With `redo`, make again the changes that were undone."""
    if turn.session.is_read_only:
        raise Conflict("This session is a replay or an imported log, and has no workspace to restore files in.")
    with _ONE_AT_A_TIME[turn.session_id.int % len(_ONE_AT_A_TIME)]:
        _require_quiet(turn, {str(real(Path(turn.workspace)))} if turn.workspace else set())
        changes = load(changes_so_far(turn.pk).files)
        if unknown := sorted(set(paths or ()) - {change.name for change in changes if not change.is_folder}):
            raise Invalid(f"This turn did not change {unknown[0][:200]!r}. Nothing was restored.")
        _require_quiet(turn, roots := {change.root for change in changes})
        undone = Undone()
        for root in sorted(roots):
            chosen = _chosen([change for change in changes if change.root == root], paths)
            part = _undo_in(turn, by, root, chosen, named=paths is not None, redo=redo)
            undone.restored += part.restored
            undone.conflicts += part.conflicts
        return undone


def undo_from(turn: Turn, *, by: User) -> None:
    """For a rewind: this turn and those after it, latest first."""
    if not started_turns(turn.session).filter(pk=turn.pk, dropped="").exists():
        return
    stop_session(turn.session)
    _require_quiet(turn, {str(real(Path(turn.workspace)))})
    for row in reversed(rows_from(turn)):
        undo_turn(row.turn, by=by)


def would_be_left(turn: Turn, changes: list[FileChange]) -> list[str]:
    """Those that an undo would leave alone, as things stand."""
    places = {root: _bounds(turn, root) for root in {change.root for change in changes}}
    contents = store()
    return [
        change.name
        for change in changes
        if _obstacle(change, named=False)
        or not ((bounds := places[change.root]) and holds(contents, bounds, change.path, change.after))
    ]


def _require_quiet(turn: Turn, roots: set[str]) -> None:
    for session, user, folder in Turn.objects.filter(status__in=ACTIVE_TURN).values_list(
        "session__title", "session__user", "workspace"
    ):
        if folder and any(overlaps(str(real(Path(folder))), root) for root in roots):
            whose = f"in “{session}”" if user == turn.session.user_id else "for another user"
            raise Conflict(f"A turn is under way in this workspace, {whose}. Undo when it has ended, or stop it.")
    # A stopped call takes a moment to end, and to have its changes stored.
    deadline, unfinished = time.monotonic() + SETTLE_SECONDS, Recording.objects.filter(ended_at=None)
    while any(overlaps(each, root) for each in unfinished.values_list("root", flat=True) for root in roots):
        if time.monotonic() > deadline:
            raise Conflict("What a stopped call changed is still being recorded. Try again in a minute.")
        time.sleep(0.05)


def _chosen(changes: list[FileChange], names: Collection[str] | None) -> list[FileChange]:
    """With the folders that were made or deleted around them, or in their place."""
    if names is None:
        return changes
    wanted = set(names)
    around = {f"{folder}/" for name in wanted for folder in Path(name).parents}
    return [
        change
        for change in changes
        if change.name in wanted
        or (change.name in around and change.kind != "modified")
        or (change.is_folder and not wanted.isdisjoint(map(str, Path(change.name, "in").parents)))
    ]


def _undo_in(turn: Turn, by: User, root: str, changes: list[FileChange], *, named: bool, redo: bool) -> Undone:
    if str(real(Path(root))) == root and any(change.kind == "deleted" for change in changes):
        with suppress(OSError):  # A command outside the sandbox can delete the workspace itself.
            Path(root).mkdir()
    bounds = _bounds(turn, root)
    # The files that an undo had reached when it was killed are not marked yet.
    was_cut_short = Undo.objects.filter(turn=turn, ended_at=None).exists()
    due = [change for change in changes if change.undone == redo or was_cut_short]
    left = {change.path: why for change in due if (why := _obstacle(change, named or redo) if bounds else MOVED)}
    moves = [change for change in due if change.path not in left]
    if not due:
        return Undone()
    names = [change.name for change in moves if not change.is_folder]
    undo = Undo(user=by, agent_id=turn.session.agent_id, turn=turn, root=root, is_redo=redo)
    undo.paths, undo.count = names, len(names)
    undo.save()
    steps = [Change(c.path, *((c.before, c.after) if redo else (c.after, c.before))) for c in moves]
    result = restore(store(), bounds, steps) if bounds else Result()
    left |= result.left
    reached, moved = {*result.moved, *result.there}, set(result.moved)
    files = [change for change in due if not change.is_folder]
    undone = Undone(
        [c.name for c in files if c.path in moved or (was_cut_short and c.path in reached and c.undone == redo)],
        [c.name for c in files if c.path in left and c.undone == redo],
    )
    _finish(turn, undo, undone, reached, left, whole=not named)
    return undone


def _obstacle(change: FileChange, named: bool) -> str:
    if not change.undoable:
        return UNKEPT
    return MIXED if change.is_mixed else "" if named or change.is_sure else UNSURE


def _bounds(turn: Turn, root: str) -> Bounds | None:
    """None if its path now leads somewhere else."""
    workspace = replace(upload_workspace(turn.session.agent, turn.config), root=Path(root))
    if str(real(workspace.root)) != root:
        return None
    try:
        return Bounds(workspace)
    except ToolError:
        return None


def _finish(turn: Turn, undo: Undo, undone: Undone, reached: set[str], left: dict[str, str], *, whole: bool) -> None:
    def marked(change: FileChange) -> FileChange:
        if change.root == undo.root and change.path in reached:
            return replace(change, undone=not undo.is_redo, left="")
        if change.root == undo.root and change.path in left and change.undone == undo.is_redo:
            return replace(change, left=left[change.path])
        return change

    while True:
        row = changes_so_far(turn.pk)
        changes = [marked(change) for change in load(row.files)]
        was, row.files, summary = row.files, dump(changes), summary_of(changes)
        with locked(turn.session_id):
            if changes_so_far(turn.pk).version != row.version:
                continue
            undos, now = Undo.objects.filter(turn=turn, root=undo.root), timezone.now()
            undos.filter(pk=undo.pk).update(paths=undone.restored, count=len(undone.restored), ended_at=now)
            if whole:
                undos.filter(ended_at=None).update(ended_at=now)
            if not undone.restored:
                undos.filter(pk=undo.pk).delete()
            if undone.restored or row.files != was:
                append_event(turn, EventKind.NOTICE, text=_told(undone, undo.is_redo), topic="undo")
                save_changes(turn, row, summary)
            return


def _told(undone: Undone, redo: bool) -> str:
    """With no names, as a share shows notices."""
    left = f" {counted(len(undone.conflicts), 'file')} left alone." if undone.conflicts else ""
    return f"{'Redo' if redo else 'Undo'} restored {counted(len(undone.restored), 'file')}.{left}"
