import pytest

from playground.features.notes.actions import databases, properties, writing
from playground.features.notes.domain.charts import series_of
from playground.features.notes.domain.properties import SHAPES
from playground.features.notes.domain.writing import csv_of
from playground.features.notes.queries.contents import columns_of, rows_of
from playground.features.notes.queries.search import search

TEXTS = [
    "12",
    "1.500",
    "00501",
    "small",
    "Small",
    "4",
    "Yes",
    "No",
    "2026-04-03",
    "3 April 2026",
    "a, b",
    "a,b",
    "x.org",
]


@pytest.fixture
def stock(writer):
    shapes = [{"name": name, "type": "text"} for name in ("Name", "Size")]
    database = databases.create_database(writer, "Stock", properties=shapes)
    for text in TEXTS:
        databases.create_row(writer, "Stock", {"Name": "Nut", "Size": text})
    return database


def sizes(stock):
    column = columns_of(stock)[1]
    return column, [row.cells[column.id] for row in rows_of(stock)]


@pytest.mark.parametrize("kind", SHAPES)
def test_every_value_reads_the_same_in_any_type_and_converts_back(writer, stock, kind, client):
    properties.update_property(writer, "Stock", "Size", kind=kind)

    column, stored = sizes(stock)
    assert list(map(column.text, stored)) == TEXTS
    assert '"00501"' in csv_of([column], (row.cells for row in rows_of(stock)))
    client.force_login(writer)
    for view in stock.views.all()[: 2 if kind in ("select", "status") else 1]:
        databases.save_view(writer, "Stock", view.id, {"sort_by": "Size"})
        assert b"00501" in client.get(f"/notes/{stock.id}", {"view": view.id}).content

    properties.update_property(writer, "Stock", "Size", kind="text")
    assert sizes(stock)[1] == TEXTS


def test_what_converts_is_of_the_new_type_and_a_chart_names_the_rest(writer, stock):
    properties.update_property(writer, "Stock", "Size", kind="number")
    databases.update_row(writer, "Stock", rows_of(stock)[2].id, {"Size": "00501"})

    column, stored = sizes(stock)
    assert [value for value in map(column.typed, stored) if value is not None] == [12, 4]
    series = series_of("Stock", [row.cells for row in rows_of(stock)], column, "sum", column)
    assert [point.value for point in series.points] == [4, 12]
    assert series.title.endswith("without 11 values kept as text")


def test_a_cell_that_is_saved_while_the_change_is_planned_is_kept(writer, stock):
    plan = properties.plan_property(writer, "Stock", "Size", kind="number")
    databases.update_row(writer, "Stock", rows_of(stock)[0].id, {"Size": "13"})

    properties.apply_property_plan(writer, plan)

    assert sizes(stock)[1][0] == 13


def test_rows_past_the_first_few_are_indexed_after_the_commit(
    writer, stock, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(writing, "INDEXED_AT_ONCE", 2)

    with django_capture_on_commit_callbacks(execute=True):
        properties.trash_property(writer, "Stock", "Name")

    assert search(writer, "Nut", limit=5, offset=0).total == 0
