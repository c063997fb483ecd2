"""What turns and calls changed."""

from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet

from playground.domain.masking import Masker
from playground.domain.matching import Terms
from playground.domain.secret_files import holds_secrets
from playground.domain.text import counted
from playground.engine.files.places import printable
from playground.features.changes.domain.files import FileChange, Stretch, joined, load, name_of, summary_of
from playground.features.changes.engine.diffs import diff_of, with_counts
from playground.features.changes.engine.store import Store
from playground.features.changes.engine.trees import differences
from playground.features.changes.models import Recording, TurnChanges, Undo
from playground.models.calls import ToolCall
from playground.models.prepared import prepared
from playground.models.sessions import Session, Turn
from playground.queries.audit import AuditLine, Filters
from playground.queries.secrets import masker

TOLD_PATHS = 100
SHARED_FILES = 100
SHARED_CHARS = 20_000


def store_path() -> Path:
    return Path(settings.PLAYGROUND_HOME, "changes", "store.sqlite3")


def store() -> Store:
    return Store(store_path())


def changes_of(turn: Turn) -> list[FileChange]:
    return files_in(TurnChanges.objects.filter(turn=turn))


def files_in(rows: Iterable[TurnChanges]) -> list[FileChange]:
    return [change for row in rows for change in load(row.files) if not change.is_folder]


def net_changes(rows: Iterable[TurnChanges]) -> list[FileChange]:
    """Those of several turns added up, without what has been undone."""
    total = joined([], (change for change in files_in(rows) if not change.undone))
    return with_counts(store(), total) if total else []


def rows_in(session: Session) -> list[TurnChanges]:
    return list(TurnChanges.objects.filter(turn__session=session).order_by("turn__position"))


def rows_from(turn: Turn) -> list[TurnChanges]:
    """Of the turns that a rewind to this one folds away."""
    rows = TurnChanges.objects.filter(turn__session=turn.session_id, turn__position__gte=turn.position)
    return list(rows.filter(turn__dropped="").select_related("turn").order_by("turn__position"))


def changes_by(call: ToolCall) -> list[FileChange]:
    names, contents = set(call.data.get("changes", ())), store()
    recordings = Recording.objects.filter(turn=call.turn_id).exclude(after="").order_by("created_at")
    found = (
        FileChange(recording.root, path, (Stretch(before, after),))
        for recording in recordings
        if str(call.pk) in recording.calls
        for path, before, after in differences(contents, recording.before, recording.after)
        if name_of(path) in names
    )
    return joined([], found)


def overlaps(one: str, other: str) -> bool:
    return PurePath(one).is_relative_to(other) or PurePath(other).is_relative_to(one)


@prepared
def _undos_since_last_turn(user_id: int, session_id: UUID) -> QuerySet[Undo]:
    ended = Turn.objects.filter(session=session_id, dropped="", ended_at__isnull=False).order_by("-ended_at")
    return Undo.objects.filter(user=user_id, created_at__gte=ended.values("ended_at")[:1]).order_by("created_at")


def note_for_model(turn: Turn) -> str:
    """What was undone in its workspace since the last turn that the model remembers. No undo runs during a turn."""
    said = []
    for undo in _undos_since_last_turn(turn.session.user_id, turn.session_id):
        if undo.paths and overlaps(undo.root, str(Path(turn.workspace).resolve())):
            more = f", and {len(undo.paths) - TOLD_PATHS:,} more" if undo.paths[TOLD_PATHS:] else ""
            did = "put back changes that they had undone" if undo.is_redo else "undid an earlier turn's changes"
            were = "were restored" if undo.ended_at else "may have been restored, as it was cut short"
            paths = ", ".join(map(printable, undo.paths[:TOLD_PATHS]))
            said.append(f"The user {did}. These files {were}: {paths}{more}.")
    return f"[{' '.join(said)} Read them again before you rely on them.]" if said else ""


def shared_changes(turn: Turn, payloads: bool) -> dict[str, Any] | None:
    """Without payloads, not even the names."""
    if not (changes := changes_of(turn)):
        return None
    summary, mask = summary_of(changes), masker()
    secret = {side for each in changes if holds_secrets(each.path) for pair in each.stretches for side in pair if side}
    digests = {side.digest for side in secret if side.size}
    files = [_shared(change, mask, digests) for change in changes[:SHARED_FILES]] if payloads else []
    more = len(changes) - len(files) if payloads else 0
    return {"words": summary.words, "added": summary.added, "removed": summary.removed, "files": files, "more": more}


def _shared(change: FileChange, mask: Masker, secret: set[str]) -> dict[str, Any]:
    """Texts are masked whole, as a hunk could cut a key and so disguise it. A secret file may have been renamed."""
    if holds_secrets(change.path) or any(side and side.digest in secret for pair in change.stretches for side in pair):
        return {"name": change.name, "kind": change.kind, "diff": "", "why": "It may hold secrets, and is not shared."}
    diff = diff_of(store(), change, mask.text) or ""
    why = f"The first {SHARED_CHARS:,} characters." if diff[SHARED_CHARS:] else "" if diff else "No text to show."
    return {"name": change.name, "kind": change.kind, "diff": diff[:SHARED_CHARS], "why": why}


def audited_undos(filters: Filters, limit: int | None) -> list[AuditLine]:
    if filters.outcome not in ("", "undone") or filters.basis not in ("", "user"):
        return []
    tests = {"user": filters.user, "agent": filters.agent, "created_at__gte": filters.since}
    tests |= {"created_at__lt": filters.before}
    undos = Undo.objects.filter(**{name: value for name, value in tests.items() if value})
    terms, mask, lines = Terms.parse(filters.tool), masker(), []
    for undo in undos.select_related("user", "agent").order_by("-created_at")[: None if terms.words else limit]:
        sentence = f"{'Redoing' if undo.is_redo else 'Undoing'} changes to {counted(undo.count, 'file')}"
        detail, tool = mask.text(", ".join(undo.paths[:5])), "redo" if undo.is_redo else "undo"
        if terms.match(f"{sentence}\n{detail}\n{tool}"):
            who = (undo.user.username, undo.agent.name, "Redone" if undo.is_redo else "Undone", undo.user.username)
            why = "Asked for in person." if undo.ended_at else "Asked for in person, and not finished."
            lines.append(AuditLine(undo.created_at, *who, tool, sentence, detail, why, "", undo.turn_id))
    return lines
