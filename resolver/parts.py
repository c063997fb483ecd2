"""A clause's object, as a row of parts that each begin with a preposition, less what is only filler."""

from resolver.clauses import Clause
from resolver.english import table
from resolver.english.function_words import (
    ADJECTIVES,
    DEFINITE,
    DETERMINERS,
    DIRECTIONS,
    PREPOSITIONS,
    STATES,
    SUBORDINATORS,
)
from resolver.english.noun_kinds import CONTAINERS, GROUPS
from resolver.english.nouns import is_counted, is_plural, plural_of, singular_of
from resolver.english.verb_table import TAKES
from resolver.english.verbs import VERBS

Part = tuple[str, list[str]]
"""A preposition, or "" for the direct object, and the words after it."""

_LINKS = PREPOSITIONS | SUBORDINATORS
_MODIFIERS = ADJECTIVES | DEFINITE | DETERMINERS
_WAYS_TO_CALL = table(
    """
    criteria filter filtering filters option optional options pagination paging parameter parameters params sorting
    """
)
_TRAILING_NOISE = table("api async tool v v1 v2 v3 v4 beta deprecated 1 2 3")
# What is done to a browser, rather than in it.
_DONE_TO_A_PLACE = table("close create delete install kill launch open quit reset resize restart start stop")
_FINITE = table("are can exist exists has have is was")
_MANY = table("discover enumerate list search")


def parts_of(clause: Clause) -> list[Part]:
    words, verb = clause.after, clause.verb.word
    while words and words[-1] in _TRAILING_NOISE and len(words) > 1 and _is_noise(words):
        words = words[:-1]
    if words == ["me"]:
        words = ["current", "user"]
    parts = [("", words)] if _LINKS.isdisjoint(words) else _split(words)
    if clause.before:
        parts = _with_the_front(clause, parts)
    direct = parts[0][1]
    if not direct:
        return parts
    if verb in ("check", "verify", "test", "determine") and not _FINITE.isdisjoint(direct[1:]):
        return [("", []), ("if", [word for link, each in parts for word in (link, *each) if word])]
    if verb == "mark" and len(parts) == 1 and (direct[-1] in STATES or direct[-1].endswith("ed")):
        return [("", direct[:-1]), ("as", direct[-1:])]
    if verb in TAKES and direct[0] not in DIRECTIONS and all(link != TAKES[verb] for link, _ in parts):
        return [("", []), (TAKES[verb], direct), *parts[1:]]
    if verb == "search" and is_counted(direct[-1]) and direct[-1] not in CONTAINERS and not _has(parts, "for"):
        return [("", []), ("for", direct), *parts[1:]]
    return parts


def _has(parts: list[Part], link: str) -> bool:
    return any(part[0] == link for part in parts)


def _is_noise(words: list[str]) -> bool:
    """Whether the last word only says how the tool is offered. In `call_a_tool` it is the object."""
    return words[-2] not in _MODIFIERS and words[-2] not in _LINKS and (words[-1] != "tool" or len(words) > 2)


def _split(words: list[str]) -> list[Part]:
    parts: list[Part] = [("", [])]
    for at, word in enumerate(words):
        link, current = parts[-1]
        if word in _LINKS and link not in SUBORDINATORS and at < len(words) - 1:
            if link and not current:
                parts[-1] = (f"{link} {word}", current)
            elif current[-1:] == ["based"] or (word == "to" and current[-1:] == ["up"]):
                parts.append((f"{current.pop()} {word}", []))
            else:
                parts.append((word, []))
        elif word not in _LINKS or link in SUBORDINATORS or word in DIRECTIONS or word == "in":
            current.append(word)
    return [part for part in parts if not _is_filler(*part)]


def _is_filler(link: str, words: list[str]) -> bool:
    if link == "by":
        return len(words) > 1 and words[0] == "id" and words[1] not in ("or", "and")
    is_way = link in ("with", "using") and not _WAYS_TO_CALL.isdisjoint(words)
    return is_way and not any(word in VERBS and VERBS[word].writes for word in words)


def _with_the_front(clause: Clause, parts: list[Part]) -> list[Part]:
    """Put the words that came before the verb into its object: `playlist_add_item` adds a playlist item."""
    front, direct, verb = clause.before, parts[0][1], clause.verb.word
    if front[0] == "browser" and (len(front) > 1 or direct or verb not in _DONE_TO_A_PLACE):
        return [("", _joined(front[1:], direct, verb)), *parts[1:], ("in", ["browser"])]
    if direct and front[0] not in GROUPS and _is_a_product(front[0]) and front[0] not in direct:
        front = [front[0].upper() if len(front[0]) <= 3 else front[0].capitalize(), *front[1:]]
    return [("", _joined(front, direct, verb)), *parts[1:]]


def _is_a_product(word: str) -> bool:
    return word.isalnum() and not (is_plural(word) or word in _MODIFIERS or word in VERBS or word.endswith("ing"))


def _joined(front: list[str], direct: list[str], verb: str) -> list[str]:
    lead = 0
    while lead < len(direct) and direct[lead] in _MODIFIERS:
        lead += 1
    nouns = direct[lead:]
    if not front:
        return direct
    if nouns and nouns[0] not in DIRECTIONS:
        said = {singular_of(noun) for noun in nouns}
        return [*direct[:lead], *(word for word in map(singular_of, front) if word not in said), *nouns]
    *kinds, head = front
    if verb in _MANY and is_counted(head) and (verb != "search" or head not in CONTAINERS):
        head = plural_of(head)
    return [*direct[:lead], *map(singular_of, kinds), head, *nouns]
