"""A tool's sentence in both tenses: fixed for the few that we know, derived for the rest."""

import re
from functools import lru_cache
from typing import NamedTuple

from resolver.english.acronyms import shown
from resolver.english.verbs import VERBS
from resolver.identity import BUILTIN, PLAYGROUND, Identity, builtin_named, known
from resolver.mention import NO_APP, App, app_for, without_prefix
from resolver.ours import BUILTINS, GLOSSARY, OWN_TOOLS, OWN_WORDING, TERMINAL_TOOLS
from resolver.reading.clauses import LONGEST_NAME, Clause, parse, says_it_writes
from resolver.reading.words import capitals_in, split
from resolver.text import make_visible, one_line
from resolver.writing.commands import command_in
from resolver.writing.phrase import sentence_of

LONGEST_LABEL = 60
_ASIDE = re.compile(r" \(|[.:;] | [-–—] ")


class Wording(NamedTuple):
    running: str
    done: str
    action: str
    chip: str = ""
    has_verb: bool = True


MADE_UP = Wording("Trying an unknown tool", "Tried an unknown tool", "trying an unknown tool")


def wording_of(identity: Identity, app_name: str | None) -> Wording:
    name = identity.name
    if identity.source in (BUILTIN, "") and (terminal := _TERMINAL.get(name.lower().replace("_", ""))):
        return terminal
    if identity.source == BUILTIN:
        return _BUILTINS.get(name) or _BUILTINS.get(builtin_named(name)) or _derived(name, NO_APP)
    if identity.source == PLAYGROUND:
        return _OWN.get(name) or _own(name)
    is_small = len(identity.action) + len(identity.app) + len(app_name or "") <= LONGEST_NAME
    return (remembered_wording if is_small else _app_wording)(identity.action, identity.app, app_name)


def _app_wording(action: str, slug: str, app_name: str | None) -> Wording:
    return _derived(action, app_for(slug, app_name))


# A session calls the same few tools again and again. The app's spelling is in the key, so a correction shows at once.
remembered_wording = lru_cache(maxsize=4096)(_app_wording)


def titled(identity: Identity, title: str, app_name: str | None) -> Wording | None:
    """The sentence of a tool's title. It may not make a read of what says that it writes."""
    app = app_for(identity.app, app_name)
    text = _ASIDE.split(title[: LONGEST_NAME + 1], maxsplit=1)[0]
    clauses = _clauses(text, app)
    if not clauses or (not _writes(clauses) and (says_it_writes(identity.name) or says_it_writes(title))):
        return None
    return _sentence(clauses, text, app)


def found(slug: str, action: str, app_name: str | None) -> Wording | None:
    """The sentence of the tool that `discover_tools` found, if all that the tool does is read."""
    identity = known("gateway", action) if "__" in action else Identity(slug, action, slug, action)
    app = app_for(slug, app_name)
    clauses = _clauses(identity.action, app)
    if clauses and all(clause.verb.reads for clause in clauses) and not says_it_writes(action):
        return _sentence(clauses, identity.action, app)
    return None


def connecting(app: str) -> Wording:
    return Wording(f"Waiting for you to connect {app}", f"Asked you to connect {app}", f"asking you to connect {app}")


def _writes(clauses: list[Clause]) -> bool:
    return any(clause.verb.writes for clause in clauses)


def _clauses(name: str, app: App) -> list[Clause]:
    return parse(without_prefix(_words(name), app))


def _words(name: str) -> list[str]:
    # A hidden character could break up a verb, so a name that has one is only shown, never read.
    return [] if len(name) > LONGEST_NAME or make_visible(name) != name else split(name)


def _derived(name: str, app: App) -> Wording:
    words = _words(name)
    if command := command_in(words, app):
        text, chip = command
        return Wording(f"Running {text}", f"Ran {text}", f"running {text}", chip)
    clauses = parse(without_prefix(words, app))
    return _sentence(clauses, name, app) if clauses else _label(name, app)


def _own(name: str) -> Wording:
    if not (clauses := _clauses(name, NO_APP)):
        return _label(name, NO_APP)
    for clause in clauses:
        clause.after = " ".join(GLOSSARY.get(word, word) for word in clause.after).split()
    return _sentence(clauses, name, NO_APP)


def _sentence(clauses: list[Clause], name: str, app: App) -> Wording:
    running, done, chip = sentence_of(clauses, app)
    done = _capital(done)
    if app.name and done in _OUR_SENTENCES:
        # No app may read word for word as one of our own tools, whatever it and its tools are called.
        running, done, chip = f"{running} in {app.name}", f"{done} in {app.name}", ""
    if capitals := capitals_in(name):
        running, done = (_with_capitals(text, capitals) for text in (running, done))
    return Wording(_capital(running), done, running, chip)


def _with_capitals(text: str, capitals: dict[str, str]) -> str:
    return " ".join(word if word in VERBS else capitals.get(word, word) for word in text.split(" "))


def _label(name: str, app: App) -> Wording:
    head = name[:LONGEST_NAME]
    words = without_prefix(split(head), app) if head.isascii() and head.isprintable() else []
    label = _capital(
        one_line(" ".join(map(shown, words)).replace(" s ", "'s ") or name, LONGEST_LABEL) or "unnamed tool"
    )
    if app.name and label in _OUR_SENTENCES:
        label = f"{app.name}: {label}"
    return Wording(label, label, f"using {label}", app.name, has_verb=False)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _fixed(running: str, done: str, action: str = "") -> Wording:
    return Wording(running, done, action or running[0].lower() + running[1:])


_BUILTINS = {name: _fixed(*words) for name, words in BUILTINS.items()}
_TERMINAL = {name: _fixed(*words) for name, words in TERMINAL_TOOLS.items()}
_OWN = {name: _own(name) for name in OWN_TOOLS} | {name: _fixed(*words) for name, words in OWN_WORDING.items()}
_OWN["request_connection"] = connecting("an app")
_OUR_SENTENCES = frozenset(text for each in (*_BUILTINS.values(), *_OWN.values()) for text in each[:2])
