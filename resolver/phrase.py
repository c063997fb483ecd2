"""Clauses as a sentence in both tenses, with the app named once and nothing that makes it long."""

from resolver.clauses import Clause
from resolver.english import table
from resolver.english.acronyms import shown
from resolver.english.function_words import (
    ADJECTIVES,
    BARE_PREPOSITIONS,
    DEFINITE,
    DETERMINERS,
    DIRECTIONS,
    NEGATIONS,
    STATES,
    SUBORDINATORS,
)
from resolver.english.noun_kinds import VAGUE
from resolver.english.nouns import is_counted, plural_of
from resolver.english.verb_table import Use
from resolver.english.verbs import VERBS
from resolver.mention import NO_APP, App, length_at
from resolver.noun_phrase import PRONOUNS, noun_phrase
from resolver.parts import Part, parts_of
from resolver.text import cut

SHORT = 48
"""An object longer than this loses what it can spare."""
LONGEST = 88

# With no object these act on the app itself: "Searched Tavily". But `delete` must not read "Deleted Redis".
_ACT_ON_THE_APP = table("ask browse check explore ping query search")
_NO_NOUN = DETERMINERS | PRONOUNS | DIRECTIONS | DEFINITE | ADJECTIVES | STATES
_NO_HOST = BARE_PREPOSITIONS | SUBORDINATORS
_ESSENTIAL = NEGATIONS | {"from", "to", "into"}


def sentence_of(clauses: list[Clause], app: App) -> tuple[str, str, str]:
    """The present tense, the past tense and the chip."""
    running, done, unnamed = "", "", app
    for at, clause in enumerate(clauses):
        following = clauses[at + 1] if at + 1 < len(clauses) else None
        if following and not clause.after:
            # "Created or updated a file": the verbs share one object.
            following.before, following.in_bulk, text = clause.before, clause.in_bulk, ""
        elif at and not clause.after and clauses[at - 1].after:
            text = ""
        else:
            text, is_named = _object_of(clause, unnamed)
            unnamed = NO_APP if is_named else unnamed
        lead = (
            "".join(f"{word} " for word in (clause.conjunction, clause.adverb) if word) if at or clause.adverb else ""
        )
        text = f" {text}" if text else ""
        running += f" {lead}{clause.verb.running}{text}"
        done += f" {lead}{clause.verb.done}{text}"
    return running[1:], done[1:], unnamed.name


def _object_of(clause: Clause, app: App) -> tuple[str, bool]:
    parts = parts_of(clause)
    direct = parts[0][1]
    if clause.in_bulk and direct and direct[0] not in DETERMINERS and is_counted(direct[-1]):
        parts[0] = ("", [*direct[:-1], plural_of(direct[-1])])
    while True:
        text, is_named = _write(parts, clause, app)
        if len(text) <= SHORT or not _can_spare_the_last(parts, clause.verb.writes):
            return cut(text, LONGEST) + " in bulk" * (clause.in_bulk and clause.verb.writes), is_named
        parts.pop()


def _can_spare_the_last(parts: list[Part], writes: bool) -> bool:
    """Removing a user from a team is not removing a user, so a write keeps what says where it falls."""
    link, words = parts[-1]
    if len(parts) < 2 or link == "of" or (len(parts) == 2 and not parts[0][1]):
        return False
    if not NEGATIONS.isdisjoint((link, *words)) or any(w in VERBS and VERBS[w].use is Use.VERB for w in words):
        return False
    if not writes:
        return len(parts) > 2 or parts[0][1][-1] not in VAGUE
    if link in _ESSENTIAL or link in SUBORDINATORS or "all" in parts[0][1]:
        return False
    return len(parts) > 2 or link in ("via", "using") or words[-1] in ("id", "uuid")


def _write(parts: list[Part], clause: Clause, app: App) -> tuple[str, bool]:
    host, is_named = -1, False
    if app.name:
        if any(word in app.words or word in app.starts for _, words in parts for word in words):
            parts, is_named, stutters = _with_app_in_place(parts, clause, app)
        else:
            stutters = False
        if not (is_named or stutters):
            host = _host(parts)
            is_named = host >= 0
            if host < 0 and not parts[0][1] and (len(parts) == 1 or parts[1][0] in ("by", "via", "using")):
                parts, is_named = [_the_app_itself(clause, app), *parts[1:]], True
    pieces = []
    for at, (link, words) in enumerate(parts):
        if link:
            pieces.append(link)
        if words:
            pieces.append(_words(link, words, app.name if at == host else "", app))
    return " ".join(pieces), is_named


def _words(link: str, words: list[str], hosted: str, app: App) -> str:
    if link in SUBORDINATORS:
        is_bare = link not in ("if", "whether") or words[0] in DETERMINERS or not is_counted(words[0])
        return " ".join([shown(words[0]) if is_bare else noun_phrase(words[:1]), *map(shown, words[1:])])
    if words[0] in DIRECTIONS and len(words) > 1 and not link and words[0] not in ("left", "right", "forward"):
        return f"{words[0]} {noun_phrase(words[1:], hosted)}"
    is_deed = link == "to" and words[0] in VERBS and VERBS[words[0]].use is Use.VERB
    is_bare = link in BARE_PREPOSITIONS or is_deed or words == [app.name] or _NO_NOUN.issuperset(words)
    return noun_phrase(words, hosted, bare=is_bare)


def _host(parts: list[Part]) -> int:
    """The part whose noun the app goes before."""
    if parts[-1] == ("in", ["browser"]):
        return len(parts) - 1
    hosts = [at for at, (link, words) in enumerate(parts) if link not in _NO_HOST and not _NO_NOUN.issuperset(words)]
    if hosts[:2] == [0, 1] and parts[1][0] in ("of", "about") and parts[0][1][-1] in VAGUE:
        return 1
    return hosts[0] if hosts else -1


def _the_app_itself(clause: Clause, app: App) -> Part:
    if clause.verb.word in _ACT_ON_THE_APP:
        return "", [app.name]
    return "from" if clause.verb.reads else "in" if clause.verb.writes else "with", [app.name]


def _with_app_in_place(parts: list[Part], clause: Clause, app: App) -> tuple[list[Part], bool, bool]:
    """Spell the app where the name has it. Also: whether that named it, and whether naming it would stutter."""
    for index, (link, words) in enumerate(parts):
        for at, word in enumerate(words):
            if word not in app.starts or not (length := length_at(words, at, app)):
                continue
            is_alone = length == len(words) and (link or clause.verb.word in _ACT_ON_THE_APP)
            if at + length < len(words) or is_alone:
                spelled = [*words[:at], app.name, *words[at + length :]]
                return [*parts[:index], (link, spelled), *parts[index + 1 :]], True, False
    return parts, False, any(word in app.words or word in app.forms for _, words in parts for word in words)
