"""The small words that names leave out: "Marked ... as read", "Searched for ...", "Checked if ... is ..."."""

from resolver.english import table
from resolver.english.function_words import ADJECTIVES, DETERMINERS, DIRECTIONS, FINITE, MODIFIERS, STATES
from resolver.english.noun_kinds import CONTAINERS
from resolver.english.nouns import is_counted, is_participle, is_plural, plural_of
from resolver.english.verb_table import TAKES
from resolver.english.verbs import VERBS
from resolver.reading.clauses import Clause
from resolver.writing.parts import Part

_ASKS = {"check": "if", "determine": "if", "test": "if", "verify": "that"}
_QUANTITIES = table("all many multiple several")
# After these an adjective is the outcome: `make_repo_public`.
_BRING_ABOUT = table("make set turn")


def in_english(clause: Clause, parts: list[Part]) -> list[Part]:
    direct, verb = parts[0][1], clause.verb.word
    if not direct:
        return parts
    last, others = direct[-1], parts[1:]
    if verb in ("read", "write") and direct in (["query"], ["cypher"]):
        clause.verb = clause.verb._replace(word="run", running="running", done="ran")
        return [("", [verb, "query"]), *others]
    if verb == "put" and all(link in ("by", "for", "of") for link, _ in others) and last not in DIRECTIONS:
        clause.verb = VERBS["save"]  # With nowhere to put it, this is HTTP's PUT.
    if verb in _ASKS and len(direct) > 1:
        if not FINITE.isdisjoint(direct[1:]):
            return [("", []), (_ASKS[verb], [word for link, words in parts for word in (link, *words) if word])]
        if _is_a_state(last):
            return [("", []), (_ASKS[verb], [*direct[:-1], "are" if is_plural(direct[-2]) else "is", last]), *others]
    if verb in TAKES:
        if direct[0] not in DIRECTIONS and all(link != TAKES[verb] for link, _ in others):
            return [("", []), (TAKES[verb], direct), *others]
    elif verb == "mark" and not others and _is_a_state(last):
        return [("", direct[:-1]), ("as", [last])]
    elif verb in _BRING_ABOUT:
        return parts
    elif last in ADJECTIVES or last in _QUANTITIES or is_participle(last):
        return [("", _with_a_noun_last(direct, is_end=others in ([], [("in", ["browser"])]))), *others]
    elif clause.in_bulk and direct[0] not in DETERMINERS and is_counted(last):
        return [("", [*direct[:-1], plural_of(last)]), *others]
    elif verb == "search" and clause.after and is_counted(last) and last not in CONTAINERS:
        return parts if any(link == "for" for link, _ in others) else [("", []), ("for", direct), *others]
    return parts


def _is_a_state(word: str) -> bool:
    return word in STATES or is_participle(word)


def _with_a_noun_last(words: list[str], *, is_end: bool) -> list[str]:
    """`docs full` is "full docs", and `unread` alone is "unread items"."""
    if all(word in MODIFIERS or word.endswith("ly") or is_participle(word) for word in words):
        return words if words[0] in ("a", "an") else [*words, "items"]
    if is_end and words[-1] in ADJECTIVES:
        at = int(words[0] in DETERMINERS)
        return [*words[:at], words[-1], *words[at:-1]]
    return words
