"""Both tenses of every verb in the table."""

import re
from typing import NamedTuple

from resolver.english import table
from resolver.english.nouns import plural_of
from resolver.english.verb_table import DOUBLED, IRREGULAR_PAST, NOT_DERIVED, READS_AS, TABLE, Effect, Use

PARTICLES = table("back down in off on out up")
_PAST = dict(pair.split(":") for pair in IRREGULAR_PAST.split())
_DOUBLED = table(DOUBLED)
_ONE_SHORT_SYLLABLE = re.compile(r"(?:squ|qu|[^aeiouy]*)[aeiou][^aeiouwxy]")


class Verb(NamedTuple):
    word: str
    running: str
    done: str
    writes: bool
    reads: bool
    use: Use


def inflect(verb: str) -> tuple[str, str]:
    """The present participle and the past tense: ("looking up", "looked up")."""
    front, _, last = verb.rpartition("-")
    if front and last in PARTICLES:
        verb = f"{front} {last}"
    elif front:
        return _prefixed(f"{front}-", last)
    verb, space, rest = verb.partition(" ")
    doubles = verb in _DOUBLED or _ONE_SHORT_SYLLABLE.fullmatch(verb)
    stem = verb + verb[-1] if doubles else verb.removesuffix("e")
    running = f"{verb if verb.endswith('ee') else stem}ing"
    done = _PAST.get(verb) or (f"{verb[:-1]}ied" if verb[-1] == "y" and verb[-2] not in "aeou" else f"{stem}ed")
    return running + space + rest, done + space + rest


def coined(word: str) -> Verb | None:
    """A verb that is in no table but can be nothing else: `vectorize`."""
    if len(word) > 7 and word.endswith("ize") and not word.endswith(("size", "prize")) and word.isalpha():
        return Verb(word, *inflect(word), writes=True, reads=False, use=Use.MOSTLY_NOUN)
    return None


def as_run(verb: Verb) -> Verb:
    """For a verb that has become the object: "Ran a search". What it does stays the same."""
    return verb._replace(word="run", running="running", done="ran")


def _prefixed(prefix: str, verb: str) -> tuple[str, str]:
    running, done = inflect(verb)
    return prefix + running, prefix + done


def _build() -> dict[str, Verb]:
    listed = {word: kind for kind, words in TABLE.items() for word in words.split()}
    verbs = {}
    for word, (effect, use) in listed.items():
        writes, stem = effect is Effect.WRITES, word[2:]
        # `resend` and `undo` are as irregular as `send` and `do`.
        is_derived = word[:2] in ("re", "un") and stem in listed and word not in READS_AS
        forms = _prefixed(word[:2], stem) if is_derived else inflect(READS_AS.get(word, word))
        verb = verbs[word] = Verb(word, *forms, writes, effect is Effect.READS, use)
        if not word.isalpha() or word in READS_AS:
            continue
        verbs[f"re-{word}"] = verb._replace(word=f"re-{word}", running=f"re-{forms[0]}", done=f"re-{forms[1]}")
        if writes or word in ("watch", "parse"):
            for prefix, shown in (("re", "re-"), ("un", "un")):
                if (new := prefix + word) not in listed and new not in NOT_DERIVED.split():
                    new_use = Use.MOSTLY_VERB if use < Use.NOUN else Use.MOSTLY_NOUN
                    verbs[new] = Verb(new, shown + forms[0], shown + forms[1], True, False, new_use)
    return verbs


VERBS = _build()
# Names that were made from a description begin "Creates a ...".
THIRD_PERSON = {plural_of(word): verb for word, verb in VERBS.items()}
