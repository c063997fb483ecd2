"""What is in a user's trash."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from playground.domain.errors import NotFound
from playground.features.notes.domain.properties import row_title
from playground.features.notes.domain.text import clip, fold, kind_of, one_line
from playground.features.notes.domain.writing import markdown_of
from playground.features.notes.models import Block, DatabaseRow, DatabaseView, Note, Property
from playground.features.notes.queries.contents import columns_of

Item = Note | Block | DatabaseRow | Property | DatabaseView


@dataclass(frozen=True)
class Deleted:
    id: str
    kind: str
    title: str
    place: Note | None
    at: datetime | None


def bins_of(owner: User) -> list[QuerySet[Any]]:
    """What was deleted by itself. The contents of a deleted note are not listed: they come back with it."""
    in_database = {"database__owner": owner, "database__trashed_at": None, "trashed_at__isnull": False}
    return [
        Note.objects.filter(owner=owner, trashed_with=F("pk")).select_related("parent"),
        Block.objects.filter(page__owner=owner, page__trashed_at=None, trashed_at__isnull=False).select_related("page"),
        DatabaseRow.objects.filter(**in_database).select_related("database"),
        Property.objects.filter(**in_database).select_related("database"),
        DatabaseView.objects.filter(**in_database).select_related("database"),
    ]


def trash_of(owner: User, *, limit: int, offset: int = 0) -> list[Deleted]:
    """Newest first."""
    items = [item for items in bins_of(owner) for item in items.order_by("-trashed_at")[: offset + limit]]
    items.sort(key=lambda item: item.trashed_at, reverse=True)
    return [_described(item) for item in items[offset : offset + limit]]


def trashed_item(owner: User, item_id: str) -> Item:
    for items in bins_of(owner):
        item: Item | None = items.filter(pk=fold(item_id)).first()
        if item:
            return item
    raise NotFound("That is no longer in the trash.")


def _described(item: Item) -> Deleted:
    place: Note | None
    match item:
        case Note():
            title, place = item.title, item.parent
        case Block():
            title, place = one_line(markdown_of(item.content)) or "Chart", item.page
        case DatabaseRow():
            title, place = row_title(columns_of(item.database), item.cells), item.database
        case _:
            title, place = item.name, item.database
    return Deleted(item.id, kind_of(item.id), clip(title, 120), place, item.trashed_at)
