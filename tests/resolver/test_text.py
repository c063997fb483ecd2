import pytest

from resolver import make_visible, strip_fence


@pytest.mark.parametrize(
    ("text", "stripped"),
    [
        ("```console\na\nb\n```\n", "a\nb"),
        ("```\r\na\r\n```", "a"),
        ("~~~\n  a\n~~~", "  a"),
        ("````md\n```\na\n```\n````", "```\na\n```"),
        ("```\n```", ""),
    ],
)
def test_one_fence_around_the_whole_text_goes(text, stripped):
    assert strip_fence(text) == stripped


@pytest.mark.parametrize("text", ["```\na\n```\nprose\n```\nb\n```", "see\n```\na\n```", "```\na", "```a```", " a\n"])
def test_any_other_text_is_unchanged(text):
    assert strip_fence(text) == text


def test_hidden_characters_are_shown():
    assert make_visible("a\x00\r\x7f\u202e\u2066\ud800\U000e0041") == "a␀␍⟨U+007F⟩⟨U+202E⟩⟨U+2066⟩⟨U+D800⟩⟨U+E0041⟩"


def test_ordinary_text_is_left_alone():
    text = "a\n\tb é שלום 👩\u200d💻 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"

    assert make_visible(text) == text
