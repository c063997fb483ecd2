import pytest
from django.test import Client
from django.urls import reverse

from playground.domain.text import fingerprint
from playground.features.notes.actions import trash
from playground.features.notes.domain import blocks
from playground.features.notes.domain.charts import Point, Series
from playground.features.notes.domain.properties import SHAPES
from playground.features.notes.feature import NOTES
from playground.features.notes.models import DatabaseView, Note, Property
from playground.features.notes.web.blocks import content_of, draft_of, drawing_of

MARKUP = '<b hx-get="/x">'


def signed_in(user):
    client = Client(headers={"HX-Request": "true"})
    client.force_login(user)
    return client


@pytest.fixture
def client(writer):
    return signed_in(writer)


@pytest.fixture
def addresses(library):
    """Every address under a note."""
    ids = {
        "block_id": library.block,
        "row_id": library.row,
        "property_id": Property.objects.first().id,
        "view_id": DatabaseView.objects.first().id,
    }
    return [
        reverse(route.name, kwargs={name: ids.get(name, note) for name in route.pattern.converters})
        for route in NOTES.urls
        if str(route.pattern).startswith("notes/<slug:note_id>/")
        for note in (library.page, library.database)
    ] + [f"/notes/{library.page}", f"/notes/{library.database}", f"/notes/tree?parent={library.page}"]


def test_no_address_gives_a_note_to_anyone_else(notes, other_writer, addresses):
    deleted = trash.trash_note(notes.owner, notes("create_page", title="Deleted")["id"])
    client, form = signed_in(other_writer), {"markdown": "x", "type": "quote", "text": "x", "name": "x"}

    for address in [*addresses, f"/notes/trash/{deleted.id}/restore", f"/notes/trash/{deleted.id}/purge"]:
        assert {client.get(address).status_code, client.post(address, form).status_code} - {405} == {404}, address
        assert Client().get(address).status_code == 302
    assert "Deleted</p>" not in client.get("/notes/trash").text


@pytest.mark.parametrize("value", ["", "\x00", "9" * 30])
def test_a_form_filled_with_nonsense_never_breaks_the_server(client, addresses, value):
    names = (
        "type text level title name parent offset q view value item change layout sort_by property group header cell"
    )
    form = dict.fromkeys([*names.split(), "page"], value)

    for address in ["/notes", "/notes/trash", "/notes/new", *(a for a in addresses if not a.endswith("/delete"))]:
        assert client.get(address, form).status_code < 500
        assert client.post(address, form).status_code < 500


def test_markup_stays_text_everywhere(client, notes):
    page = notes("create_page", title=MARKUP, content=f"{MARKUP}\n\n- [ ] {MARKUP}\n\n> [!TIP]\n> {MARKUP}")["id"]
    properties = [{"name": MARKUP, "type": "select", "options": [MARKUP]}, {"name": "T", "type": "text"}]
    database = notes("create_database", title=MARKUP, description=MARKUP, parent=page, properties=properties)["id"]
    row = notes("create_row", database=database, values={MARKUP: MARKUP, "T": MARKUP})["id"]
    charts = [{"type": "chart", "database": database, "group_by": "T", "style": s} for s in ("bar", "line", "pie")]
    notes("add_blocks", page=page, blocks=[*charts, {"type": "columns", "columns": [MARKUP, MARKUP]}])
    board = DatabaseView.objects.get(layout="board").id

    for path in (page, database, f"{database}?view={board}", f"{database}/rows/{row}", f"{database}/properties"):
        html = client.get(f"/notes/{path}").text
        assert "&lt;b hx-get" in html
        assert "<b hx-get" not in html
    assert "<b hx-get" not in client.get("/notes", {"q": MARKUP}).text


def test_a_link_to_a_deleted_row_offers_to_restore_it(client, notes, library):
    notes("delete_row", database="Books", row=library.row)
    restore = reverse("notes_restore", args=[library.row])
    assert restore in client.get(notes.last.link).text

    client.post(restore)

    assert "<h1>Emma</h1>" in client.get(notes.last.link).text


