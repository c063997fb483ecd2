"""Splitting a name into words."""

import re

from resolver.english.compounds import COMPOUNDS

_LOWER = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
# `IDs` is one word, `URLFor` two, and `neo4j` one.
_CAMEL = re.compile(r"[A-Z]{2,}+s(?![a-z])|[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[^\W_A-Z]+(?:'[a-z]+)?")
_ACRONYM = re.compile(r"[A-Z]{2,5}s?")


def split(name: str) -> list[str]:
    """The words of a snake, kebab, camel, dotted or spaced name, in lower case, with compounds joined."""
    if name.islower() or name.isupper():
        words = _LOWER.findall(name.lower())
    else:
        words = [word.lower() for word in _CAMEL.findall(name)]
    return words if COMPOUNDS.keys().isdisjoint(words[:-1]) else _join_compounds(words)


def capitals_in(name: str) -> dict[str, str]:
    """The acronyms that a name in mixed case spells out for us: `sampleLLM`."""
    if name.islower() or name.isupper():
        return {}
    return {word.lower(): word for word in _CAMEL.findall(name) if _ACRONYM.fullmatch(word)}


def _join_compounds(words: list[str]) -> list[str]:
    joined, at = [], 0
    while at < len(words):
        word = words[at]
        at += 1
        if endings := COMPOUNDS.get(word):
            for length in (2, 1):
                ending = tuple(words[at : at + length])
                if ending in endings:
                    word, at = endings[ending], at + len(ending)
                    break
        joined.append(word)
    return joined
