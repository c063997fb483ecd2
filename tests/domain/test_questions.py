from contextlib import suppress
from typing import Literal

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.domain.errors import Invalid
from playground.domain.questions import form_fault, settle
from playground.domain.tools import Question


def form(**properties):
    return {"type": "object", "properties": properties}


def accepted(declared, value):
    return settle(Question("form", {"schema": form(x=declared)}), "accept", {"x": value})[0]["content"]["x"]


TITLED = [{"const": "a", "title": "A"}, {"const": "b", "title": "B"}]


@pytest.mark.parametrize(
    ("declared", "good", "bad"),
    [
        ({"type": "string", "minLength": 2, "maxLength": 3}, "ab", ["a", "abcd", 12]),
        ({"type": "string", "pattern": "^(a+)+$"}, "aa", ["a" * 5000 + "!"]),
        ({"type": "string", "format": "email"}, "a@b.c", ["a", "a b@c"]),
        ({"type": "string", "format": "uri"}, "https://a.b", ["a.b"]),
        ({"type": "string", "format": "date"}, "2028-02-29", ["2027-02-29", "20280229"]),
        ({"type": "string", "format": "date-time"}, "2028-02-29T10:00:00Z", ["2028-02-29T10:00:00"]),
        ({"type": "number", "exclusiveMinimum": 0, "multipleOf": 0.1}, 0.3, [0, 0.35, "1", True, float("nan")]),
        ({"type": "integer", "maximum": 5}, 5, [6, 1.5, 10**400]),
        ({"type": "boolean"}, False, [0, "true"]),
        ({"type": "string", "enum": ["a"], "enumNames": ["A"]}, "a", ["A", ["a"]]),
        ({"type": "integer", "enum": [1, 2]}, 1, [True, "1"]),
        ({"type": "string", "oneOf": TITLED}, "b", ["B"]),
        ({"type": "array", "items": {"anyOf": TITLED}, "maxItems": 1}, ["a"], ["a", ["a", "b"], ["c"], [[]]]),
        ({"type": "array", "items": {"enum": ["a", "b"]}, "minItems": 1}, ["a", "b"], [[], ["a", "a"]]),
    ],
)
def test_each_kind_of_field_takes_only_what_fits(declared, good, bad):
    assert accepted(declared, good) == good
    for value in bad:
        with pytest.raises(Invalid, match="“x”"):
            accepted(declared, value)


def test_a_schema_that_pydantic_generated_is_understood():
    class Booking(pydantic.BaseModel):
        note: str | None = None
        meal: Literal["fish", "veg"] | None = "veg"

    question = Question("form", {"schema": Booking.model_json_schema()})

    assert settle(question, "accept", None)[0]["content"] == {"meal": "veg"}
    with pytest.raises(Invalid, match="no field “other”"):
        settle(question, "accept", {"other": 1})


@pytest.mark.parametrize(
    "name",
    [
        "password",
        "newPassword",
        "api_key",
        "APIKey",
        "apikey",
        "github_token",
        "client_secret",
        "private-key",
        "cvv",
        "pin",
        "otp_code",
        "card_number",
        "aws_secret_access_key",
        "password_confirmation",
        "credentials",
    ],
)
def test_a_field_named_for_a_secret_is_refused(name):
    assert "asks for a secret" in form_fault("", form(**{name: {"type": "string"}}))


@pytest.mark.parametrize(
    "declared",
    [
        {"format": "password"},
        {"writeOnly": True},
        {"title": "Access token (optional)"},
        {"description": "Paste your Stripe API key here."},
    ],
)
def test_a_secret_under_a_bland_name_is_refused(declared):
    assert "asks for a secret" in form_fault("", form(value={"type": "string"} | declared))


def test_a_message_that_asks_for_a_secret_is_refused():
    assert "asks for a secret" in form_fault("Please enter the database password", form(value={"type": "string"}))


@pytest.mark.parametrize(
    "name", ["max_tokens", "token_name", "secret_santa", "keyword", "project_key", "shipping", "author"]
)
def test_a_field_that_only_sounds_like_a_secret_is_shown(name):
    declared = {"type": "string", "description": "Do not enter your password."}
    assert form_fault("", form(**{name: declared}, rotate_password={"type": "boolean"})) == ""


STEPS = Question("steps", {"steps": [{"question": "Colour?", "options": ["Red", "Blue"]}, {"question": "Why?"}]})


@pytest.mark.parametrize(
    "content",
    [
        ["Red", "Warm"],
        {"answers": [["Red"], "Warm"]},
        {"Why?": "Warm", "Colour?": "Red"},
        {"0": "Red", "1": "Warm"},
        {"answers": {"0": {"other": "Red"}, "Why?": "Warm"}},
        [{"question": "Why?", "answer": "Warm"}, {"question": "Colour?", "answer": "Red"}],
    ],
)
def test_answers_come_in_any_natural_shape(content):
    answers = [{"question": "Colour?", "answer": "Red"}, {"question": "Why?", "answer": "Warm"}]
    assert settle(STEPS, "accept", content)[0]["content"] == {"answers": answers}


@pytest.mark.parametrize(
    "content", [None, "Red", ["Red"], ["Green", "x"], [["Red", "Blue"], "x"], ["Red", " "], ["Red", 1], {"2": "x"}]
)
def test_answers_that_do_not_fit_the_steps_are_refused(content):
    with pytest.raises(Invalid):
        settle(STEPS, "accept", content)


@pytest.mark.parametrize("content", [["a", "b"], [["a", "b"]], {"answers": ["a", "b"]}, {"answer": ["a", "b"]}])
def test_a_lone_question_needs_no_list_around_its_answer(content):
    lone = Question("steps", {"steps": [{"question": "Which?", "options": ["a", "b"], "multiple": True}]})
    assert settle(lone, "accept", content)[0]["content"]["answers"][0]["answer"] == ["a", "b"]


WORDS = st.sampled_from(
    [
        "type",
        "string",
        "array",
        "number",
        "boolean",
        "enum",
        "items",
        "oneOf",
        "anyOf",
        "const",
        "default",
        "format",
        "date",
        "minimum",
        "minItems",
        "maxLength",
        "pattern",
        "$ref",
        "title",
        "enumNames",
        "answers",
        "answer",
        "other",
        "question",
        "0",
        "x",
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["string", "array", "number"]), st.dictionaries(WORDS, JSON, max_size=3), JSON)
def test_no_schema_or_answer_gives_anything_worse_than_a_refusal(kind, declared, value):
    schema = form(x={"type": kind} | declared)
    questions = [(STEPS, value)] + (
        [] if form_fault("", schema) else [(Question("form", {"schema": schema}), {"x": value})]
    )
    for question, content in questions:
        with suppress(Invalid):
            assert settle(question, "accept", content)[0]["action"] == "accept"