def test_a_cell_that_changed_under_its_editor_is_not_replaced(client, notes, library):
    address = reverse("note_cell", args=[library.database, library.row, Property.objects.get(name="Pages").id])
    notes("set_db_cell", database="Books", row=library.row, property="Pages", value=500)

    assert client.post(address, {"value": "1", "seen": fingerprint(474)}).status_code == 409
    assert notes("get_db_row", database="Books", row=library.row)["values"]["Pages"] == 500


def test_a_person_adds_and_changes_properties_and_views(client, notes, library):
    client.post(f"/notes/{library.database}/properties", {"name": "Shelf", "type": "select", "options": "A\r\nB\r\n"})
    shelf = Property.objects.get(name="Shelf")
    form = {
        "name": "Room",
        "type": "select",
        "option": list(shelf.column.options),
        "label": ["Hall", ""],
        "options": "C",
    }
    client.post(reverse("note_property", args=[library.database, shelf.id]), form)
    view = {"name": "Rooms", "layout": "board", "group_by": shelf.id, "sort_by": ""}
    board = client.get(client.post(f"/notes/{library.database}/views", view)["HX-Redirect"])

    assert [(lane["label"], lane["total"]) for lane in board.context["lanes"]] == [
        ("Hall", 0),
        ("C", 0),
        ("No Room", 1),
    ]


@pytest.mark.parametrize("kind", SHAPES)
def test_a_row_can_be_added_whatever_the_first_property_is(client, notes, kind):
    made = notes("create_database", title="D", properties=[{"name": "First", "type": kind}])

    client.post(f"/notes/{made['id']}/rows", {"property": made["properties"][0]["id"], "value": []})

    assert "1 row<" in client.get(f"/notes/{made['id']}").text


def test_the_tree_and_the_table_lead_to_the_rest_of_a_long_list(client, notes, library):
    for number in range(55):
        notes("create_page", title=f"Z{number:02}")
        notes("create_row", database="Books", values={"Title": f"Row{number:02}"})

    first = client.get(f"/notes/{library.database}").text

    assert "1–50 of 56" in first
    assert "Z54" not in first
    assert "Z54" in client.get("/notes/tree?parent=&offset=50").text
    assert "Row54" in client.get(f"/notes/{library.database}?page=2").text
    assert "Z54" in client.get(f"/notes/{Note.objects.get(title='Z54').id}").text.partition("notes-main")[0]
    board = DatabaseView.objects.get(layout="board").id
    lanes = client.get(f"/notes/{library.database}?view={board}&page=2").text
    assert ("Row54" in lanes, "Row49" in lanes, "Emma" in lanes) == (True, False, False)


def test_a_page_past_the_end_of_a_search_or_the_trash_shows_the_last(client, notes, library, writer):
    assert "Emma" in client.get("/notes?q=emma&page=2").text.partition("notes-main")[2]

    trash.trash_note(writer, library.page)

    assert "Restore Reading plan" in client.get("/notes/trash?page=2").text


@pytest.mark.parametrize(
    "content",
    [
        blocks.List(items=["a\n- nested\n\n  more", "- b", "[x] c"], ordered=True, start=3),
        blocks.Checklist(items=[{"text": "a\nb", "checked": True}, {"text": "[x] c"}, {"text": ""}]),
        blocks.Code(text="\n  indented\n\nend", language="py"),
    ],
)
def test_opening_a_block_and_saving_it_changes_nothing(content):
    assert content_of(draft_of(content)) == content


def test_negative_figures_are_drawn_as_bars_either_side_of_zero_and_never_as_a_pie():
    drawing = drawing_of(Series(points=(Point("a", -1), Point("b", 3))), "pie")

    assert drawing["style"] == "bar"
    assert [mark[1:] for mark in drawing["marks"]] == [("0.00", "25.00"), ("25.00", "75.00")]
