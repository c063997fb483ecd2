"""The trash."""

from django.http import HttpResponse
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from playground.features.notes.actions import trash
from playground.features.notes.queries.contents import link_to
from playground.features.notes.queries.trash import bins_of, trash_of
from playground.features.notes.web.frame import framed
from playground.web.requests import PageRequest, Routes, page_asked

SIZE = 50
route = Routes()


@route("GET", "notes/trash", "notes_trash")
def show(request: PageRequest) -> HttpResponse:
    page = page_asked(request, range(sum(items.count() for items in bins_of(request.user))), SIZE)
    items = trash_of(request.user, limit=SIZE, offset=(page.number - 1) * SIZE)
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
