"""Where a tool's name repeats its app."""

from functools import lru_cache
from typing import NamedTuple

from resolver.english.function_words import BOUNDARIES
from resolver.english.noun_kinds import GROUPS
from resolver.english.nouns import singular_of
from resolver.english.verb_table import Use
from resolver.english.verbs import VERBS
from resolver.reading.words import split
from resolver.spelling import FILLER, LIMIT, spell

_LONGEST = 4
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
    """Whether it is short and plain enough to stand before a noun."""


NO_APP = App("")


@lru_cache(maxsize=2048)
def remembered_app(slug: str, app_name: str | None) -> App:
    name = spell(slug, app_name)
    spellings = [[word for word in split(text) if word not in FILLER] for text in (slug, name, name.lower())]
    forms = {"".join(words).replace(" ", "") for words in spellings} - {""}
    words = {word for each in (spellings[0], spellings[2]) for word in each}
    # A slug that runs its words together still ends in one: `googlecalendar`.
    words |= {word[at:] for word in words for at in range(5, len(word) - 4)}
    words |= {singular_of(word) for word in words}
    starts = {form[:end] for form in forms for end in range(1, len(form) + 1)}
    words |= {f"{word}s" for word in words}
    long_forms = tuple(form for form in forms if len(form) > 4)
    fits = name.count(" ") < _LONGEST - 1 and not any(mark in name for mark in (" - ", "/", "(", ":", ","))
    return App(name, frozenset(forms), frozenset(starts), frozenset(words | forms), long_forms, fits)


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
            verb = VERBS.get(word)
            may_be_the_verb = verb and (verb.use <= Use.EITHER or length == 1)
            if verb and may_be_the_verb and (verb.use is Use.VERB or not following or following.use > Use.EITHER):
                return words[at:]
        words = words[length:]
    return words


def _prefix_length(words: list[str], app: App) -> int:
    first = words[0]
    length = length_at(words, 0, app) if first in app.starts else 0
    is_a_part = first in app.words or (len(first) > 4 and first in app.starts)
    if not length and is_a_part and first not in GROUPS:
        # A part of the app's name goes too, unless it is all that the verb acts on: `teams_list`.
        length = int(len(words) > 2 or first not in app.words or words[1] not in _NEED_AN_OBJECT)
    return 0 if length == len(words) or words[length] in BOUNDARIES else length
