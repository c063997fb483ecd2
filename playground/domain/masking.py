"""Takes secrets out of text that leaves the playground: the ones that we hold, and common shapes of key."""

import base64
import json
import re
from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import quote

MASK = "[masked]"
SECRET_NAME = re.compile(r"(?i)(?:key|token|secret|password|passwd|passphrase|credentials?|authorization|cookie)$")

_KEY_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)"
    r"|(?<![A-Za-z0-9])(?:"
    r"(?:sk|rk)[-_][\w-]{16,}|(?:gh[pousr]|github_pat|hf|npm|gsk|r8|whsec|lin_api|lin_oauth|ntn|shpat|dop_v1)_[\w+/=]{16,}"
    r"|(?:glpat|xox[abeprs]|xapp|pypi|xai|pplx|tvly)-[\w-]{10,}|pg_[\w-]{43}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|ya29\.[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}|(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+",
    re.ASCII,
)
_NAMED = r"(?:api[_-]?key|[_-]key|token|secret|password|passwd|passphrase)"
_VALUE = r"""(?:"[^"\n]{4,500}"|'[^'\n]{4,500}'|[^\s"'&,;]{4,})"""
# Each keeps its group, which says that a secret follows.
_INTRODUCED = [
    re.compile(r"(?i)(\b(?:Bearer|Authorization:\s{0,3}(?:Basic|token))\s{1,3})[\w.~+/=-]{8,}"),
    re.compile(r"(://[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)"),
    re.compile(r"""(\s(?:-u|--user)[ =]["']?[^\s:]{1,100}:)[^\s"']{4,}"""),
    re.compile(rf"(?i)(--[\w-]{{0,30}}{_NAMED} )(?!-){_VALUE}"),
    re.compile(rf"""(?i)({_NAMED}(?:\\?["'])?(?: ?= ?|: ?(?=\\?["']|\S{{0,100}}\d))\\?){_VALUE}"""),
]
_TELLING_START = 20


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        forms = {form for secret in secrets if secret for form in _forms(secret)}
        self._known = sorted(forms, key=len, reverse=True)

    def text(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, MASK)
            # A cap or an unfinished stream may have cut it. All the rest of the word goes, whether it matches or
            # not, or the mask would tell a guesser how much of a guess was right.
            if len(secret) > _TELLING_START and secret[:_TELLING_START] in text:
                text = re.sub(re.escape(secret[:_TELLING_START]) + r"\S*", MASK, text)
        text = _KEY_SHAPES.sub(MASK, text)
        for pattern in _INTRODUCED:
            text = pattern.sub(lambda match: match[0] if MASK in match[0] else match[1] + MASK, text)
        return text

    def json(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.json(item) for item in value]
        if isinstance(value, dict):
            return {
                self.text(name): MASK if _is_secret(name, item) else self.json(item) for name, item in value.items()
            }
        return value

    def record(self, value: Any, *, fixed: Collection[str], foreign: Collection[str] = ()) -> Any:
        """Mask a structure of ours. Anyone may store "text" or "1234" as a key, so its field names are left alone.

        So are the values of `fixed` fields. In `foreign` ones, others chose the names, and those are masked too.
        """
        if isinstance(value, list):
            return [self.record(item, fixed=fixed, foreign=foreign) for item in value]
        if not isinstance(value, dict):
            return self.json(value)
        masked = dict(value)
        for name in value.keys() - set(fixed):
            item = value[name]
            masked[name] = self.json(item) if name in foreign else self.record(item, fixed=fixed, foreign=foreign)
        return masked


def _is_secret(name: str, value: Any) -> bool:
    return isinstance(value, str) and bool(value) and name.lower() != "key" and bool(SECRET_NAME.search(name[-20:]))


def _forms(secret: str) -> set[str]:
    """As it is, and as it looks in JSON, in a URL and in base64."""
    encoded = base64.b64encode(secret.encode()).decode()[: len(secret.encode()) // 3 * 4]
    return {secret, json.dumps(secret)[1:-1], quote(secret, safe="")} | ({encoded} if len(encoded) >= 12 else set())
