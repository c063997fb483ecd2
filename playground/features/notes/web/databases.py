"""A database as a table or a board, and the settings of its properties and views."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from playground.features.notes.actions import databases
from playground.features.notes.actions import properties as shaping
from playground.features.notes.domain.properties import ONE_OPTION, SHAPES, WITH_OPTIONS, Column
from playground.features.notes.models import DatabaseView, Note
from playground.features.notes.queries.contents import columns_of, group_column, link_to, rows_in, rows_of
from playground.features.notes.queries.finding import database_of, views_of
from playground.features.notes.web.frame import framed
from playground.features.notes.web.rows import Cell, shown_row, tint_of
from playground.web.requests import PageRequest, Routes, page_asked

TABLE_SIZE = 50
LANE_SIZE = 50
CARD_PROPERTIES = 5
route = Routes()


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
