"""What a name says: its clauses, each of verbs and the words that they act on, and whether its tool writes."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from resolver.english import table
from resolver.english.compounds import ALSO_DEEDS
from resolver.english.function_words import ADVERBS, BOUNDARIES, CONJUNCTIONS, DETERMINERS, IN_BULK, NEGATIONS, NOISE
from resolver.english.noun_kinds import ABOUT_A_DEED, FACTS, RECORDS_OF_A_DEED
from resolver.english.nouns import is_plural, singular_of
from resolver.english.verb_table import OTHER_WRITE_WORDS, Use
from resolver.english.verbs import THIRD_PERSON, VERBS, Verb
from resolver.identity import known
from resolver.reading.predicate import find_verb
from resolver.reading.words import is_disguised, split
from resolver.text import make_visible

_SKIPPED = CONJUNCTIONS | {"optionally", "also"}
LONGEST_NAME = 256
"""A longer name keeps its label: no sentence could say all that it does."""
MOST_CLAUSES = 3
_VERSION = re.compile(r"v?\d+|v\d+(?:alpha|beta)\d*")
# Pairs that names write with no conjunction: `create_update_contact`.
_PAIRS = {
    tuple(pair.split("/")): conjunction
    for conjunction, pairs in {
        "or": """
            accept/decline accept/reject activate/deactivate add/edit add/remove add/update approve/reject create/edit
            create/update enable/disable get/set import/export insert/update open/close pause/resume read/write
            show/hide start/stop update/create
        """,
        "and": "find/replace search/replace copy/paste cut/paste drag/drop",
    }.items()
    for pair in pairs.split()
}
HTTP_METHODS = table("delete get patch post put")
_DRY_RUN = "dry run"
_NOT_DONE = NEGATIONS | {_DRY_RUN}
_NOT_DONE |= table("can cannot could fake has is maybe non noop pre pretend should skip try was why will would")
# Before a write and its object these may be what is done: `test_send_email` may send nothing.
_MAY_NOT_BE_DONE = (["help"], ["mock"], ["schedule"], ["test"])
_CARRY_OUT = table("create do execute perform run start trigger")
_WRITE_WORDS = table(OTHER_WRITE_WORDS) | ALSO_DEEDS | {f"{deed}s" for deed in ALSO_DEEDS}
# Key-value stores put a letter for the type in front: `hdel`, `lpush`.
_AFTER_A_LETTER = table("add del incr insert pop push rem set trim")


class Joined(NamedTuple):
    conjunction: str
    adverb: str
    verb: Verb
    words: list[str]


def split_at_conjunctions(verb: Verb, words: list[str]) -> list[Joined]:
    """The verb with its own words, then each further verb with its. Empty where that can't be told."""
    clauses, at = [Joined("", "", verb, [])], 0
    while at < len(words):
        word, last = words[at], clauses[-1]
        at += 1
        if word not in CONJUNCTIONS:
            last.words.append(word)
            continue
        is_next_step = "then" in words[at - 1 : at + 1]
        while at < len(words) and words[at] in _SKIPPED:
            word = "or" if words[at] == "or" else word
            at += 1
        if at == len(words):
            break
        adverb = ADVERBS.get(words[at], "") if at + 1 < len(words) and words[at + 1] in VERBS else ""
        start = at + bool(adverb)
        following, rest = _verb_of(words[start], last), words[start + 1 :]
        if not following if is_next_step else _is_unclear(last, following, rest):
            return []
        if following and (is_next_step or not last.words or _starts_a_clause(following, rest)):
            clauses.append(Joined("or" if word == "or" else "and", adverb, following, []))
            at = start + 1
        else:
            last.words.append(word)
    return clauses


def _verb_of(word: str, last: Joined) -> Verb | None:
    if verb := VERBS.get(word):
        # `by_id_and_type`
        return None if verb.use > Use.EITHER and "by" in last.words else verb
    verb = THIRD_PERSON.get(word)
    return verb if verb and (verb.use is Use.VERB or not last.words) else None


def _starts_a_clause(verb: Verb, rest: list[str]) -> bool:
    if verb.use <= Use.MOSTLY_VERB or (rest and (rest[0] in DETERMINERS or rest[0] in ("it", "them"))):
        return True
    return verb.use is Use.EITHER and bool(rest) and head_of(rest) not in ABOUT_A_DEED


