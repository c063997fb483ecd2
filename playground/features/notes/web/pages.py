"""Finding, showing, making, naming, moving, exporting and deleting a page or a database."""

import re

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from playground.domain.clashes import merged
from playground.features.notes.actions import pages, trash
from playground.features.notes.actions.databases import create_database
from playground.features.notes.actions.writing import writing
from playground.features.notes.domain.text import Trashed, clean
from playground.features.notes.domain.writing import csv_of, escaped
from playground.features.notes.models import Note
from playground.features.notes.queries.contents import blocks_in, columns_of, link_to, markdown_in, rows_in, rows_of
from playground.features.notes.queries.finding import children_of, destinations_for, note_of, notes_of, page_of, view_of
from playground.features.notes.queries.search import search
from playground.features.notes.queries.trash import bins_of, trash_of
from playground.features.notes.web.blocks import shown
from playground.features.notes.web.databases import database_page
from playground.features.notes.web.frame import branch_of, framed, in_trash
from playground.web.requests import PageRequest, Routes, as_file, number_in, page_asked, typed_over

TRASH_SIZE = 50
CHILDREN = 50
SIZE = 20
route = Routes()


@route("GET", "notes/trash", "notes_trash")
def show_trash(request: PageRequest) -> HttpResponse:
    page = page_asked(request, range(sum(items.count() for items in bins_of(request.user))), TRASH_SIZE)
    items = trash_of(request.user, limit=TRASH_SIZE, offset=(page.number - 1) * TRASH_SIZE)
    return framed(request, "features/notes/trash.html", {"items": items, "page": page})


@route("POST", "notes/<slug:note_id>/delete", "note_delete")
def delete_note(request: PageRequest, note_id: str) -> HttpResponse:
    return HttpResponseClientRedirect(link_to(trash.trash_note(request.user, note_id)))


@route("POST", "notes/trash/<slug:item_id>/restore", "notes_restore")
def restore(request: PageRequest, item_id: str) -> HttpResponse:
    note = trash.restore(request.user, item_id)
    return HttpResponseClientRefresh() if "stay" in request.POST else HttpResponseClientRedirect(link_to(note))


@route("POST", "notes/trash/<slug:item_id>/purge", "notes_purge")
def purge(request: PageRequest, item_id: str) -> HttpResponse:
    trash.purge(request.user, item_id)
    return HttpResponseClientRefresh()


@route("POST", "notes/trash/empty", "notes_trash_empty")
def empty(request: PageRequest) -> HttpResponse:
    trash.empty_trash(request.user)
    return HttpResponseClientRedirect(reverse("notes_trash"))


@route("POST", "notes/new", "note_create")
def create(request: PageRequest) -> HttpResponse:
    make = create_database if request.POST.get("kind") == Note.Kind.DATABASE else pages.create_page
    note = make(request.user, request.POST.get("title", ""), parent=request.POST.get("parent"))
    return HttpResponseClientRedirect(link_to(note))


@route("POST", "notes/<slug:note_id>/edit", "note_edit")
def edit(request: PageRequest, note_id: str) -> HttpResponse:
    typed = {name: request.POST.get(name, "") for name in ("title", "description") if name in request.POST}
    with writing(request.user):
        note = note_of(request.user, note_id)
        now = {"title": note.title, "description": note.description}
        pages.update_note(request.user, note_id, **merged(typed, was=typed_over(request), now=now))
    return HttpResponseClientRefresh()


@route("GET POST", "notes/<slug:note_id>/move", "note_move")
def move(request: PageRequest, note_id: str) -> HttpResponse:
    if request.method == "POST":
        pages.move_note(request.user, note_id, request.POST.get("parent"))
        return HttpResponseClientRefresh()
    note = note_of(request.user, note_id)
    found = destinations_for(note, request.GET.get("q", ""))
    return render(request, "features/notes/_destinations.html", {"note": note, "pages": found})


@route("GET", "notes/<slug:note_id>/export", "note_export")
def export(request: PageRequest, note_id: str) -> HttpResponse:
    note = note_of(request.user, note_id)
    if note.kind == Note.Kind.PAGE:
        return _download(note, "md", "text/markdown", f"# {escaped(note.title)}\n\n{markdown_in(note)}\n")
    columns, view = columns_of(note), request.GET.get("view")
    rows = rows_in(view_of(note, view), columns) if view else rows_of(note)
    return _download(note, "csv", "text/csv", csv_of(columns, (row.cells for row in rows)))


def _download(note: Note, extension: str, media_type: str, text: str) -> HttpResponse:
    name = re.sub(r"[^\w -]+", "-", note.title).strip("- ")[:80] or note.kind
    return as_file(f"{name}.{extension}", f"{media_type}; charset=utf-8", text)


@route("GET", "notes", "notes")
def home(request: PageRequest) -> HttpResponse:
    if not (query := clean(request.GET.get("q", "")).strip()):
        recent = notes_of(request.user).select_related("parent").order_by("-updated_at", "id")
        return framed(request, "features/notes/home.html", {"page": page_asked(request, recent, SIZE)})
    number = number_in(request.GET.get("page")) or 1
    found = search(request.user, query, limit=SIZE, offset=(number - 1) * SIZE)
    page = page_asked(request, range(found.total), SIZE)
    if page.number != number:  # The matches no longer reach so far.
        found = search(request.user, query, limit=SIZE, offset=(page.number - 1) * SIZE)
    return framed(request, "features/notes/home.html", {"query": query, "found": found, "page": page})


@route("GET", "notes/tree", "note_branch")
def branch(request: PageRequest) -> HttpResponse:
    owner, offset = request.user, number_in(request.GET.get("offset")) or 0
    parent = page_of(owner, request.GET["parent"]) if request.GET.get("parent") else None
    return render(request, "features/notes/_branch.html", {"branch": branch_of(owner, parent, [], offset)})


@route("GET", "notes/<slug:note_id>", "note")
def show(request: PageRequest, note_id: str) -> HttpResponse:
    """Last, as its address would take in `notes/new` and `notes/tree`."""
    try:
        note = note_of(request.user, note_id)
    except Trashed as trashed:
        return in_trash(request, trashed)
    if note.kind == Note.Kind.DATABASE:
        return database_page(request, note)
    blocks = [shown(note, block) for block in blocks_in(note)]
    children = page_asked(request, children_of(note.owner, note), CHILDREN)
    return framed(request, "features/notes/page.html", {"note": note, "blocks": blocks, "page": children})
