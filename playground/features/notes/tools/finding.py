"""Tools that find and read pages."""

import json
from functools import partial
from typing import Any

from django.contrib.auth.models import User

from playground.domain.errors import Invalid
from playground.domain.text import counted
from playground.domain.tools import Effect, string
from playground.features.notes.domain.text import call, clean, clip, one_line
from playground.features.notes.domain.writing import markdown_of
from playground.features.notes.queries.contents import blocks_in, chart_series, link_to
from playground.features.notes.queries.finding import block_of, children_of, notes_of, page_of, path_of, reader_of
from playground.features.notes.queries.search import Hit, search, terms_of
from playground.features.notes.tools.caps import LIST_CAP, OUTLINE_CAP, SEARCH_CAP, TEXT_CAP, extent, window
from playground.features.notes.tools.running import PAGE, Report, skip
from playground.features.notes.tools.showing import block_span, block_text, glimpse, page_spans, within
from playground.toolsets.tool import declare


@declare(
    Effect.READ,
    f"Search the user's notes (pages, databases and rows) by their words. Gives the top {SEARCH_CAP} matches and the "
    "total; pass offset for the next ones. A match has only a short snippet: read it with read_page, "
    "describe_database or get_db_row. To browse without words, use list_pages.",
    {"query": string('Words to find. Put a phrase in "double quotes".') | {"maxLength": 1000}},
    {"offset": skip("matches")},
)
def search_notes(owner: User, query: str, offset: int = 0) -> Report:
    if not terms_of(query):
        raise Invalid("The query has no words. Give some, or call list_pages() to see what there is.")
    found = search(owner, query, limit=SEARCH_CAP, offset=offset)
    result = extent("Matches", offset, len(found.hits), found.total, "search_notes", query=clean(query))
    if not found.total:
        result["note"] = "Try other words, or call list_pages() to see what there is."
    elif found.loose:
        result["note"] = "Nothing has all of these words in full. These match in part."
    result["results"] = [_match(hit) for hit in found.hits]
    is_cut = len(found.hits) < found.total
    return Report(f"{len(found.hits)} of " * is_cut + counted(found.total, "result"), result)


def _match(hit: Hit) -> dict[str, str]:
    read = call("get_db_row", database=hit.note.id, row=hit.id) if hit.kind == "row" else reader_of(hit.note)
    return {"id": hit.id, "kind": hit.kind, "title": hit.title, "snippet": hit.snippet, "read_with": read}


@declare(
    Effect.READ,
    f"List the user's pages and databases, most recently changed first. Gives the first {LIST_CAP} and the total; pass "
    "offset for the rest. Gives ids and titles only: read one with read_page or describe_database. To find one by "
    "its words, use search_notes.",
    {},
    {"parent": string("A page's id or title, to list only what is directly in it."), "offset": skip("entries")},
)
def list_pages(owner: User, parent: str = "", offset: int = 0) -> Report:
    holder = page_of(owner, parent) if parent else None
    notes = notes_of(owner).filter(parent=holder) if holder else notes_of(owner)
    shown, total = list(notes.order_by("-updated_at", "id")[offset : offset + LIST_CAP]), notes.count()
    result = extent("Entries", offset, len(shown), total, "list_pages", parent=holder and holder.id)
    result["pages"] = [{"id": n.id, "kind": n.kind, "title": n.title, "parent": n.parent_id} for n in shown]
    return Report(f"{len(shown)} of " * (len(shown) < total) + counted(total, "result"), result)


@declare(
    Effect.READ,
    f"Read a page as Markdown. Gives at most {TEXT_CAP:,} characters and the total; pass offset for the rest. It has "
    "no block ids: inspect_page_structure gives those. For a database, use describe_database.",
    {"page": PAGE},
    {"offset": skip("characters")},
)
def read_page(owner: User, page: str, offset: int = 0) -> Report:
    note = page_of(owner, page)
    blocks = blocks_in(note)
    texts = [markdown_of(block.content, partial(chart_series, owner)) for block in blocks]
    content, told = window("\n\n".join(filter(None, texts)), offset, "read_page", page=note.id)
    result: dict[str, Any] = {"id": note.id, "path": path_of(note), **told}
    if inside := children_of(owner, note).count():
        result["inside"] = f"{inside:,} pages or databases. Call {call('list_pages', parent=note.id)} for them."
    spans = page_spans(blocks, texts, offset, offset + len(content))
    return Report(note.title, result | {"content": content}, link_to(note), spans=spans)


@declare(
    Effect.READ,
    "List a page's blocks in order, with the ids that update_block, delete_block and add_blocks need. Gives the first "
    f"{OUTLINE_CAP} and the total; pass offset for the rest. Each has its type and its first 100 characters: pass "
    f"block for that one's exact fields as JSON ({TEXT_CAP:,} characters at a time), or use read_page for the text.",
    {"page": PAGE},
    {"block": string("A block's id."), "offset": skip("blocks (with block, characters)")},
)
def inspect_page_structure(owner: User, page: str, block: str = "", offset: int = 0) -> Report:
    note = page_of(owner, page)
    if block:
        found = block_of(note, block)
        text = json.dumps(found.fields, ensure_ascii=False)
        part, told = window(text, offset, "inspect_page_structure", page=note.id, block=found.id)
        fields = told | {"fields_json": part} if part != text else {"fields": found.fields}
        spans = [within(block_span(found), offset, offset + len(part), len(text))]
        return Report("1 block", {"page": note.id, "id": found.id, **fields}, link_to(note, found.id), spans=spans)
    blocks = blocks_in(note)
    outline, spans = [], []
    for each in blocks[offset : offset + OUTLINE_CAP]:
        line = one_line(block_text(note, each.content))
        outline.append({"id": each.id, "type": each.content.type, "begins": clip(line, 100)})
        spans.append(block_span(each) if clip(line, 100) == line else glimpse(block_span(each)))
    told = extent("Blocks", offset, len(outline), len(blocks), "inspect_page_structure", page=note.id)
    result = {"page": note.id, **told, "blocks": outline}
    return Report(counted(len(blocks), "block"), result, link_to(note), spans=spans)
