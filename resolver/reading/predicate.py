"""Which word of a name is its verb. Where a name could be read two ways, none is."""

from resolver.english import table
from resolver.english.function_words import ADVERBS, BOUNDARIES, DETERMINERS, IN_BULK, MODIFIERS, NOISE
from resolver.english.noun_kinds import ABOUT_A_DEED, FACTS, FIGURES, GROUPS, JOBS, RECORDS_OF_A_DEED
from resolver.english.nouns import is_plural
from resolver.english.verb_table import TAKES, Use
from resolver.english.verbs import THIRD_PERSON, VERBS, Verb, coined

Found = tuple[int, Verb]
"""A verb and its place among the words."""

VERB, MOSTLY_VERB, EITHER, MOSTLY_NOUN, NOUN = Use

_BEFORE_A_VERB = frozenset({*ADVERBS, *IN_BULK, *NOISE})
# The verbs that APIs put after a resource, whatever that is called: `import_delete`, `run_get`.
_AFTER_A_RESOURCE = table("add cancel create delete destroy edit get insert list modify remove rename update upsert")
# These take a deed as their object: `start_update`.
_SET_GOING = table("complete finish request schedule start trigger")
# These may do the deed that follows, or only try it out: `preview_delete`.
_TRY_OUT = table("check preview verify")
# After another word these are things: `blog_post`, `http_request`, `daily_change`.
_NOUNS_AT_THE_END = table(
    """
    aggregate ban broadcast change commit complete forward grant leave like load mark mint override pay pin play post
    press recall redirect reply request setup share split swap transfer use
    """
)
# Before a fact these are things too: `run_status`. Other verbs act on the fact: `change_status`.
_NOUNS_BEFORE_A_FACT = table(
    "build commit crawl download export import launch leave load open pay play post request run scan transfer upload"
)
_REARRANGE = table("filter shuffle sort")
_CARRY_DATA = table("download export import load upload")
_HOW_IT_IS_GOING = table("id info progress status")
_VERBS_ALONE = table("backup checkout count exit login quit")
# POST carries searches as well as writes.
_POSTED_READS = table("fetch find get lookup query retrieve search")
_FILTERS = table("filter filtering filters pagination")
_VERBS_IN_THE_THIRD_PERSON = table("checks lists returns searches sets starts upgrades")


def find_verb(words: list[str]) -> Found | None:
    """The verb among the words before the first preposition or conjunction."""
    found: list[Found] = []
    end = len(words)
    for at, word in enumerate(words):
        if word in VERBS:
            found.append((at, VERBS[word]))
        elif word in BOUNDARIES:
            end = at
            break
    if len(found) == 1 and found[0][0] == 0 and found[0][1].use <= MOSTLY_VERB:
        return found[0]
    start = 0
    while start < end - 1 and words[start] in _BEFORE_A_VERB:
        start += 1
    found = [each for each in found if each[0] >= start]
    likely = [each for each in found if each[1].use <= EITHER]
    if (verb := THIRD_PERSON.get(words[start])) and _is_third_person(verb, words[start:], likely):
        return _choose((start, verb._replace(use=VERB)), likely, words, start, end)
    front = VERBS.get(words[start]) or coined(words[start])
    if front and front.use > EITHER:
        return _after_a_likely_noun((start, front), likely, words, end)
    if likely:
        return _choose(likely[0], likely[1:], words, start, end)
    if end == start + 2 and words[end - 1 : end + 1] == ["link", "to"] and words[start] not in GROUPS:
        return found[-1]
    # Nothing is done to a browser that sounds like a thing, so `browser_type` types.
    if words[start] == "browser" and found and found[-1][0] <= start + 2 and found[-1][1].use is MOSTLY_NOUN:
        return found[-1]
    return None


def _is_third_person(verb: Verb, words: list[str], likely: list[Found]) -> bool:
    """`creates_a_key` has a verb in front. `updates_list` has a noun."""
    if len(words) == 1:
        return False
    if words[1] in ("a", "an", "the", "all"):
        return True
    if verb.use is VERB or words[0] == "returns":
        return words[1] not in _AFTER_A_RESOURCE and words[-1] not in ("get", "list")
    return not likely and (verb.use is MOSTLY_VERB or words[0] in _VERBS_IN_THE_THIRD_PERSON)


def _after_a_likely_noun(first: Found, likely: list[Found], words: list[str], end: int) -> Found | None:
    """`schedule_delete` deletes a schedule, `schedule_meeting` schedules one, and `schedule_export` may do either."""
    at, verb = first
    rest = words[at + 1 :]
    if rest and (rest[0] in DETERMINERS or rest[0] in ("and", "or") or rest[0] == TAKES.get(verb.word)):
        return first
    if (verb.word == "empty" and rest == ["trash"]) or (verb.word in _REARRANGE and rest[1:] and rest[-1] == "list"):
        return first
    if choice := likely and _choose(likely[0], likely[1:], words, at, end):
        is_sure = choice[1].use <= MOSTLY_VERB or choice[1].word in ("list", "search", "lookup")
        return choice if is_sure or verb.use is NOUN or verb.word in TAKES else None
    if not rest:
        return first if verb.word in _VERBS_ALONE or verb.word not in VERBS else None
    if verb.use is NOUN or rest[0] in ("by", "of") or verb.word in TAKES or words[end - 1] == "exists":
        return None
    return None if rest[0] in FACTS or words[end - 1] in FACTS else first


