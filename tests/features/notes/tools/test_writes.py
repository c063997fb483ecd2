import json

import pytest

from playground.domain.tools import Effect
from playground.features.notes.actions.trash import restore
from playground.features.notes.domain.properties import SHAPES
from playground.features.notes.models import Block, DatabaseRow, DatabaseView, Note, NoteSearchEntry, Property
from playground.features.notes.queries.trash import trash_of
from playground.features.notes.tools import TOOLS
from resolver import describe

SENTENCES = {
    "search_notes": "Searched notes",
    "list_pages": "Checked pages",
    "read_page": "Read a page",
    "inspect_page_structure": "Inspected a page's structure",
    "create_page": "Created a page",
    "move_page": "Moved a page",
    "append_to_page": "Appended to a page",
    "add_blocks": "Added blocks",
    "update_block": "Updated a block",
    "delete_block": "Deleted a block",
    "create_database": "Created a database",
    "update_database": "Updated a database",
    "describe_database": "Described a database",
    "list_db_views": "Checked database views",
    "create_property": "Created a property",
    "update_property": "Updated a property",
    "create_row": "Created a row",
    "get_db_row": "Got a database row",
    "update_row": "Updated a row",
    "set_db_cell": "Set a database cell",
    "delete_row": "Deleted a row",
}
WRITES = [name for name, tool in TOOLS.items() if tool.spec.effect is Effect.WRITE]


def calls(library):
    """A sound call of each tool and, for a write, the lines that the dock must show as removed and added."""
    page, database = {"page": library.page}, {"database": library.database}
    block, row = page | {"block": library.block}, database | {"row": library.row}
    moved = f"In: Reading plan ({library.page})"
    return {
        "list_pages": ({"parent": library.page},),
        "read_page": (page,),
        "inspect_page_structure": (block,),
        "describe_database": (database,),
        "list_db_views": (database,),
        "get_db_row": (row,),
        "create_page": ({"title": "New", "content": "# Hi", "parent": library.page}, [], ["Title: New", "# Hi"]),
        "move_page": ({"page": library.database, "parent": library.page}, ["At the top level"], [moved]),
        "append_to_page": (page | {"text": "Third."}, [], ["Third."]),
        "add_blocks": (page | {"blocks": [{"type": "quote", "text": "Q"}], "after": "start"}, [], ["> Q"]),
        "update_block": (block | {"type": "heading"}, ["First."], ["## First."]),
        "delete_block": (block, ["First."], []),
        "create_database": (
            {"title": "New", "parent": library.page},
            [],
            ["Title: New", "Property: Name (text)", "View: Table (table)", "View: Board (board)"],
        ),
        "update_database": (database | {"title": "Novels"}, ["Title: Books"], ["Title: Novels"]),
        "create_property": (database | {"name": "Own", "type": "checkbox"}, [], ["Property: Own (checkbox)"]),
        "update_property": (
            database | {"property": "Status", "rename_options": {"done": "Read"}},
            ["    Done"],
            ["    Read"],
        ),
        "create_row": (
            database | {"values": {"Title": "Kim", "due": "3 Apr 2026"}},
            [],
            ["Title: Kim", "Due: 2026-04-03"],
        ),
        "update_row": (row | {"values": {"Pages": None}}, ["Pages: 474"], ["Pages: (empty)"]),
        "set_db_cell": (
            row | {"property": "status", "value": "in progress"},
            ["Status: Done"],
            ["Status: In progress"],
        ),
        "delete_row": (row, ["Title: Emma", "Status: Done", "Pages: 474"], []),
    }


def everything():
    return [
        list(model.objects.order_by("pk").values())
        for model in (Note, Block, Property, DatabaseRow, DatabaseView, NoteSearchEntry)
    ]


def test_every_tool_reads_as_a_sentence():
    assert {name: describe(name).done for name in TOOLS} == SENTENCES


@pytest.mark.parametrize("tool", WRITES)
def test_the_dock_shows_before_and_after_and_only_running_writes(notes, library, tool):
    arguments, removed, added = calls(library)[tool]
    before = everything()

    lines = notes.preview(tool, **arguments).diff.splitlines()[2:]

    assert [[line[1:] for line in lines if line[0] == sign and line[1:]] for sign in "-+"] == [removed, added]
    assert everything() == before
    notes(tool, **arguments)
    assert everything() != before
    assert notes.last.link.startswith("/notes/")


