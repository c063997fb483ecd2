"""A database as a table or a board, its rows and cells wherever they are shown, and its properties and views."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from playground.domain.clashes import Clash, OtherText
from playground.domain.text import counted, fingerprint
from playground.features.notes.actions import databases
from playground.features.notes.actions import properties as shaping
from playground.features.notes.actions.writing import writing
from playground.features.notes.domain.properties import ONE_OPTION, SHAPES, WITH_OPTIONS, Column, find_column, row_title
from playground.features.notes.domain.text import Trashed
from playground.features.notes.models import DatabaseRow, DatabaseView, Note
from playground.features.notes.queries.contents import columns_of, group_column, link_to, link_to_row, rows_in, rows_of
from playground.features.notes.queries.finding import database_of, row_of, views_of
from playground.features.notes.web.frame import framed, in_trash
from playground.web.requests import PageRequest, Routes, page_asked

TINTS = 8
TABLE_SIZE = 50
LANE_SIZE = 50
CARD_PROPERTIES = 5
route = Routes()


@dataclass(frozen=True)
class Cell:
    column: Column
    row_id: str = ""
    stored: Any = None

    @property
    def id(self) -> str:
        return f"{self.row_id}-{self.column.id}"

    @property
    def url(self) -> str:
        return reverse("note_cell", args=[self.column.database, self.row_id, self.column.id])

    @property
    def text(self) -> str:
        return self.column.text(self.stored)

    @property
    def is_kept(self) -> bool:
        """A change of type left it as text."""
        return self.stored is not None and self.column.typed(self.stored) is None

    @property
    def chosen(self) -> list[str]:
        return self.column.chosen(self.stored)

    @property
    def tags(self) -> list[tuple[str, int]]:
        return [(self.column.options[option], tint_of(self.column, option)) for option in self.chosen]

    @property
    def stars(self) -> str:
        return self.text if self.is_kept else f"{'★' * self.stored:☆<5}"

    @property
    def takes_options(self) -> bool:
        return self.column.type in WITH_OPTIONS

    @property
    def options(self) -> list[tuple[Any, str]]:
        """What its editor offers: each value, and its label."""
        if self.column.type == "rating":
            return [(stars, counted(stars, "star")) for stars in range(1, 6)]
        return [("yes", "Yes")] if self.column.type == "checkbox" else list(self.column.options.items())

    @property
    def link(self) -> str:
        if self.is_kept:
            return ""
        if self.stored and self.column.type == "email":
            return f"mailto:{quote(self.stored, safe='@+')}"
        return self.text if self.column.type == "url" else ""

    @property
    def seen(self) -> str:
        return fingerprint(self.stored)


def tint_of(column: Column, option: str) -> int:
    return list(column.options).index(option) % TINTS


def shown_row(columns: Sequence[Column], row: DatabaseRow) -> dict[str, Any]:
    cells = [Cell(column, row.id, row.cells.get(column.id)) for column in columns]
    return {"id": row.id, "title": row_title(columns, row.cells), "url": link_to_row(row), "cells": cells}


def posted_value(column: Column, form: QueryDict) -> Any:
    return form.getlist("value") if column.type == "multi_select" else form.get("value")


@route("GET", "notes/<slug:note_id>/rows/<slug:row_id>", "note_row")
def show(request: PageRequest, note_id: str, row_id: str) -> HttpResponse:
    try:
        row = row_of(database_of(request.user, note_id), row_id)
    except Trashed as trashed:
        return in_trash(request, trashed)
    context = {"note": row.database, "row": shown_row(columns_of(row.database), row)}
    return framed(request, "features/notes/row.html", context)


@route("POST", "notes/<slug:note_id>/rows", "note_row_add")
def add(request: PageRequest, note_id: str) -> HttpResponse:
    """The form has the first property, and on a board the lane's option."""
    database, form = database_of(request.user, note_id), request.POST
    columns = columns_of(database)
    first = find_column(columns, form.get("property", ""))
    lane = {form["group"]: form.get("lane")} if "group" in form else {}
    row = databases.create_row(database.owner, database.id, {first.id: posted_value(first, form)} | lane)
    return render(request, "features/notes/_added.html", {"row": shown_row(columns, row)})


@route("GET POST", "notes/<slug:note_id>/rows/<slug:row_id>/cells/<slug:property_id>", "note_cell")
def cell(request: PageRequest, note_id: str, row_id: str, property_id: str) -> HttpResponse:
    database, form = database_of(request.user, note_id), request.POST
    column = find_column(columns_of(database), property_id)
    if request.method == "GET":
        row = row_of(database, row_id)
    else:
        with writing(request.user):
            now = Cell(column, row_id, row_of(database, row_id).cells.get(column.id))
            if form.get("seen", "") not in ("", now.seen):
                raise Clash(OtherText("value", now.text, "seen", now.seen))
            row = databases.update_row(request.user, database.id, row_id, {column.id: posted_value(column, form)})
    context = {"cell": Cell(column, row.id, row.cells.get(column.id)), "editing": "edit" in request.GET}
    return render(request, "features/notes/_cell.html", context)


