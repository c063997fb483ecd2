"""The trash."""

from django.http import HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from playground.features.notes.actions import trash
from playground.features.notes.queries.contents import link_to
from playground.features.notes.queries.trash import bins_of, trash_of
from playground.features.notes.web.frame import framed
from playground.web.requests import PageRequest, page_asked

SIZE = 50


@require_GET
def show(request: PageRequest) -> HttpResponse:
    page = page_asked(request, range(sum(items.count() for items in bins_of(request.user))), SIZE)
    items = trash_of(request.user, limit=SIZE, offset=(page.number - 1) * SIZE)
    return framed(request, "features/notes/trash.html", {"items": items, "page": page})


@require_POST
def delete_note(request: PageRequest, note_id: str) -> HttpResponse:
    return HttpResponseClientRedirect(link_to(trash.trash_note(request.user, note_id)))


@require_POST
def restore(request: PageRequest, item_id: str) -> HttpResponse:
    note = trash.restore(request.user, item_id)
    return HttpResponseClientRefresh() if "stay" in request.POST else HttpResponseClientRedirect(link_to(note))


@require_POST
def purge(request: PageRequest, item_id: str) -> HttpResponse:
    trash.purge(request.user, item_id)
    return HttpResponseClientRefresh()


@require_POST
def empty(request: PageRequest) -> HttpResponse:
    trash.empty_trash(request.user)
    return HttpResponseClientRedirect(reverse("notes_trash"))
