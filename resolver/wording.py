"""A tool's sentence in both tenses: fixed for the few that we know, derived for the rest."""

from typing import NamedTuple

from resolver.identity import BUILTIN, PLAYGROUND, Identity, builtin_named
from resolver.ours import BUILTINS, GLOSSARY, OWN_WORDING
from resolver.phrase import phrase_of
from resolver.predicate import find_predicate, says_it_writes
from resolver.spelling import spell
from resolver.text import one_line
from resolver.words import split


class Wording(NamedTuple):
    running: str
    done: str
    action: str
    chip: str = ""
    has_verb: bool = True


MADE_UP = Wording("Trying a tool that doesn't exist", "Tried a tool that doesn't exist", "trying an unknown tool")


def wording_of(identity: Identity, app_name: str | None) -> Wording:
    name = identity.name
    if identity.source == BUILTIN:
        if builtin := builtin_named(name):
            return _sentence(*BUILTINS[builtin])
        return _derive(name, "") or _label(name, "")
    if identity.source == PLAYGROUND:
        if name == "request_connection":
            return connecting("an app")
        if name in OWN_WORDING:
            running, done, action = OWN_WORDING[name]
            return Wording(running, done, action)
        return _derive(name, "", GLOSSARY) or _label(name, "")
    app = spell(identity.app, app_name) if identity.app else ""
    return _derive(identity.action, app) or _label(identity.action, app)


def titled(identity: Identity, title: str, app_name: str | None) -> Wording | None:
    return _derive(title, spell(identity.app, app_name) if identity.app else "")


def found(app: str, action: str, app_name: str | None) -> Wording | None:
    return None if says_it_writes(action) else _derive(action, spell(app, app_name))


def connecting(app: str) -> Wording:
    return Wording(f"Waiting for you to connect {app}", f"Asked you to connect {app}", f"asking you to connect {app}")


def _derive(name: str, app: str, glossary: dict[str, str] | None = None) -> Wording | None:
    predicate = find_predicate(split(name))
    if not predicate:
        return None
    verb, words = predicate
    if glossary:
        words = " ".join(glossary.get(word, word) for word in words).split()
    phrase, chip = phrase_of(words, app)
    return _sentence(f"{verb.running} {phrase}".strip(), f"{verb.done} {phrase}".strip(), chip)


def _sentence(running: str, done: str, chip: str = "") -> Wording:
    return Wording(running[0].upper() + running[1:], done[0].upper() + done[1:], running[0].lower() + running[1:], chip)


def _label(name: str, app: str) -> Wording:
    label = one_line(" ".join(split(name)).capitalize() or "Unnamed tool", 60)
    return Wording(label, label, f"using {label}", app, has_verb=False)
