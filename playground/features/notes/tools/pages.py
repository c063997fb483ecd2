"""Tools that write pages."""

from collections.abc import Sequence
from typing import Any, get_args

from django.contrib.auth.models import User

from playground.domain.errors import Invalid
from playground.domain.text import counted
from playground.domain.tools import Effect, array, choice, flag, integer, record, string
from playground.features.notes.actions import pages, trash
from playground.features.notes.domain.blocks import FIELDS, PAGE_LIMIT, ChartStyle, Content, Measure, Tone, parse_block
from playground.features.notes.domain.reading import blocks_of
from playground.features.notes.domain.text import call, explained, quoted
from playground.features.notes.domain.writing import markdown_of
from playground.features.notes.models import Block, Note
from playground.features.notes.queries.contents import blocks_in, link_to
from playground.features.notes.queries.finding import block_of, note_of, page_of, path_of
from playground.features.notes.tools.caps import OUTLINE_CAP
from playground.features.notes.tools.running import PAGE, PARENT, TO_TRASH, Change, Report
from playground.features.notes.tools.showing import block_span, page_text, place_text
from playground.toolsets.tool import declare

BLOCK = string("The block's id, from inspect_page_structure.")
TYPE = {"type": choice(FIELDS, "The type of block.")}
TASK = record({"text": string()}, {"checked": flag()}, closed=True)
BLOCK_FIELDS = {
    "text": string(),
    "level": integer(),
    "items": array({"anyOf": [string(), TASK]}),
    "ordered": flag(),
    "start": integer(),
    "language": string(),
    "tone": choice(get_args(Tone), "For a callout."),
    "header": array(string(), "For a table."),
    "rows": array(array({"anyOf": [string(), {"type": "number"}]})),
    "columns": array(string(), "For columns."),
    "database": string("For a chart: an id or title."),
    "group_by": string("For a chart: a property's name or id."),
    "style": choice(get_args(ChartStyle), "For a chart."),
    "measure": choice(get_args(Measure), "For a chart."),
    "value": string("For a chart: a property's name or id."),
}
KINDS = "; ".join(f"{kind} {fields}" for kind, fields in FIELDS.items())


@declare(
    Effect.WRITE,
    "Create a page in the user's notes. Markdown content becomes blocks: paragraphs, headings, lists, checklists, "
    'quotes, code, tables and callouts ("> [!NOTE]"). Columns and charts need add_blocks. To add to a page that '
    "exists, use append_to_page or add_blocks; for rows with typed properties, use create_database.",
    {"title": string("One line, at most 200 characters.")},
    {"content": string(f"Markdown, at most {PAGE_LIMIT:,} characters. Don't repeat the title."), "parent": PARENT},
)
def create_page(owner: User, title: str, content: str = "", parent: str = "") -> Report:
    contents = blocks_of(content)
    page = pages.create_page(owner, title, contents, parent=parent)
    result = {"id": page.id, "path": path_of(page), "blocks": len(contents)}
    change = Change(page.title, "", f"Title: {page.title}\n\n{page_text(page)}", f"a new page {place_text(page)}")
    return Report(page.title, result, link_to(page), change, [*map(block_span, blocks_in(page))])


@declare(
    Effect.WRITE,
    "Move a page or a database, with everything in it, into a page or to the top level. list_pages gives the ids.",
    {"page": string("The id or title of the page or database to move.")},
    {"parent": PARENT},
)
def move_page(owner: User, page: str, parent: str = "") -> Report:
    before = _whereabouts(note_of(owner, page))
    note = pages.move_note(owner, page, parent)
    result = {"id": note.id, "path": path_of(note)}
    return Report(note.title, result, link_to(note), Change(note.title, before, _whereabouts(note)))


def _whereabouts(note: Note) -> str:
    """With the parent's id, as two pages may have the same title."""
    return f"In: {path_of(note.parent)} ({note.parent_id})" if note.parent else "At the top level"


