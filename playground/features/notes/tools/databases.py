"""Tools that describe and shape databases."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from django.contrib.auth.models import User

from playground.domain.errors import Invalid
from playground.domain.overwrites import SeenSpan
from playground.domain.text import counted
from playground.domain.tools import Effect, array, choice, flag, record, string
from playground.features.notes.actions import databases, pages
from playground.features.notes.actions import properties as shaping
from playground.features.notes.domain.properties import DEFAULT_STATUSES, SHAPES, WITH_OPTIONS, Column, find_column
from playground.features.notes.domain.text import call, quoted
from playground.features.notes.models import DatabaseView, Note
from playground.features.notes.queries.contents import columns_of, link_to, rows_in, rows_of
from playground.features.notes.queries.finding import database_of, reader_of, view_of, views_of
from playground.features.notes.tools.caps import LIST_CAP, extent, size
from playground.features.notes.tools.rows import PROPERTY, brief_row
from playground.features.notes.tools.running import DATABASE, PARENT, Change, Report, skip
from playground.features.notes.tools.showing import database_text, place_text, row_spans, text_span, view_text
from playground.toolsets.tool import declare

OPTIONS_BUDGET = 12_000
"""Characters for the options of all of a database's properties together."""

NEW_PROPERTY = {"name": string("Unique in the database."), "type": choice(SHAPES, "The type of its values.")}
OPTIONS = {
    "options": array(
        string(), f"Labels, for {', '.join(WITH_OPTIONS)}. A status has {', '.join(DEFAULT_STATUSES)} by default."
    )
}
VIEW = {
    "id": string("The id or name of the view to change, from list_db_views. Leave out to add a view."),
    "name": string(),
    "layout": choice(DatabaseView.Layout.values, "Default table."),
    "group_by": string("For a board: a select or status property."),
    "sort_by": string('A property, or "" for the order in which rows were made.'),
    "descending": flag(),
}


def _properties(columns: Sequence[Column]) -> list[dict[str, Any]]:
    budget = OPTIONS_BUDGET // max(1, sum(column.type in WITH_OPTIONS for column in columns))
    return [_property(column, budget) for column in columns]


def _property(column: Column, budget: int | None = OPTIONS_BUDGET) -> dict[str, Any]:
    described: dict[str, Any] = {"id": column.id, "name": column.name, "type": column.type}
    if column.type in WITH_OPTIONS:
        options = [{"id": option, "label": label} for option, label in column.options.items()]
        shown = sum(budget is None or used <= budget for used in accumulate(map(size, options)))
        described["options"] = options[:shown]
        if shown < len(options):
            whole = call("describe_database", database=column.database, property=column.id)
            described["showing"] = f"{shown} of {len(options)} options. For all, call {whole}."
    return described


def _texts(database: Note) -> list[SeenSpan]:
    return [text_span(database, "title"), text_span(database, "description")]


def _views(database: Note) -> list[dict[str, str]]:
    columns = columns_of(database)
    return [{"id": view.id, "name": view.name, "shows": view_text(view, columns)} for view in views_of(database)]


@declare(
    Effect.READ,
    f"Describe a database: every property (id, name, type, options), the first {LIST_CAP} rows with their ids, and the "
    "total; pass offset for the rest. Empty cells are left out. A long row is abridged and says so: get_db_row has it "
    "whole. So is a long list of options: pass property for all of them. Saved views are in list_db_views.",
    {"database": DATABASE},
    {
        "offset": skip("rows"),
        "view": string("A view's id or name, to order the rows as it does."),
        "property": string("A property's name or id, to get only that property and no rows."),
    },
)
def describe_database(owner: User, database: str, offset: int = 0, **only: str) -> Report:
    note = database_of(owner, database)
    columns = columns_of(note)
    if only.get("property"):
        column = find_column(columns, only["property"])
        return Report(column.name, {"database": note.id, "property": _property(column, None)}, link_to(note))
    view = view_of(note, only["view"]) if only.get("view") else None
    rows, total = (rows_in(view, columns) if view else rows_of(note))[offset : offset + LIST_CAP], rows_of(note).count()
    briefs = {row: brief_row(columns, row) for row in rows}
    result = {
        "id": note.id,
        "title": note.title,
        "description": note.description,
        "properties": _properties(columns),
        **extent("Rows", offset, len(rows), total, "describe_database", database=note.id, view=view and view.id),
        "rows": list(briefs.values()),
    }
    spans = _texts(note) + [s for row, brief in briefs.items() for s in row_spans(row, columns, brief["values"])]
    summary = f"{counted(len(columns), 'property', 'properties')}, {counted(total, 'row')}"
    return Report(summary, result, link_to(note), spans=spans)


