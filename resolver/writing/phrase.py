"""Clauses as a sentence in both tenses, with the app named once and nothing that makes it long."""

from resolver.english import table
from resolver.english.function_words import ADJECTIVES, BARE_PREPOSITIONS, LINKS, NEGATIONS, NO_NOUN, SUBORDINATORS
from resolver.english.noun_kinds import GROUPS, VAGUE, as_a_name, is_a_product
from resolver.english.nouns import is_participle, is_plural
from resolver.english.verbs import Verb
from resolver.mention import NO_APP, App, length_at
from resolver.reading.clauses import Clause
from resolver.text import cut
from resolver.writing.idioms import in_english, with_the_front
from resolver.writing.noun_phrase import is_a_deed, opens_a_clause, text_of
from resolver.writing.parts import Part, parts_of, tells_of_a_deed

SHORT = 48
"""An object longer than this loses what it can spare."""
LONGEST = 88

_ACT_ON_WHAT_WAS_FOUND = table("archive cancel delete destroy edit email modify purge remove replace save update")
_ESSENTIAL = NEGATIONS | SUBORDINATORS | {"from", "to", "into"}
# With no object these act on the app itself: "Searched Tavily". But `delete` must not read "Deleted Redis".
_ACT_ON_THE_APP = table("ask browse check explore list ping query search")
_LINK_TO_THE_APP = {
    **dict.fromkeys(("connect", "log-in", "login", "post", "publish", "send", "sign-in", "upload", "write"), "to"),
    **dict.fromkeys(("delete", "disconnect", "export", "remove", "withdraw"), "from"),
    **dict.fromkeys(("log-out", "logout", "sign-out"), "of"),
    **dict.fromkeys(("chat", "crawl", "scrape"), "with"),
    **dict.fromkeys(("aggregate", "analyse", "analyze", "convert", "extract", "parse", "validate"), "data with"),
    **dict.fromkeys(("brainstorm", "listen", "reason", "reflect", "think"), "with"),
    **dict.fromkeys(("find", "look-up", "lookup"), "something in"),
}
# These are whole without an object. Any other write is given one: "Updated something in MongoDB".
_NEED_NO_OBJECT = table(
    """
    act check-in check-out checkout clean-up cleanup click clock-in clock-out comment continue double-click drag go
    hover interact navigate pay react reply respond right-click roll-back rollback scroll sign-up subscribe swipe sync
    tap type unsubscribe vote wait
    """
)
# "Searched the web with Exa", as the web is not Exa's.
_NOT_THE_APPS_OWN = {"internet": "with", "sql": "in", "web": "with"}

NO_HOST = -1
Placed = tuple[list[Part], bool, int]
"""The parts, whether the sentence names the app, and the part whose noun the app is still to be put before."""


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


def place(app: App, parts: list[Part], verb: Verb) -> Placed:
    for _, words in parts:
        if not app.starts.isdisjoint(words) and (spelled := _spelled_in_place(app, parts, verb)):
            return spelled, True, NO_HOST
    for _, words in parts:
        if words and (verb.word in app.words or _stutters(app, words)):
            return [(link, _with_names(app, words)) for link, words in parts], False, NO_HOST
    host = _host(parts)
    if host == NO_HOST:
        return _with_no_host(app, parts, verb)
    if not app.fits:
        return parts, False, NO_HOST
    if host == len(parts) - 1 == 1 and not parts[0][1] and parts[1][1] == ["browser"] and _lacks_an_object(verb):
        return [("something in", ["browser"])], True, 0
    if verb.word == "convert" and len(parts) > 1:
        return parts, False, NO_HOST  # A format is nobody's.
    if host == 0 and (link := _NOT_THE_APPS_OWN.get(parts[0][1][-1])):
        return [parts[0], (link, [app.name]), *parts[1:]], True, NO_HOST
    return parts, True, host


def _with_no_host(app: App, parts: list[Part], verb: Verb) -> Placed:
    """A verb with no object takes the app as one: "Searched Tavily", "Deleted from Redis"."""
    if parts[0][1] or (len(parts) > 1 and parts[1][0] not in ("by", "via", "using")):
        return parts, False, NO_HOST
    if verb.reads and verb.word in app.words and verb.word not in _ACT_ON_THE_APP:
        return [("", ["data"]), *parts[1:]], False, NO_HOST  # not "Fetched data from Fetch"
    return [(_link_to_the_app(verb), [app.name]), *parts[1:]], True, NO_HOST


def _stutters(app: App, words: list[str]) -> bool:
    """ "Google Calendar calendar settings", "Azure azurebackup", "Filesystem file"."""
    if not app.words.isdisjoint(words):
        return True
    for word in words:
        if len(word) > 4 and (word in app.starts or word.startswith(app.long_forms)):
            return True
    return words[-1] in app.starts and any(form.removeprefix(words[-1]) in GROUPS for form in app.forms)


def _with_names(app: App, words: list[str]) -> list[str]:
    """Before a noun, a part of the app's name is still a name: "a Slack reminder", from Slackbot."""
    its_own = app.starts | app.words
    names = {word for word in words[:-1] if len(word) > 4 and word in its_own and is_a_product(word)}
    return [as_a_name(word) if word in names else word for word in words]


def _spelled_in_place(app: App, parts: list[Part], verb: Verb) -> list[Part] | None:
    """Spell the app where the name has it, unless it is the thing itself: `delete_memory` deletes a memory."""
    for index, (link, words) in enumerate(parts):
        for at in range(len(words)):
            if length := length_at(words, at, app):
                is_alone = length == len(words) and (link or verb.word in _ACT_ON_THE_APP or verb.word == "call")
                if is_alone or at + length < len(words):
                    spelled = [*words[:at], app.name, *words[at + length :]]
                    return [*parts[:index], (link, spelled), *parts[index + 1 :]]
    return None


def _host(parts: list[Part]) -> int:
    direct = parts[0][1]
    if len(parts) == 1:
        return NO_HOST if NO_NOUN.issuperset(direct) else 0
    if parts[-1] == ("in", ["browser"]):
        return len(parts) - 1
    hosts = [at for at, part in enumerate(parts) if _can_host(*part)]
    if parts[0][1] == ["query"] and hosts[:2] == [0, 1]:
        return 1
    # "Members of a Box group", "details for a Coda pack".
    if hosts[:2] == [0, 1] and (parts[1][0] == "of" or (direct[-1] in VAGUE and parts[1][0] in ("about", "for"))):
        return 1
    return hosts[0] if hosts else NO_HOST


def _can_host(link: str, words: list[str]) -> bool:
    if (
        link in BARE_PREPOSITIONS
        or opens_a_clause(link)
        or NO_NOUN.issuperset(words)
        or "same" in words
        or "each" in words
    ):
        return False
    return len(words) > 1 or not is_a_deed(link, words)


def _link_to_the_app(verb: Verb) -> str:
    if verb.word in _ACT_ON_THE_APP:
        return ""
    if link := _LINK_TO_THE_APP.get(verb.word):
        return link
    if verb.word in _NEED_NO_OBJECT:
        return "in"
    return "data from" if verb.reads else "something in" if verb.writes else "something with"


def _lacks_an_object(verb: Verb) -> bool:
    return verb.word not in _NEED_NO_OBJECT and verb.word not in _ACT_ON_THE_APP
