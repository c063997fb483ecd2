"""The diff that a user approves. Its cost grows with the texts' length alone, however much their lines repeat.

difflib is quadratic or worse on such text. Here, lines that each side has once pin the two together (patience diff),
and Myers' search fills the gaps, a bounded stretch at a time. The diff is always true, and nearly always the shortest.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from playground.domain.text import storable

CONTEXT = 3
LOOKAHEAD = 40
"""How many added or removed lines one stretch of the search may pass before it settles for its best path."""
LINE = re.compile(r"[^\n]*\n|[^\n]+")

Span = tuple[int, int, int, int]
"""Lines from and to in the old text, and those that take their place in the new."""
Pair = tuple[int, int]
"""Where one line is in the old text and in the new."""
Path = tuple[int, int, tuple[tuple[int, int, int], ...]]
"""How far a search has come in each text, and the start in each and the length of every run of lines that it kept."""
Check = Callable[[], None]
"""Called often, so that it can end the work by raising."""


def unified(name: str, before: str | None, after: str, check: Check = lambda: None) -> str:
    """The whole change; empty if there is none. `before` is None for a new file."""
    old, new = LINE.findall(before or ""), LINE.findall(after)
    lines: list[str] = []
    for (a, b, c, d), marked in hunks(old, new, check):
        lines += [f"@@ -{_range(a, b)} +{_range(c, d)} @@\n", *marked]
    if not lines:
        return ""
    name = name.removeprefix("/")
    header = f"--- {'/dev/null' if before is None else f'a/{name}'}\n+++ b/{name}\n"
    return header + storable("".join(x if x.endswith("\n") else f"{x}\n\\ No newline at end of file\n" for x in lines))


def hunks(old: Sequence[str], new: Sequence[str], check: Check = lambda: None) -> Iterator[tuple[Span, list[str]]]:
    """Changes that lie close together, with their context: where they are, and their lines, each behind its mark."""
    groups: list[list[Span]] = []
    for span in changes(old, new, check):
        if groups and span[0] - groups[-1][-1][1] <= 2 * CONTEXT:
            groups[-1].append(span)
        else:
            groups.append([span])
    for spans in groups:
        lead, trail = min(CONTEXT, spans[0][0]), min(CONTEXT, len(old) - spans[-1][1])
        place = (at := spans[0][0] - lead, end := spans[-1][1] + trail, spans[0][2] - lead, spans[-1][3] + trail)
        lines = []
        for old_from, old_to, new_from, new_to in spans:
            lines += [f" {line}" for line in old[at:old_from]]
            lines += [f"-{line}" for line in old[old_from:old_to]]
            lines += [f"+{line}" for line in new[new_from:new_to]]
            at = old_to
        yield place, lines + [f" {line}" for line in old[at:end]]


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items the two have in common at their start, and then at their end."""
    most = min(len(old), len(new))
    head = next((index for index in range(most) if old[index] != new[index]), most)
    return head, next((index for index in range(most - head) if old[-1 - index] != new[-1 - index]), most - head)


def changes(old: Sequence[str], new: Sequence[str], check: Check = lambda: None) -> Iterator[Span]:
    """The stretches in which two lists of lines or words differ, in order."""
    head, tail = shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    for a, b, c, d in _gaps(_pins(old, new), len(old), len(new)):
        check()
        left, right = old[a:b], new[c:d]
        for e, f, g, h in _gaps(_common(left, right, check), b - a, d - c):
            yield head + a + e, head + a + f, head + c + g, head + c + h


def _gaps(pairs: Iterable[Pair], old_length: int, new_length: int) -> Iterator[Span]:
    x = y = 0
    for i, j in chain(pairs, [(old_length, new_length)]):
        if (i, j) != (x, y):
            yield x, i, y, j
        x, y = i + 1, j + 1


def _pins(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """The longest series of lines that each side has just once, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_new[line] == 1 and in_old.get(line) == 1}
    pairs = [(i, places[line]) for i, line in enumerate(old) if line in places]
    ends: list[int] = []  # For each length, the lowest place in the new text at which such a series ends.
    lengths = []
    for _, j in pairs:
        lengths.append(length := bisect_left(ends, j))
        ends[length : length + 1] = [j]
    series: list[Pair] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(series) - 1:
            series.append(pair)
    return series[::-1]


def _common(old: Sequence[str], new: Sequence[str], check: Check) -> Iterator[Pair]:
    # A line that the other side lacks can't be kept. Without those, most replacements leave nothing to search.
    shared = set(old) & set(new)
    xs, ys = ([index for index, line in enumerate(side) if line in shared] for side in (old, new))
    left, right = [old[index] for index in xs], [new[index] for index in ys]
    x = y = 0
    while x < len(left) and y < len(right):
        check()
        x, y, runs = _stretch(left, right, x, y)
        yield from ((xs[i + step], ys[j + step]) for i, j, length in runs for step in range(length))


def _stretch(old: list[str], new: list[str], x: int, y: int) -> Path:
    """The path from here that gets furthest with at most `LOOKAHEAD` lines added or removed."""
    starts: list[Path] = [(x, y, ())]
    for _ in range(LOOKAHEAD + 1):
        paths = []
        for i, j, runs in starts:
            length = 0
            while i + length < len(old) and j + length < len(new) and old[i + length] == new[j + length]:
                length += 1
            paths.append((i + length, j + length, (*runs, (i, j, length)) if length else runs))
            if i + length >= len(old) and j + length >= len(new):
                return paths[-1]
        removing, adding = [(i + 1, j, runs) for i, j, runs in paths], [(i, j + 1, runs) for i, j, runs in paths]
        starts = [
            adding[0],
            *(a if a[0] > b[0] else b for a, b in zip(removing, adding[1:], strict=False)),
            removing[-1],
        ]
    return max(paths, key=lambda path: min(path[0], len(old)) + min(path[1], len(new)))


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
