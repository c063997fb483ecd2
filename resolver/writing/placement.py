"""Where in a sentence the app is named."""

from typing import NamedTuple

from resolver.english import table
from resolver.english.function_words import BARE_PREPOSITIONS, NO_NOUN, SUBORDINATORS
from resolver.english.noun_kinds import VAGUE
from resolver.english.verbs import Verb
from resolver.mention import App, length_at
from resolver.writing.noun_phrase import is_a_deed
from resolver.writing.parts import Part

# With no object these act on the app itself: "Searched Tavily". But `delete` must not read "Deleted Redis".
_ACT_ON_THE_APP = table("ask browse check explore list ping query search")
_LINK_TO_THE_APP = {
    **dict.fromkeys(("connect", "log-in", "login", "post", "publish", "send", "sign-in", "upload", "write"), "to"),
    **dict.fromkeys(("delete", "disconnect", "export", "remove", "withdraw"), "from"),
    **dict.fromkeys(("log-out", "logout", "sign-out"), "of"),
    **dict.fromkeys(("chat", "crawl", "scrape"), "with"),
    **dict.fromkeys(("find", "look-up", "lookup"), "something in"),
    "wait": "in",
}
# "Searched the web with Exa", as the web is not Exa's.
_NOT_THE_APPS_OWN = {"internet": "with", "sql": "in", "web": "with"}
_NO_HOST = BARE_PREPOSITIONS | SUBORDINATORS


class Placed(NamedTuple):
    parts: list[Part]
    is_named: bool
    host: int = -1
    """The part whose noun the app is still to be put before."""


def place(app: App, parts: list[Part], verb: Verb) -> Placed:
    is_bare = not parts[0][1] and (len(parts) == 1 or parts[1][0] in ("by", "via", "using"))
    for _, words in parts:
        if not app.starts.isdisjoint(words) and (spelled := _spelled_in_place(app, parts, verb)):
            return Placed(spelled, is_named=True)
    for _, words in parts:
        if words and (verb.word in app.words or _stutters(app, words)):
            return Placed(parts, is_named=False)
    host = _host(parts)
    if host < 0 and is_bare:
        return Placed([(_link_to_the_app(verb), [app.name]), *parts[1:]], is_named=True)
    if host < 0 or not app.fits:
        return Placed(parts, is_named=False)
    if host == 0 and (link := _NOT_THE_APPS_OWN.get(parts[0][1][-1])):
        return Placed([parts[0], (link, [app.name]), *parts[1:]], is_named=True)
    return Placed(parts, True, host)


def _stutters(app: App, words: list[str]) -> bool:
    """ "Google Calendar calendar settings", "Slackbot slack reminder", "Azure azurebackup"."""
    if not app.words.isdisjoint(words):
        return True
    return any(len(word) > 4 and (word in app.starts or word.startswith(app.long_forms)) for word in words)


def _spelled_in_place(app: App, parts: list[Part], verb: Verb) -> list[Part] | None:
    """Spell the app where the name has it, unless it is the thing itself: `delete_memory` deletes a memory."""
    for index, (link, words) in enumerate(parts):
        for at in range(len(words)):
            if length := length_at(words, at, app):
                is_alone = length == len(words) and (link or verb.word in _ACT_ON_THE_APP)
                if is_alone or at + length < len(words):
                    spelled = [*words[:at], app.name, *words[at + length :]]
                    return [*parts[:index], (link, spelled), *parts[index + 1 :]]
    return None


def _host(parts: list[Part]) -> int:
    direct = parts[0][1]
    if len(parts) == 1:
        return -1 if NO_NOUN.issuperset(direct) else 0
    if parts[-1] == ("in", ["browser"]):
        return len(parts) - 1
    hosts = [at for at, part in enumerate(parts) if _can_host(*part)]
    # "Members of a Box group", "details for a Coda pack".
    if hosts[:2] == [0, 1] and (parts[1][0] == "of" or (direct[-1] in VAGUE and parts[1][0] in ("about", "for"))):
        return 1
    return hosts[0] if hosts else -1


def _can_host(link: str, words: list[str]) -> bool:
    if link in _NO_HOST or NO_NOUN.issuperset(words) or "same" in words or "each" in words:
        return False
    return len(words) > 1 or not is_a_deed(link, words)


def _link_to_the_app(verb: Verb) -> str:
    if verb.word in _ACT_ON_THE_APP:
        return ""
    return _LINK_TO_THE_APP.get(verb.word) or ("data from" if verb.reads else "in" if verb.writes else "with")
