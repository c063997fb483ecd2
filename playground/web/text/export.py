"""Turns as a Markdown document."""

import json
import re

from playground.queries.timeline import Entry, Timeline

_HEADINGS = {"message": "You", "text": "Agent", "reasoning": "Reasoning", "plan": "Plan"}


def markdown_of(title: str, timelines: list[Timeline]) -> str:
    blocks = [f"# {_inline(title)}"]
    for number, timeline in enumerate(timelines, 1):
        blocks.append(f"## Turn {number}")
        blocks += [block for entry in timeline.entries for block in _blocks(entry)]
    return "\n\n".join(blocks) + "\n"


def _blocks(entry: Entry) -> list[str]:
    if entry.kind in _HEADINGS:
        # Quoted, so that a fence left open or a heading in it can't pass for the export's own words.
        return [f"**{_HEADINGS[entry.kind]}**", "\n".join(f"> {line}" for line in entry.text.strip().splitlines())]
    if entry.kind == "step":
        return []
    if entry.kind == "error":
        return [_fenced(f"{entry.text}\n{entry.detail}".strip(), "error")]
    if entry.row is None:
        return [f"*{_inline(entry.text)}*"]
    if entry.kind == "result":
        return [f"**{_inline(entry.text)}** {_inline(entry.detail)}".strip(), _fenced(entry.row.call.output)]
    line = " ".join(filter(None, [entry.row.status and f"({entry.row.status})", *(why.text for why in entry.reasons)]))
    arguments = json.dumps(entry.row.call.input, indent=2, ensure_ascii=False)
    return [f"**{_inline(entry.text)}** {_inline(line)}".strip(), _fenced(arguments, "json")]


def _inline(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|&])", r"\\\1", " ".join(text.split()))


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
