"""Telling a second verb from a second noun: `get_and_delete_user`, `list_tags_and_labels`."""

from typing import NamedTuple

from resolver.english.function_words import ADVERBS, BOUNDARIES, CONJUNCTIONS, DETERMINERS
from resolver.english.noun_kinds import ABOUT_A_DEED
from resolver.english.verb_table import Use
from resolver.english.verbs import THIRD_PERSON, VERBS, Verb

_SKIPPED = CONJUNCTIONS | {"optionally", "also"}


class Joined(NamedTuple):
    conjunction: str
    adverb: str
    verb: Verb
    words: list[str]


def split_at_conjunctions(verb: Verb, words: list[str]) -> list[Joined]:
    """The verb with its own words, then each further verb with its. Empty where that can't be told."""
    clauses, at = [Joined("", "", verb, [])], 0
    while at < len(words):
        word, last = words[at], clauses[-1]
        at += 1
        if word not in CONJUNCTIONS:
            last.words.append(word)
            continue
        is_next_step = "then" in words[at - 1 : at + 1]
        while at < len(words) and words[at] in _SKIPPED:
            word = "or" if words[at] == "or" else word
            at += 1
        if at == len(words):
            break
        adverb = ADVERBS.get(words[at], "") if at + 1 < len(words) and words[at + 1] in VERBS else ""
        start = at + bool(adverb)
        following, rest = _verb_of(words[start], last), words[start + 1 :]
        if not following if is_next_step else _is_unclear(last, following, rest):
            return []
        if following and (is_next_step or not last.words or _starts_a_clause(following, rest)):
            clauses.append(Joined("or" if word == "or" else "and", adverb, following, []))
            at = start + 1
        else:
            last.words.append(word)
    return clauses


def _verb_of(word: str, last: Joined) -> Verb | None:
    if verb := VERBS.get(word):
        # `by_id_and_type`
        return None if verb.use > Use.EITHER and "by" in last.words else verb
    verb = THIRD_PERSON.get(word)
    return verb if verb and (verb.use is Use.VERB or not last.words) else None


def _starts_a_clause(verb: Verb, rest: list[str]) -> bool:
    if verb.use <= Use.MOSTLY_VERB or (rest and (rest[0] in DETERMINERS or rest[0] in ("it", "them"))):
        return True
    return verb.use is Use.EITHER and bool(rest) and head_of(rest) not in ABOUT_A_DEED


def _is_unclear(last: Joined, following: Verb | None, rest: list[str]) -> bool:
    if not following:
        # It stands where a verb must, but it is none that we know.
        return not last.words or rest[:1] in (["it"], ["them"])
    if not last.words or last.verb.writes or not following.writes:
        return False
    # After a read, a write must be neither invented ("and delete options") nor missed ("and comment").
    if _starts_a_clause(following, rest):
        return head_of(rest) in ("options", "permissions")
    return following.use < Use.NOUN and head_of(rest) not in ABOUT_A_DEED


def head_of(words: list[str]) -> str:
    """The last word before any preposition."""
    head = ""
    for word in words:
        if word in BOUNDARIES:
            break
        head = word
    return head
