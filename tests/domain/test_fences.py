import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.domain.fences import ErrorBlock, ErrorSplitter


def split(*chunks):
    splitter, pieces = ErrorSplitter(), []
    for piece in [piece for chunk in chunks for piece in splitter.feed(chunk)] + splitter.finish():
        if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return pieces


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("A\n```error\nNo key\nSet it.\n```\nB", ["A\n", ErrorBlock("No key", "Set it."), "B"]),
        ("```error\r\nNo key\r\nSet it.\r\n```\r\n", [ErrorBlock("No key", "Set it.")]),
        ("~~~ Error \n\nNo key\n~~~", [ErrorBlock("No key", "")]),
        ("```error\nOne\n```\n```error\nTwo\n```", [ErrorBlock("One", ""), ErrorBlock("Two", "")]),
        ("````error\nBad\n```py\n  x\n```\n````\n", [ErrorBlock("Bad", "```py\n  x\n```")]),
        ("```error\nNever closed", [ErrorBlock("Never closed", "")]),
        ("A\n```error\n \n```\nB", ["A\nB"]),
        ("1. Try\n\n    ```error\n    In a list\n    ```\n", ["1. Try\n\n", ErrorBlock("In a list", "")]),
        ("- ```sh\n  ls\n  ```\n```error\nAfter\n```", ["- ```sh\n  ls\n  ```\n", ErrorBlock("After", "")]),
    ],
)
def test_error_blocks_are_found_however_the_text_is_cut(text, pieces):
    assert split(text) == pieces
    assert split(*text) == pieces


@pytest.mark.parametrize(
    "text",
    [
        "> ```error\n> Quoted\n> ```\n",
        "````markdown\n```error\nAn example\n```\n````\n",
        "~~~\n```error\nAn example\n```\n~~~\n",
        "Like so:\n\n    ```error\n    Indented code\n    ```\n",
        "Write ```error blocks``` inline.",
        "```error``` is the tag.\nMore.",
        "```errors\nAnother language\n```",
    ],
)
def test_an_example_of_a_block_is_only_text(text):
    assert split(text) == split(*text) == [text]


def test_prose_is_not_held_back():
    assert ErrorSplitter().feed("Hello wor") == ["Hello wor"]


TOKENS = st.sampled_from(["```", "````", "~~~", "error", "\n", "\n", " ", "  ", "- ", "1. ", "> ", "x", "\t", "`"])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(TOKENS, max_size=25))
def test_chunking_never_changes_the_result_or_loses_prose(tokens):
    text = "".join(tokens)

    assert split(*text) == split(*tokens) == split(text)
    if "error" not in text:
        assert "".join(split(text)) == text