@declare(
    Effect.READ,
    "List all of a database's saved table and board views, with how each groups and sorts. It gives no properties and "
    "no rows: describe_database has those. update_database adds or changes a view.",
    {"database": DATABASE},
)
def list_db_views(owner: User, database: str) -> Report:
    note = database_of(owner, database)
    views = _views(note)
    return Report(counted(len(views), "view"), {"database": note.id, "views": views}, link_to(note))


@declare(
    Effect.WRITE,
    "Create a database in the user's notes: rows with typed properties, shown as a table and a board. Without "
    "properties, it starts with one text property, Name. A row goes by its first property. Add more later with "
    "create_property, and rows with create_row. For prose or a small fixed table, use create_page.",
    {"title": string("One line, at most 200 characters.")},
    {
        "parent": PARENT,
        "description": string("What it is for, in at most 2,000 characters."),
        "properties": array(record(NEW_PROPERTY, OPTIONS, closed=True)),
    },
)
def create_database(owner: User, title: str, **details: Any) -> Report:
    note = databases.create_database(owner, title, **details)
    result = {"id": note.id, "properties": _properties(columns_of(note))}
    change = Change(note.title, "", database_text(note), f"a new database {place_text(note)}")
    return Report(note.title, result, link_to(note), change, _texts(note))


@declare(
    Effect.WRITE,
    "Change a database's title or description, or add or change one of its views. For its properties use "
    "update_property, for its rows update_row, and for its place move_page.",
    {"database": DATABASE},
    {"title": string(), "description": string(), "view": record({}, VIEW, closed=True)},
)
def update_database(owner: User, database: str, view: dict[str, Any] | None = None, **changes: str) -> Report:
    if not view and not changes:
        raise Invalid("Give a title, a description or a view.")
    old = database_of(owner, database)
    before = database_text(old)
    if view:
        databases.save_view(owner, old.id, view.get("id"), view)
    note = pages.update_note(owner, old.id, **changes)
    lost = [text_span(old, "description")] if old.description not in ("", note.description) else []
    touched, spans = ([text_span(each, field) for field in changes] for each in (old, note))
    change = Change(old.title, before, database_text(note), replaced=lost, touched=touched, read_with=reader_of(note))
    return Report(note.title, {"id": note.id, "views": _views(note)}, link_to(note), change, spans)


@declare(
    Effect.WRITE,
    "Add a typed property (a column) to a database. describe_database lists those it has; update_property changes one.",
    {"database": DATABASE, **NEW_PROPERTY},
    OPTIONS,
)
def create_property(owner: User, database: str, name: str, options: Sequence[str] = (), **rest: str) -> Report:
    note = database_of(owner, database)
    before = database_text(note)
    return _changed(note, shaping.create_property(owner, note.id, name, rest["type"], options).column, before)


def _planned(owner: User, arguments: dict[str, Any], *, rehearsal: bool) -> dict[str, Any]:
    changes = dict(arguments)
    database, reference, kind = changes.pop("database"), changes.pop("property"), changes.pop("type", None)
    if not changes and not kind:
        raise Invalid("Give a name, a type, or options to add, rename or remove.")
    plan = shaping.plan_property(owner, database, reference, kind=kind, **changes)
    return {"plan": replace(plan, cells=()) if rehearsal else plan}


@declare(
    Effect.WRITE,
    "Rename a property, change its type, or add, rename or remove its options. A new type converts each value that "
    "then reads the same; any other, such as 00501 for a number, is kept as text until set_db_cell gives it a new "
    "value. An option that a row uses can't be removed. describe_database lists the properties; create_property adds "
    "one.",
    {"database": DATABASE, "property": PROPERTY},
    {
        "name": string("The new name."),
        "type": choice(SHAPES, "The new type."),
        "add_options": array(string(), "New labels."),
        "rename_options": {
            "type": "object",
            "additionalProperties": string(),
            "description": "New labels, keyed by an option's present label or id.",
        },
        "remove_options": array(string(), "Labels or ids."),
    },
    prepare=_planned,
)
def update_property(owner: User, plan: shaping.PropertyPlan) -> Report:
    before = database_text(plan.database)
    report = _changed(plan.database, shaping.apply_property_plan(owner, plan).column, before)
    if not plan.kept:
        return report
    kept = f"{counted(len(plan.kept), 'value')} kept as text, such as {quoted(plan.kept[0])}"
    return replace(report, result=report.result | {"note": f"{kept}."}, change=replace(report.change, aside=kept))


def _changed(database: Note, column: Column, before: str) -> Report:
    result = {"database": database.id, **_property(column)}
    return Report(column.name, result, link_to(database), Change(database.title, before, database_text(database)))
