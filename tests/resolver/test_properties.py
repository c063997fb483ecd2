import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from resolver import describe, describe_tool, make_visible, says_it_writes, strip_fence
from resolver.english.function_words import ADVERBS, BOUNDARIES, NO_NOUN, NOISE
from resolver.english.verb_table import TABLE, Effect, Use
from resolver.english.verbs import VERBS

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

TRICKY = """
    acme add and browser bulk check create delete detail get git id job list lists mark me not or post query re read
    returns run s screenshot search set soft sql status tool un update user users v1 web with filters by based 2
""".split()  # noqa: SIM905
WORDS = [*TRICKY * 8, *sorted(BOUNDARIES | NO_NOUN | NOISE | set(ADVERBS))]
KEYS = ["command", "path", "query", "pattern", "title", "message", "content", "capabilities", "tool", "integration"]

texts = st.text(st.characters() | st.sampled_from("\ud800\x00\u202e\n_ '"), max_size=90)
payloads = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
plain_names = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map("_".join)
prefixes = st.sampled_from(["", "mcp__", "mcp__a__", "mcp.a.", "a: ", "__ag__", "tools__a__b__", "Read file '"])
names = st.builds(str.__add__, prefixes, texts | plain_names) | st.sampled_from(
    ["bash", "grep", "discover_tools", "request_connection", "commit_revision"]
)


@seeded
@given(names, payloads, payloads, st.none() | texts, st.none() | texts, st.none() | texts)
def test_any_call_gets_a_description_that_is_safe_to_show(name, input, output, app_name, title, root):
    options = {"app_name": app_name, "title": title, "root": root}

    for call in (
        describe(name, input, output, **options),
        describe_tool("a", name, input, json.dumps(output), **options),
    ):
        assert call.running
        assert call.done
        assert len(call.detail) <= 48
        assert len(call.summary) <= 80
        for text in call[1:9]:
            assert make_visible(text) == text
            assert "\n" not in text


def test_any_mix_of_awkward_words_gives_a_tidy_sentence_that_keeps_a_write():
    draw = random.Random(0)
    for _ in range(20_000):
        words = draw.choices(WORDS, k=draw.randint(1, 6))
        name = "_".join([draw.choice(TRICKY), *words[1:]])
        call = describe_tool("acme", name)

        assert call.done == " ".join(call.done.split()), name
        assert "acme" in f"{call.done} {call.chip}".lower(), name
        if "delete" in name.split("_"):
            assert "delet" in call.done.lower() or says_it_writes(name), name


@pytest.mark.parametrize(
    "shape", ["{w}_user", "user_{w}", "get_and_{w}_user", "list_or_{w}_users", "list_users_and_{w}"]
)
def test_no_sure_write_ever_reads_as_a_mere_read(shape):
    for word in TABLE[Effect.WRITES, Use.VERB].split():
        name = shape.format(w=word)
        call = describe_tool("acme", name)

        assert VERBS[word].done in call.done.lower() or (word == "put" and "saved" in call.done.lower()), name
        assert says_it_writes(name), name


@seeded
@given(plain_names, payloads, payloads)
def test_arguments_change_neither_the_sentence_nor_the_grant(name, input, output):
    bare, call = describe(f"mcp__acme__{name}"), describe(f"mcp__acme__{name}", input, output)

    assert (*call[:4], call.action, call.grant_label) == (*bare[:4], bare.action, bare.grant_label)


@seeded
@given(
    st.from_regex(r"[a-z]{1,6}(-[a-z0-9]{1,6}){0,2}", fullmatch=True), st.from_regex(r"[\w.-]{1,20}", fullmatch=True)
)
def test_every_wire_form_is_one_tool(server, tool):
    forms = [f"mcp__{server}__{tool}", f"mcp__{server.replace('-', '_')}__{tool}", f"mcp.{server}.{tool}"]

    assert {describe(form) for form in (*forms, f"{server}: {tool}")} == {describe_tool(server, tool)}


@pytest.mark.parametrize(
    "character", ["é", "e\u0301", "👍🏽", "👩\u200d👩\u200d👧", "🇸🇪", "1️⃣", "क्षि", "\u1112\u1161\u11ab", "\u202e"]
)
def test_a_cut_never_splits_a_character(character):
    for lead in range(1, 12):
        text = "x" * lead + character * 100
        call = describe("mcp__acme__search", {"query": text}, {"message": text})

        for cut in (call.detail, call.summary):
            assert cut.replace(make_visible(character), "") == "x" * lead + "…"


# Each takes well under a second. Work that grew with the square of a megabyte would take hours.
@pytest.mark.timeout(120)
@pytest.mark.parametrize(
    "unit", ["a", "A", "_", "aB", "A_", "get_and_", "' in ", "`", "```\n", "[", " ", "\u0301", "/r/"]
)
def test_a_megabyte_of_anything_is_read_in_one_pass(unit):
    text = unit * (1_000_000 // len(unit))

    for prefix in ("", "mcp__", "mcp__a__", "tools__a__", "Search for '"):
        assert len(describe(prefix + text, app_name=text, title=text).done) < 200
    for arguments in ({"command": text}, {"command": f'bash -lc "{text}'}, {"path": text}, {"query": text}):
        assert len(describe("mcp__a__b", arguments, root="/r").detail) <= 48
    assert len(describe("mcp__a__b", output=text).summary) <= 80
    assert len(strip_fence(text)) <= len(text)
    assert says_it_writes(f"delete-{text}")
