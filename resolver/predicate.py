"""Finding the verb of a name."""

from resolver.verbs import VERBS, Verb
from resolver.words import split


def find_predicate(words: list[str]) -> tuple[Verb, list[str]] | None:
    for at, word in enumerate(words):
        if word in VERBS:
            rest = words[:at] + words[at + 1 :]
            return (VERBS[word], rest) if VERBS[word].writes or not says_it_writes("_".join(rest)) else None
    return None


def says_it_writes(name: str) -> bool:
    return any(word in VERBS and VERBS[word].writes for word in split(name))
