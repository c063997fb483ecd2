"""A page's blocks: drawn, and edited one at a time. A chart's marks are SVG attributes, as no inline style runs."""

import re
from typing import Any, get_args

from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from playground.domain.clashes import Clash, OtherText
from playground.domain.errors import Invalid
from playground.domain.text import fingerprint
from playground.features.notes.actions import pages
from playground.features.notes.actions.writing import writing
from playground.features.notes.domain import blocks
from playground.features.notes.domain.blocks import KINDS, Chart, ChartStyle, Checklist, Measure, Tone
from playground.features.notes.domain.charts import Series
from playground.features.notes.domain.properties import NUMERIC
from playground.features.notes.domain.reading import blocks_of
from playground.features.notes.domain.text import clean
from playground.features.notes.domain.writing import document_of, markdown_of
from playground.features.notes.models import Block, Note
from playground.features.notes.queries.contents import chart_series, columns_of
from playground.features.notes.queries.finding import block_of, notes_of, page_of
from playground.web.requests import PageRequest, Routes, done, number_in

Draft = dict[str, Any]

TEXTUAL = ["paragraph", "heading", "list", "checklist", "quote", "code", "callout"]
"""These are edited in one text box, so any of them can turn into another."""
BLANK: Draft = {"text": "", "level": 2, "start": 1, "header": ["", ""], "rows": [["", ""]], "columns": ["", ""]}
TASK = re.compile(r"(?:- )?\[([ xX])\](?: |$)(.*)", re.DOTALL)
route = Routes()


def drawing_of(series: Series, style: str) -> dict[str, Any]:
    """Each point with two percentages: a bar's or a slice's start and extent, or how far across and down a dot is."""
    values = [point.value for point in series.points]
    low, high = min([0, *values]), max([0, *values])
    scale = 100 / (high - low or 1)
    # A pie can't show a negative share, or shares of nothing.
    if style == "pie" and low == 0 < high:
        places = [(100 * sum(values[:n]) / sum(values), 100 * v / sum(values)) for n, v in enumerate(values)]
    elif style == "line":
        places = [(100 * (n + 0.5) / len(values), (high - v) * scale) for n, v in enumerate(values)]
    else:
        style, places = "bar", [((min(v, 0) - low) * scale, abs(v) * scale) for v in values]
    marks = [(point, f"{a:.2f}", f"{b:.2f}") for point, (a, b) in zip(series.points, places, strict=True)]
    return {"style": style, "marks": marks}


def shown(page: Note, block: Block) -> dict[str, Any]:
    content = block.content
    facts = {"id": block.id, "content": content}
    if isinstance(content, Checklist):
        return facts | {"seen": fingerprint([task.text for task in content.items])}
    if isinstance(content, Chart):
        series = chart_series(page.owner, content)
        return facts | {"series": series, "drawing": drawing_of(series, content.style)}
    return facts | {"markdown": markdown_of(content)}


@route("POST", "notes/<slug:note_id>/blocks", "note_block_add")
def add(request: PageRequest, note_id: str) -> HttpResponse:
    form = request.POST
    contents = blocks_of(form["markdown"]) if "markdown" in form else [content_of(posted_draft(form))]
    if not contents:
        raise Invalid("Write something first.")
    pages.add_blocks(request.user, note_id, contents, after=form.get("after"))
    return done()


@route("POST", "notes/<slug:note_id>/blocks/draft", "note_block_draft")
def draft(request: PageRequest, note_id: str) -> HttpResponse:
    """The editor of a new block, or one drawn again after its type or shape changed. Nothing is saved."""
    page = page_of(request.user, note_id)
    posted = posted_draft(request.POST)
    if posted.get("block"):
        posted["block"] = block_of(page, posted["block"]).id
    return _editor(request, page, reshaped(posted, request.POST.get("change", "")))


@route("GET POST", "notes/<slug:note_id>/blocks/<slug:block_id>", "note_block")
def block(request: PageRequest, note_id: str, block_id: str) -> HttpResponse:
    owner = request.user
    if request.method == "GET":
        return _shown(request, block_of(page_of(owner, note_id), block_id))
    changes = content_of(posted_draft(request.POST)).model_dump()
    with writing(owner):
        now = block_of(page_of(owner, note_id), block_id)
        if request.POST.get("seen", "") not in ("", fingerprint(now.fields)):
            text = draft_of(now.content)["text"] or document_of([now.content])
            raise Clash(OtherText("text", text, "seen", fingerprint(now.fields)))
        saved = pages.update_block(owner, note_id, block_id, changes)
    return _shown(request, saved)


@route("GET", "notes/<slug:note_id>/blocks/<slug:block_id>/edit", "note_block_edit")
def edit(request: PageRequest, note_id: str, block_id: str) -> HttpResponse:
    page = page_of(request.user, note_id)
    found = block_of(page, block_id)
    return _editor(request, page, draft_of(found.content) | {"block": found.id, "seen": fingerprint(found.fields)})