def _choose(first: Found, later: list[Found], words: list[str], start: int, end: int) -> Found | None:
    at, verb = first
    if later and later[0][0] == at + 1 and _is_http_method(verb, later[0][1], is_last=at + 2 == len(words)):
        first, later = later[0], later[1:]
        at, verb = first
        start = at
    if at + 1 < end and words[at + 1] in DETERMINERS:
        return first
    if later and not verb.writes:
        return _read_or_write(first, later, words, end)
    if later and verb.use is not VERB:
        # Of two words that could be the verb, the earlier is, unless the later is one that follows its resource.
        for place, other in later:
            is_last = place == end - 1
            follows = other.word in _AFTER_A_RESOURCE or (other.use is VERB and is_last and verb.use is EITHER)
            follows = follows or (verb.word == "post" and other.writes and other.use < EITHER)
            follows = follows or (verb.word == "run" and at > start and is_last and other.word in _SET_GOING)
            if not follows or (verb.word in _SET_GOING and at == start):
                continue
            if not other.writes:
                if at == start and verb.word in _CARRY_DATA and other.word == "list" and is_plural(words[place - 1]):
                    continue  # `export_recipients_list`
                is_thing = at > start or verb.use is EITHER or verb.word in ("deploy", "install", "patch")
                if (other.word == "get" and (is_last or place == at + 1)) or (is_last and is_thing):
                    return None
            elif verb.use is EITHER and verb.word != "set" and (is_last or words[end - 1] not in JOBS):
                return place, other
            elif is_last and other.use is VERB:
                return None
    if verb.use < EITHER or _stands_as_a_verb(first, words, start, end):
        return first
    return _choose(later[0], later[1:], words, start, end) if later and later[0][1].writes else None


def _is_http_method(verb: Verb, following: Verb, *, is_last: bool) -> bool:
    if verb.word == "post":
        if following.use is EITHER and following.writes:
            is_thing = following.word in _NOUNS_BEFORE_A_FACT or following.word in ("change", "reply")
            return following.word == "logout" or not (is_last or is_thing)
        return following.writes or following.word in _POSTED_READS
    if verb.word in ("put", "patch"):
        return following.word == "mark" or (following.writes and following.use < EITHER)
    if verb.word == "delete" and following.word.startswith(("un", "remove")):
        return True
    if verb.word == "get" and following.reads and following.use is VERB:
        return True
    return verb.word == following.word and verb.use < EITHER


def _read_or_write(first: Found, later: list[Found], words: list[str], end: int) -> Found | None:
    """A read comes first. Is a later word that writes the real verb, or only a part of the object?"""
    at, verb = first
    may_be_noun = verb.use is EITHER
    head = words[end - 1]
    for place, other in later:
        if not other.writes:
            continue
        is_last, is_next = place == end - 1, place == at + 1
        if not is_last and words[place + 1] in DETERMINERS:
            return (place, other) if may_be_noun else None
        if other.use is VERB:
            if not is_last and (head in JOBS or (head in RECORDS_OF_A_DEED and not (may_be_noun and is_next))):
                continue
            may_be_noun = may_be_noun and verb.word not in _TRY_OUT
            return (place, other) if may_be_noun and (is_last or head not in RECORDS_OF_A_DEED) else None
        if not is_last and head not in ABOUT_A_DEED and (other.use is MOSTLY_VERB or other.word == "mark"):
            return None
        if may_be_noun and is_last and other.use is MOSTLY_VERB:
            return None if verb.word in _TRY_OUT else (place, other)
        is_thing = is_plural(head) or head in FACTS or other.word in _NOUNS_AT_THE_END
        if may_be_noun and is_next and not is_thing:
            return None
    # In `query_get` and `saved_search_list` the first of the two is a thing.
    place, other = later[-1]
    if verb.word == "get" and other.word in ("fetch", "get") and MODIFIERS.issuperset(words[place + 1 : end]):
        # `get_branches_fetch_all` is an HTTP method and a route. `get_user_v1_user_get` has its route at the end.
        return (place, other) if all(word.isalpha() for word in words[:place]) else first
    is_listed = place == end - 1 and (at > 0 or (verb.word == "search" and words[1] in ABOUT_A_DEED | _FILTERS))
    if may_be_noun and (other.word in ("get", "lookup") or (is_listed and other.word == "list")):
        return place, other
    return first


def _stands_as_a_verb(found: Found, words: list[str], start: int, end: int) -> bool:
    """Whether a word that is as often a noun is a verb here."""
    at, verb = found
    word, head = verb.word, words[end - 1]
    if at == end - 1:
        return at == start or word not in _NOUNS_AT_THE_END or words[start] == "git" or end < len(words)
    if word == "post" and (
        head in FIGURES
        or head == "top"
        or words[at + 1] == "filtered"
        or not _FILTERS.isdisjoint(words[min(end, at + 3) :])
    ):
        return False  # An HTTP POST that asks for figures posts nothing.
    if at == start:
        if word in _NOUNS_BEFORE_A_FACT and words[at + 1 : end] == ["job", "status"]:
            return False
        facts = _HOW_IT_IS_GOING if word in _CARRY_DATA else FACTS
        return not (word in _NOUNS_BEFORE_A_FACT and words[at + 1] in facts and head in facts)
    if word in _NOUNS_AT_THE_END and (at > start + 1 or word == "use") and words[start] != "browser":
        return False
    is_about_it = words[at + 1] in FACTS or head == "status"
    return not is_about_it or word in ("change", "check", "list", "set")
