"""The words that a name puts before its verb, moved to where English wants them."""

from resolver.english import table
from resolver.english.function_words import DIRECTIONS, MODIFIERS
from resolver.english.noun_kinds import CONTAINERS, GROUPS, as_a_modifier
from resolver.english.nouns import MASS, is_counted, is_plural, plural_of, singular_of
from resolver.english.products import as_a_name, is_a_product
from resolver.english.verb_table import TAKES
from resolver.english.verbs import as_run
from resolver.reading.clauses import HTTP_METHODS, Clause
from resolver.writing.parts import Part

# What is done to a browser, rather than in it.
_DONE_TO_A_BROWSER = table("close create delete install kill launch open quit reset resize restart start stop")
# These say how a thing is done: `http_delete` deletes no HTTP.
_MEANS = {"git": "using", "ftp": "via", "http": "via", "rpc": "via", "ssh": "via"}
# Clearing takes all of these, where it empties one cache or one field.
_CLEARED_TOGETHER = table("alert breakpoint cookie error event item log message notification")
_RUN_AS_A_NOUN = table("check lookup query scan search")
# APIs name a collection and act on one of it: `pulls_create`.
_ONE_AT_A_TIME = table("create insert patch")
_MANY_AT_A_TIME = table("discover enumerate list search")


def with_the_front(clause: Clause, parts: list[Part]) -> list[Part]:
    """`playlist_add_item` adds a playlist item, and `events_list` checks events."""
    front, direct, verb = clause.before, parts[0][1], clause.verb.word
    if front[0] == "browser" and (len(front) > 1 or direct or verb not in _DONE_TO_A_BROWSER):
        things = [word for word in front[1:] if word not in ("mouse", "screen") or verb in ("capture", "move")]
        return [("", _joined(things, direct, verb)), *parts[1:], ("in", ["browser"])]
    if direct:
        if is_a_product(front[0]) and front[0] not in direct:
            front = [as_a_name(front[0]), *front[1:]]
    elif verb in _RUN_AS_A_NOUN and _says_which_kind(front[-1], verb):
        clause.verb = as_run(clause.verb)
        is_named = is_a_product(front[0]) and (len(front[0]) <= 3 if len(front) > 1 else verb == "search")
        return [("", [as_a_name(front[0]) if is_named else front[0], *front[1:], verb]), *parts[1:]]
    elif front == ["http"] and verb in HTTP_METHODS:
        clause.verb = clause.verb._replace(word="send", running="sending", done="sent")
        return [("", ["http", verb.upper(), "request"]), *parts[1:]]
    elif len(front) == 1 and front[0] in _MEANS:
        return [*parts, (_MEANS[front[0]], front)]
    elif len(parts) > 1 and parts[1][0] == TAKES.get(verb):
        return [parts[0], (parts[1][0], with_the_front(clause, [("", parts[1][1])])[0][1]), *parts[2:]]
    elif len(parts) > 1 and parts[1][0] == "by" and parts[1][1][-1] == "ids" and is_counted(front[-1]):
        front = [*front[:-1], plural_of(front[-1])]
    elif (verb in _ONE_AT_A_TIME or parts[1:] == [("by", ["id"])]) and not clause.in_bulk:
        front = [*front[:-1], singular_of(front[-1])]
    return [("", _joined(front, direct, verb)), *parts[1:]]


def _says_which_kind(word: str, verb: str) -> bool:
    """`image_search` searches images, but `semantic_search` searches no semantics."""
    if is_plural(word) or word in CONTAINERS or word == "data":
        return False
    return verb == "query" or word in ("text", "vector") or not (word in GROUPS or word in MASS)


def _joined(front: list[str], direct: list[str], verb: str) -> list[str]:
    if not front:
        return direct
    lead = 0
    while lead < len(direct) and direct[lead] in MODIFIERS:
        lead += 1
    nouns = direct[lead:]
    if nouns and nouns[0] not in DIRECTIONS:
        said = {singular_of(word) for noun in nouns for word in noun.split()}
        said |= {f"{word.removesuffix('e')}ing" for word in said}  # `messaging_get_message`
        return [*direct[:lead], *(word for word in map(as_a_modifier, front) if word not in said), *nouns]
    head = front[-1]
    ones = [singular_of(word) for word in front]
    kinds = [word for at, word in enumerate(front[:-1]) if ones[at] not in ones[at + 1 :]]
    is_many = "all" in direct or (verb in _MANY_AT_A_TIME and (verb != "search" or head not in CONTAINERS))
    is_many = is_many or (verb == "clear" and head in _CLEARED_TOGETHER)
    return [*direct[:lead], *kinds, plural_of(head) if is_many and is_counted(head) else head, *nouns]