def _is_unclear(last: Joined, following: Verb | None, rest: list[str]) -> bool:
    if not following:
        # It stands where a verb must, but it is none that we know.
        return not last.words or rest[:1] in (["it"], ["them"])
    if not last.words or last.verb.writes or not following.writes:
        return False
    # After a read, a write must be neither invented ("and delete options") nor missed ("and comment").
    if _starts_a_clause(following, rest):
        return head_of(rest) in ("options", "permissions")
    return following.use < Use.NOUN and head_of(rest) not in ABOUT_A_DEED


def head_of(words: list[str]) -> str:
    """The last word before any preposition."""
    head = ""
    for word in words:
        if word in BOUNDARIES:
            break
        head = word
    return head


@dataclass(slots=True)
class Clause:
    conjunction: str
    """What joins this clause to the one before."""
    verb: Verb
    before: list[str]
    after: list[str]
    adverb: str = ""
    in_bulk: bool = False


def parse(words: list[str]) -> list[Clause]:
    """The clauses of a name. There are none if it has no verb, or could be read in more ways than one."""
    # A letter from another script can pass for an English one, and so hide a verb or a negation.
    if not words or not "".join(words).isascii():
        return []
    if words == ["create", "update"]:  # With nothing else to act on, the update is what is made.
        return [Clause("", VERBS["create"], [], ["update"])]
    is_pair = len(words) > 1 and words[1] in VERBS and words[0] in VERBS and _conjunction_after(words[0], words[1:])
    found = (0, VERBS[words[0]]) if is_pair else find_verb(words)
    if not found:
        return _screenshot(words)
    at, verb = found
    clause = Clause("", verb, [], words[at + 1 :])
    if at and not _read_the_front(clause, words[:at]):
        return []
    if (verb.writes and _may_not_happen(clause)) or _goes_on_after_an_id(words):
        return []
    clauses = [clause]
    if clause.after and clause.after[0] in VERBS and (conjunction := _conjunction_after(verb.word, clause.after)):
        clause.after.insert(0, conjunction)
    if not CONJUNCTIONS.isdisjoint(clause.after):
        split = split_at_conjunctions(verb, clause.after)
        if not 0 < len(split) <= MOST_CLAUSES:
            return []
        clause.after = split[0].words
        clauses += [Clause(each.conjunction, each.verb, [], each.words, each.adverb) for each in split[1:]]
    for each in clauses:
        if each.verb.writes:
            return clauses
    return [] if is_disguised(words) or any(_hides_a_write(each.after) for each in clauses) else clauses


def _may_not_happen(clause: Clause) -> bool:
    """`delete_user_dry_run` deletes no user, and `delete_no_backup` does not mean that nothing is deleted."""
    words, verb = clause.after, clause.verb.word
    if not words:
        return False
    if words[-1] == _DRY_RUN and (verb not in _CARRY_OUT or len(words) > 1):
        return True
    return words[0] == "no" or (verb == "do" and "not" in words) or clause.before in _MAY_NOT_BE_DONE


def _goes_on_after_an_id(words: list[str]) -> bool:
    """`delete_boards_by_id_board` names its ID. `delete_board_by_id_members` is a route, and deletes no board."""
    if "id" not in words:
        return False
    for at in range(1, len(words) - 2):
        if words[at : at + 2] == ["by", "id"] and (head := head_of(words[at + 2 :])) and not _is_noise_word(head):
            noun = singular_of(head.rpartition(" ")[2])
            if not any(part.startswith(noun) for word in words[:at] for part in word.split()):
                return True
    return False


def _is_noise_word(word: str) -> bool:
    return word in NOISE or bool(_VERSION.fullmatch(word))


def _screenshot(words: list[str]) -> list[Clause]:
    """The one noun that is used as a verb of its own: `screenshot_page` takes one."""
    if words == ["browser", "snapshot"]:
        return [Clause("", VERBS["take"]._replace(writes=False), words[:1], words[1:])]
    if len(words) > 2 or "screenshot" not in words or words[-1] in ABOUT_A_DEED - {"url", "window"}:
        return []
    if words[0] == "screenshot" and len(words) == 2:
        if words[1] in VERBS and VERBS[words[1]].use <= Use.EITHER:
            return []  # `screenshot_share` may share one.
        return [Clause("", VERBS["take"], [], ["screenshot", "of", words[1]])]
    return [Clause("", VERBS["take"], words[:-1], ["screenshot"])]


