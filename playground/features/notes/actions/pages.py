"""Making, naming and placing notes, and changing a page's blocks."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from playground.domain.errors import Conflict, Invalid, TooLarge
from playground.domain.text import fingerprint
from playground.features.notes.actions.writing import save_note, touch, writing
from playground.features.notes.domain.blocks import BLOCK_LIMIT, PAGE_LIMIT, Chart, Checklist, Content, changed_block
from playground.features.notes.domain.text import TITLE_LIMIT, clean, fold, label, new_id, quoted
from playground.features.notes.domain.writing import markdown_of
from playground.features.notes.models import Block, Note
from playground.features.notes.queries.contents import blocks_in, chart_sources
from playground.features.notes.queries.finding import ancestors_of, block_of, levels_under, note_of, page_of

DEPTH_LIMIT = 20
DESCRIPTION_LIMIT = 2_000
START = "start"


def create_note(owner: User, kind: str, title: str, parent: str | None) -> Note:
    with writing(owner):
        note = Note(id=new_id(kind), owner=owner, kind=kind, parent=page_of(owner, parent) if parent else None)
        _name(note, title)
        _check_depth(note, 1)
        save_note(note)
        return note


def create_page(owner: User, title: str, contents: Sequence[Content] = (), *, parent: str | None = None) -> Note:
    with writing(owner):
        page = create_note(owner, Note.Kind.PAGE.value, title, parent)
        if contents:
            add_blocks(owner, page.id, contents)
        return page


def update_note(owner: User, reference: str, *, title: str | None = None, description: str | None = None) -> Note:
    with writing(owner):
        note = note_of(owner, reference)
        if title is not None:
            _name(note, title)
        if description is not None and note.kind == Note.Kind.DATABASE:
            note.description = clean(description).strip()
            if len(note.description) > DESCRIPTION_LIMIT:
                raise Invalid(f"A description can have at most {DESCRIPTION_LIMIT:,} characters.")
        save_note(note)
        return note


def move_note(owner: User, reference: str, parent: str | None) -> Note:
    """With no parent, the note goes to the top level."""
    with writing(owner):
        note = note_of(owner, reference)
        target = page_of(owner, parent) if parent else None
        if target and note in (target, *ancestors_of(target)):
            raise Invalid(f"{quoted(note.title)} can't go inside itself or one of its own pages. Choose another page.")
        note.parent = target
        _check_depth(note, len(levels_under(note)))
        touch(note)
        return note


def _name(note: Note, title: str) -> None:
    note.title = label(title, "A title", TITLE_LIMIT)
    note.folded_title = fold(note.title)


def _check_depth(note: Note, height: int) -> None:
    if len(ancestors_of(note)) + height > DEPTH_LIMIT:
        raise Invalid(f"Pages nest at most {DEPTH_LIMIT} deep. Choose a page nearer the top.")


def add_blocks(owner: User, page: str, contents: Sequence[Content], *, after: str | None = None) -> list[Block]:
    """At the end, after a block, or with `after=START` at the top."""
    with writing(owner):
        note = page_of(owner, page)
        # Deleted blocks keep their place in the order, so that they come back where they were.
        order = list(note.blocks.all())
        place = len(order) if not after else 0 if after == START else order.index(block_of(note, after)) + 1
        added = [
            Block(id=new_id("block"), page=note, position=place + offset, fields=_stored(owner, content))
            for offset, content in enumerate(contents)
        ]
        Block.objects.bulk_create(added, batch_size=200)
        renumber(order[:place] + added + order[place:])
        save_page(note)
        return added


def update_block(owner: User, page: str, block: str, changes: Mapping[str, Any]) -> Block:
    with writing(owner):
        note = page_of(owner, page)
        found = block_of(note, block)
        found.fields = _stored(owner, changed_block(found.content, changes))
        found.save()
        save_page(note)
        return found


def check_task(owner: User, page: str, block: str, place: int, checked: bool, *, seen: str) -> Block:
    """`seen` is the fingerprint of the checklist's texts: a tick must not land on an item that took its place."""
    with writing(owner):
        content = block_of(page_of(owner, page), block).content
        if not isinstance(content, Checklist) or seen != fingerprint([task.text for task in content.items]):
            raise Conflict("This checklist has changed. Reload the page to see it as it is now.")
        items = [{"text": t.text, "checked": checked if n == place else t.checked} for n, t in enumerate(content.items)]
        return update_block(owner, page, block, {"items": items})


def move_block(owner: User, page: str, block: str, *, up: bool) -> None:
    with writing(owner):
        note = page_of(owner, page)
        found, order = block_of(note, block), blocks_in(note)
        if 0 <= (place := order.index(found) + (-1 if up else 1)) < len(order):
            other = order[place]
            found.position, other.position = other.position, found.position
            Block.objects.bulk_update([found, other], ["position"])
            save_note(note)


def trash_block(owner: User, page: str, block: str) -> Block:
    with writing(owner):
        note = page_of(owner, page)
        found = block_of(note, block)
        found.trashed_at = timezone.now()
        found.save()
        save_note(note)
        return found


def save_page(page: Note) -> None:
    """Save a page that may have grown."""
    blocks = blocks_in(page)
    size = sum(len(markdown_of(block.content)) for block in blocks)
    if len(blocks) > BLOCK_LIMIT or size > PAGE_LIMIT:
        raise TooLarge(
            f"A page holds {BLOCK_LIMIT:,} blocks and {PAGE_LIMIT:,} characters. This one would have "
            f"{len(blocks):,} and {size:,}. Put the rest in another page."
        )
    save_note(page)


def _stored(owner: User, content: Content) -> dict[str, Any]:
    fields = content.model_dump()
    if isinstance(content, Chart):
        database, group, value = chart_sources(owner, content)
        fields |= {"database": database.id, "group_by": group.id, "value": value.id if value else ""}
    return fields


def renumber(order: list[Block]) -> None:
    moved = [(position, block) for position, block in enumerate(order) if block.position != position]
    for position, block in moved:
        block.position = position
    Block.objects.bulk_update([block for _, block in moved], ["position"], batch_size=200)
