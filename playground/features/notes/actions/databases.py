"""Making a database, and changing its views and its rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from playground.domain.errors import Invalid
from playground.features.notes.actions.pages import create_note, update_note
from playground.features.notes.actions.properties import create_property
from playground.features.notes.actions.writing import index_rows, next_position, touch, writing
from playground.features.notes.domain.coercion import changed_cells
from playground.features.notes.domain.properties import ONE_OPTION, find_column
from playground.features.notes.domain.text import fold, label, new_id, quoted
from playground.features.notes.models import DatabaseRow, DatabaseView, Note, NoteSearchEntry
from playground.features.notes.queries.contents import columns_of
from playground.features.notes.queries.finding import database_of, row_of, view_of, views_of

VIEW_LIMIT = 20


def create_database(
    owner: User,
    title: str,
    *,
    parent: str | None = None,
    description: str = "",
    properties: Sequence[Mapping[str, Any]] = (),
) -> Note:
    """It begins with a table and a board, and with a text property, Name, unless it is given others."""
    with writing(owner):
        database = create_note(owner, Note.Kind.DATABASE.value, title, parent)
        for prop in properties or [{"name": "Name", "type": "text"}]:
            create_property(owner, database.id, prop["name"], prop["type"], prop.get("options") or ())
        for layout, name in DatabaseView.Layout.choices:
            save_view(owner, database.id, None, {"name": name, "layout": layout})
        return update_note(owner, database.id, description=description)


def save_view(owner: User, database: str, view: str | None, changes: Mapping[str, Any]) -> DatabaseView:
    """Change a view, or with none add one. A blank `group_by` or `sort_by` clears it."""
    with writing(owner):
        note = database_of(owner, database)
        found = view_of(note, view) if view else DatabaseView(id=new_id("view"), database=note, layout="table")
        found.position = found.position if view else next_position(note.views.all())
        found.name = label(changes.get("name", found.name), "A view's name")
        found.layout = changes.get("layout", found.layout)
        if found.layout not in DatabaseView.Layout.values:
            raise Invalid("A view's layout is table or board.")
        found.descending = changes.get("descending", found.descending)
        columns = columns_of(note)
        if "sort_by" in changes:
            found.sort_by_id = find_column(columns, changes["sort_by"]).id if changes["sort_by"] else None
        if "group_by" in changes:
            group = find_column(columns, changes["group_by"]) if changes["group_by"] else None
            if group and group.type not in ONE_OPTION:
                raise Invalid(f"A board groups by a select or a status, and {quoted(group.name)} is a {group.type}.")
            found.group_by_id = group.id if group else None
        check_view_fits(found)
        found.save()
        touch(note)
        return found


def trash_view(owner: User, database: str, view: str) -> DatabaseView:
    with writing(owner):
        note = database_of(owner, database)
        found = view_of(note, view)
        if len(views_of(note)) == 1:
            raise Invalid("A database keeps at least one view.")
        found.trashed_at = timezone.now()
        found.save()
        touch(note)
        return found


def check_view_fits(view: DatabaseView) -> None:
    others = [other for other in views_of(view.database) if other != view]
    if len(others) >= VIEW_LIMIT:
        raise Invalid(f"A database can have at most {VIEW_LIMIT} views.")
    if any(fold(other.name) == fold(view.name) for other in others):
        raise Invalid(f"This database already has a view called {quoted(view.name)}.")


def create_row(owner: User, database: str, values: Mapping[str, Any]) -> DatabaseRow:
    with writing(owner):
        note = database_of(owner, database)
        return _write(DatabaseRow(id=new_id("row"), database=note, position=next_position(note.rows.all())), values)


def update_row(owner: User, database: str, row: str, values: Mapping[str, Any]) -> DatabaseRow:
    with writing(owner):
        return _write(row_of(database_of(owner, database), row), values)


def trash_row(owner: User, database: str, row: str) -> DatabaseRow:
    with writing(owner):
        found = row_of(database_of(owner, database), row)
        found.trashed_at = timezone.now()
        found.save()
        NoteSearchEntry.objects.filter(subject=found.id).delete()
        touch(found.database)
        return found


def _write(row: DatabaseRow, values: Mapping[str, Any]) -> DatabaseRow:
    row.cells = changed_cells(columns_of(row.database), row.cells, values)
    row.save()
    index_rows(row.database, [row])
    touch(row.database)
    return row
