"""Notes as plain text, for a model to read and the dock to compare, and which versions the model has then seen."""

from collections.abc import Iterable, Sequence
from typing import Any

from playground.domain.overwrites import SeenSpan
from playground.domain.text import fingerprint
from playground.features.notes.domain.blocks import Chart, Columns, Content
from playground.features.notes.domain.properties import Cells, Column
from playground.features.notes.domain.writing import markdown_of
from playground.features.notes.models import Block, DatabaseRow, DatabaseView, Note
from playground.features.notes.queries.contents import blocks_in, chart_series, columns_of, group_column, sort_column
from playground.features.notes.queries.finding import views_of


def page_text(page: Note) -> str:
    """Unlike an export, this tells every change apart, such as text that moves to another column."""
    return "\n\n".join(block_text(page, block.content) for block in blocks_in(page))


def block_text(page: Note, content: Content) -> str:
    if isinstance(content, Chart):
        series = chart_series(page.owner, content)
        return f"[{content.style.title()} chart] {series.problem or series.title}"
    if isinstance(content, Columns):
        return "\n".join(f"[Column {number}]\n{text}" for number, text in enumerate(content.columns, 1))
    return markdown_of(content)


def row_text(columns: Sequence[Column], cells: Cells, also: Sequence[str] = ()) -> str:
    """Empty cells are left out, except those of the properties in `also`."""
    shown = (column for column in columns if column.id in cells or column.id in also)
    lines = (f"{column.name}: {column.text(cells.get(column.id)) or '(empty)'}" for column in shown)
    return "\n".join(line.replace("\n", "\n    ") for line in lines)


def database_text(database: Note) -> str:
    columns = columns_of(database)
    lines = [f"Title: {database.title}"]
    if database.description:
        lines.append("Description: " + database.description.replace("\n", "\n    "))
    for column in columns:
        lines += [f"Property: {column.name} ({column.type})", *(f"    {label}" for label in column.options.values())]
    lines += [f"View: {view.name} ({view_text(view, columns)})" for view in views_of(database)]
    return "\n".join(lines)


def view_text(view: DatabaseView, columns: Sequence[Column]) -> str:
    parts = [view.layout]
    if group := group_column(view, columns):
        parts.append(f"grouped by {group.name}")
    if sort := sort_column(view, columns):
        parts.append(f"sorted by {sort.name}" + (", descending" if view.descending else ""))
    elif view.descending:
        parts.append("newest first")
    return ", ".join(parts)


def place_text(note: Note) -> str:
    return f"in {note.parent.title}" if note.parent else "at the top level"


def block_span(block: Block) -> SeenSpan:
    return SeenSpan(block.id, fingerprint(block.fields))


def glimpse(span: SeenSpan) -> SeenSpan:
    """The model saw too little of it to replace it, but knows that it is there."""
    return span._replace(end=0)


def within(span: SeenSpan, start: int, end: int, length: int) -> SeenSpan:
    """Characters from `start` to `end` of a thing that is `length` long."""
    return span._replace(start=max(start, 0), end=None if end >= length else end)


def page_spans(blocks: Sequence[Block], texts: Sequence[str], start: int, end: int) -> list[SeenSpan]:
    """For a stretch of the blocks' texts, which have a blank line between them."""
    spans, at = [], 0
    for block, text in zip(blocks, texts, strict=True):
        if start <= at + len(text) and at <= end:
            spans.append(within(block_span(block), start - at, end - at, len(text)))
        at += len(text) + 2 if text else 0
    return spans


def cell_span(row: DatabaseRow, column: Column) -> SeenSpan:
    """By its text, which a change of type leaves as it is."""
    stored = row.cells.get(column.id)
    return SeenSpan(f"{row.id}/{column.id}", "" if stored is None else fingerprint(column.text(stored)))


def row_spans(row: DatabaseRow, columns: Iterable[Column], shown: dict[str, Any]) -> list[SeenSpan]:
    """`shown` holds the values, by name, that the result gives. An empty cell is left out of it."""
    return [
        cell_span(row, column)
        if column.id not in row.cells or shown.get(column.name) == column.readable(row.cells[column.id])
        else glimpse(cell_span(row, column))
        for column in columns
    ]


def text_span(note: Note, field: str) -> SeenSpan:
    return SeenSpan(f"{note.id}/{field}", fingerprint(getattr(note, field)))