@route("POST", "notes/<slug:note_id>/blocks/<slug:block_id>/check", "note_block_check")
def check(request: PageRequest, note_id: str, block_id: str) -> HttpResponse:
    form = request.POST
    place, seen = number_in(form.get("item")) or 0, form.get("seen", "")
    pages.check_task(request.user, note_id, block_id, place, "checked" in form, seen=seen)
    return done()


@route("POST", "notes/<slug:note_id>/blocks/<slug:block_id>/move", "note_block_move")
def move(request: PageRequest, note_id: str, block_id: str) -> HttpResponse:
    pages.move_block(request.user, note_id, block_id, up=request.POST.get("direction") == "up")
    return done()


@route("POST", "notes/<slug:note_id>/blocks/<slug:block_id>/delete", "note_block_delete")
def delete(request: PageRequest, note_id: str, block_id: str) -> HttpResponse:
    return render(request, "features/notes/_deleted.html", {"item": pages.trash_block(request.user, note_id, block_id)})


def _shown(request: PageRequest, found: Block) -> HttpResponse:
    return render(request, "features/notes/_block.html", {"note": found.page, "shown": shown(found.page, found)})


def _editor(request: PageRequest, page: Note, fields: Draft) -> HttpResponse:
    context: dict[str, Any] = {
        "note": page,
        "draft": fields,
        "redrawn": "seen" in request.POST,
        "textual": TEXTUAL,
        "kinds": list(KINDS),
        "tones": get_args(Tone),
    }
    if fields.get("type") == "chart":
        databases = list(notes_of(page.owner).filter(kind=Note.Kind.DATABASE).order_by("folded_title"))
        chosen = [database for database in databases if database.id == fields.get("database")] or databases
        columns = columns_of(chosen[0]) if chosen else []
        context |= {
            "databases": databases,
            "columns": columns,
            "numbers": [column for column in columns if column.type in NUMERIC],
            "styles": get_args(ChartStyle),
            "measures": get_args(Measure),
        }
    return render(request, "features/notes/_editor.html", context)


def draft_of(content: blocks.Content) -> Draft:
    draft = BLANK | content.model_dump()
    if isinstance(content, blocks.List):
        draft["text"] = _lines(content.items)
    if isinstance(content, blocks.Checklist):
        draft["text"] = _lines([f"[{'x' if task.checked else ' '}] {task.text}" for task in content.items])
    return draft


def posted_draft(form: QueryDict) -> Draft:
    draft = BLANK | {name: clean(value) for name, value in form.dict().items() if isinstance(value, str)}
    header = form.getlist("header") or BLANK["header"]
    cells = draft["cell"].split("\n") if "cell" in draft else [] if "header" in form else ["", ""]
    draft["header"] = header
    draft["rows"] = [cells[start : start + len(header)] for start in range(0, len(cells), len(header))]
    draft["columns"] = form.getlist("column") or BLANK["columns"]
    draft["ordered"] = "ordered" in form
    return draft


def reshaped(draft: Draft, change: str) -> Draft:
    """After a button that adds or removes a row or a column."""
    verb, _, number = change.partition(":")
    place = number_in(number) or 0
    header, rows, columns = draft["header"], draft["rows"], draft["columns"]
    match verb:
        case "add-row":
            rows = [*rows, [""] * len(header)]
        case "remove-row":
            rows = _without(rows, place)
        case "add-column":
            header, rows, columns = [*header, ""], [[*row, ""] for row in rows], [*columns, ""]
        case "remove-column":
            header, columns, *rows = (_without(line, place) for line in (header, columns, *rows))
    return draft | {"header": header, "rows": rows, "columns": columns}


def content_of(draft: Draft) -> blocks.Content:
    kind = draft.get("type", "")
    if kind == "list":
        draft = draft | {"items": _items(draft["text"])}
    if kind == "checklist":
        tasks = ((item, TASK.fullmatch(item)) for item in _items(draft["text"]))
        draft = draft | {"items": [{"text": t[2], "checked": t[1] != " "} if t else item for item, t in tasks]}
    if kind == "chart" and draft.get("measure") == "count":
        draft = draft | {"value": ""}
    names = blocks.KINDS[kind].model_fields if kind in blocks.KINDS else ["type"]
    return blocks.parse_block({name: draft[name] for name in names if name in draft})


def _lines(items: list[str]) -> str:
    """One item a line. An item's further lines are indented."""
    return "\n".join(item.replace("\n", "\n  ") for item in items)


def _items(text: str) -> list[str]:
    items = re.split(r"\n+(?=\S)", text.strip())
    return [re.sub(r"\n {1,2}", "\n", item) for item in items if item]


def _without(items: list[Any], place: int) -> list[Any]:
    return items[:place] + items[place + 1 :]
