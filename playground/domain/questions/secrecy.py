"""Spots a request for a secret. An answer is stored in the log and sent on, so it must never be one.

This goes by English words, and so guards against carelessness rather than against a disguise.
"""

import re

_SECRET = (
    r"(?:pass ?(?:word|phrase|code)|passwd|pwd|secret|credential|token|jwt|totp|otp|cvv|cvc|ssn|pin|mnemonic"
    r"|(?:api|access|secret|private|ssh|signing|encryption|license|licence|auth|master|recovery|admin) ?key"
    r"|(?:seed|recovery) phrase|(?:credit|debit) card(?: number)?|card number|social security number"
    r"|(?:security|verification|2fa|mfa|one time|recovery|backup|auth|authentication) code)"
)
# "Token" is a secret and "token name" is not: the secret has to be what the phrase ends on.
_PHRASE_ENDS = r"(?: (?:value|string|text|code|again|confirm|confirmation|\d+))?(?= *(?:$|[^\w ])| (?:for|to|of|from|that|which|so|and|or|here|below|please|with|in|used|you|i|we|is)\b)"  # noqa: E501
_LABEL = re.compile(rf"\b(?:{_SECRET}|credentials|secrets){_PHRASE_ENDS}")
_HARMLESS = re.compile(
    r"\b(?:(?:name|id|label|path|url|length|number|type|kind|scope|location) (?:of|for|to)|which|where|how)\b"
    r"|\b(?:page|next|continuation|design|max|stop|map) (?:token|pin)\b|\bto pin\b|\bpin (?:to|in|for how)\b"
)
_ASKS = re.compile(r"\b(?:enter|paste|provide|type|input|share|give|send|supply|tell|need|what is|what s|your)\b")
_WARNS = re.compile(r"\b(?:not|never|don t|no|without)\b")


def names_secret(label: str) -> bool:
    """For a field's name or title, such as `githubToken` or "API key (optional)"."""
    words = _words(label)
    return bool(_LABEL.search(words)) and not _HARMLESS.search(words)


def asks_for_secret(prose: str) -> bool:
    """For a question or a description. A passing mention or a warning is not a request."""
    for sentence in re.split(r"[.?!;\n]", prose):
        words = _words(sentence)
        is_request = _ASKS.search(words) or len(words.split()) <= 4
        if is_request and not _WARNS.search(words) and names_secret(sentence):
            return True
    return False


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return " ".join(re.sub(r"[_\-.'’]", " ", spaced).lower().split())