@route("POST", "notes/<slug:note_id>/rows/<slug:row_id>/delete", "note_row_delete")
def delete(request: PageRequest, note_id: str, row_id: str) -> HttpResponse:
    databases.trash_row(request.user, note_id, row_id)
    return HttpResponseClientRefresh()


def database_page(request: PageRequest, database: Note) -> HttpResponse:
    views, columns = views_of(database), columns_of(database)
    view = next((view for view in views if view.id == request.GET.get("view")), views[0])
    context = {
        "note": database,
        "views": views,
        "view": view,
        "columns": columns,
        "groupable": [column for column in columns if column.type in ONE_OPTION],
        "first": Cell(columns[0]),
        "total": rows_of(database).count(),
    }
    if view.layout == DatabaseView.Layout.BOARD:
        context |= _board(request, view, columns)
    else:
        page = page_asked(request, rows_in(view, columns), TABLE_SIZE)
        context |= {"rows": [shown_row(columns, row) for row in page], "page": page}
    return framed(request, "features/notes/database.html", context)


def _board(request: PageRequest, view: DatabaseView, columns: Sequence[Column]) -> dict[str, Any]:
    """Its lanes turn their pages together, for as long as the longest lasts."""
    if (group := group_column(view, columns)) is None:
        return {}
    held = defaultdict(list)
    for row in rows_in(view, columns):
        held[group.typed(row.cells.get(group.id)) or ""].append(row)
    page = page_asked(request, max(held.values(), key=len, default=[]), LANE_SIZE)
    on_card = [columns[0], group, *[column for column in columns[1:] if column != group][:CARD_PROPERTIES]]
    lanes: list[dict[str, Any]] = []
    for option, label in [*group.options.items(), ("", f"No {group.name}")]:
        cards = [shown_row(on_card, row) for row in held[option][(page.number - 1) * LANE_SIZE :][:LANE_SIZE]]
        tint = tint_of(group, option) if option else 0
        if option or held[option] or not lanes:
            lanes.append({"option": option, "label": label, "tint": tint, "total": len(held[option]), "cards": cards})
    return {"group": group, "lanes": lanes, "page": page}


@route("GET POST", "notes/<slug:note_id>/properties", "note_properties")
def properties(request: PageRequest, note_id: str) -> HttpResponse:
    owner, form = request.user, request.POST
    if request.method == "POST":
        kind = form.get("type", "")
        options = _labels(form.get("options", "")) if kind in WITH_OPTIONS else []
        shaping.create_property(owner, note_id, form.get("name", ""), kind, options)
        return HttpResponseClientRefresh()
    database = database_of(owner, note_id)
    types = [(kind, kind.replace("_", "-").capitalize()) for kind in SHAPES]
    context = {"note": database, "columns": columns_of(database), "types": types}
    return framed(request, "features/notes/properties.html", context)


@route("POST", "notes/<slug:note_id>/properties/<slug:property_id>", "note_property")
def change_property(request: PageRequest, note_id: str, property_id: str) -> HttpResponse:
    owner, form = request.user, request.POST
    if "delete" in form:
        shaping.trash_property(owner, note_id, property_id)
    elif "move" in form:
        shaping.move_property(owner, note_id, property_id, left=form["move"] == "up")
    else:
        labels = dict(zip(form.getlist("option"), form.getlist("label"), strict=False))
        shaping.update_property(
            owner,
            note_id,
            property_id,
            name=form.get("name"),
            kind=form.get("type"),
            add_options=_labels(form.get("options", "")) if form.get("type") in WITH_OPTIONS else [],
            rename_options={option: label for option, label in labels.items() if label.strip()},
            remove_options=[option for option, label in labels.items() if not label.strip()],
        )
    return HttpResponseClientRefresh()


@route("POST", "notes/<slug:note_id>/views", "note_views")
def save_view(request: PageRequest, note_id: str) -> HttpResponse:
    form = request.POST
    changes = form.dict() | {"descending": "descending" in form}
    view = databases.save_view(request.user, note_id, form.get("view"), changes)
    return HttpResponseClientRedirect(f"{link_to(view.database)}?view={view.id}")


@route("POST", "notes/<slug:note_id>/views/<slug:view_id>/delete", "note_view_delete")
def delete_view(request: PageRequest, note_id: str, view_id: str) -> HttpResponse:
    return HttpResponseClientRedirect(link_to(databases.trash_view(request.user, note_id, view_id).database))


def _labels(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]
