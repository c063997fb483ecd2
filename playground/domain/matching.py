"""What a search asks for, and the stretch of a text that shows why it was found."""

import re
from dataclasses import dataclass

from playground.domain.text import without_escapes

MOST_TERMS = 8
_BEFORE, _LENGTH = 40, 160


@dataclass(frozen=True)
class Terms:
    """Words and "quoted phrases". A text matches if it holds them all, in any order and any case."""

    words: tuple[str, ...]

    @classmethod
    def parse(cls, query: str) -> "Terms":
        found = (phrase.strip() or word for phrase, word in re.findall(r'["“]([^"”]+)["”]|(\S+)', query[:200]))
        return cls(tuple(dict.fromkeys(filter(None, found)))[:MOST_TERMS])

    def match(self, text: str) -> bool:
        return all(word.lower() in text.lower() for word in self.words)

    def excerpt(self, text: str) -> list[str]:
        """Pieces of the text around its first match. Every second piece is a match."""
        wanted = re.compile(f"({'|'.join(map(re.escape, sorted(self.words, key=len, reverse=True)))})", re.IGNORECASE)
        first = found.start() if (found := wanted.search(text)) else 0
        start = 0 if first <= _BEFORE else text.find(" ", first - _BEFORE, first) + 1 or first - _BEFORE
        shown = " ".join(without_escapes(text[start : start + _LENGTH]).split())
        return wanted.split(f"{'…' if start else ''}{shown}{'…' if start + _LENGTH < len(text) else ''}")
