"""A clause's object as a row of parts, less what is only filler."""

from resolver.english import table
from resolver.english.function_words import DIRECTIONS, LINKS, MODIFIERS, SUBORDINATORS
from resolver.english.nouns import is_plural, plural_of, singular_of
from resolver.english.verb_table import Use
from resolver.english.verbs import VERBS
from resolver.reading.clauses import Clause

Part = tuple[str, list[str]]
"""A preposition, or "" for the direct object, and the words after it. The direct object is first, even if empty."""

_WAYS_TO_CALL = table(
    "criteria filter filtering filters option optional options pagination paging parameter parameters params sorting"
)
# At the end of a name, these say how the tool is offered.
_TRAILING_NOISE = table("2 3 api async beta deprecated legacy lite put tool v v1 v2 v3 v4 xy")
_IN_BULK = ("bulk", "batch")


def parts_of(clause: Clause) -> list[Part]:
    words = clause.after
    if words and words[-1] in _TRAILING_NOISE:
        words = [] if _is_all_noise(clause) else _without_noise(words)
    if "s" in words:
        words = _with_plurals(words)
    if len(words) > 1 and words[-1] in _IN_BULK and (is_plural(words[-2]) or words[-2] == "in"):
        words, clause.in_bulk = words[: -2 if words[-2] == "in" else -1], True
    return [("", words)] if LINKS.isdisjoint(words) else _without_filler(_split(words))


def _is_all_noise(clause: Clause) -> bool:
    """`crawl_api` crawls no API, but `create_api` creates one."""
    is_offered = clause.after == ["api"] and clause.verb.word in ("crawl", "scrape", "search")
    return is_offered or (bool(clause.before) and _TRAILING_NOISE.issuperset(clause.after))


def _without_noise(words: list[str]) -> list[str]:
    while len(words) > 1 and words[-1] in _TRAILING_NOISE and words[-2] not in MODIFIERS and words[-2] not in LINKS:
        # A service tool is a tool, but `list_tags_tool` lists tags.
        if words[-1] == "tool" and len(words) == 2 and not is_plural(words[0]):
            break
        words = words[:-1]
    return words


def _with_plurals(words: list[str]) -> list[str]:
    """Gateways write both "repo's" and "repos" as `REPO_S`. Only before a noun is it the first."""
    joined: list[str] = []
    for word, following in zip(words, [*words[1:], "of"], strict=True):
        if word == "s" and joined and (following in LINKS or following in ("starred", "accessible")):
            joined[-1] += "s"
        elif word != "s" or joined:
            joined.append(word)
    return joined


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
    kept = parts[:1]
    for link, words in parts[1:]:
        if not words:
            continue
        if link == "by" and words[0] == "id" and words[1:] and words[1] not in ("or", "and") and not has_a_verb(words):
            # `delete_boards_by_id_board` deletes one board.
            direct = kept[0][1]
            many = direct[0] if len(direct) == 1 else plural_of(words[-1])
            kept[0] = ("", [singular_of(word) if word == many else word for word in direct])
        elif link not in ("with", "using") or _WAYS_TO_CALL.isdisjoint(words) or has_a_verb(words):
            kept.append((link, words))
    return kept


def has_a_verb(words: list[str]) -> bool:
    return any(word in VERBS and VERBS[word].use <= Use.MOSTLY_VERB for word in words)
