"""A session's automatic title."""

import textwrap

from playground.domain.text import without_escapes

_LENGTH = 60


def title_for(message: str) -> str:
    lines = (line.strip("#>*_` \t") for line in without_escapes(message[:2000]).splitlines() if "```" not in line)
    first = next((line for line in lines if line), "")
    short = textwrap.shorten(first, _LENGTH, placeholder="…")
    return f"{first[: _LENGTH - 1]}…" if short == "…" else short
