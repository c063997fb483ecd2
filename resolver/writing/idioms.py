"""Puts a name into English.

The words before its verb go where they belong, and the small words that it left out come in: "Marked ... as read".
"""

from resolver.english import table
from resolver.english.function_words import ADJECTIVES, CONJUNCTIONS, DETERMINERS, DIRECTIONS, FINITE, MODIFIERS, STATES
from resolver.english.noun_kinds import ABOUT_A_DEED, CONTAINERS, GROUPS, as_a_modifier, as_a_name, is_a_product
from resolver.english.nouns import MASS, is_counted, is_participle, is_plural, plural_of, singular_of
from resolver.english.verb_table import TAKES, Use
from resolver.english.verbs import VERBS, as_run
from resolver.reading.clauses import HTTP_METHODS, Clause
from resolver.writing.parts import Part

_ASKS = {"check": "if", "determine": "if", "test": "if", "verify": "that"}
_ARTICLES = (["a"], ["an"], ["the"])
_GET = table("download export fetch get retrieve show")
_QUERY_LANGUAGES = table("cql jql kql sosl sql")
# These hold nothing that could be listed, so `list_label` lists labels, where `list_folder` lists one folder.
_LISTED = table("comment contact customer event invoice issue item label member message order product tag task user")
_CHANGE = table("change set update")
_DATABASES = table("database databases datasource datasources db") | {"data source", "data sources"}
_DATABASES |= table(
    "athena bigquery clickhouse duckdb mongodb mysql postgres postgresql redshift snowflake sqlite warehouse"
)
_STATEMENTS = table("cypher graphql mutation raw sparql sql")
_TAKE_A_DEED = table("begin cancel confirm finish prevent propose request simulate start stop undo")
_QUANTITIES = table("all many multiple several")
# After these an adjective is the outcome: `make_repo_public`.
_BRING_ABOUT = table("make set turn")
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


def in_english(clause: Clause, parts: list[Part]) -> list[Part]:
    direct, verb = parts[0][1], clause.verb.word
    if verb == "query" and (query := _as_a_query(clause, parts)):
        return query
    if not direct:
        return parts
    last, others = direct[-1], parts[1:]
    if verb in _TAKE_A_DEED and (length := _take_up_the_deed(clause, direct)):
        return [("", direct[length:]), *others]
    if "no" in direct[1:-1] and clause.verb.writes:
        at = direct.index("no", 1)
        return [("", direct[:at]), ("with", direct[at:]), *others]
    if len(direct) > 1 and verb in _GET:
        if last == "list" and is_plural(direct[-2]) and direct[0] not in MODIFIERS and not others:
            return [("", ["list"]), ("of", direct[:-1])]
        if last == "detail" and direct[0] not in DETERMINERS:
            return [("", [*direct[:-1], "details"]), *others]
    if verb in _CHANGE and len(direct) > 1 and direct[-2] in ("state", "status") and _is_a_state(last):
        return [("", direct[:-1]), ("to", [last]), *others]
    if direct == ["one"]:
        return [("", ["one", "item"]), *others]
    if verb in ("read", "write") and direct in (["query"], ["cypher"]):
        clause.verb = as_run(clause.verb)
        return [("", [verb, "query"]), *others]
    if verb == "put" and all(link in ("by", "for", "of") for link, _ in others) and last not in DIRECTIONS:
        clause.verb = VERBS["save"]  # With nowhere to put it, this is HTTP's PUT.
    if verb in _ASKS and len(direct) > 1:
        if not FINITE.isdisjoint(direct[1:]):
            return [("", []), (_ASKS[verb], [word for link, words in parts for word in (link, *words) if word])]
        if _is_a_state(last):
            return [("", []), (_ASKS[verb], [*direct[:-1], "are" if is_plural(direct[-2]) else "is", last]), *others]
    if verb in TAKES:
        if direct[0] not in DIRECTIONS and all(link != TAKES[verb] for link, _ in others):
            return [("", []), (TAKES[verb], direct), *others]
    elif verb == "mark" and not others and _is_a_state(last):
        return [("", direct[:-1]), ("as", [last])]
    elif verb in _BRING_ABOUT or (verb in _CHANGE and len(direct) > 1 and _is_a_state(last)):
        return parts
    elif last in ADJECTIVES or last in _QUANTITIES or is_participle(last):
        return [("", _with_a_noun_last(direct, is_end=others in ([], [("in", ["browser"])]))), *others]
    elif clause.in_bulk and direct[0] not in DETERMINERS and is_counted(last):
        return [("", [*direct[:-1], plural_of(last)]), *others]
    elif verb == "list" and last in _LISTED and direct[0] not in MODIFIERS and not others:
        return [("", [*direct[:-1], plural_of(last)])]
    elif verb == "search" and clause.after and is_counted(last) and last not in CONTAINERS:
        if len(direct) == 1 and is_a_product(last) and others and others[0][1][-1] in _QUERY_LANGUAGES:
            return [("", [as_a_name(last)]), *others]  # What takes a query language is where one searches.
        return parts if any(link == "for" for link, _ in others) else [("", []), ("for", direct), *others]
    return parts


def _as_a_query(clause: Clause, parts: list[Part]) -> list[Part] | None:
    """What a database is sent may be any statement, so the sentence does not promise that the tool only looks."""
    direct = parts[0][1]
    if not direct and len(parts) == 1:
        query: list[Part] = [("", ["query"])]
    elif direct and _STATEMENTS.issuperset(direct):
        query = [("", [*direct, "query"]), *parts[1:]]
    elif direct and (direct[-1] in _DATABASES or " ".join(direct[-2:]) in _DATABASES):
        query = [("", ["query"]), ("on", direct), *parts[1:]]
    else:
        return None
    clause.verb = as_run(clause.verb)
    return query


def _take_up_the_deed(clause: Clause, words: list[str]) -> int:
    """`simulate_delete_user` is "Simulated deleting a user". Gives how many words joined the verb."""
    deed = VERBS.get(words[0])
    if deed and deed.writes and deed.use is Use.VERB and len(words) > 1 and ABOUT_A_DEED.isdisjoint(words):
        text, length = deed.running, 1
    elif words[0].endswith("ing") and (length := next((n for n in (1, 2) if words[n:][:1] in _ARTICLES), 0)):
        text = " ".join(words[:length])
    else:
        return 0
    verb = clause.verb
    clause.verb = verb._replace(running=f"{verb.running} {text}", done=f"{verb.done} {text}")
    return length


def _is_a_state(word: str) -> bool:
    return word in STATES or is_participle(word)


def _with_a_noun_last(words: list[str], *, is_end: bool) -> list[str]:
    """`docs full` is "full docs", and `unread` alone is "unread items"."""
    if words[0] == "not":
        return ["items", *words]
    if all(word in MODIFIERS or word in CONJUNCTIONS or word.endswith("ly") or is_participle(word) for word in words):
        return words if words[0] in ("a", "an") else [*words, "items"]
    if is_end and words[-1] in ADJECTIVES and words[-2] not in ("and", "not", "or"):
        at = int(words[0] in DETERMINERS)
        return [*words[:at], words[-1], *words[at:-1]]
    return words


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
