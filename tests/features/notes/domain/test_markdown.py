import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.domain.errors import Invalid, TooLarge
from playground.features.notes.domain import blocks
from playground.features.notes.domain.properties import Column
from playground.features.notes.domain.reading import blocks_of
from playground.features.notes.domain.writing import csv_of, document_of

DOCUMENT = """\
## Plan

Some *prose*
on two lines.

- one
  - nested
- two

3. three
4. four

- [x] packed
- [ ] posted

> Said
>
> twice

````python
print("```")

  indented
````

> [!WARNING]
> Hot

| a | b |
| --- | --- |
| x \\| y |  |"""


def test_markdown_becomes_blocks_and_comes_back_unchanged():
    contents = blocks_of(DOCUMENT)

    kinds = ["heading", "paragraph", "list", "list", "checklist", "quote", "code", "callout", "table"]
    assert [content.type for content in contents] == kinds
    assert contents[-1].rows == [["x | y", ""]]
    assert document_of(contents) == DOCUMENT


def test_text_from_windows_gives_the_same_blocks():
    assert blocks_of("\ufeff" + DOCUMENT.replace("\n", "\r\n")) == blocks_of(DOCUMENT)


def test_a_link_by_reference_keeps_its_address_in_its_own_block():
    paragraph, _ = blocks_of("See [the docs][d], [d] and `[d]`.\n\n[d]: https://example.com/d")

    assert paragraph.text == "See [the docs](<https://example.com/d>), [d](<https://example.com/d>) and `[d]`."


PIECES = ["\n", "\n\n", "- ", "1. ", "> ", "# ", "|", "|-|\n", "```", "    ", "\t", "[ ] ", "---", "[r]: ", "w", "w"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_word_is_lost_however_odd_the_markdown(pieces):
    text = "".join(f"w{number}." if piece == "w" else piece for number, piece in enumerate(pieces))

    assert set(re.findall(r"w\d+", document_of(blocks_of(text)))) == set(re.findall(r"w\d+", text))


def test_a_table_row_with_too_many_cells_keeps_them():
    assert "extra" in document_of(blocks_of("| a |\n|---|\n| x | extra |"))


def test_a_long_address_used_very_often_does_not_multiply_the_page():
    text = f"[a]: {'b' * 20_000}\n\n" + "[a] " * 2_000

    assert len(document_of(blocks_of(text))) < 2 * len(text)


@pytest.mark.parametrize(
    "text",
    ["- a\n" * 600, f"{'|a' * 30}\n{'|-' * 30}\n" + "a\n" * 30, "- - - - - - a\n" * 100, "> > > > > > a\n\n" * 100],
    ids=["lines", "short rows", "nested lists", "nested quotes"],
)
def test_more_than_can_be_parsed_quickly_is_refused_with_the_limit(text, monkeypatch):
    monkeypatch.setattr("playground.features.notes.domain.reading.PIECE_LIMIT", 500)
    with pytest.raises(TooLarge, match="25,000 lines"):
        blocks_of(text)


def test_a_ragged_table_block_is_refused():
    with pytest.raises(Invalid, match="row 2 has 1 cells, but the header has 2"):
        blocks.parse_block({"type": "table", "header": ["a", "b"], "rows": [[1, 2], [3]]})


def test_a_block_keeps_its_text_when_its_type_changes():
    assert blocks.changed_block(blocks.Heading(text="Hi", level=1), {"type": "quote"}) == blocks.Quote(text="Hi")


def test_in_csv_text_stays_text_and_numbers_stay_numbers():
    columns = [
        Column("t", "=Name", "text", {}),
        Column("n", "N", "number", {}),
        Column("s", "S", "select", {"o": "@x"}),
    ]
    rows = [{"t": '=HYPERLINK("x")', "n": -5, "s": "o"}, {"t": 'a,"b"\nc;=1'}]

    text = csv_of(columns, rows)

    assert list(csv.reader(io.StringIO(text.removeprefix("\ufeff")))) == [
        ["'=Name", "N", "S"],
        ['\'=HYPERLINK("x")', "-5", "'@x"],
        ['a,"b"\nc;=1', "", ""],
    ]
    assert ",-5," in text
