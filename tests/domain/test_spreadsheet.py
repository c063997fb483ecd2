import pytest

from playground.domain.text import text_cell


@pytest.mark.parametrize("text", ["=1+1", "+44 20 7946", "-2+3", "@SUM(A1)", "\tx", "\rx", "  =1", "\n=1", "＝1"])
def test_what_would_run_as_a_formula_is_marked_as_text(text):
    assert text_cell(text) == "'" + text


@pytest.mark.parametrize("text", ["", "plain", "a=b", " indented", "'quoted'", "ada@example.com"])
def test_other_text_is_left_alone(text):
    assert text_cell(text) == text
