"""A turn beside its replays, as plain data that the live page and a share both draw.

Every field is named here, and a call is masked before it is described: nothing reaches a reader by being left in.
"""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from playground.domain.config_diff import config_diff
from playground.domain.gate import Basis
from playground.domain.masking import Masker
from playground.domain.secret_files import holds_secrets
from playground.domain.states import CallState, EventKind, StepStatus
from playground.domain.text import counted
from playground.engine.workspace import real
from playground.features.changes.domain.entries import Entry
from playground.features.changes.domain.files import FileChange, name_of
from playground.features.changes.engine.diffs import TEXT_BYTES, diff_between
from playground.features.changes.queries import changes_of, store
from playground.features.replays.domain import Deed, deed_of, lined_up
from playground.features.replays.models import Preference, Replay
from playground.features.replays.queries.replays import name_of_setup
from playground.models.sessions import Step, Turn
from playground.queries.rows import CallRow, masked_rows, rows_of
from playground.queries.transcript import TurnView, views_of
from resolver.commands.results import result_of

LETTERS = "ABCD"
MOST_FILES = 100
DIFF_CHARS = 20_000
DIFFED_BYTES = 5_000_000
"""Of one comparison's files, only so much is compared as text."""


@dataclass
class Side:
    """What one turn did."""

    view: TurnView
    workspace: str

    @cached_property
    def deeds(self) -> list[Deed]:
        calls = (row.call for row in self.view.rows)
        return [deed_of(call.tool, call.original_input or call.input, self.workspace) for call in calls]

    @cached_property
    def files(self) -> dict[str, FileChange]:
        return {change.path: change for change in changes_of(self.view.turn)}


def sides_of(original: Turn, replays: list[Replay]) -> list[Side]:
    workspace = str(real(Path(original.workspace)))
    return [Side(view, workspace) for view in views_of([original, *(replay.turn for replay in replays)])]


def differs(original: Side, variant: Side, ours: int | None, theirs: int | None) -> bool:
    """Of two calls that face each other. One that a running replay has yet to make is no difference."""
    if theirs is None:
        return ours is not None and not variant.view.turn.is_active
    if ours is None or original.deeds[ours] != variant.deeds[theirs]:
        return True
    first, second = original.view.rows[ours].call, variant.view.rows[theirs].call
    return not second.is_open and (first.state == CallState.SUCCEEDED) != (second.state == CallState.SUCCEEDED)


def differences(original: Side, variant: Side) -> list[str]:
    """In a few words each. Another wording of the reply is not among them, as a model never repeats itself."""
    found = []
    if (status := variant.view.turn.status) != original.view.turn.status and not variant.view.turn.is_active:
        found.append(status.capitalize())
    rows = lined_up(original.deeds, [variant.deeds])
    if first := next((at for at, row in enumerate(rows, 1) if differs(original, variant, *row)), 0):
        found.append(f"Differs at call {first}")
    paths = () if variant.view.turn.is_active else {*original.files, *variant.files}
    if unlike := sum(len({*_ends([original, variant], path)[1]}) > 1 for path in paths):
        found.append(f"{counted(unlike, 'file')} {'differs' if unlike == 1 else 'differ'}")
    return found


def comparison_of(
    original: Turn, replays: list[Replay], mask: Masker | None = None, *, payloads: bool = True
) -> dict[str, Any]:
    """Without payloads it has no argument, output, file or instruction."""
    sides, names = sides_of(original, replays), ["Original", *LETTERS[: len(replays)]]
    better = Preference.objects.filter(original=original).values_list("better", flat=True).first()
    words = [_described(side, mask) for side in sides]
    labels = [f"{name_of_setup(original)}, {original.config.model}", *(replay.label for replay in replays)]
    columns = [
        {
            "name": name,
            "label": label,
            "better": side.view.turn.pk == better,
            **_column(side, sides[0], rows, payloads, mask),
        }
        for name, label, side, rows in zip(names, labels, sides, words, strict=True)
    ]
    paths = sorted({path for side in sides for path in side.files}) if payloads else []
    differ = _Differ(sides, names, mask)
    return {
        "agent": original.config.name,
        "message": original.message,
        "columns": columns,
        "calls": _calls(sides, words, payloads),
        "files": [differ.row(path) for path in paths[:MOST_FILES]],
        "more_files": len(paths[MOST_FILES:]),
        "has_tests": any(column["tests"] for column in columns),
    }


def _described(side: Side, mask: Masker | None) -> list[CallRow]:
    """A replay's calls name files by the real workspace's path, so they are described from there."""
    seen_from = copy(side.view.turn)
    seen_from.workspace = side.workspace
    calls = [copy(row.call) for row in side.view.rows]
    for call in calls:
        call.turn = seen_from
    return masked_rows(calls, mask) if mask else rows_of(calls)


