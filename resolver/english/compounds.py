"""Words that only mean something together. Joined, their parts can't be taken for a verb or a preposition."""

from resolver.english.verbs import VERBS

_NOUNS = """
    pull request, merge request, change request, check run, check suite, workflow run, change set, data set,
    rule set, result set, record set, replica set, stateful set, daemon set, scale set, pull zone, order book,
    push notification, deploy key, release note, status update, call stack, call center, call log, short link,
    block list, allow list, wait list, watch list, mailing list, purchase order, open source, open graph, blog post,
    point of interest, terms of service, out of office, do not disturb, text to speech, speech to text, time off,
    text to image, text to video, image to video, code of conduct, codes of conduct, bill of materials,
    drag and drop, terms and conditions, profit and loss, dry run, deep research, load balancer, scan result
"""
_HYPHENATED = """
    add-on built-in drop-down in-app on-call one-off one-time real-time self-hosted third-party to-do two-factor
    read-only fine-grained logged-in sub-issue sub-task sub-account multi-factor top-up roll-up pop-up
"""
_SOLID = """
    git+hub git+lab linked+in you+tube web+hook web+socket o+auth dynamo+db mongo+db graph+ql java+script type+script
    open+ai open+api e+mail data+base meta+data time+stamp work+flow work+space x+path dev+ops who+is i+frame
"""


def _build() -> dict[str, dict[tuple[str, ...], str]]:
    nouns = [" ".join(noun.split()) for noun in _NOUNS.split(",")]
    joined = {tuple(noun.split()): noun for noun in nouns}
    joined |= {tuple(word.split("-")): word for word in _HYPHENATED.split()}
    joined |= {tuple(word.split("+")): word.replace("+", "") for word in _SOLID.split()}
    joined |= {(*parts[:-1], f"{parts[-1]}s"): f"{word}s" for parts, word in joined.items()}
    joined |= {tuple(verb.split("-")): verb for verb in VERBS if "-" in verb}
    joined |= {("un", verb[2:]): verb for verb in VERBS if verb.startswith("un")}
    joined |= {(verb, f"{rest}s"): f"{verb}-{rest}s" for verb, rest in (("check", "in"), ("follow", "up"))}
    by_start: dict[str, dict[tuple[str, ...], str]] = {}
    for parts, word in joined.items():
        by_start.setdefault(parts[0], {})[parts[1:]] = word
    return by_start


# first word: {the other words: the compound}
COMPOUNDS = _build()
