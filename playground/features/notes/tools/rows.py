"""Tools that read and write rows. The three that write share one coercion and one statement of it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from playground.domain.errors import Invalid
from playground.domain.tools import Effect, array, string
from playground.features.notes.actions import databases
from playground.features.notes.domain.properties import SHAPES, Column, find_column, row_title
from playground.features.notes.domain.text import call, clip
from playground.features.notes.models import DatabaseRow
from playground.features.notes.queries.contents import columns_of, link_to_row
from playground.features.notes.queries.finding import database_of, row_of
from playground.features.notes.tools.caps import TEXT_CAP, abridged, window
from playground.features.notes.tools.running import DATABASE, TO_TRASH, Change, Report, skip
from playground.features.notes.tools.showing import cell_span, row_text, within
from playground.toolsets.tool import declare

ROW_BUDGET = 600

ROW = string("The row's id, from describe_database, search_notes or create_row.")
PROPERTY = string("The property's name or id, from describe_database.")
SCALARS = [{"type": kind} for kind in ("string", "number", "boolean", "null")]
VALUE = {"anyOf": [*SCALARS, array(string())]}
VALUES = {"type": "object", "additionalProperties": VALUE, "description": "Values, keyed by a property's name or id."}
VALUE_RULES = (
    "describe_database gives each property's name, id, type and options. A value, by type: "
    + "; ".join(f"{kind}: {shape}" for kind, shape in SHAPES.items())
    + '. null empties a cell. An ambiguous value, such as "03/04/2026", is an error, and then nothing is written.'
)


def brief_row(columns: Sequence[Column], row: DatabaseRow) -> dict[str, Any]:
    values = {c.name: c.readable(row.cells.get(c.id)) for c in columns if c.id in row.cells or c.type == "checkbox"}
    brief: dict[str, Any] = {"id": row.id, "values": abridged(values, ROW_BUDGET)}
    if brief["values"] != values:
        brief["abridged"] = f"Whole in {call('get_db_row', database=row.database_id, row=row.id)}."
    return brief


def _title(columns: Sequence[Column], row: DatabaseRow) -> str:
    return clip(row_title(columns, row.cells), 80)


@declare(
    Effect.READ,
    f"Read one row of a database, with every value in full. Gives at most {TEXT_CAP:,} characters and the total; pass "
    "offset for the rest. To see many rows, or to find a row's id, use describe_database.",
    {"database": DATABASE, "row": ROW},
    {"offset": skip("characters")},
)
def get_db_row(owner: User, database: str, row: str, offset: int = 0) -> Report:
    found = row_of(database_of(owner, database), row)
    columns = columns_of(found.database)
    values = {column.name: column.readable(found.cells.get(column.id)) for column in columns}
    text = json.dumps(values, ensure_ascii=False)
    part, told = window(text, offset, "get_db_row", database=found.database_id, row=found.id)
    result = told | {"values_json": part} if part != text else {"values": values}
    spans = [within(cell_span(found, column), offset, offset + len(part), len(text)) for column in columns]
    return Report(_title(columns, found), {"id": found.id, **result}, link_to_row(found), spans=spans)


@declare(
    Effect.WRITE,
    f"Add one row to a database. To change a row that exists, use update_row. {VALUE_RULES}",
    {"database": DATABASE, "values": VALUES},
)
def create_row(owner: User, database: str, values: dict[str, Any]) -> Report:
    row = databases.create_row(owner, database, values)
    columns = columns_of(row.database)
    change = Change(row.database.title, "", row_text(columns, row.cells, also=[columns[0].id]), "a new row")
    spans = [cell_span(row, column) for column in columns]
    return Report(_title(columns, row), brief_row(columns, row), link_to_row(row), change, spans)


@declare(
    Effect.WRITE,
    f"Change some cells of one row, and leave the rest. For one cell, set_db_cell does the same. {VALUE_RULES}",
    {"database": DATABASE, "row": ROW, "values": VALUES},
)
def update_row(owner: User, database: str, row: str, values: dict[str, Any]) -> Report:
    if not values:
        raise Invalid("Give at least one value to change.")
    old = row_of(database_of(owner, database), row)
    new = databases.update_row(owner, old.database_id, old.id, values)
    columns = columns_of(old.database)
    written = [find_column(columns, reference).id for reference in values]
    before, after = (row_text(columns, each.cells, also=written) for each in (old, new))
    changed = [column for column in columns if old.cells.get(column.id) != new.cells.get(column.id)]
    change = replace(
        _row_change(columns, old, before, after),
        replaced=[cell_span(old, column) for column in changed if column.id in old.cells],
        touched=[cell_span(old, column) for column in changed if column.id not in old.cells],
        fills_blanks=True,
    )
    spans = [cell_span(new, column) for column in columns if column.id in written]
    return Report(_title(columns, new), brief_row(columns, new), link_to_row(new), change, spans)


def _row_change(columns: Sequence[Column], row: DatabaseRow, before: str, after: str) -> Change:
    read = call("get_db_row", database=row.database_id, row=row.id)
    return Change(f"{row.database.title} / {_title(columns, row)}", before, after, read_with=read)


@declare(
    Effect.WRITE,
    f"Set one cell of one row. For several cells at once, use update_row. {VALUE_RULES}",
    {"database": DATABASE, "row": ROW, "property": PROPERTY, "value": VALUE},
)
def set_db_cell(owner: User, database: str, row: str, **cell: Any) -> Any:
    return update_row.work(owner, database, row, {cell["property"]: cell["value"]})


@declare(
    Effect.WRITE,
    "Delete one row of a database. It goes to the trash, from which the user can restore it. To empty only a cell, use "
    "set_db_cell with null.",
    {"database": DATABASE, "row": ROW},
)
def delete_row(owner: User, database: str, row: str) -> Report:
    found = databases.trash_row(owner, database, row)
    columns = columns_of(found.database)
    change = _row_change(columns, found, row_text(columns, found.cells, also=[columns[0].id]), "")
    change = replace(change, aside=TO_TRASH, touched=[cell_span(found, column) for column in columns])
    return Report(_title(columns, found), {"trashed": found.id}, link_to_row(found), change)