def _column(side: Side, original: Side, rows: list[CallRow], payloads: bool, mask: Masker | None) -> dict[str, Any]:
    view, turn = side.view, side.view.turn
    setups = [each.view.turn.config for each in (original, side)]
    if mask:  # Before they are compared, as a hunk could cut a key.
        setups = [each.model_copy(update={"instructions": mask.text(each.instructions)}) for each in setups]
    notices = [item.event.data["text"] for item in view.items if item.event and item.kind == EventKind.NOTICE]
    return {
        "status": turn.status,
        "differences": None if side is original else differences(original, side),
        "setup": config_diff(setups[0], setups[1])[:DIFF_CHARS] if payloads else "",
        "steps": turn.steps.filter(status=StepStatus.DONE, purpose=Step.Purpose.REPLY).count(),
        "seconds": view.seconds,
        "tokens": view.tokens,
        "cost": view.cost,
        "unpriced_steps": view.usage.unpriced_steps,
        "files": len(side.files),
        "tests": _last_test_run(rows),
        "reply": view.reply,
        "notices": notices if payloads else [],
        "errors": [f"{error.data['headline']}. {error.data['detail']}" for error in view.errors],
    }


def _last_test_run(rows: list[CallRow]) -> dict[str, str] | None:
    for row in reversed(rows):
        steps, state = row.command.steps if row.command else (), row.call.state
        has_run = row.call.started_at and state in (CallState.SUCCEEDED, CallState.FAILED)
        if has_run and any(step.tests for step in steps):
            if result := result_of(steps, row.call.whole_output):
                return {"state": CallState.SUCCEEDED if result.passed else CallState.FAILED, "text": result.words}
            if row.caveats:
                return {"state": CallState.UNKNOWN, "text": ", ".join(row.caveats).capitalize()}
            return {"state": state, "text": f"The command {state}, with no count of tests"}
    return None


def _calls(sides: list[Side], words: list[list[CallRow]], payloads: bool) -> list[list[dict[str, Any]]]:
    rows, parted = [], set()
    for row in lined_up(sides[0].deeds, [side.deeds for side in sides[1:]]):
        cells = []
        for column, at in enumerate(row):
            unlike = column > 0 and differs(sides[0], sides[column], row[0], at)
            cells.append({"differs": unlike, "first": unlike and column not in parted})
            parted |= {column} if unlike else set()
            if at is not None:
                cells[-1] |= _call(words[column][at], payloads)
        rows.append(cells)
    return rows


def _call(row: CallRow, payloads: bool) -> dict[str, Any]:
    shown = {"state": row.call.state, "sentence": row.sentence, "end": row.status, "chip": row.words.chip}
    shown["mark"] = row.mark if row.call.basis == Basis.REPLAY else ""
    return shown | ({"gist": row.gist, "detail": row.detail, "end": row.status or row.summary} if payloads else {})


def _ends(sides: list[Side], path: str) -> tuple[Entry | None, list[Entry | None]]:
    """The file before the turn, and as each side left it."""
    start = next(side.files[path].before for side in reversed(sides) if path in side.files)
    return start, [side.files[path].after if path in side.files else start for side in sides]


class _Differ:
    def __init__(self, sides: list[Side], names: list[str], mask: Masker | None) -> None:
        self._sides, self._names, self._mask, self._spent = sides, names, mask, 0
        changes = (change for side in sides for change in side.files.values() if holds_secrets(change.path))
        # By content too, as a secret file may have been renamed.
        self._secret = {end.digest for each in changes for end in (each.before, each.after) if end and end.size}

    def row(self, path: str) -> dict[str, Any]:
        start, ends = _ends(self._sides, path)
        cells = []
        for column, (side, end) in enumerate(zip(self._sides, ends, strict=True)):
            change, twin = side.files.get(path), ends.index(end)
            cell: dict[str, Any] = {"differs": end != ends[0] and bool(change or not side.view.turn.is_active)}
            if change:
                cell |= {"kind": change.kind, "added": change.added, "removed": change.removed}
                others = [at for at in range(column) if ends.index(ends[at]) == at and ends[at] != start]
                cell["same_as"] = self._names[twin] if twin < column else ""
                cell["diff"] = self._diff(path, change.before, end) if twin == column else None
                cell["against"] = [
                    {"name": self._names[at], **self._diff(path, ends[at], end)} for at in others if twin == column
                ]
            cells.append(cell)
        return {"name": name_of(path), "cells": cells}

    def _diff(self, path: str, old: Entry | None, new: Entry | None) -> dict[str, str]:
        if self._mask and (holds_secrets(path) or any(end and end.digest in self._secret for end in (old, new))):
            return {"text": "", "why": "It may hold secrets, and is not shared."}
        self._spent += sum(end.size for end in (old, new) if end and end.size <= TEXT_BYTES)
        if self._spent > DIFFED_BYTES:
            return {"text": "", "why": "There is too much to compare on one page."}
        text = diff_between(store(), path, old, new, self._mask.text if self._mask else str) or ""
        why = f"The first {DIFF_CHARS:,} characters." if text[DIFF_CHARS:] else "" if text else "No text to show."
        return {"text": text[:DIFF_CHARS], "why": why}
