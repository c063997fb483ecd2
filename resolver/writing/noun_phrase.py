"""One part of an object as text, with its article and, where asked, the app."""

from resolver.english.acronyms import shown
from resolver.english.function_words import (
    ADJECTIVES,
    ADVERBS,
    BARE_PREPOSITIONS,
    CONJUNCTIONS,
    DEFINITE,
    DETERMINERS,
    DIRECTIONS,
    FINITE,
    NO_NOUN,
    NUMBERS,
    STATES,
    SUBORDINATORS,
)
from resolver.english.noun_kinds import FACTS, GROUPS, as_a_modifier
from resolver.english.nouns import UNIQUE, article_for, is_counted, is_participle, is_plural, singular_of
from resolver.english.verb_table import Use
from resolver.english.verbs import VERBS

_LEADING = ADJECTIVES | DEFINITE | NUMBERS | {"todays"}
_TRAILING = STATES | DIRECTIONS | frozenset(ADVERBS) | {"not"}
_AFTER_THE_HEAD = _TRAILING | {"accessible", "assignable", "eligible", "exempt"}
_ENDS_THE_FIRST_NOUN = frozenset({"s", "and", "or"})
_NOT_OWNED = NO_NOUN | CONJUNCTIONS | _TRAILING | {"s", "bulk", "batch", "only"}
_PARTICLES = DIRECTIONS - {"left", "right", "forward"}
_SAID_TO_THE_READER = {"my": "your", "our": "your"}


def is_a_deed(link: str, words: list[str]) -> bool:
    """ "to delete a podcast", not "to a page"."""
    return link == "to" and words[0] in VERBS and VERBS[words[0]].use <= Use.MOSTLY_VERB


def opens_a_clause(link: str) -> bool:
    return link.rpartition(" ")[2] in SUBORDINATORS


def text_of(link: str, words: list[str], app: str = "") -> str:
    if not link and words[0] not in _PARTICLES:
        return _noun_phrase(words, app, is_bare=NO_NOUN.issuperset(words))
    if opens_a_clause(link):
        return _clause(link, words)
    if not link or is_a_deed(link, words):
        return f"{words[0]} {_noun_phrase(words[1:], app)}" if len(words) > 1 else words[0]
    is_a_state = link == "to" and (words[-1] == "status" or all(map(is_participle, words)))
    is_bare = is_a_state or link in BARE_PREPOSITIONS or NO_NOUN.issuperset(words)
    return _noun_phrase(words, app, is_bare=is_bare)


def _clause(link: str, words: list[str]) -> str:
    """A clause stays as it is, but for an article before its subject: "if a user is blocked"."""
    first = words[0]
    pairs = zip(words, [*words[1:], ""], strict=True)
    text = " ".join(article_for(shown(then)) if word in ("a", "an") and then else shown(word) for word, then in pairs)
    has_subject = link in ("if", "whether") or (link == "that" and "is" in words)
    is_noun = first in GROUPS or not (first in NO_NOUN or first in VERBS or is_participle(first) or first == "not")
    is_one = is_counted(first) and not any(is_plural(word) and word not in FINITE for word in words[1:2])
    return f"{article_for(text)} {text}" if has_subject and is_noun and is_one else text


def _noun_phrase(words: list[str], app: str, *, is_bare: bool = False) -> str:
    last = len(words) - 1
    start = 0
    while start < last and words[start] in DETERMINERS:
        start += 1
    nouns = start
    while nouns < last and _is_leading(words, nouns):
        nouns += 1
    text = [*map(shown, (_owners_singular(words) if last > start else words)[start:])]
    if app:
        text.insert(nouns - start, app)
    body = " ".join(text)
    if "s" in words:
        body = body.replace(" s ", "'s ")
    if start and words[start - 1] not in ("a", "an"):
        return " ".join([*(_SAID_TO_THE_READER.get(word, word) for word in words[:start]), body])
    head = _head(words) if last else words[0]
    if start:
        return body if is_plural(head) else f"{article_for(body)} {body}"
    if is_bare or (words[0].istitle() and words[1:2] in ([], ["s"])) or words[0] in NUMBERS or words[0].isdigit():
        return body
    if words[0] in DEFINITE or head in UNIQUE:
        return f"the {body}"
    return f"{article_for(body)} {body}" if is_counted(head) else body


def _is_leading(words: list[str], at: int) -> bool:
    """Whether a word stands before the app: "allowed Box folders", "public and private Slack channels"."""
    word = words[at]
    if word in ("and", "or"):
        return at > 0 and at + 2 < len(words) and _is_leading(words, at + 1)
    return word in _LEADING or (len(word) > 4 and is_participle(word) and words[at + 1] not in DIRECTIONS)


def _owners_singular(words: list[str]) -> list[str]:
    """`members notifications` is "member notifications". `files older than` is left alone."""
    for at in range(len(words) - 1):
        if is_plural(words[at]) and _is_owned(words[at + 1]) and "than" not in words:
            if at and not words[at - 1].islower():
                continue  # a part of the app's own name for something: "GitHub actions"
            one = singular_of(words[at]) if words[at + 1] in FACTS else as_a_modifier(words[at])
            words = [*words[:at], one, *words[at + 1 :]]
            if words[at] == words[at + 1]:  # `boards_board_stars`
                return _owners_singular(words[:at] + words[at + 1 :])
    return words


def _is_owned(word: str) -> bool:
    return word not in _NOT_OWNED and word.isalpha() and not word.endswith(("ed", "ing", "ly", "ble"))


def _head(words: list[str]) -> str:
    """The noun that the article must agree with."""
    if not _ENDS_THE_FIRST_NOUN.isdisjoint(words):
        for at in range(1, len(words)):
            if words[at] in _ENDS_THE_FIRST_NOUN and not (words[at - 1] in NO_NOUN or is_participle(words[at - 1])):
                return words[at - 1]
    for head in reversed(words):
        if not (head in _AFTER_THE_HEAD or head.isdigit() or is_participle(head)):
            return head
    return words[0]
