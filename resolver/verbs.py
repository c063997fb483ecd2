"""The verb table."""

from typing import NamedTuple


class Verb(NamedTuple):
    running: str
    done: str
    writes: bool = True
    noun: bool = False


VERBS = {
    word: Verb(word.removesuffix("e") + "ing", word.removesuffix("e") + "ed")
    for word in "create update delete remove rename archive upload add move append annotate test pause resume".split()
} | {
    "list": Verb("checking", "checked", False),
    "query": Verb("looking through", "looked through", False),
    "discover": Verb("searching for", "searched for", False),
    "search": Verb("searching", "searched", False),
    "read": Verb("reading", "read", False),
    "get": Verb("getting", "got", False),
    "describe": Verb("describing", "described", False),
    "inspect": Verb("inspecting", "inspected", False),
    "send": Verb("sending", "sent"),
    "set": Verb("setting", "set"),
    "write": Verb("writing", "wrote"),
    "cancel": Verb("cancelling", "cancelled"),
}
