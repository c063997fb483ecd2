import re

from hypothesis import given, settings
from hypothesis import strategies as st

from playground.features.apps.domain.listings import model_names

LEGAL = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
SLUGS = st.sampled_from(["a", "a_b", "1password", "x" * 40])
NAMES = st.text(min_size=1, max_size=90) | st.builds(str.__mul__, st.sampled_from("n7."), st.integers(1, 70))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sets(st.tuples(SLUGS, NAMES), max_size=12))
def test_any_names_become_legal_and_distinct(tools):
    names = model_names(tools)

    assert len(set(names.values())) == len(tools)
    assert all(LEGAL.fullmatch(name) for name in names.values())


def test_a_tools_own_name_is_kept_whenever_it_fits():
    tools = [(slug, "n" * length) for slug in ("git", "composio") for length in range(1, 63)] + [("git", "n" * 64)]

    assert all(name in alias for (_, name), alias in model_names(tools).items())


def test_a_name_does_not_depend_on_its_neighbours_or_shadow_a_built_in():
    alone = model_names([("a", "x.y")])
    together = model_names([("a", "x/y"), ("a", "x.y"), ("a", "x_y"), ("a", "bash")])

    assert together["a", "x.y"] == alone["a", "x.y"]
    assert (together["a", "x_y"], together["a", "bash"]) == ("a__x_y", "a__bash")
