"""Where a tool's name repeats its app."""

import re
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

from resolver.english.acronyms import is_an_acronym
from resolver.english.compounds import ALSO_DEEDS
from resolver.english.function_words import BOUNDARIES, PRONOUNS
from resolver.english.noun_kinds import GROUPS
from resolver.english.nouns import singular_of
from resolver.english.verb_table import Use
from resolver.english.verbs import VERBS
from resolver.reading.words import split
from resolver.spelling import FILLER, LIMIT, spell

_LONGEST = 4
_UNWIELDY = re.compile(r"[/(:,]| - | .* .* ")
_VOWELS = frozenset("aeiou")
_NEED_AN_OBJECT = ("create", "delete", "get", "list", "update")


class App(NamedTuple):
    name: str
    forms: frozenset[str] = frozenset()
    """Its whole name and its slug, each run together: `googlecalendar`."""
    starts: frozenset[str] = frozenset()
    """How those begin, for names that split them: `google`, `googlec`, ..."""
    words: frozenset[str] = frozenset()
    """The words of both, each in either number."""
    long_forms: tuple[str, ...] = ()
    """The forms too long to begin another word by chance."""
    fits: bool = True
    """Whether it is short and plain enough to stand before a noun: not "an Everything sum"."""


NO_APP = App("")


@lru_cache(maxsize=2048)
def remembered_app(slug: str, app_name: str | None) -> App:
    name = spell(slug, app_name)
    # Most apps are spelled as their slug is, and then there is only one text to split.
    plain = {slug, name.lower()}
    forms: set[str] = set()
    words: set[str] = set()
    for text in plain if name[1:].islower() else plain | {name}:
        spelling = [word for word in split(text) if word not in FILLER]
        forms.add("".join(spelling).replace(" ", ""))
        words.update(spelling if text in plain else ())
    forms.discard("")
    for word in tuple(words):
        # A slug that runs its words together still ends in one: `googlecalendar`.
        for at in range(5, len(word) - 4):
            words.add(word[at:])
    for word in tuple(words):
        one = singular_of(word)
        words.update((one, f"{one}s", f"{word}s"))
    starts = frozenset(chain.from_iterable(map(accumulate, forms)))
    long_forms = tuple([form for form in forms if len(form) > 4])
    fits = not (_UNWIELDY.search(name) or name.lower() in PRONOUNS)
    return App(name, frozenset(forms), starts, frozenset(words | forms), long_forms, fits)


def app_for(slug: str, app_name: str | None) -> App:
    slug = slug or app_name or ""
    return remembered_app(slug[: LIMIT * 4], app_name and app_name[: LIMIT * 4]) if slug else NO_APP


def length_at(words: list[str], at: int, app: App) -> int:
    """How many words from `at` on spell the app's whole name."""
    joined, length = "", 0
    for count, word in enumerate(words[at : at + _LONGEST], 1):
        joined += word
        if joined not in app.starts:
            break
        if joined in app.forms:
            length = count
    return length


def without_prefix(words: list[str], app: App) -> list[str]:
    """Drop the app from the front of `slack_post_message`. The verb stays, even if the app is named after it."""
    while len(words) > 1 and (length := _prefix_length(words, app)):
        following = VERBS.get(words[length])
        for at, word in enumerate(words[:length]):
            verb = None if word == "do" and following else VERBS.get(word)
            may_be_the_verb = verb and (verb.use <= Use.EITHER or length == 1)
            if verb and may_be_the_verb and (verb.use is Use.VERB or not following or following.use > Use.EITHER):
                return words[at:]
        words = words[length:]
        if words[0] in ALSO_DEEDS:
            words = [*words[0].split(), *words[1:]]
    return words


def _stands_for(word: str, app: App) -> bool:
    """`pg` for Postgres, `dynamicscrm` for Dynamics."""
    if len(word) > 7:
        return word[:-3] in app.words and is_an_acronym(word[-3:])
    if len(word) != 2 or is_an_acronym(word) or not _VOWELS.isdisjoint(word):
        return False
    return word[0] in app.starts and any(word[1] in form[1:] for form in app.forms)


def _prefix_length(words: list[str], app: App) -> int:
    first = words[0]
    length = length_at(words, 0, app) if first in app.starts else 0
    is_a_part = first in app.words or (len(first) > 4 and first in app.starts)
    if not length and is_a_part and first not in GROUPS:
        # A part of the app's name goes too, unless it is all that the verb acts on: `teams_list`.
        length = int(len(words) > 2 or first not in app.words or words[1] not in _NEED_AN_OBJECT)
    elif not length and len(words) > 2 and words[1] in VERBS and first not in VERBS and _stands_for(first, app):
        length = 1
    return 0 if length == len(words) or words[length] in BOUNDARIES else length
