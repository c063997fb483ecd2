"""The Review page of a turn or a session, the diffs that it and rows open to, and Undo."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django import template
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from playground.domain.attachments import OPAQUE, media_type_of
from playground.domain.errors import Invalid, NotFound, TooLarge
from playground.engine.files.places import printable
from playground.features.changes.actions.undoing import undo_from, undo_turn, would_be_left
from playground.features.changes.domain.entries import FILE, LINK, UNKEPT, Entry
from playground.features.changes.domain.files import FileChange, Stretch, summary_of
from playground.features.changes.engine.diffs import diff_between, patch_of
from playground.features.changes.engine.store import Store
from playground.features.changes.models import TurnChanges
from playground.features.changes.queries import changes_by, files_in, net_changes, rows_from, rows_in, store
from playground.features.changes.web.lines import lines_of
from playground.models.sessions import Session, Turn
from playground.queries.sessions import call_of, session_of, turn_of
from playground.web.requests import PageRequest, as_file, done, id_from, page_asked

register = template.Library()
PAGE_FILES = 500
OPEN_FILES = 12
ROW_FILES = 50
PATCH_BYTES = 120_000_000


@dataclass(frozen=True)
class Scope:
    """Whose changes a page shows."""

    url: str
    session: Session
    turn: Turn | None
    changes: list[FileChange]
    beyond: list[str]

    def file(self, key: str) -> FileChange:
        if found := next((change for change in self.changes if change.key == key), None):
            return found
        raise NotFound("That file is not among these changes.")


def _scope(user: User, of: str, pk: UUID) -> Scope:
    url = reverse(f"{of}_changes", args=[pk])
    if of == "call":
        call = call_of(user, pk)
        return Scope(url, call.turn.session, call.turn, changes_by(call), [])
    turn = turn_of(user, pk) if of == "turn" else None
    session = turn.session if turn else session_of(user, pk)
    rows = list(TurnChanges.objects.filter(turn=turn)) if turn else rows_in(session)
    return Scope(url, session, turn, files_in(rows) if turn else net_changes(rows), _beyond(rows))


def _beyond(rows: list[TurnChanges]) -> list[str]:
    return list(dict.fromkeys(said for row in rows for said in row.beyond))


@require_GET
def page(request: PageRequest, of: str, pk: UUID) -> HttpResponse:
    scope = _scope(request.user, of, pk)
    context: dict[str, Any]
    if of == "call":
        context = {"scope": scope, "files": scope.changes[:ROW_FILES], "open": 3, "call": call_of(request.user, pk)}
        return render(request, "features/changes/_call_files.html", context)
    files = page_asked(request, scope.changes, PAGE_FILES)
    context = {"scope": scope, "files": files, "open": OPEN_FILES, "summary": summary_of(scope.changes)}
    came_from = request.GET.get("turn")
    context["turn_id"] = scope.turn.pk if scope.turn else id_from(came_from) if came_from else None
    context["choosing"] = scope.turn and not (scope.turn.is_active or scope.session.is_read_only)
    return render(request, "features/changes/review.html", context)


@require_GET
def diff(request: PageRequest, of: str, pk: UUID, key: str) -> HttpResponse:
    scope = _scope(request.user, of, pk)
    change, contents = scope.file(key), store()
    stretches = [_drawn(contents, change, stretch) for stretch in change.stretches]
    return render(request, "features/changes/_diff.html", {"scope": scope, "change": change, "stretches": stretches})


def _drawn(contents: Store, change: FileChange, stretch: Stretch) -> dict[str, Any]:
    before, after = stretch
    text = diff_between(contents, change.path, before, after)
    lines, is_cut = lines_of(text, change.path) if text else ([], False)
    sides = [
        {"name": name, "entry": side, "is_image": text is None and _media_type(contents, side) != OPAQUE}
        for name, side in (("before", before), ("after", after))
        if side
    ]
    return {"lines": lines, "is_cut": is_cut, "sides": sides, "note": _note_on(stretch, text)}


def _media_type(contents: Store, entry: Entry) -> str:
    return media_type_of(contents.read(entry.digest)) if entry.kind == FILE else OPAQUE


def _note_on(stretch: Stretch, text: str | None) -> str:
    before, after = stretch
    kinds = [side.kind for side in stretch if side]
    if UNKEPT in kinds:
        return "It was too large to keep, or could not be read."
    if LINK in kinds:
        return f"{'It is' if after and after.kind == LINK else 'It was'} a symbolic link."
    if before and after and before.mode != after.mode:
        return f"Its mode went from {before.mode:03o} to {after.mode:03o}."
    return "It is empty." if text == "" else ""


@require_GET
def content(request: PageRequest, of: str, pk: UUID, key: str, stretch: int, side: str) -> HttpResponse:
    change = _scope(request.user, of, pk).file(key)
    entry = change.stretches[stretch]._asdict().get(side) if stretch < len(change.stretches) else None
    if entry is None or entry.kind == UNKEPT:
        raise NotFound("That version of the file was not kept.")
    data = store().read(entry.digest)
    # Only a real image has a type. Anything that could hold a script is only ever a download.
    return as_file(printable(change.name.rpartition("/")[2]), media_type_of(data), data)


@require_GET
def patch(request: PageRequest, of: str, pk: UUID) -> HttpResponse:
    changes = _scope(request.user, of, pk).changes
    if sum(side.size for each in changes if each.undoable for side in (each.before, each.after) if side) > PATCH_BYTES:
        raise TooLarge(f"A patch can hold at most {PATCH_BYTES // 1_000_000} MB of files. Download them one by one.")
    return as_file(f"{of}-{pk.hex[:8]}.patch", "text/x-diff", patch_of(store(), changes))


@require_POST
def undo(request: PageRequest, pk: UUID, redo: bool) -> HttpResponse:
    scope, paths = _scope(request.user, "turn", pk), None
    assert scope.turn
    if "chosen" in request.POST:
        keys = set(request.POST.getlist("file"))
        if not (paths := [change.name for change in scope.changes if change.key in keys]):
            raise Invalid("Tick at least one file first.")
    undo_turn(scope.turn, by=request.user, paths=paths, redo=redo)
    return HttpResponseClientRefresh() if "review" in request.POST else done()


def undo_for_rewind(turn: Turn, user: User, form: Mapping[str, Any]) -> None:
    if "undo" in form:
        undo_from(turn, by=user)


@register.simple_tag
def changes_from(turn: Turn) -> dict[str, Any]:
    rows = rows_from(turn)
    changes = net_changes(rows)
    stuck = would_be_left(turn, changes) if changes else []
    return {"summary": summary_of(changes), "beyond": _beyond(rows), "stuck": stuck}