@declare(
    Effect.WRITE,
    "Add plain paragraphs to the end of a page. Paragraphs only: for a heading, list, checklist, quote, code, callout, "
    "table, columns or a chart, or for any place but the end, use add_blocks.",
    {"page": PAGE, "text": string("Paragraphs, with a blank line between them. Bold, links and `code` are fine.")},
)
def append_to_page(owner: User, page: str, text: str) -> Report:
    contents = blocks_of(text)
    if not contents:
        raise Invalid("The text is empty. Give at least one paragraph.")
    if other := next((content for content in contents if content.type != "paragraph"), None):
        raise Invalid(
            f"append_to_page takes plain paragraphs only, and {quoted(markdown_of(other))} is a {other.type}. "
            f"Use add_blocks, where a {other.type} block takes {FIELDS[other.type]}."
        )
    return _add(page_of(owner, page), contents, None, "paragraph")


@declare(
    Effect.WRITE,
    "Add blocks of any type to a page, at its end or after a block. For plain paragraphs at the end, append_to_page is "
    f"simpler. Text is Markdown. Each block has a type and that type's fields: {KINDS}. Gives the new blocks' ids.",
    {
        "page": PAGE,
        "blocks": array(record(TYPE, BLOCK_FIELDS, closed=True), minItems=1, maxItems=OUTLINE_CAP),
    },
    {"after": string(f'A block\'s id, from inspect_page_structure, or "{pages.START}". Leave out for the end.')},
)
def add_blocks(owner: User, page: str, blocks: list[dict[str, Any]], after: str = "") -> Report:
    contents = []
    for number, fields in enumerate(blocks, 1):
        try:
            contents.append(parse_block(fields))
        except Invalid as fault:
            raise Invalid(f"Block {number} of {len(blocks)}: {explained(fault)}") from None
    return _add(page_of(owner, page), contents, after, "block")


def _add(page: Note, contents: Sequence[Content], after: str | None, noun: str) -> Report:
    before = page_text(page)
    added = pages.add_blocks(page.owner, page.id, contents, after=after)
    ids = {"block_ids": [block.id for block in added]} if noun == "block" else {}
    summary, link = f"{counted(len(added), noun)} in {page.title}", link_to(page, added[0].id)
    spans = [*map(block_span, added)]
    return Report(summary, {"page": page.id, **ids}, link, Change(page.title, before, page_text(page)), spans)


@declare(
    Effect.WRITE,
    "Change one block of a page. Give only the fields to change, as add_blocks describes them; the others keep their "
    "values. A field is replaced whole, so give all of a list's items: inspect_page_structure with block gives the "
    "present ones, and they must be read first. Give type to turn the block into another.",
    {"page": PAGE, "block": BLOCK},
    TYPE | BLOCK_FIELDS,
)
def update_block(owner: User, page: str, block: str, **changes: Any) -> Report:
    if not changes:
        raise Invalid("Give at least one field to change, such as text.")
    note = page_of(owner, page)
    before, old = page_text(note), block_span(was := block_of(note, block))
    found = pages.update_block(owner, note.id, block, changes)
    if found.fields != was.fields:
        trash.keep_version(was)
    edited = [(old.key, old.version, block_span(found).version)]
    change = Change(note.title, before, page_text(note), replaced=[old], edited=edited, read_with=_reader_of(found))
    result = {"page": note.id, "id": found.id, "type": found.content.type}
    return Report(note.title, result, link_to(note, found.id), change)


@declare(
    Effect.WRITE,
    "Delete one block of a page. It goes to the trash, from which the user can restore it. To change a block, use "
    "update_block.",
    {"page": PAGE, "block": BLOCK},
)
def delete_block(owner: User, page: str, block: str) -> Report:
    note = page_of(owner, page)
    before = page_text(note)
    found = pages.trash_block(owner, note.id, block)
    touched = [block_span(found)]
    change = Change(note.title, before, page_text(note), TO_TRASH, touched=touched, read_with=_reader_of(found))
    return Report(note.title, {"page": note.id, "trashed": found.id}, link_to(note), change)


def _reader_of(block: Block) -> str:
    return call("inspect_page_structure", page=block.page_id, block=block.id)
