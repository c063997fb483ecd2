from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from playground.domain.errors import Invalid, TooLarge
from playground.features.notes.actions import databases, pages, properties, trash
from playground.features.notes.domain.blocks import Chart, Paragraph
from playground.features.notes.domain.reading import blocks_of
from playground.features.notes.models import Block, Note
from playground.features.notes.queries.contents import columns_of, markdown_in, rows_of
from playground.features.notes.queries.finding import note_of, notes_of, path_of
from playground.features.notes.queries.trash import trash_of


def table(database):
    return [[column.text(row.cells.get(column.id)) for column in columns_of(database)] for row in rows_of(database)]


def paths(owner):
    return sorted(map(path_of, notes_of(owner)))


@pytest.fixture
def nested(writer):
    a = pages.create_page(writer, "A")
    b = pages.create_page(writer, "B", parent="A")
    return a, b, pages.create_page(writer, "C", parent="B")


@pytest.fixture
def stock(writer):
    database = databases.create_database(writer, "Stock")
    properties.create_property(writer, "Stock", "Size", "text")
    for name, size in [("Nut", "1,200"), ("Bolt", "3.5")]:
        databases.create_row(writer, "Stock", {"Name": name, "Size": size})
    return database


def test_a_page_cannot_move_into_its_own_descendant(writer, nested):
    with pytest.raises(Invalid, match="inside itself"):
        pages.move_note(writer, "A", "C")


def test_restoring_a_page_brings_back_only_what_went_with_it(writer, nested):
    a, _, c = nested
    trash.trash_note(writer, c.id)
    trash.trash_note(writer, a.id)
    assert [item.title for item in trash_of(writer, limit=10)] == ["A", "C"]

    trash.restore(writer, a.id)

    assert paths(writer) == ["A", "A / B"]


@pytest.mark.parametrize("parent_is_purged", [False, True])
def test_a_page_whose_parent_is_gone_comes_back_at_the_top(writer, nested, parent_is_purged):
    a, b, _ = nested
    trash.trash_note(writer, b.id)
    trash.trash_note(writer, a.id)
    if parent_is_purged:
        trash.purge(writer, a.id)

    trash.restore(writer, b.id)

    assert paths(writer) == ["B", "B / C"]


def test_emptying_the_trash_leaves_other_peoples_alone(writer, other_writer, nested):
    trash.trash_note(other_writer, pages.create_page(other_writer, "Theirs").id)
    trash.trash_note(writer, "B")

    trash.empty_trash(writer)

    assert sorted(Note.objects.values_list("title", flat=True)) == ["A", "Theirs"]


def test_a_restored_block_returns_to_its_place(writer):
    page = pages.create_page(writer, "P", blocks_of("one\n\ntwo\n\nthree"))
    two = pages.trash_block(writer, "P", page.blocks.all()[1].id)
    pages.add_blocks(writer, "P", [Paragraph(text="zero")], after=pages.START)

    trash.restore(writer, two.id)

    assert markdown_in(page).split() == ["zero", "one", "two", "three"]


def test_a_page_that_would_be_too_long_is_left_as_it_was(writer):
    pages.create_page(writer, "P", [Paragraph(text="x" * 400_000)])

    with pytest.raises(TooLarge, match="another page"):
        pages.add_blocks(writer, "P", [Paragraph(text="y" * 200_000)])

    assert Block.objects.count() == 1


def test_an_option_that_a_deleted_row_uses_is_kept(writer, stock):
    properties.update_property(writer, "Stock", "Size", kind="select")
    databases.trash_row(writer, "Stock", rows_of(stock).last().id)

    with pytest.raises(Invalid, match=r"used by 1 row \(1 in the trash\)"):
        properties.update_property(writer, "Stock", "Size", remove_options=["3.5"])


def test_a_restored_property_has_its_values_even_in_rows_edited_since(writer, stock):
    size = properties.trash_property(writer, "Stock", "Size")
    databases.update_row(writer, "Stock", rows_of(stock).first().id, {"Name": "Wing nut"})

    trash.restore(writer, size.id)

    assert table(stock) == [["Wing nut", "1,200"], ["Bolt", "3.5"]]


def test_a_chart_survives_renaming_and_says_when_its_database_is_deleted(writer, stock):
    page = pages.create_page(writer, "P", [Chart(database="Stock", group_by="Name")])
    pages.update_note(writer, "Stock", title="Parts")
    properties.update_property(writer, "Parts", "Name", name="Part")
    assert "| Part | Rows |\n| --- | --- |\n| Bolt | 1 |" in markdown_in(page)

    trash.trash_note(writer, "Parts")
    assert "is in the trash" in markdown_in(page)


@pytest.mark.django_db(transaction=True)
def test_cells_of_one_row_written_at_once_all_stay(writer):
    names = [f"P{number}" for number in range(6)]
    databases.create_database(writer, "D", properties=[{"name": name, "type": "text"} for name in names])
    row = databases.create_row(writer, "D", {})

    def write(name):
        try:
            databases.update_row(writer, "D", row.id, {name: name})
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(write, names))

    assert table(note_of(writer, "D")) == [names]
