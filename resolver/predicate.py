"""Which word of a name is its verb. Where a name could be read two ways, none is."""

from resolver.english import table
from resolver.english.function_words import ADVERBS, DETERMINERS, IN_BULK, NOISE, PREPOSITIONS, SUBORDINATORS
from resolver.english.noun_kinds import ABOUT_A_DEED, FACTS, RECORDS_OF_A_DEED
from resolver.english.nouns import is_plural
from resolver.english.verb_table import TAKES, Use
from resolver.english.verbs import THIRD_PERSON, VERBS, Verb, coined

Found = tuple[int, Verb]

BOUNDARIES = PREPOSITIONS | SUBORDINATORS | {"and", "or", "then"}
_BEFORE_A_VERB = frozenset({*ADVERBS, *IN_BULK, *NOISE})
# After another word these are things: `blog_post`, `http_request`, `daily_change`.
_NOUNS_AT_THE_END = table(
    """
    aggregate ban broadcast change commit complete forward grant leave like load mark mint open override pay pin play
    post press recall redirect reply request set setup share split swap transfer use
    """
)
# Before a fact these are things too: `run_status`. Other verbs act on it: `change_status`.
_NOUNS_BEFORE_A_FACT = table(
    "build commit crawl deploy download import launch leave load open pay play post request run scan transfer upload"
)
# POST carries searches as well as writes.
_POSTED_READS = table("fetch find get lookup query retrieve search")
_VERBS_IN_THE_THIRD_PERSON = table("lists returns sets updates searches")

VERB, MOSTLY_VERB, EITHER, MOSTLY_NOUN, NOUN = Use


def find_verb(words: list[str]) -> Found | None:
    """The verb among the words before the first preposition or conjunction, and its place."""
    found: list[Found] = []
    end = len(words)
    for at, word in enumerate(words):
        if word in VERBS:
            found.append((at, VERBS[word]))
        elif word in BOUNDARIES:
            end = at
            break
    if len(found) == 1 and found[0][1].use <= MOSTLY_VERB and words[0] not in THIRD_PERSON:
        return found[0]
    if len(words) > 1 and (verb := THIRD_PERSON.get(words[0])) and _is_third_person(verb, words, found):
        found.insert(0, (0, verb))
        return _likeliest([(0, verb._replace(use=VERB)), *found[1:]], words, end)
    if likely := [each for each in found if each[1].use <= EITHER]:
        return _likeliest(found, words, end) if likely[0] is found[0] else _after_a_noun(found[0], likely, words, end)
    start = next((at for at, word in enumerate(words) if word not in _BEFORE_A_VERB), 0)
    verb = VERBS.get(words[start]) or coined(words[start])
    return (start, verb) if verb and _takes_an_object(verb, words[start + 1 :], end - start - 1) else None


def _is_third_person(verb: Verb, words: list[str], found: list[Found]) -> bool:
    if verb.use is VERB or words[1] in ("a", "an", "the", "all"):
        return True
    is_alone = all(other.use > EITHER for _, other in found)
    return is_alone and (verb.use is MOSTLY_VERB or words[0] in _VERBS_IN_THE_THIRD_PERSON)


def _takes_an_object(verb: Verb, rest: list[str], length: int) -> bool:
    """Whether a word that is more often a noun is a verb here. `length` words of `rest` make its object."""
    if not rest:
        return verb.word in ("login", "checkout", "count", "backup", "type", "quit", "exit") or verb.word not in VERBS
    if rest[0] in DETERMINERS or rest[0] in ("and", "or") or rest[0] == TAKES.get(verb.word):
        return True
    if verb.use is NOUN or rest[0] in ("by", "of") or verb.word in TAKES:
        return False
    return not length or (rest[length - 1] not in FACTS and rest[0] not in FACTS)


