"""Finds the tools that fit a use case: BM25 over names, titles and descriptions, with everyday synonyms."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import fmean

FILLER = frozenset(
    """a an the this that these those my me our us i we you your it its their them of for to in on at by with from into
    as and or is are was were be been has have had do does can could would should will please want need which what
    who how there some any about so if then use using tool mcp server""".split()  # noqa: SIM905
)
SYNONYMS = (
    "get fetch retrieve read show view see look display describe",
    "list show get browse enumerate all",
    "search find query lookup look locate",
    "create add make new open insert register",
    "update edit change modify set patch rename replace",
    "delete remove erase drop destroy forget clear",
    "send post publish notify",
    "write save store put upload",
    "download export",
    "run execute start trigger launch invoke",
    "stop cancel abort terminate kill",
    "reply respond answer",
    "move transfer relocate",
    "copy duplicate clone",
    "close resolve complete finish",
    "enable activate",
    "disable deactivate",
    "check verify validate test",
    "diff difference compare change",
    "email mail",
    "message chat dm",
    "issue ticket bug",
    "task todo",
    "folder directory dir",
    "document doc file page",
    "repository repo",
    "event meeting appointment",
    "user member person people account",
    "contact person people lead customer",
    "organization organisation org company",
    "image picture photo screenshot",
    "database db",
    "row record entry item",
    "spreadsheet sheet",
    "label tag",
    "comment note",
    "log history",
    "info information detail metadata",
    "setting configuration config preference",
    "statistic stat metric analytics",
    "current now",
    "recent latest last",
    "multiple many several batch bulk",
)
_WORD = re.compile(r"[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z\u3000-\u9fff]+|[\u3040-\u9fff]")
_SYNONYM_WEIGHT = 0.6
_NAME_WEIGHT = 3.0
_TITLE_WEIGHT = 1.5
_SATURATION = 1.2
_DESCRIPTION_WORDS = 120


@dataclass(frozen=True)
class Entry:
    app: str
    """Every spelling of the tool's app."""
    name: str
    title: str = ""
    description: str = ""


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Crude, but the same for "replies", "replied" and "reply"."""
    word = re.sub(r"(?<=..)ie[sd]$", "y", word.lower())
    word = re.sub(r"(?<=..[^su])s$", "", word)
    short = re.sub(r"(?<=...)(?:ing|ed)$", "", word)
    if short != word and short[-1] == short[-2] and short[-1] not in "dlsf":
        short = short[:-1]
    return short.removesuffix("e") if len(short) > 3 else short


def _terms(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text) if word.lower() not in FILLER]


def _compounds(text: str) -> list[str]:
    """Neighbouring words as one, since "GitHub" and "Google Calendar" are single words in a slug."""
    words = _WORD.findall(text)
    return [_stem(first + second) for first, second in pairwise(words)]


def _related() -> dict[str, set[str]]:
    related: dict[str, set[str]] = defaultdict(set)
    for group in SYNONYMS:
        stems = set(_terms(group))
        for stem in stems:
            related[stem] |= stems - {stem}
    return dict(related)


_RELATED = _related()


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        apps = {app: {*_terms(app), *_compounds(app)} for app in {entry.app for entry in entries}}
        names = [[t for t in _terms(e.name) if t not in apps[e.app]] or _terms(e.name) for e in entries]
        texts = [_terms(entry.description)[:_DESCRIPTION_WORDS] for entry in entries]
        usual_name, usual_text = (fmean([len(terms) for terms in each if terms] or [1]) for each in (names, texts))
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        for position, (entry, name, text) in enumerate(zip(entries, names, texts, strict=True)):
            weights: dict[str, float] = defaultdict(float)
            for term in set(name):
                weights[term] += _NAME_WEIGHT / _length_cost(len(name), usual_name)
            for term in set(_terms(entry.title)):
                weights[term] += _TITLE_WEIGHT
            for term, count in Counter(text).items():
                weights[term] += count / _length_cost(len(text), usual_text)
            for term in apps[entry.app]:
                weights[term] = 2 * _NAME_WEIGHT
            for term, weight in weights.items():
                self._postings[term][position] = weight / (weight + _SATURATION)
        self._size = len(entries)

    def search(self, use_case: str, limit: int) -> list[int]:
        """The positions of the best entries, best first. An entry that shares no word is never among them."""
        scores: dict[int, float] = defaultdict(float)
        for term in dict.fromkeys([*_terms(use_case), *_compounds(use_case)]):
            # A word counts once for each entry, through itself or its best synonym.
            best = self._matches(term, 1.0, math.inf)
            ceiling = self._rarity(term)
            for synonym in _RELATED.get(term, ()):
                for position, score in self._matches(synonym, _SYNONYM_WEIGHT, ceiling).items():
                    best[position] = max(score, best.get(position, 0.0))
            for position, score in best.items():
                scores[position] += score
        return heapq.nlargest(limit, scores, key=lambda position: (scores[position], -position))

    def _matches(self, term: str, share: float, ceiling: float) -> dict[int, float]:
        worth = share * min(self._rarity(term), ceiling)
        return {position: worth * weight for position, weight in self._postings.get(term, {}).items()}

    def _rarity(self, term: str) -> float:
        having = len(self._postings.get(term, ()))
        return math.log(1 + (self._size - having + 0.5) / (having + 0.5))


def _length_cost(length: int, usual: float) -> float:
    return 0.25 + 0.75 * length / usual
