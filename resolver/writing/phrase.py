"""Clauses as a sentence in both tenses, with the app named once and nothing that makes it long."""

from resolver.english import table
from resolver.english.function_words import ADJECTIVES, LINKS, NEGATIONS, SUBORDINATORS
from resolver.english.noun_kinds import VAGUE
from resolver.english.nouns import is_participle, is_plural
from resolver.mention import NO_APP, App
from resolver.reading.clauses import Clause
from resolver.text import cut
from resolver.writing.idioms import in_english, with_the_front
from resolver.writing.noun_phrase import text_of
from resolver.writing.parts import Part, parts_of, tells_of_a_deed
from resolver.writing.placement import NO_HOST, place

SHORT = 48
"""An object longer than this loses what it can spare."""
LONGEST = 88

_ACT_ON_WHAT_WAS_FOUND = table("archive cancel delete destroy edit email modify purge remove replace save update")
_ESSENTIAL = NEGATIONS | SUBORDINATORS | {"from", "to", "into"}


def sentence_of(clauses: list[Clause], app: App) -> tuple[str, str, str]:
    """The present tense, the past tense and the chip."""
    running = done = ""
    for at, clause in enumerate(clauses):
        text = ""
        if at + 1 < len(clauses) and not clause.after:
            # "Created or updated a file": the verbs share one object.
            clauses[at + 1].before, clauses[at + 1].in_bulk = clause.before, clause.in_bulk
        elif clause.after or not (at and clauses[at - 1].after):
            text, is_named = _object_of(clause, app)
            app = NO_APP if is_named else app
        elif at == len(clauses) - 1 and clause.verb.writes:
            text = _pronoun_for(clauses[at - 1].after, clause)
        lead = f" {clause.conjunction} " if at else ""
        if clause.adverb:
            lead += f"{clause.adverb} "
        running += f"{lead}{clause.verb.running}{text}"
        done += f"{lead}{clause.verb.done}{text}"
    return running, done, app.name


def _pronoun_for(words: list[str], clause: Clause) -> str:
    """`find_user_and_delete` deletes what it found. What other verbs act on, the name leaves open."""
    if clause.conjunction != "and" or clause.verb.word not in _ACT_ON_WHAT_WAS_FOUND or not LINKS.isdisjoint(words):
        return ""
    return " them" if is_plural(words[-1]) else " it"


def _object_of(clause: Clause, app: App) -> tuple[str, bool]:
    """What follows the verb, from its space on, and whether that names the app."""
    parts = parts_of(clause)
    if clause.before:
        parts = with_the_front(clause, parts)
    parts = in_english(clause, parts)
    while True:
        placed, is_named, host = place(app, parts, clause.verb) if app.name else (parts, False, NO_HOST)
        text = ""
        for at, (link, words) in enumerate(placed):
            if link:
                text += f" {link}"
            if words:
                is_the_app = words[0] is app.name and len(words) == 1
                text += f" {app.name if is_the_app else text_of(link, words, app.name if at == host else '')}"
        if len(text) <= SHORT or not _can_spare_the_last(parts, is_read=clause.verb.reads):
            text = cut(text, LONGEST)
            return f"{text} in bulk" if clause.in_bulk and clause.verb.writes else text, is_named
        parts = parts[:-1]


def _can_spare_the_last(parts: list[Part], *, is_read: bool) -> bool:
    """Removing a user from a team is not removing a user, so a write keeps what says where it falls."""
    (link, words), direct = parts[-1], parts[0][1]
    if (
        len(parts) < 2 + (not direct)
        or link == "of"
        or tells_of_a_deed(words)
        or not NEGATIONS.isdisjoint((link, *words))
    ):
        return False
    if any(is_participle(word) or word in ADJECTIVES for word in parts[-2][1][-1:]):
        return False  # "messages associated" would be left hanging
    if "all" in direct and len(parts) == 2:
        return False  # All of one user's events are not all events.
    if is_read:
        return len(parts) > 2 or direct[-1] not in VAGUE
    if link in _ESSENTIAL or "all" in direct:
        return False
    return len(parts) > 2 or link in ("via", "using") or words[-1] in ("id", "uuid")
