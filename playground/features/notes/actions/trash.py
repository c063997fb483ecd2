"""Deleting notes, bringing things back, and deleting for good."""

from django.contrib.auth.models import User
from django.utils import timezone

from playground.features.notes.actions.databases import check_view_fits
from playground.features.notes.actions.pages import DEPTH_LIMIT, renumber, save_page
from playground.features.notes.actions.properties import check_property_fits
from playground.features.notes.actions.writing import index_all_rows, index_rows, save_note, touch, writing
from playground.features.notes.domain.text import new_id
from playground.features.notes.models import Block, DatabaseRow, DatabaseView, Note, Property
from playground.features.notes.queries.finding import ancestors_of, batches, levels_under, note_of
from playground.features.notes.queries.trash import Item, bins_of, trashed_item


def trash_note(owner: User, reference: str) -> Note:
    """Everything inside it goes too, and comes back with it."""
    with writing(owner):
        note = note_of(owner, reference)
        now = timezone.now()
        for ids in batches([pk for level in levels_under(note) for pk in level]):
            Note.objects.filter(pk__in=ids).update(trashed_at=now, trashed_with=note.id)
        return note


def keep_version(old: Block) -> None:
    """Put what a model has replaced in the trash, as a copy. `old` becomes that copy."""
    old.id, old.trashed_at = new_id("block"), timezone.now()
    old.save(force_insert=True)


def restore(owner: User, item_id: str) -> Note:
    """Returns the note in which it can be seen again."""
    with writing(owner):
        item = trashed_item(owner, item_id)
        item.trashed_at = None
        item.save()
        match item:
            case Note():
                return _restore_note(item)
            case Block():
                renumber(list(item.page.blocks.all()))  # An earlier version has its successor's position.
                save_page(item.page)
                return item.page
            case DatabaseRow():
                index_rows(item.database, [item])
            case Property():
                check_property_fits(item)
                index_all_rows(item.database)
            case DatabaseView():
                check_view_fits(item)
        save_note(item.database)
        return item.database


def purge(owner: User, item_id: str) -> None:
    with writing(owner):
        _purge(trashed_item(owner, item_id))


def empty_trash(owner: User) -> None:
    with writing(owner):
        for items in bins_of(owner):
            for item in items:
                _purge(item)


def _restore_note(note: Note) -> Note:
    Note.objects.filter(owner=note.owner_id, trashed_with=note.id).update(trashed_at=None, trashed_with="")
    note.trashed_with = ""
    # Its parent may since have been deleted, or moved so deep that there is no room.
    if note.parent and (note.parent.trashed_at or len(ancestors_of(note)) + len(levels_under(note)) > DEPTH_LIMIT):
        note.parent = None
    touch(note)
    return note


def _purge(item: Item) -> None:
    if isinstance(item, Note):
        Note.objects.filter(owner=item.owner_id, trashed_with=item.id).delete()
        return
    if isinstance(item, Property):
        rows = [row for row in item.database.rows.all() if row.cells.pop(item.id, None) is not None]
        DatabaseRow.objects.bulk_update(rows, ["cells"], batch_size=200)
        touch(item.database)
    item.delete()
