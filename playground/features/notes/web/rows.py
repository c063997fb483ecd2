"""Rows and cells: ready for their templates, on a row's own page, and edited wherever they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from playground.domain.clashes import Clash, OtherText
from playground.domain.text import counted, fingerprint
from playground.features.notes.actions import databases
from playground.features.notes.actions.writing import writing
from playground.features.notes.domain.properties import WITH_OPTIONS, Column, find_column, row_title
from playground.features.notes.domain.references import Trashed
from playground.features.notes.models import DatabaseRow
from playground.features.notes.queries.contents import columns_of, link_to_row
from playground.features.notes.queries.finding import database_of, row_of
from playground.features.notes.web.frame import framed, in_trash
from playground.web.requests import PageRequest, Routes

TINTS = 8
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
