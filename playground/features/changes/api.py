from typing import Annotated, Literal
from uuid import UUID

from ninja import Query, Router
from pydantic import BaseModel, Field

from playground.api.conventions import ApiRequest, Body, Page
from playground.domain.errors import Invalid
from playground.domain.feature import installed
from playground.features.changes.actions.undoing import undo_turn
from playground.features.changes.engine.diffs import diff_of
from playground.features.changes.queries import changes_of, store
from playground.queries.sessions import turn_of

router = Router(tags=["Changes"])

PAGE_FILES = 5_000
PAGE_CHARS = 20_000_000


class ChangeOut(BaseModel):
    path: str
    kind: Literal["added", "modified", "deleted"]
    diff: str | None = Field(description="Unified text. Null for a file that is binary or over 1 MB.")
    undoable: bool
    undone: bool
    doubt: str | None = Field(description="Why it may not be the agent's. Undo then takes it only if `paths` names it.")


class Chosen(Body):
    paths: list[str] | None = Field(None, description="Without it, every file.")


class UndoOut(BaseModel):
    restored: list[str]
    conflicts: list[str] = Field(description="The files that were left alone.")


@router.get("/turns/{turn_id}/changes", response=Page[ChangeOut])
def list_changes(
    request: ApiRequest, turn_id: UUID, cursor: str = "", limit: Annotated[int, Query(ge=1, le=PAGE_FILES)] = PAGE_FILES
) -> Page[ChangeOut]:
    """The files that the turn changed, by path."""
    if (turn := turn_of(request.user, turn_id)).session.is_imported:
        logged = [each for hook in installed().logged_changes for each in hook(turn)]
        return Page(items=[ChangeOut(**each, undoable=False, undone=False, doubt=None) for each in logged], next=None)
    changes, items, chars = changes_of(turn), list[ChangeOut](), 0
    keys = [change.key for change in changes]
    if cursor and cursor not in keys:
        raise Invalid("cursor: pass the `next` of an earlier page, unchanged.")
    contents = store()
    for change in changes[keys.index(cursor) if cursor else 0 :]:
        if len(items) == limit or chars > PAGE_CHARS:
            return Page(items=items, next=change.key)
        chars += len((diff := diff_of(contents, change)) or "")
        items.append(
            ChangeOut(
                path=change.name,
                kind=change.kind,
                diff=diff,
                undoable=change.undoable,
                undone=change.undone,
                doubt=change.why_doubted or None,
            )
        )
    return Page(items=items, next=None)


@router.post("/turns/{turn_id}/undo", response=UndoOut)
def undo(request: ApiRequest, turn_id: UUID, body: Chosen | None = None) -> UndoOut:
    """Put back what the turn changed. 409 while a turn is under way in that workspace."""
    turn = turn_of(request.user, turn_id)
    return UndoOut(**vars(undo_turn(turn, by=request.user, paths=body.paths if body else None)))


@router.post("/turns/{turn_id}/redo", response=UndoOut)
def redo(request: ApiRequest, turn_id: UUID, body: Chosen | None = None) -> UndoOut:
    """Undo the undo."""
    turn = turn_of(request.user, turn_id)
    return UndoOut(**vars(undo_turn(turn, by=request.user, paths=body.paths if body else None, redo=True)))