def _conjunction_after(verb: str, rest: list[str]) -> str:
    """The conjunction left out between two verbs. `create_update_job` has none: it makes an update job."""
    conjunction = "or" if rest[0] == f"un{verb}" else _PAIRS.get((verb, rest[0]), "")
    return conjunction if conjunction and head_of(rest) not in RECORDS_OF_A_DEED else ""


def _read_the_front(clause: Clause, words: list[str]) -> bool:
    """Sort the words before the verb into adverbs, noise and the object. False if they undo the verb."""
    if words[-1] == "s" and len(words) > 1:
        words = [*words[:-2], f"{words[-2]}s"]
    if words[-1] == "n":
        return False  # `search_n_destroy`
    if words[-1] == "soft" and clause.verb.word == "delete":
        clause.verb = clause.verb._replace(running="soft-deleting", done="soft-deleted")
        words = words[:-1]
    elif _is_http_method(words[-1], clause):
        words = words[:-1]
    for at, word in enumerate(words):
        if word in _NOT_DONE:
            return False
        if word in IN_BULK and at == len(words) - 1:
            clause.in_bulk = True
        elif word in ADVERBS and (at == len(words) - 1 or word == "partial" or word.endswith("ly")):
            clause.adverb = ADVERBS[word]
        elif not _is_noise(words, at, has_object=bool(clause.after)):
            clause.before.append(word)
    return True


def _is_http_method(word: str, clause: Clause) -> bool:
    """In `post_delete` the post is what goes, but `post_delete_user` has an object of its own."""
    if clause.after and clause.after[0] not in BOUNDARIES:
        return word in HTTP_METHODS or word == clause.verb.word
    return word == "post" and clause.verb.word in ("search", "query", "logout")


def _is_noise(words: list[str], at: int, *, has_object: bool) -> bool:
    word, is_last = words[at], at == len(words) - 1
    if word == "api":
        return is_last or words[at + 1] not in ("key", "keys", "token", "tokens")
    if word == "controller":
        return has_object and is_last and at > 0  # the class that serves a route: `UsersController_createUser`
    if word == "id":
        return is_last and at > 0 and not has_object  # the `{id}` of `DELETE /photo/{id}`
    if word == "tool":
        return has_object or not is_last
    if word in ("get", "post", "put", "patch"):
        return not (at or is_last)
    return _is_noise_word(word)


def _hides_a_write(words: list[str]) -> bool:
    """Whether the object of a read holds a deed that is more than a part of it: `find_files_to_delete`."""
    for at, word in enumerate(words):
        if word == "can":
            return False  # `check_if_user_can_delete` only speaks of it
        verb = VERBS.get(word)
        if not (verb and verb.writes and verb.use <= Use.MOSTLY_VERB):
            continue
        head = head_of(words[at + 1 :])
        if verb.use is Use.VERB and head not in RECORDS_OF_A_DEED:
            return True
        if at and words[at - 1] in ("to", "with") and head not in ABOUT_A_DEED:
            return True
    return False


def says_it_writes(name: str) -> bool:
    """True is a reason to distrust a read-only hint. False is no reason to trust one.

    A name with no clear verb says so if any word of it might, and so does one that hides characters or
    has letters that could pass for English ones.
    """
    if make_visible(name) != name:
        return True
    action = known("app", name).action if name.startswith("tools__") else name
    words = split(action)
    if len(action) <= LONGEST_NAME and (clauses := parse(words)):
        return any(clause.verb.writes for clause in clauses)
    if not "".join(words).isascii() or is_disguised(words):
        return True
    return any(_might_write(words, at) for at in range(len(words)))


def _might_write(words: list[str], at: int) -> bool:
    word = words[at]
    if word in _WRITE_WORDS or word[1:] in _AFTER_A_LETTER:
        return True
    verb = VERBS.get(word)
    if not verb:
        verb = THIRD_PERSON.get(word)
        return bool(verb and verb.writes and verb.use is Use.VERB)
    if not verb.writes or verb.use <= Use.EITHER:
        return verb.writes
    if at == len(words) - 1:
        return verb.use is Use.MOSTLY_NOUN and word not in ABOUT_A_DEED
    if verb.use is Use.NOUN and (at or (is_plural(words[-1]) and words[-1] in ABOUT_A_DEED)):
        return False
    return words[at + 1] not in FACTS