def _after_a_noun(first: Found, likely: list[Found], words: list[str], end: int) -> Found | None:
    """`schedule_delete` deletes a schedule, but `schedule_export` may schedule an export."""
    at, verb = first
    choice = _likeliest(likely, words, end)
    if at or verb.use is NOUN:
        return choice
    if words[1] in DETERMINERS:
        return first
    if choice is None:
        return first if _takes_an_object(verb, words[1:], end - 1) else None
    if choice[1].use <= MOSTLY_VERB or choice[1].word in ("list", "search", "lookup"):
        return choice
    return None


def _likeliest(found: list[Found], words: list[str], end: int) -> Found | None:
    first = at, verb = found[0]
    later = [each for each in found[1:] if each[1].use <= EITHER]
    if not later:
        return first if verb.use < EITHER or _stands_as_a_verb(first, words, end) else None
    if later[0][0] == at + 1 and _is_http_method(verb, later[0][1], is_last=at + 2 == len(words)):
        return _likeliest(later, words, end)
    if at + 1 < end and words[at + 1] in DETERMINERS:
        return first
    if not verb.writes:
        return _read_or_write(first, later, words, end)
    if verb.use is VERB:
        return first
    surest = min(later, key=lambda each: each[1].use)
    if surest[1].use < verb.use and surest[1].writes:
        is_object = surest[0] < end - 1 and words[end - 1] in RECORDS_OF_A_DEED
        # `start_update` starts one, and `run_delete` may do either.
        return first if is_object or (not at and verb.word in ("start", "trigger", "request", "finish")) else surest
    if verb.use is MOSTLY_VERB:
        return None if surest[1].use is VERB and surest[0] == end - 1 else first
    is_listed = later[-1][0] == end - 1 and later[-1][1].word == "list"
    if surest[1].use < EITHER or (is_listed and (at or verb.word in _NOUNS_BEFORE_A_FACT)):
        return None
    return first


def _is_http_method(verb: Verb, following: Verb, *, is_last: bool) -> bool:
    if verb.word == "post":
        return following.word in _POSTED_READS or (following.writes and (following.use < EITHER or not is_last))
    if verb.word in ("put", "patch"):
        return following.writes and following.use < EITHER
    if verb.word == "delete" and following.word.startswith(("un", "remove")):
        return True
    if verb.word == "get" and following.reads and following.use is VERB:
        return True
    return verb.word == following.word and verb.use < EITHER


def _read_or_write(first: Found, later: list[Found], words: list[str], end: int) -> Found | None:
    """A read comes first. Is a later word that writes the real verb, or only part of the object?"""
    at, verb = first
    is_noun = verb.use is EITHER
    head = words[end - 1]
    for place, other in later:
        if not other.writes:
            continue
        is_last = place == end - 1
        if not is_last and head in (RECORDS_OF_A_DEED if other.use is VERB else ABOUT_A_DEED):
            continue
        if other.use is VERB or (not is_last and words[place + 1] in DETERMINERS):
            return (place, other) if is_noun else None
        if other.use is MOSTLY_VERB:
            if is_last and is_noun:
                return None if verb.word == "check" else (place, other)
            if is_noun and not is_plural(head):
                return (place, other) if verb.word in ("list", "view") and place == at + 1 else None
        elif is_noun and place == at + 1 and not is_plural(head) and other.word not in _NOUNS_AT_THE_END:
            return None
    # In `query_get` and `search_index_list` the first word is a thing.
    place, other = later[-1]
    if is_noun and other.reads and (other.use is VERB or (place == end - 1 and other.word == "list" and at)):
        return place, other
    return first


def _stands_as_a_verb(found: Found, words: list[str], end: int) -> bool:
    at, verb = found
    if at == end - 1:
        return not at or verb.word not in _NOUNS_AT_THE_END or words[at - 1] in _BEFORE_A_VERB or end < len(words)
    if words[at + 1] in FACTS and verb.writes:
        return not (at or verb.word in _NOUNS_BEFORE_A_FACT) or verb.word in ("set", "change")
    return True
