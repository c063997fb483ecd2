"""A clause's object as a row of parts, less what is only filler."""

from resolver.english import table
from resolver.english.function_words import DIRECTIONS, LINKS, SUBORDINATORS
from resolver.english.nouns import is_plural, plural_of, singular_of
from resolver.reading.clauses import Clause
from resolver.writing.noise import tells_of_a_deed, without_noise

Part = tuple[str, list[str]]
"""A preposition, or "" for the direct object, and the words after it. The direct object is first, even if empty."""

_WAYS_TO_CALL = table(
    "criteria filter filtering filters option optional options pagination paging parameter parameters params sorting"
)
_SAYS_NOTHING = {("via", word) for word in ("api", "patch", "post", "put")}
_IN_BULK = ("bulk", "batch")


def parts_of(clause: Clause) -> list[Part]:
    words = without_noise(clause)
    if len(words) > 1 and words[-1] in _IN_BULK and (is_plural(words[-2]) or words[-2] == "in"):
        words, clause.in_bulk = words[: -2 if words[-2] == "in" else -1], True
    return [("", words)] if LINKS.isdisjoint(words) else _without_filler(_split(words))


def _split(words: list[str]) -> list[Part]:
    parts: list[Part] = [("", [])]
    for at, word in enumerate(words):
        link, current = parts[-1]
        if word not in LINKS or link in SUBORDINATORS:
            current.append(word)
        elif at == len(words) - 1:
            current += [word] * (word in DIRECTIONS)
        elif link and not current:
            parts[-1] = (f"{link} {word}", current)
        elif current[-1:] == ["based"] or (word == "to" and current[-1:] == ["up"]):
            parts.append((f"{current.pop()} {word}", []))
        else:
            parts.append((word, []))
    return parts


def _without_filler(parts: list[Part]) -> list[Part]:
    kept, is_after_an_id = parts[:1], False
    for link, words in parts[1:]:
        if not words or (link, *words) in _SAYS_NOTHING:
            continue
        if (
            link == "by"
            and words[0] == "id"
            and words[1:]
            and words[1] not in ("or", "and")
            and not tells_of_a_deed(words)
        ):
            # `delete_boards_by_id_board` deletes one board.
            direct, is_after_an_id = kept[0][1], True
            many = direct[0] if len(direct) == 1 else plural_of(words[-1])
            kept[0] = ("", [singular_of(word) if word == many else word for word in direct])
        elif link == "by" and words in (["field"], ["filter"]) and is_after_an_id:
            continue  # the last part of a route: `/boards/{id}/{field}`
        elif link not in ("with", "using") or _WAYS_TO_CALL.isdisjoint(words) or tells_of_a_deed(words):
            kept.append((link, words))
    return kept
