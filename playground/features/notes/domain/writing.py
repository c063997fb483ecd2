"""Blocks to Markdown, and rows to CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence

from playground.domain.text import text_cell
from playground.features.notes.domain import blocks
from playground.features.notes.domain.charts import Series
from playground.features.notes.domain.properties import NUMERIC, Cells, Column

Charts = Callable[[blocks.Chart], Series]


def markdown_of(content: blocks.Content, charts: Charts | None = None) -> str:
    """A chart becomes a table of its figures, given a way to get them. Columns follow one another."""
    match content:
        case blocks.Paragraph(text=text):
            return text
        case blocks.Heading(text=text, level=level):
            return f"{'#' * level} {text}" + (" #" if text.endswith("#") and " " in text else "")
        case blocks.List(items=items, ordered=ordered, start=start):
            return "\n".join(_item(f"{n}. " if ordered else "- ", item) for n, item in enumerate(items, start))
        case blocks.Checklist(items=tasks):
            return "\n".join(_item("- ", f"[{'x' if task.checked else ' '}] {task.text}") for task in tasks)
        case blocks.Quote(text=text):
            return _quote(text)
        case blocks.Callout(text=text, tone=tone):
            return _quote(f"[!{tone.upper()}]\n{text}")
        case blocks.Code(text=text, language=language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return f"{fence}{language}\n{text}\n{fence}"
        case blocks.Table(header=header, rows=rows):
            return _table(header, rows)
        case blocks.Columns(columns=columns):
            return "\n\n".join(filter(None, columns))
        case blocks.Chart():
            return _chart(charts(content)) if charts else ""


def document_of(contents: Iterable[blocks.Content], charts: Charts | None = None) -> str:
    return "\n\n".join(filter(None, (markdown_of(content, charts) for content in contents)))


def escaped(text: str) -> str:
    """Plain text, such as a title, in a form that Markdown leaves alone."""
    return re.sub(r"([\\`*_\[\]<>#~&])", r"\\\1", text)


def _item(marker: str, text: str) -> str:
    return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text)


def _quote(text: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _chart(series: Series) -> str:
    if series.problem:
        return f"*Chart: {escaped(series.problem)}*"
    rows = [(escaped(point.label), point.text) for point in series.points]
    return f"*Chart: {escaped(series.title)}*\n\n" + _table([escaped(series.group), escaped(series.measure)], rows)


def csv_of(columns: Sequence[Column], rows: Iterable[Cells]) -> str:
    """Begins with a byte order mark, without which Excel reads UTF-8 as a local code page."""
    out = io.StringIO()
    # Quoting every text also keeps it whole where a spreadsheet splits on semicolons.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(text_cell(column.name) for column in columns)
    for cells in rows:
        stored = ((column, cells.get(column.id)) for column in columns)
        writer.writerow(v if c.type in NUMERIC and c.typed(v) is not None else text_cell(c.text(v)) for c, v in stored)
    return "\ufeff" + out.getvalue()
