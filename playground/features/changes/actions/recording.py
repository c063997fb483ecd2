"""Stores what a recording found. The reading and the adding up are done beforehand, outside the session's lock."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from django.utils import timezone

from playground.actions.log import append_event, locked
from playground.domain.states import EventKind
from playground.features.changes.domain.files import Summary
from playground.features.changes.models import Recording, TurnChanges
from playground.models.calls import ToolCall
from playground.models.sessions import Turn

MOST_NAMES = 10_000
MOST_BEYOND = 30
UNRECORDED = "Some changes were not recorded, and can’t be undone."


@dataclass(frozen=True)
class Found:
    after: str
    names: list[str]
    """Of the files that this recording's calls changed."""
    beyond: list[str]
    files: str
    summary: Summary
    """These two are of the whole turn."""
    version: int
    """Of the row that they were added to."""


def changes_so_far(turn_id: UUID) -> TurnChanges:
    return TurnChanges.objects.filter(turn=turn_id).first() or TurnChanges(turn_id=turn_id)


def close_recording(turn: Turn, recording: Recording, found: Found | None, contained: Iterable[str] = ()) -> bool:
    """False if the turn's changes have moved on since `found` was made. It works after Stop too.

    `contained` are the calls that could reach nothing but the workspace.
    """
    with locked(turn.session_id):
        still_open = Recording.objects.filter(pk=recording.pk, ended_at=None)
        if not still_open.exists():
            return True
        seq = None
        if found is None:
            still_open.delete()
        elif (row := changes_so_far(turn.pk)).version != found.version:
            return False
        else:
            still_open.update(after=found.after, ended_at=timezone.now())
            row.files, row.beyond = found.files, list(dict.fromkeys(row.beyond + found.beyond))[:MOST_BEYOND]
            seq = save_changes(turn, row, found.summary)
        for call in ToolCall.objects.filter(pk__in=recording.calls).only("data", "changed"):
            data: dict[str, Any] = {"contained": True} if str(call.pk) in contained else {}
            if found and found.names:
                names = sorted({*call.data.get("changes", ()), *found.names})
                data |= {"changes": names[:MOST_NAMES], "change_count": len(names)}
                data |= {"alongside": True} if recording.calls[1:] else {}
            _add_to(call, data, seq)
        return True


def give_up(turn: Turn, recording: Recording | None, calls: Iterable[str], why: str, summary: Summary) -> None:
    """Say on the rows, and at the turn's end, that these calls can't be undone."""
    with locked(turn.session_id):
        if recording and not Recording.objects.filter(pk=recording.pk, ended_at=None).delete()[0]:
            return
        row = changes_so_far(turn.pk)
        row.beyond = list(dict.fromkeys([UNRECORDED, *row.beyond]))
        seq = save_changes(turn, row, summary)
        for call in ToolCall.objects.filter(pk__in=list(calls)).only("data", "changed"):
            _add_to(call, {"unrecorded": why}, seq)


def save_changes(turn: Turn, row: TurnChanges, summary: Summary) -> int:
    """Pages draw the turn's last line from the event, and so never load the row. The session must be locked."""
    row.version += 1
    row.save()
    # A file tool changes its one file. Around any other call, we can't tell who wrote.
    warns = summary.undone > 0 and Recording.objects.filter(turn=turn, only="").exists()
    facts = asdict(summary) | {"beyond": row.beyond, "may_have_undone_saves": warns}
    return append_event(turn, EventKind.TURN_FACTS, changes=facts)


def _add_to(call: ToolCall, data: dict[str, Any], seq: int | None) -> None:
    if data:
        ToolCall.objects.filter(pk=call.pk).update(data=call.data | data, changed=seq or call.changed)
