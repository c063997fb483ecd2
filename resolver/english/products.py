"""Telling the name of a product from an ordinary word, with no list of products."""

from resolver.english import table
from resolver.english.acronyms import shown
from resolver.english.function_words import MODIFIERS
from resolver.english.noun_kinds import GROUPS, as_a_modifier
from resolver.english.nouns import MASS, is_plural
from resolver.english.verbs import VERBS

_NOT_PRODUCTS = MASS | table("deep fast fuzzy hybrid keyword nearby quick regex simple typeahead you")
_ENGLISH_ENDINGS = ("al", "ed", "ic", "ing", "ion", "ity", "ive", "ment")


def is_a_product(word: str) -> bool:
    """`jira` in `jira_get_issue`."""
    if word in GROUPS or word in _NOT_PRODUCTS or word in MODIFIERS or word in VERBS:
        return False
    return (
        word.isalnum()
        and not word.endswith(_ENGLISH_ENDINGS)
        and not (is_plural(word) and (len(word) > 4 or as_a_modifier(word) != word))
    )


def as_a_name(word: str) -> str:
    if shown(word) != word:
        return shown(word)
    return word.upper() if len(word) <= 3 else word.capitalize()
