"""One note, block, row or view, by what a tool or a URL calls it, and how notes nest."""

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from playground.features.notes.domain.text import PREFIXES, Missing, Trashed, call, clip, fold, kind_of, quoted
from playground.features.notes.models import Block, DatabaseRow, DatabaseView, Note

ANY = "page or database"
BATCH = 500


def notes_of(owner: User) -> QuerySet[Note]:
    return Note.objects.filter(owner=owner, trashed_at=None)


def note_of(owner: User, reference: str, kind: str = ANY) -> Note:
    """By id, or by a title that only one of them has."""
    wanted = fold(reference)
    if kind_of(wanted):
        found = list(Note.objects.filter(owner=owner, pk=wanted))
    else:
        named = notes_of(owner).filter(folded_title=wanted).order_by("created_at")
        found = list((named if kind == ANY else named.filter(kind=kind))[:6]) or list(named[:1])
    if not found:
        raise Missing(f"There is no {kind} {quoted(reference)}.", _way_to_find(wanted, kind))
    if len(found) > 1:
        ids = ", ".join(note.id for note in found[:5]) + (" and more" if len(found) > 5 else "")
        raise Missing(f"More than one {kind} is called {quoted(reference)}: {ids}.", _way_to_find(wanted, kind))
    note = found[0]
    if note.trashed_at:
        raise Trashed(f"The {note.kind} {quoted(note.title)}", note.trashed_with)
    if kind not in (ANY, note.kind):
        raise Missing(f"{quoted(note.title)} is a {note.kind}, not a {kind}.", f"Call {reader_of(note)} to read it.")
    return note


def _way_to_find(reference: str, kind: str) -> str:
    is_made_up_id = reference.startswith(tuple(f"{prefix}_" for prefix in PREFIXES.values()))
    if is_made_up_id or not any(map(str.isalnum, reference)):
        misplaced = f"That is the id of a {given}. " if (given := kind_of(reference)) and given not in kind else ""
        return f"{misplaced}Call list_pages() for the pages and databases and their ids."
    by_words = call("search_notes", query=clip(reference, 200))
    return f"Call {by_words} to find its id, or list_pages() to see what there is."


def reader_of(note: Note) -> str:
    return call("read_page" if note.kind == Note.Kind.PAGE else "describe_database", **{note.kind: note.id})


def page_of(owner: User, reference: str) -> Note:
    return note_of(owner, reference, Note.Kind.PAGE.value)


def database_of(owner: User, reference: str) -> Note:
    return note_of(owner, reference, Note.Kind.DATABASE.value)


def block_of(page: Note, reference: str) -> Block:
    block = page.blocks.filter(pk=fold(reference)).first()
    if block is None:
        hint = f"Call {call('inspect_page_structure', page=page.id)} for the blocks and their ids."
        raise Missing(f"{quoted(page.title)} has no block {quoted(reference)}.", hint)
    if block.trashed_at:
        raise Trashed("That block", block.id)
    return block


def row_of(database: Note, reference: str) -> DatabaseRow:
    row = database.rows.filter(pk=fold(reference)).first()
    if row is None:
        hint = f"Call {reader_of(database)} for the rows and their ids."
        raise Missing(f"{quoted(database.title)} has no row with the id {quoted(reference)}.", hint)
    if row.trashed_at:
        raise Trashed("That row", row.id)
    return row


def views_of(database: Note) -> list[DatabaseView]:
    return list(database.views.filter(trashed_at=None))


def view_of(database: Note, reference: str) -> DatabaseView:
    for view in views_of(database):
        if fold(reference) in (view.id, fold(view.name)):
            return view
    hint = f"Call {call('list_db_views', database=database.id)} for the views."
    raise Missing(f"{quoted(database.title)} has no view {quoted(reference)}.", hint)


def children_of(owner: User, parent: Note | None) -> QuerySet[Note]:
    inner = Note.objects.filter(parent=OuterRef("pk"), trashed_at=None)
    return notes_of(owner).filter(parent=parent).annotate(has_children=Exists(inner)).order_by("folded_title", "id")


def ancestors_of(note: Note) -> list[Note]:
    """From the top level down to the note's parent."""
    return [*ancestors_of(note.parent), note.parent] if note.parent else []


def path_of(note: Note) -> str:
    return " / ".join(step.title for step in [*ancestors_of(note), note])


def levels_under(note: Note) -> list[list[str]]:
    """The ids of the note, its children, their children and so on, leaving out what is in the trash."""
    levels = [[note.id]]
    while True:
        inner = (Note.objects.filter(parent__in=ids, trashed_at=None) for ids in batches(levels[-1]))
        if not (level := [pk for notes in inner for pk in notes.values_list("pk", flat=True)]):
            return levels
        levels.append(level)


def destinations_for(note: Note, text: str, limit: int = 8) -> list[Note]:
    """Pages with this text in their title that the note could move into, most recently changed first."""
    inside = {pk for level in levels_under(note) for pk in level}
    pages = notes_of(note.owner).filter(kind=Note.Kind.PAGE, folded_title__contains=fold(text)).order_by("-updated_at")
    return [page for page in pages[: limit + len(inside) + 1] if page.id not in inside and page != note.parent][:limit]


def batches(ids: list[str]) -> list[list[str]]:
    """SQLite limits the number of values in one statement."""
    return [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]
