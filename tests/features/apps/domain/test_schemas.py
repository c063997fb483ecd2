import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from playground.features.apps.domain.listings import read_tool
from playground.features.apps.domain.schemas import Unrepairable, repair


def field(shape, **root):
    return repair({"type": "object", "properties": {"x": shape}, **root})[0]["properties"]["x"]


@pytest.mark.parametrize("schema", [None, {}, {"type": "object"}, {"type": "dict", "properties": [], "required": None}])
def test_a_tool_with_no_arguments_gets_an_empty_object(schema):
    assert repair(schema)[0] == {"type": "object", "properties": {}}


@pytest.mark.parametrize(
    ("shape", "repaired"),
    [
        ({"type": "array"}, {"type": "array", "items": {}}),
        ({"type": "array", "items": [{"type": "string"}]}, {"type": "array", "items": {}}),
        ("int", {"type": "integer"}),
        ({"type": "string", "nullable": True, "enum": ["a"]}, {"type": ["string", "null"], "enum": ["a", None]}),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, {"type": "number", "minimum": 0}),
        ({"type": "string", "pattern": r"\p{L}+"}, {"type": "string"}),
        ({"type": "string", "pattern": "^a+$", "enum": []}, {"type": "string", "pattern": "^a+$"}),
        ({"$ref": "https://schemas.test/x.json", "description": "d"}, {"description": "d"}),
    ],
)
def test_a_field_that_providers_reject_is_repaired(shape, repaired):
    assert field(shape) == repaired


def test_references_are_written_out_and_a_recursive_one_ends():
    node = {"type": "object", "properties": {"child": {"$ref": "#/$defs/Node"}}}

    assert field({"$ref": "#/$defs/Node"}, **{"$defs": {"Node": node}})["properties"] == {"child": {"type": "object"}}


def test_references_that_multiply_stay_small():
    levels = {f"n{n}": {"properties": {side: {"$ref": f"#/$defs/n{n + 1}"} for side in "abcd"}} for n in range(40)}

    assert len(json.dumps(field({"$ref": "#/$defs/n0"}, **{"$defs": levels}))) < 50_000


def test_choices_at_the_top_become_one_object_that_takes_each():
    choices = [
        {"properties": {"kind": {"const": "url"}, "url": {"type": "string"}}, "required": ["kind", "url"]},
        {"properties": {"kind": {"const": "file"}, "path": {"type": "string"}}, "required": ["kind", "path"]},
    ]

    schema = repair({"oneOf": choices})[0]

    assert not {"oneOf", "anyOf", "allOf"} & set(schema)
    assert schema["required"] == ["kind"]
    assert Draft202012Validator(schema).is_valid({"kind": "url", "url": "x"})
    assert Draft202012Validator(schema).is_valid({"kind": "file", "path": "x"})


def test_an_argument_with_an_illegal_name_reaches_the_server_under_its_own():
    tool = read_tool({"name": "t", "inputSchema": {"properties": {"$top": {}, "top": {}}, "required": ["$top"]}})

    assert (list(tool.schema["properties"]), tool.schema["required"]) == (["top_2", "top"], ["top_2"])
    assert tool.server_arguments({"top_2": 1, "top": 2}) == {"$top": 1, "top": 2}


KEYWORDS = "type properties required items anyOf oneOf allOf $ref enum pattern minimum maxLength additionalProperties"
LEAVES = st.none() | st.booleans() | st.integers() | st.sampled_from(["object", "array", "#", "#/items", "(", "\x00"])
JUNK = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYWORDS.split()), inner)
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYWORDS.split()), JUNK))
def test_anything_becomes_a_valid_schema_or_is_switched_off(junk):
    try:
        schema = repair(junk)[0]
    except Unrepairable:
        return
    Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    assert not {"anyOf", "oneOf", "allOf", "enum", "$ref"} & set(schema)
