"""One noun phrase, with its article and, where asked, the app."""

from resolver.english.acronyms import shown
from resolver.english.function_words import ADJECTIVES, DEFINITE, DETERMINERS, DIRECTIONS, NUMBERS, STATES
from resolver.english.nouns import UNIQUE, article_for, is_counted, is_plural

_LEADING = ADJECTIVES | DEFINITE | NUMBERS
_SAID_TO_THE_READER = {"my": "your", "our": "your"}
PRONOUNS = frozenset({"it", "them", "me", "you", "self", "all", "everything", "everyone", "anything", "this"})


def noun_phrase(words: list[str], app: str = "", *, bare: bool = False) -> str:
    """ "a new Slack channel" from `new channel`. A `bare` phrase gains no article."""
    start = 0
    while start < len(words) - 1 and words[start] in DETERMINERS:
        start += 1
    nouns = start
    while nouns < len(words) - 1 and words[nouns] in _LEADING:
        nouns += 1
    text = [shown(word) for word in words[start:]]
    if app:
        text.insert(nouns - start, app)
    body = " ".join(text).replace(" s ", "'s ")
    if start and words[start - 1] not in ("a", "an"):
        return " ".join([*(_SAID_TO_THE_READER.get(word, word) for word in words[:start]), body])
    head = _head(words)
    if start:
        return body if is_plural(head) else f"{article_for(body)} {body}"
    if bare or head in PRONOUNS or words[0] in NUMBERS or words[0].isdigit():
        return body
    if words[0] in DEFINITE or head in UNIQUE:
        return f"the {body}"
    return f"{article_for(body)} {body}" if is_counted(head) else body


def _head(words: list[str]) -> str:
    """The noun that the article must agree with."""
    head = words[-1]
    for at in range(1, len(words)):
        word = words[at]
        if word in ("s", "and", "or"):
            return words[at - 1].rpartition(" ")[2]
        if word.endswith("'s"):
            return word[:-2]
    if len(words) > 1 and (head in STATES or head in DIRECTIONS or head.isdigit() or _is_participle(head)):
        head = words[-2]
    return head.rpartition(" ")[2]


def _is_participle(word: str) -> bool:
    return word.endswith("ed") and not word.endswith(("eed", "bed"))
