"""Changes to a database's properties. No value is ever lost by one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, connections
from django.utils import timezone

from playground.domain.errors import Invalid
from playground.domain.text import counted
from playground.features.notes.actions.writing import index_all_rows, is_untouched, next_position, save_note, writing
from playground.features.notes.domain.coercion import find_option
from playground.features.notes.domain.properties import DEFAULT_STATUSES, PROPERTY_LIMIT, Column, find_column
from playground.features.notes.domain.schema import converted, retyped, with_options, with_renamed_options
from playground.features.notes.domain.text import Unfit, fold, label, new_id, quoted
from playground.features.notes.models import DatabaseRow, Note, Property
from playground.features.notes.queries.contents import columns_of
from playground.features.notes.queries.finding import database_of


def create_property(owner: User, database: str, name: str, kind: str, options: Sequence[str] = ()) -> Property:
    with writing(owner):
        note = database_of(owner, database)
        column = retyped(Column(new_id("property"), label(name, "A property's name"), "text", {}, note.id), kind)
        column = with_options(column, options or (DEFAULT_STATUSES if kind == "status" else ()))
        prop = Property(id=column.id, database=note, position=next_position(note.properties.all()), name=column.name)
        _save(prop, column)
        return prop


@dataclass(frozen=True)
class PropertyPlan:
    """A change to a property, worked out before the write lock is taken, as it may pass over every row."""

    again: Callable[[], "PropertyPlan"]
    database: Note
    column: Column
    cells: Sequence[tuple[Any, str]] = ()
    """For each row that changes, its cells as the database takes them, and its id."""
    kept: Sequence[str] = ()
    """The values that stay text."""
    relabels: bool = False


def update_property(owner: User, database: str, reference: str, **changes: Any) -> Property:
    return apply_property_plan(owner, plan_property(owner, database, reference, **changes))


def plan_property(
    owner: User,
    database: str,
    reference: str,
    *,
    name: str | None = None,
    kind: str | None = None,
    add_options: Sequence[str] = (),
    rename_options: Mapping[str, str] | None = None,
    remove_options: Sequence[str] = (),
) -> PropertyPlan:
    """A change of type takes in the rows in the trash too, and leaves each value reading as it did."""
    again = partial(plan_property, owner, database, reference, name=name, kind=kind, add_options=add_options)
    again = partial(again, rename_options=rename_options, remove_options=remove_options)
    note = database_of(owner, database)
    old = find_column(columns_of(note), reference)
    retypes = kind not in (None, "", old.type)
    every = note.rows.values_list("id", "cells", "trashed_at", named=True)
    rows = [row for row in every.iterator() if old.id in row.cells] if retypes or remove_options else []
    column = with_renamed_options(_without_options(old, remove_options, rows), rename_options or {})
    relabels = any(old.options[option] != text for option, text in column.options.items())
    cells, kept = [], []
    if kind and retypes:
        column, values = converted(column, kind, {row.id: row.cells[old.id] for row in rows})
        prepared = partial(DatabaseRow._meta.get_field("cells").get_db_prep_save, connection=connections["default"])
        changed = (row for row in rows if values[row.id] != row.cells[old.id])
        cells = [(prepared(row.cells | {old.id: values[row.id]}), row.id) for row in changed]
        kept = [column.text(value) for value in values.values() if column.typed(value) is None]
    if name is not None:
        column = replace(column, name=label(name, "A property's name"))
    return PropertyPlan(again, note, with_options(column, add_options), cells, kept, relabels)


def apply_property_plan(owner: User, plan: PropertyPlan) -> Property:
    with writing(owner):
        if not is_untouched(plan.database):
            plan = plan.again()
        # One prepared statement: the ORM's bulk_update would hold the lock many times as long.
        with connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {DatabaseRow._meta.db_table} SET cells = %s WHERE id = %s", plan.cells)
        prop = plan.database.properties.get(pk=plan.column.id)
        prop.name = plan.column.name
        _save(prop, plan.column)
        if plan.relabels:
            index_all_rows(plan.database)
        return prop


def move_property(owner: User, database: str, reference: str, *, left: bool) -> None:
    with writing(owner):
        note = database_of(owner, database)
        prop, order = _find(note, reference), list(note.properties.filter(trashed_at=None))
        if 0 <= (place := order.index(prop) + (-1 if left else 1)) < len(order):
            other = order[place]
            prop.position, other.position = other.position, prop.position
            Property.objects.bulk_update([prop, other], ["position"])
            save_note(note)
            if order[0] in (prop, other):
                index_all_rows(note)


def trash_property(owner: User, database: str, reference: str) -> Property:
    """Its values stay in the rows, unseen, until it is restored or deleted for good."""
    with writing(owner):
        note = database_of(owner, database)
        prop = _find(note, reference)
        if len(columns_of(note)) == 1:
            raise Invalid("A database keeps at least one property.")
        prop.trashed_at = timezone.now()
        prop.save()
        save_note(note)
        index_all_rows(note)
        return prop


def check_property_fits(prop: Property) -> None:
    others = [column for column in columns_of(prop.database) if column.id != prop.id]
    if len(others) >= PROPERTY_LIMIT:
        raise Invalid(f"A database can have at most {PROPERTY_LIMIT} properties.")
    if any(fold(other.name) == fold(prop.name) for other in others):
        hint = "Use it as it is, or change it with update_property."
        raise Unfit(f"This database already has a property called {quoted(prop.name)}.", hint)


def _find(database: Note, reference: str) -> Property:
    return database.properties.get(pk=find_column(columns_of(database), reference).id)


def _save(prop: Property, column: Column) -> None:
    prop.type, prop.options = column.type, [list(option) for option in column.options.items()]
    check_property_fits(prop)
    prop.save()
    save_note(prop.database)


def _without_options(column: Column, references: Sequence[str], rows: Sequence[Any]) -> Column:
    gone = {find_option(column, reference) for reference in references}
    for option in gone:
        if users := [row for row in rows if option in column.chosen(row.cells[column.id])]:
            trashed = sum(bool(row.trashed_at) for row in users)
            where = f" ({trashed:,} in the trash)" if trashed else ""
            raise Invalid(
                f"{quoted(column.options[option])} is used by {counted(len(users), 'row')}{where}, "
                f"such as {users[0].id}. Give them another value first."
            )
    return replace(column, options={option: text for option, text in column.options.items() if option not in gone})
