"""What a name says: one or more clauses, each of verbs and the words that they act on."""

import re
from dataclasses import dataclass

from resolver.english import table
from resolver.english.function_words import ADVERBS, CONJUNCTIONS, DETERMINERS, IN_BULK, NEGATIONS, NOISE
from resolver.english.noun_kinds import ABOUT_A_DEED, RECORDS_OF_A_DEED
from resolver.english.verb_table import Use
from resolver.english.verbs import THIRD_PERSON, VERBS, Verb
from resolver.predicate import BOUNDARIES, find_verb

MOST_CLAUSES = 3
_VERSION = re.compile(r"v?\d+|v\d+(?:alpha|beta)\d*")
# Pairs that names write with no conjunction: `create_update_contact`.
_PAIRS = {
    tuple(pair.split("/")): conjunction
    for conjunction, pairs in {
        "or": """
            add/remove add/update add/edit create/update create/edit update/create insert/update enable/disable
            start/stop get/set get/create show/hide approve/reject accept/reject accept/decline pause/resume
            activate/deactivate open/close read/write import/export
        """,
        "and": "find/replace search/replace copy/paste cut/paste drag/drop",
    }.items()
    for pair in pairs.split()
}
# After these, a deed is only spoken of: `check_if_user_can_delete`.
_ASKING = table("can if whether")
_NOT_DONE = NEGATIONS | table("can cannot should is has was will")


@dataclass(slots=True)
class Clause:
    conjunction: str
    """What joins this clause to the one before."""
    verb: Verb
    before: list[str]
    after: list[str]
    adverb: str = ""
    in_bulk: bool = False


def parse(words: list[str]) -> list[Clause]:
    """The clauses of a name. There are none if it has no verb, or could be read in more ways than one."""
    if not words:
        return []
    found = _paired(words) or find_verb(words)
    if not found:
        return [Clause("", VERBS["take"], [], words)] if words[-1] == "screenshot" and len(words) < 3 else []
    at, verb = found
    clause = Clause("", verb, [], words[at + 1 :])
    if at and not _read_the_front(clause, words[:at]):
        return []
    clauses = [clause]
    if clause.after and (conjunction := _conjunction_between(verb.word, clause.after[0])):
        clause.after.insert(0, conjunction)
    if not CONJUNCTIONS.isdisjoint(clause.after) and not _split_at_conjunctions(clauses):
        return []
    if any(each.verb.writes for each in clauses) or not any(_hides_a_write(each.after) for each in clauses):
        return clauses
    return []


def _conjunction_between(verb: str, following: str) -> str:
    return "or" if following == f"un{verb}" else _PAIRS.get((verb, following), "")


def _paired(words: list[str]) -> tuple[int, Verb] | None:
    if len(words) > 1 and words[0] in VERBS and _conjunction_between(words[0], words[1]):
        return 0, VERBS[words[0]]
    return None


def _read_the_front(clause: Clause, words: list[str]) -> bool:
    """Sort the words before the verb into adverbs, noise and the object. False if they undo the verb."""
    if words[-1] == "soft" and clause.verb.word == "delete":
        clause.verb = clause.verb._replace(running="soft-deleting", done="soft-deleted")
        words = words[:-1]
    elif words[-1] in ("post", "put", "patch", "get", "delete", clause.verb.word) and clause.after[:1]:
        words = words[:-1]
    elif words[-1] == "post" and clause.verb.word in ("search", "query"):
        words = words[:-1]
    for at, word in enumerate(words):
        if word in _NOT_DONE:
            return False
        if word in IN_BULK and at == len(words) - 1:
            clause.in_bulk = True
        elif word in ADVERBS and at == len(words) - 1:
            clause.adverb = ADVERBS[word]
        elif word in ("tool", "tools") and at == len(words) - 1 and not clause.after:
            clause.before.append(word)
        elif word == "api" and words[at + 1 : at + 2] in (["key"], ["keys"], ["token"], ["tokens"]):
            clause.before.append(word)
        elif word not in NOISE and not (word[-1].isdigit() and _VERSION.fullmatch(word)):
            clause.before.append(word)
    return True


def _split_at_conjunctions(clauses: list[Clause]) -> bool:
    """Start a new clause at each "and" or "or" that a verb follows. False where that can't be told."""
    words, at = clauses[0].after, 0
    clauses[0].after = []
    while at < len(words):
        word, last = words[at], clauses[-1]
        at += 1
        if word not in CONJUNCTIONS or at == len(words):
            last.after.append(word)
            continue
        while at < len(words) - 1 and words[at] in (*CONJUNCTIONS, "optionally", "also"):
            word = "or" if words[at] == "or" else word
            at += 1
        adverb = ADVERBS.get(words[at], "") if at < len(words) - 1 and words[at + 1] in VERBS else ""
        verb = VERBS.get(words[at + bool(adverb)])
        if not verb and (verb := THIRD_PERSON.get(words[at])) and verb.use > Use.VERB and last.after:
            verb = None
        rest = words[at + 1 + bool(adverb) :]
        if verb and (not last.after or _starts_a_clause(verb, rest)):
            clauses.append(Clause("and" if word == "then" else word, verb, [], [], adverb))
            at += 1 + bool(adverb)
        elif not last.after or (verb and verb.writes and not last.verb.writes and _could_be_a_verb(verb, rest)):
            return False
        else:
            last.after.append(word)
    return len(clauses) <= MOST_CLAUSES


def _starts_a_clause(verb: Verb, rest: list[str]) -> bool:
    if verb.use <= Use.MOSTLY_VERB or (rest and (rest[0] in DETERMINERS or rest[0] in ("it", "them"))):
        return True
    return verb.use is Use.EITHER and bool(rest) and _head(rest) not in ABOUT_A_DEED


def _could_be_a_verb(verb: Verb, rest: list[str]) -> bool:
    return verb.use < Use.NOUN and _head(rest) not in ABOUT_A_DEED


def _head(words: list[str]) -> str:
    """The last word before any preposition."""
    head = ""
    for word in words:
        if word in BOUNDARIES:
            break
        head = word
    return head


def _hides_a_write(words: list[str]) -> bool:
    """Whether the object of a read holds a deed that is more than a part of it: `find_files_to_delete`."""
    for at, word in enumerate(words):
        if word in _ASKING:
            return False
        verb = VERBS.get(word)
        if not (verb and verb.writes and verb.use <= Use.MOSTLY_VERB):
            continue
        head = _head(words[at + 1 :])
        if verb.use is Use.VERB and head not in RECORDS_OF_A_DEED:
            return True
        if at and words[at - 1] in ("to", "with") and head not in ABOUT_A_DEED:
            return True
    return False
