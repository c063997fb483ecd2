"""Words that only mean something together. Joined, their parts can't be taken for a verb or a preposition."""

from resolver.english.verbs import VERBS

_NOUNS = """
    access token, allow list, audit log, audit trail, auth code, authorization code, bill of materials, block list,
    blog post, call center, call log, call recording, call stack, change request, change set, chart of accounts,
    check run, check suite, code of conduct, codes of conduct, comment thread, country code, coupon code, daemon set,
    data set, date range, day by day, deep research, discount code, do not disturb, drop zone, dry run, exchange rate,
    feature flag, hash tag, hours of operation, image to video, line item, load balancer, load test, log entry,
    log group, log stream, mailing list, merge request, open graph, open source, order book, order item,
    file system, oauth code, open tracking, scheduled send, single send,
    out of office, pick list, play store, point of interest, point of sale, postal code, price list, profit and loss,
    promo code, proof of delivery, pull request, pull zone, purchase order, qr code, record set, release note,
    replica set, result set, reverse geocoding, rule set, scale set, scan result, script include, service account,
    share of voice, short link, speech to speech, speech to text, spell check, stateful set, status code,
    status update, step by step, stop loss, stop word, table of contents, terms and conditions, terms of service,
    test case, test plan, test run, test suite, text to image, text to speech, text to video, time entry, time off,
    time series, time tracking, time zone, verification code, wait list, watch list, workflow run, zip code
"""
# At the very front of a name these are a verb and its object.
ALSO_DEEDS = frozenset(
    {"bulk send", "copy job", "deploy key", "drag and drop", "end user", "push notification", "refresh token"}
)
_HYPHENATED = """
    add-on back-in-stock built-in cross-project drop-down fine-grained in-app in-progress in-stock logged-in
    long-running multi-factor near-earth no-reply no-show off-duty on-call on-demand on-duty one-off one-time
    out-of-stock pop-up power-up read-only real-time roll-up self-hosted sub-account sub-issue sub-task third-party
    to-do top-up two-factor up-to-date
"""
_SOLID = """
    assign+ee data+base dev+ops dynamo+db e+mail git+hub git+lab graph+ql i+frame java+script linked+in meta+data
    mongo+db o+auth one+drive open+ai open+api open+id pd+fs share+point tik+tok time+stamp type+script v+1 v+2 v+3
    web+hook web+socket who+is word+press work+flow work+space x+path you+tube
"""


def _build() -> dict[str, dict[tuple[str, ...], str]]:
    nouns = [" ".join(noun.split()) for noun in (*_NOUNS.split(","), *ALSO_DEEDS)]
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
