"""A clause's object as a row of parts, less its filler and what the name carries over from its API."""

from resolver.english import table
from resolver.english.function_words import BOUNDARIES, DIRECTIONS, LINKS, MODIFIERS, SUBORDINATORS
from resolver.english.nouns import is_plural, plural_of, singular_of
from resolver.english.verb_table import OTHER_WRITE_WORDS, Use
from resolver.english.verbs import VERBS
from resolver.reading.clauses import Clause

# At the end of a name, these say how the tool is offered.
_TRAILING = table("2 3 action api async beta deprecated legacy lite put tool v v1 v2 v3 v4 xy")
_KINDS_OF_TOOL = table("agent api client custom function mcp server service system webhook")
_NOT_DONE_TO_AN_ACTION = table("download insert merge unmerge upload")
_LOOK_THROUGH = table("crawl query scrape search")
_ADDRESS = table("ask call email notify remind tell text")
_VERSIONS = table("v1 v2 v3 v4")
_GRAVE = table(OTHER_WRITE_WORDS) | table("ban cascade charge force permanently recursive recursively refund")
_PREFIXES = ("multi", "non")
_WHO_IS_SIGNED_IN = table("account auth member members system user users")
# `list_of_regions`, `partial_update_of_an_insight`
_NAMED_AS_A_NOUN = table("download export import list update upload")
_JOINTS = table("based id multi non relationships s")
_SAID_OTHERWISE = {
    ("about",): ["general", "details"],
    ("about", "me"): ["account", "details"],
    ("me",): ["current", "user"],
    ("myself",): ["current", "user"],
    ("self",): ["current", "user"],
    ("self", "user"): ["current", "user"],
}
# Every rule below needs one of these words, and most names have none.
_SIGNS_OF_NOISE = _TRAILING | _JOINTS | {"endpoint", "of", *(words[0] for words in _SAID_OTHERWISE)}
Part = tuple[str, list[str]]
"""A preposition, or "" for the direct object, and the words after it. The direct object is first, even if empty."""

_WAYS_TO_CALL = table(
    "criteria filter filtering filters option optional options pagination paging parameter parameters params sorting"
)
_SAYS_NOTHING = {("via", word) for word in ("api", "patch", "post", "put")}
_IN_BULK = ("bulk", "batch")


def without_noise(clause: Clause) -> list[str]:
    """The words after the verb."""
    words = clause.after
    if _SIGNS_OF_NOISE.isdisjoint(words):
        return words
    if len(words) > 2 and words[-1] == "endpoint" and words[-2] == "api" and not LINKS.isdisjoint(words[:-3]):
        words = words[:-2]
    if len(words) == 2 and words[1] == "endpoint" and singular_of(words[0]) != words[0]:
        words = words[:1]  # `delete_memories_endpoint` deletes memories.
    if len(words) > 2 and words[-2] in _VERSIONS and words[-1].isdigit():
        words = words[:-1]
    if words and words[-1] in _TRAILING:
        words = [] if _is_all_noise(clause) else _without_trailing(words, clause.verb.word)
    if not _VERSIONS.isdisjoint(words[1:-1]):
        words = _without_route(words, clause.verb.word)
    if not _JOINTS.isdisjoint(words):
        words = _rejoined(words)
    if words and words[0] == "of" and clause.verb.word in _NAMED_AS_A_NOUN and not clause.before:
        return words[1:]
    if not clause.verb.reads:
        return ["you", *words[1:]] if clause.verb.word in _ADDRESS and words[:1] == ["me"] else words
    if len(words) == 2 and words[1] == "me" and words[0] in _WHO_IS_SIGNED_IN:
        words = words[1:]
    return _SAID_OTHERWISE.get(tuple(words), words)


def tells_of_a_deed(words: list[str]) -> bool:
    """Whether these words may tell of another deed, or of a graver one, so that no sentence can spare them."""
    if not _GRAVE.isdisjoint(words):
        return True
    return any(word in VERBS and VERBS[word].use <= Use.MOSTLY_VERB for word in words)


