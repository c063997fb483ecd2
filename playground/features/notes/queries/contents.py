"""What a note holds: a database's properties and rows, a page's blocks and charts, and the links to them."""

from collections.abc import Sequence
from functools import partial

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from playground.domain.errors import Invalid, Refusal
from playground.features.notes.domain.blocks import Chart
from playground.features.notes.domain.charts import Series, series_of
from playground.features.notes.domain.properties import NUMERIC, Column, find_column
from playground.features.notes.domain.text import Missing, quoted
from playground.features.notes.domain.writing import document_of
from playground.features.notes.models import Block, DatabaseRow, DatabaseView, Note
from playground.features.notes.queries.finding import database_of, notes_of


def columns_of(database: Note) -> list[Column]:
    return [prop.column for prop in database.properties.filter(trashed_at=None)]


def rows_of(database: Note) -> QuerySet[DatabaseRow]:
    return database.rows.filter(trashed_at=None)


def sort_column(view: DatabaseView, columns: Sequence[Column]) -> Column | None:
    return next((column for column in columns if column.id == view.sort_by_id), None)


def group_column(view: DatabaseView, columns: Sequence[Column]) -> Column | None:
    """What a board groups by: its own choice, else the first status, else the first select."""
    usable = [column for kind in ("status", "select") for column in columns if column.type == kind]
    chosen = [column for column in usable if column.id == view.group_by_id]
    return next(iter(chosen or usable), None) if view.layout == DatabaseView.Layout.BOARD else None


def rows_in(view: DatabaseView, columns: Sequence[Column]) -> QuerySet[DatabaseRow] | list[DatabaseRow]:
    """Values kept as text, and then empty cells, come last in either direction."""
    rows = rows_of(view.database)
    if (column := sort_column(view, columns)) is None:
        return rows.reverse() if view.descending else rows
    filled = [row for row in rows if column.id in row.cells]
    filled.sort(key=lambda row: column.rank(row.cells[column.id]), reverse=view.descending)
    filled.sort(key=lambda row: column.typed(row.cells[column.id]) is None)
    return filled + [row for row in rows if column.id not in row.cells]


def blocks_in(page: Note) -> list[Block]:
    return list(page.blocks.filter(trashed_at=None))


def markdown_in(page: Note) -> str:
    return document_of((block.content for block in blocks_in(page)), partial(chart_series, page.owner))


def chart_sources(owner: User, chart: Chart) -> tuple[Note, Column, Column | None]:
    database = database_of(owner, chart.database)
    columns = columns_of(database)
    value = find_column(columns, chart.value) if chart.value else None
    if value and value.type not in NUMERIC:
        raise Invalid(f"{quoted(value.name)} is a {value.type} property. A {chart.measure} needs a number or a rating.")
    return database, find_column(columns, chart.group_by), value


def chart_series(owner: User, chart: Chart) -> Series:
    try:
        database, group, value = chart_sources(owner, chart)
    except Missing:
        lost = "property" if notes_of(owner).filter(pk=chart.database).exists() else "database"
        return Series(problem=f"The {lost} that this chart shows has been deleted.")
    except Refusal as refusal:
        return Series(problem=str(refusal))
    return series_of(database.title, rows_of(database).values_list("cells", flat=True), group, chart.measure, value)


def link_to(note: Note, block: str = "") -> str:
    return reverse("note", args=[note.id]) + (f"#{block}" if block else "")


def link_to_row(row: DatabaseRow) -> str:
    return reverse("note_row", args=[row.database_id, row.id])
