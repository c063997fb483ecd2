"""Snapshots for other features to use, and how long each is kept: as long as its session."""

from datetime import datetime
from functools import partial
from pathlib import Path

from django.db import transaction
from django.db.models import Q

from playground.domain.secret_files import holds_secrets
from playground.features.changes.engine.trees import Rebuilt, copy_out
from playground.features.changes.models import Undo
from playground.features.changes.queries import store, store_path
from playground.models.sessions import Session, Turn

SESSION = "session:"


def snapshot_before(turn: Turn) -> str | None:
    """The workspace as that turn found it, if that is known."""
    if turn.calls.filter(data__has_key="unrecorded").exists():
        return None
    return store().named(f"{SESSION}{turn.session_id}", str(turn.pk))


def rebuild(snapshot: str, folder: Path) -> Rebuilt:
    """Fill an empty folder, without the files that hold secrets."""
    return copy_out(store(), snapshot, folder, holds_secrets)


def _release(*owners: str) -> None:
    if owners and store_path().exists():
        store().release(*owners)


def forget_session(session: Session) -> None:
    ids = list(Session.objects.filter(Q(pk=session.pk) | Q(root=session)).values_list("pk", flat=True))
    Undo.objects.filter(turn__session__in=ids).update(paths=[])
    transaction.on_commit(partial(_release, *(f"{SESSION}{pk}" for pk in ids)), robust=True)


def _release_deleted_sessions() -> None:
    """Those that went with their agent or their user, or while a snapshot was being taken."""
    if store_path().exists():
        # Read first, so that a session which begins in between is in neither.
        owners = {owner for owner in store().owners() if owner.startswith(SESSION)}
        _release(*owners - {f"{SESSION}{pk}" for pk in Session.objects.values_list("pk", flat=True)})


def sweep() -> None:
    if store_path().exists() and (contents := store()).needs_sweep:
        contents.sweep()


def prune(before: datetime) -> None:
    Undo.objects.filter(turn=None, created_at__lt=before).delete()
    _release_deleted_sessions()
    sweep()