def test_a_tool_that_is_gated_as_a_read_writes_nothing(notes, library):
    before = everything()

    for tool in TOOLS.keys() - WRITES:
        notes(tool, **calls(library).get(tool, [{"query": "emma"}])[0])

    assert everything() == before


def test_no_tool_reaches_another_users_notes(library, others_notes):
    before = everything()

    for tool, (arguments, *_) in calls(library).items():
        told = others_notes.error(tool, **arguments) + str(others_notes.preview(tool, **arguments))
        assert "There is no " in told
        assert not any(secret in told for secret in ("Reading plan", "Books", "Emma"))

    assert everything() == before
    assert others_notes("list_pages")["total"] == 0


@pytest.mark.parametrize("tool", ["create_row", "update_row", "set_db_cell"])
def test_an_ambiguous_value_lists_the_accepted_forms_and_writes_nothing(notes, library, tool):
    arguments = calls(library)[tool][0]
    bad = {"values": {"Title": "Changed", "Due": "03/04/2026"}, "property": "Due", "value": "03/04/2026"}
    before = everything()

    error = notes.error(tool, **{name: bad.get(name, value) for name, value in arguments.items()})

    assert "ambiguous" in error
    assert SHAPES["date"] in error
    assert everything() == before
    assert all(f"{kind}: {shape}" in TOOLS[tool].spec.description for kind, shape in SHAPES.items())
    assert "describe_database" in TOOLS[tool].spec.description


def test_a_write_of_several_parts_fails_whole(notes, library):
    before = everything()
    chart = {"type": "chart", "database": "Books", "group_by": "Status", "measure": "sum", "value": "Due"}

    errors = [
        notes.error("add_blocks", page=library.page, blocks=[{"type": "paragraph", "text": "Fine"}, chart]),
        notes.error("add_blocks", page=library.page, blocks=[{"type": "quote", "text": "Fine"}, {"type": "list"}]),
        notes.error("create_database", title="D", properties=[{"name": "A", "type": "text"}] * 2),
        notes.error("update_database", database="Books", view={"name": "Fine"}, title=" "),
    ]

    assert "Block 2 of 2" in errors[1]
    assert everything() == before


def test_ids_from_describe_database_work_wherever_names_do(notes, library):
    status = notes("describe_database", database="Books")["properties"][1]

    notes("set_db_cell", database="Books", row=library.row, property=status["id"], value=status["options"][0]["id"])

    assert notes("get_db_row", database="Books", row=library.row)["values"]["Status"] == "Not started"


def test_the_dock_names_values_that_a_new_type_would_keep_as_text(notes, library):
    notes("set_db_cell", database="Books", row=library.row, property="Title", value="007")

    note = notes.preview("update_property", database="Books", property="Title", type="number").note

    assert note.startswith("1 value kept as text")
    assert "007" in note


def test_a_blocks_own_fields_can_be_sent_back_changed(notes, library):
    block = {"type": "checklist", "items": ["a", {"text": "b", "checked": True}]}
    where = {"page": library.page, "block": notes("add_blocks", page=library.page, blocks=[block])["block_ids"][0]}
    fields = json.dumps(notes("inspect_page_structure", **where)["fields"])

    notes("update_block", **where, **json.loads(fields.replace("false", "true")))

    assert notes("read_page", page=library.page)["content"].endswith("- [x] a\n- [x] b")


def test_a_block_that_a_model_writes_over_can_be_restored_from_the_trash(notes, library):
    block = {"page": library.page, "block": library.block}
    notes.preview("update_block", **block, text="Rehearsed.")
    for _ in range(2):
        notes("update_block", **block, text="New.")

    (old,) = trash_of(notes.owner, limit=9)

    blocks = restore(notes.owner, old.id).blocks.all()
    assert {each.fields["text"] for each in blocks} == {"First.", "New.", "Second."}
    assert [each.position for each in blocks] == [0, 1, 2]
