"""The unified diff that a user approves."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from playground.engine.files.text import storable

CONTEXT = 3
MAX_COMPARISONS = 25_000_000
LINE = re.compile(r"[^\n]*\n|[^\n]+")

Span = tuple[int, int, int, int]
"""Lines from and to in the old text, and those that take their place in the new."""


def unified(name: str, before: str | None, after: str) -> str:
    """The whole change; empty if there is none. `before` is None for a new file."""
    old, new = LINE.findall(before or ""), LINE.findall(after)
    hunks: list[list[Span]] = []
    for span in _changes(old, new):
        if hunks and span[0] - hunks[-1][-1][1] <= 2 * CONTEXT:
            hunks[-1].append(span)
        else:
            hunks.append([span])
    if not hunks:
        return ""
    name = name.removeprefix("/")
    header = f"--- {'/dev/null' if before is None else f'a/{name}'}\n+++ b/{name}\n"
    lines = (line for hunk in hunks for line in _hunk(old, new, hunk))
    return header + storable("".join(x if x.endswith("\n") else f"{x}\n\\ No newline at end of file\n" for x in lines))


def shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many items the two have in common at their start, and then at their end."""
    most = min(len(old), len(new))
    head = next((index for index in range(most) if old[index] != new[index]), most)
    return head, next((index for index in range(most - head) if old[-1 - index] != new[-1 - index]), most - head)


def _changes(old: list[str], new: list[str]) -> list[Span]:
    head, tail = shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) * len(new) > MAX_COMPARISONS:
        # difflib can take minutes on this much. One large replacement is as true, only longer.
        return [(head, head + len(old), head, head + len(new))]
    codes = SequenceMatcher(None, old, new).get_opcodes()
    return [(head + a, head + b, head + c, head + d) for kind, a, b, c, d in codes if kind != "equal"]


def _hunk(old: list[str], new: list[str], spans: list[Span]) -> Iterator[str]:
    lead, trail = min(CONTEXT, spans[0][0]), min(CONTEXT, len(old) - spans[-1][1])
    at, end = spans[0][0] - lead, spans[-1][1] + trail
    yield f"@@ -{_range(at, end)} +{_range(spans[0][2] - lead, spans[-1][3] + trail)} @@\n"
    for old_from, old_to, new_from, new_to in spans:
        yield from (f" {line}" for line in old[at:old_from])
        yield from (f"-{line}" for line in old[old_from:old_to])
        yield from (f"+{line}" for line in new[new_from:new_to])
        at = old_to
    yield from (f" {line}" for line in old[at:end])


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
