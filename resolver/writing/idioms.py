"""The small words that names leave out: "Marked ... as read", "Searched for ...", "Checked if ... is ..."."""

from resolver.english import table
from resolver.english.function_words import ADJECTIVES, CONJUNCTIONS, DETERMINERS, DIRECTIONS, FINITE, MODIFIERS, STATES
from resolver.english.noun_kinds import ABOUT_A_DEED, CONTAINERS
from resolver.english.nouns import is_counted, is_participle, is_plural, plural_of
from resolver.english.products import as_a_name, is_a_product
from resolver.english.verb_table import TAKES, Use
from resolver.english.verbs import VERBS, as_run
from resolver.reading.clauses import Clause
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
