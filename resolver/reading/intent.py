"""Whether a name says that its tool changes something."""

from resolver.english import table
from resolver.english.compounds import ALSO_DEEDS
from resolver.english.noun_kinds import ABOUT_A_DEED, FACTS
from resolver.english.nouns import is_plural
from resolver.english.verb_table import OTHER_WRITE_WORDS, Use
from resolver.english.verbs import THIRD_PERSON, VERBS
from resolver.identity import known
from resolver.reading.clauses import LONGEST_NAME, parse
from resolver.reading.disguises import is_disguised
from resolver.reading.words import split
from resolver.text import make_visible

_WRITE_WORDS = table(OTHER_WRITE_WORDS) | ALSO_DEEDS | {f"{deed}s" for deed in ALSO_DEEDS}
# Key-value stores put a letter for the type in front: `hdel`, `lpush`.
_AFTER_A_LETTER = table("add del incr insert pop push rem set trim")


def says_it_writes(name: str) -> bool:
    """True is a reason to distrust a read-only hint. False is no reason to trust one.

    A name with no clear verb says so if any word of it might, and so does one that hides characters or
    has letters that could pass for English ones.
    """
    if make_visible(name) != name:
        return True
    action = known("app", name).action if name.startswith("tools__") else name
    words = split(action)
    if len(action) <= LONGEST_NAME and (clauses := parse(words)):
        return any(clause.verb.writes for clause in clauses)
    if not "".join(words).isascii() or is_disguised(words):
        return True
    return any(_might_write(words, at) for at in range(len(words)))


def _might_write(words: list[str], at: int) -> bool:
    word = words[at]
    if word in _WRITE_WORDS or word[1:] in _AFTER_A_LETTER:
        return True
    verb = VERBS.get(word)
    if not verb:
        verb = THIRD_PERSON.get(word)
        return bool(verb and verb.writes and verb.use is Use.VERB)
    if not verb.writes or verb.use <= Use.EITHER:
        return verb.writes
    if at == len(words) - 1:
        return verb.use is Use.MOSTLY_NOUN and word not in ABOUT_A_DEED
    if verb.use is Use.NOUN and (at or (is_plural(words[-1]) and words[-1] in ABOUT_A_DEED)):
        return False
    return words[at + 1] not in FACTS
