"""What every page of Notes has: the tree beside it."""

from typing import Any

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render

from playground.features.notes.domain.text import Trashed
from playground.features.notes.models import Note
from playground.features.notes.queries.finding import ancestors_of, children_of
from playground.web.requests import PageRequest

BRANCH_SIZE = 50


def branch_of(owner: User, parent: Note | None, trail: list[Note], offset: int = 0) -> dict[str, Any]:
    """One level of the tree, opened along the trail to the note that is shown."""
    children = children_of(owner, parent)
    notes = list(children[offset : offset + BRANCH_SIZE + 1])
    more, notes = len(notes) > BRANCH_SIZE, notes[:BRANCH_SIZE]
    if trail and trail[0] not in notes:
        notes += children.filter(pk=trail[0].pk)
    nodes = [(note, branch_of(owner, note, trail[1:]) if note in trail else None) for note in notes]
    return {"parent": parent, "nodes": nodes, "next": offset + BRANCH_SIZE if more else 0}


def framed(request: PageRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    note = context.get("note")
    ancestors = ancestors_of(note) if note else []
    tree = branch_of(request.user, None, [*ancestors, note] if note else [])
    return render(request, template, {"ancestors": ancestors, "tree": tree, **context})


def in_trash(request: PageRequest, trashed: Trashed) -> HttpResponse:
    """Where a link leads once what it named has been deleted."""
    return framed(request, "features/notes/trashed.html", {"message": str(trashed), "item_id": trashed.restored_with})