def _is_all_noise(clause: Clause) -> bool:
    """`crawl_api` crawls no API, but `create_api` creates one."""
    looks = clause.verb.word in _LOOK_THROUGH
    if not clause.before:
        return looks and clause.after == ["api"]
    return _TRAILING.issuperset(clause.after) and (looks or "action" not in clause.after)


def _without_trailing(words: list[str], verb: str) -> list[str]:
    while len(words) > 1 and words[-1] in _TRAILING and words[-2] not in MODIFIERS and words[-2] not in LINKS:
        # A service tool is a tool, but `download_file_tool` downloads a file.
        if words[-1] == "tool" and words[-2] in _KINDS_OF_TOOL:
            break
        if words[-1] == "action" and not is_plural(words[-2]) and verb not in _NOT_DONE_TO_AN_ACTION:
            break
        words = words[:-1]
    return words


def _without_route(words: list[str], verb: str) -> list[str]:
    """`list_all_users_v2_users` ends in its URL, which says again what was said."""
    at = next(at for at, word in enumerate(words) if at and word in _VERSIONS)
    said, route = words[:at], words[at + 1 :]
    if route[-1] == verb:
        route = route[:-1]
    return said if not set(said).isdisjoint(route) and not tells_of_a_deed(route) else said + route


def _rejoined(words: list[str]) -> list[str]:
    joined: list[str] = []
    for word, following in zip(words, [*words[1:], "of"], strict=True):
        is_last = following in BOUNDARIES
        if word == "s" and joined and joined[-1] in SUBORDINATORS:
            joined.append("is")  # `WHO_S_OUT`
        elif word == "s" and joined and (is_last or following in ("starred", "accessible")):
            joined[-1] += "s"  # Gateways write both "repo's" and "repos" as `REPO_S`.
        elif word == "multi" and not joined and is_plural(words[-1]):
            joined.append("multiple")
        elif joined and word not in BOUNDARIES and (joined[-1] in _PREFIXES or (word == "based" and not is_last)):
            joined[-1] += f"-{word}"
        elif word == "relationships" and not is_last:
            joined += [word, "with"]  # `tag_relationships_campaigns` is no kind of campaign.
        elif word == "id" and joined and is_plural(joined[-1]) and not is_last:
            continue  # It stood for the `{id}` of `/users/{id}/status`.
        elif word != "s" or joined:
            joined.append(word)
    return joined


def parts_of(clause: Clause) -> list[Part]:
    words = without_noise(clause)
    if len(words) > 1 and words[-1] in _IN_BULK and (is_plural(words[-2]) or words[-2] == "in"):
        words, clause.in_bulk = words[: -2 if words[-2] == "in" else -1], True
    return [("", words)] if LINKS.isdisjoint(words) else _without_filler(_split(words))


def _split(words: list[str]) -> list[Part]:
    parts: list[Part] = [("", [])]
    for at, word in enumerate(words):
        link, current = parts[-1]
        if word not in LINKS or link in SUBORDINATORS:
            current.append(word)
        elif at == len(words) - 1:
            current += [word] * (word in DIRECTIONS)
        elif link and not current:
            parts[-1] = (f"{link} {word}", current)
        elif current[-1:] == ["based"] or (word == "to" and current[-1:] == ["up"]):
            parts.append((f"{current.pop()} {word}", []))
        else:
            parts.append((word, []))
    return parts


def _without_filler(parts: list[Part]) -> list[Part]:
    kept, is_after_an_id = parts[:1], False
    for link, words in parts[1:]:
        if not words or (link, *words) in _SAYS_NOTHING:
            continue
        if (
            link == "by"
            and words[0] == "id"
            and words[1:]
            and words[1] not in ("or", "and")
            and not tells_of_a_deed(words)
        ):
            # `delete_boards_by_id_board` deletes one board.
            direct, is_after_an_id = kept[0][1], True
            many = direct[0] if len(direct) == 1 else plural_of(words[-1])
            kept[0] = ("", [singular_of(word) if word == many else word for word in direct])
        elif link == "by" and words in (["field"], ["filter"]) and is_after_an_id:
            continue  # the last part of a route: `/boards/{id}/{field}`
        elif link not in ("with", "using") or _WAYS_TO_CALL.isdisjoint(words) or tells_of_a_deed(words):
            kept.append((link, words))
    return kept
