"""Splitting a name into words, and the deeds that it holds without a verb: `autodelete`, `read_before_deleting`."""

import re

from resolver.english.compounds import ALSO_DEEDS, COMPOUNDS
from resolver.english.noun_kinds import GROUPS
from resolver.english.nouns import plural_of, singular_of
from resolver.english.verbs import VERBS

_LOWER = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
# `IDs` is one word, `URLFor` two, and `neo4j` one.
_CAMEL = re.compile(r"[A-Z]{2,}+s(?![a-z])|[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[^\W_A-Z]+(?:'[a-z]+)?")
_ACRONYM = re.compile(r"[A-Z]{2,5}s?")
_COMMONEST = ("add", "create", "delete", "edit", "get", "list", "read", "remove", "send", "set", "update", "write")
# Names in one case with no separator: `createorupdate`, `listfiles`.
_RUN_TOGETHER = {
    "".join(parts): parts
    for verb in _COMMONEST
    for parts in (
        *((verb, conjunction, other) for conjunction in ("and", "or") for other in _COMMONEST),
        *((verb, noun) for each in GROUPS for noun in (each, plural_of(each))),
    )
} | {
    # Gateways that make names from titles lose the space after a capital: "Read a Page", "URL for".
    "".join(parts): parts
    for parts in (
        *(("a", noun) for noun in GROUPS if len(noun) > 3),
        *((acronym, link) for acronym in ("api", "html", "jwt", "url") for link in ("by", "for", "via", "with")),
        *((kind, plural_of(noun)) for kind in ("custom", "saved", "scheduled") for noun in GROUPS),
        *((acronym, noun) for acronym in ("api", "csv", "json", "xml") for noun in ("file", "key", "request")),
        *(("custom", "field"), ("dry", "run"), ("local", "storage"), ("session", "storage")),
    )
}
_SECOND_WORDS = frozenset(ending[0] for endings in COMPOUNDS.values() for ending in endings)
_DIGITS_AS_LETTERS = bytes.maketrans(b"013457", b"oleast")
_GRAVE = re.compile(
    rb"delet(?!ed|ion|able)|remov(?!ed|a|er)|destr(?:oy(?!ed)|uctive)|purg(?!ed)|eras(?<!\weras)(?:e(?!d)|ing)"
    rb"|wip(?<!swip)(?:e(?!d)|ing)|drop(?:all|db|database|table)|rmrf|side ?effect"
)
_LONGEST_PIECE = 4


def split(name: str) -> list[str]:
    """The words of a snake, kebab, camel, dotted or spaced name, in lower case, with compounds joined."""
    if name.islower() or name.isupper():
        spaced = name.lower().replace("_", " ")
        words = spaced.split() if spaced.replace(" ", "").isalnum() else _LOWER.findall(spaced)
    else:
        words = [word.lower() for word in _CAMEL.findall(name)]
    if not _RUN_TOGETHER.keys().isdisjoint(words):
        words = [part for word in words for part in _RUN_TOGETHER.get(word, (word,))]
    return (
        words if _SECOND_WORDS.isdisjoint(words[1:]) or COMPOUNDS.keys().isdisjoint(words) else _join_compounds(words)
    )


def capitals_in(name: str) -> dict[str, str]:
    """The acronyms that a name in mixed case spells out for us: `sampleLLM`."""
    if name.islower() or name.isupper():
        return {}
    capitals = {word.lower(): word for word in _CAMEL.findall(name) if _ACRONYM.fullmatch(word)}
    return {lower: word for lower, word in capitals.items() if singular_of(lower) not in GROUPS}


def _join_compounds(words: list[str]) -> list[str]:
    joined: list[str] = []
    at = 0
    while at < len(words):
        word = words[at]
        at += 1
        if at < len(words) and (endings := COMPOUNDS.get(word)) and words[at] in _SECOND_WORDS:
            for length in (2, 1):
                ending = tuple(words[at : at + length])
                if ending in endings and (joined or endings[ending].removesuffix("s") not in ALSO_DEEDS):
                    word, at = endings[ending], at + len(ending)
                    break
        joined.append(word)
    return joined


def is_disguised(words: list[str]) -> bool:
    """Whether a deed that can't be undone is run into another word, inflected, cut up or spelled with digits."""
    # Short pieces may be one word, cut up. Joining long ones would find "remove" in "store movement".
    text = "".join([word if len(word) <= _LONGEST_PIECE else f" {word} " for word in words if word not in VERBS])
    return bool(_GRAVE.search(text.encode(errors="ignore").translate(_DIGITS_AS_LETTERS)))
