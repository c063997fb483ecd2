"""Takes secrets out of text that leaves the playground. Its cost grows linearly with the text."""

import base64
import json
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any
from urllib.parse import quote

import regex

from playground.domain.masking.labels import columns_in, labelled_in
from playground.domain.masking.names import what_name_says
from playground.domain.masking.scanning import MASK, Span, long_words, matches
from playground.domain.masking.shapes import keys_in, placed_in, private_keys_in
from playground.domain.masking.values import is_made_up, is_secret
from playground.domain.text import without_escapes

__all__ = ["MASK", "Masker", "forms_of", "is_secret"]

_TELLING_START = 20
_REMEMBERED = range(8, 200)
_WORD = regex.compile(r"""[^\s"'`*=:,;()<>\[\]{}|\\]{8,}+""")


class Masker:
    """One serves one document: a secret that it has found by its label is masked later on without one, too."""

    def __init__(self, secrets: Iterable[str]) -> None:
        forms = {form for secret in secrets if secret for form in forms_of(secret)}
        self._known = sorted(forms, key=len, reverse=True)
        self._found: set[str] = set()
        # Each step of a turn repeats its prompt and its tools.
        self._recognised = lru_cache(maxsize=512)(self._without_recognised)

    def text(self, text: str) -> str:
        if "\x1b" in text:  # A colour code may stand between a label and its value, or inside a key.
            plain = without_escapes(text)
            if (masked := self.text(plain)) != plain:
                return masked
        text = self._recognised(text)
        return _replaced(text, self._repeats_in(text)) if self._found else text

    def json(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            options = (name if isinstance(name, str) and name.startswith("--") else "" for name in ["", *value])
            return [self._named(name, item) for name, item in zip(options, value, strict=False)]
        if isinstance(value, dict):
            label = str(value.get("name") or value.get("key") or "")  # {"name": "DB_PASS", "value": …}
            return {self.text(key): self._named(label if key == "value" else key, item) for key, item in value.items()}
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
        for name in (name for name in value if name not in fixed):
            item = value[name]
            masked[name] = self.json(item) if name in foreign else self.record(item, fixed=fixed, foreign=foreign)
        return masked

    def _named(self, name: str, value: Any) -> Any:
        if type(value) in (str, int) and "=" not in name and is_secret(name, str(value)):
            self._remember(str(value))
            return MASK
        return self.json(value)

    def _without_recognised(self, text: str) -> str:
        for secret in self._known:
            text = text.replace(secret, MASK)
            # A cap or an unfinished stream may have cut it. All the rest of the word goes, whether it matches or
            # not, or the mask would tell a guesser how much of a guess was right.
            if len(secret) > _TELLING_START and secret[:_TELLING_START] in text:
                text = regex.sub(regex.escape(secret[:_TELLING_START]) + r"\S*", MASK, text)
        words = long_words(text)
        named = chain(labelled_in(text), columns_in(text), placed_in(text))
        spans = sorted(chain(named, keys_in(text, words), private_keys_in(text, words)))
        for start, end in spans:
            self._remember(text[start:end])
        return _replaced(text, spans)

    def _remember(self, secret: str) -> None:
        """Not a plain word or a variable's name, or "postgres" or "oauth2_token" would go out of everything."""
        if len(secret) in _REMEMBERED and is_made_up(secret) and not what_name_says(secret):
            self._found.add(secret)

    def _repeats_in(self, text: str) -> Iterator[Span]:
        for word in matches(_WORD, text):
            for spelling in (word[0], word[0].rstrip(".!?")):
                if spelling in self._found:
                    yield word.start(), word.start() + len(spelling)


def forms_of(secret: str) -> set[str]:
    """As it is, and as it looks in JSON, in a URL and in base64."""
    encoded = base64.b64encode(secret.encode()).decode()[: len(secret.encode()) // 3 * 4]
    return {secret, json.dumps(secret)[1:-1], quote(secret, safe="")} | ({encoded} if len(encoded) >= 12 else set())


def _replaced(text: str, spans: Iterable[Span]) -> str:
    """`spans` are in order, and may overlap."""
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]
