"""What a notes tool reports, and how it is run for real or as a rehearsal for the dock."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from playground.domain.diffs import unified
from playground.domain.errors import Refusal
from playground.domain.overwrites import ONLY_ADDS, Seen, SeenSpan, Terms, changed_lines, digest
from playground.domain.tools import Effect, Preview, Schema, ToolError, ToolResult, integer, string
from playground.features.notes.actions.writing import writing
from playground.features.notes.domain.text import explained
from playground.toolsets.tool import Operation


@dataclass(frozen=True)
class Change:
    """What a write touched, as text that the dock compares."""

    subject: str
    before: str
    after: str
    aside: str = ""
    replaced: Sequence[SeenSpan] = ()
    """What it destroys, as it was. The model must have seen all of it."""
    touched: Sequence[SeenSpan] = ()
    """What it changes and can't lose, such as an empty cell. It must not have changed since the model saw it."""
    edited: Sequence[tuple[str, str, str]] = ()
    """What it changes in part: its key, and its versions before and after."""
    fills_blanks: bool = False
    read_with: str = ""
    """The call that shows what is replaced."""

    def is_outdated(self, seen: Seen) -> bool:
        return any(seen.outdated(span.key, span.version) for span in (*self.replaced, *self.touched))


@dataclass(frozen=True)
class Report:
    summary: str
    """A few words for the row. They come first in the result."""
    result: dict[str, Any]
    link: str = ""
    change: Change = Change("", "", "")
    spans: Sequence[SeenSpan] = ()
    """What the model knows from this call."""


def skip(things: str) -> Schema:
    return integer(f"How many {things} to skip. Default 0.", minimum=0, maximum=10**9)


PAGE = string("The page's id, or its title if no other page has it.")
PARENT = string("The id or title of the page to put it in. Leave out for the top level.")
DATABASE = string("The database's id, or its title if no other database has it.")
TO_TRASH = "goes to the trash"


def run(tool: Operation, owner: User, arguments: dict[str, Any], terms: Terms | None = None) -> ToolResult:
    writes = tool.spec.effect is Effect.WRITE
    seen = terms.seen if terms else Seen()
    try:
        arguments = tool.prepare(owner, arguments, rehearsal=False) if tool.prepare else arguments
        with writing(owner) if writes else nullcontext():
            report: Report = tool(owner, arguments)
            if writes and terms:  # A refusal rolls the write back.
                terms.check(lambda: _preview(report.change, seen), _unseen(report.change, seen))
    except Refusal as refusal:
        raise ToolError(explained(refusal) + " Nothing was changed." * writes) from None
    spans = [*report.spans, *(span for edit in report.change.edited for span in seen.after_edit(*edit))]
    text = json.dumps({"summary": report.summary, **report.result}, ensure_ascii=False)
    return ToolResult(text, link=report.link, data={"seen": spans})


def preview(tool: Operation, owner: User, arguments: dict[str, Any], seen: Seen | None = None) -> Preview:
    """The call itself, rolled back. So before and after come from the code that will run, coercion included."""
    try:
        arguments = tool.prepare(owner, arguments, rehearsal=True) if tool.prepare else arguments
        with writing(owner):
            report: Report = tool(owner, arguments)
            transaction.set_rollback(True)
    except Refusal as refusal:
        # An earlier call of the same step may yet make this one possible, so it is not refused here.
        return Preview(warning=f"There is no before and after, as this call would fail as things stand. {refusal}")
    return _preview(report.change, seen or Seen())


def _preview(change: Change, seen: Seen) -> Preview:
    diff = unified(change.subject, _lines(change.before), _lines(change.after))
    # Ids say where a change goes, so the lines around it may change freely.
    lines = sorted(line for line in changed_lines(diff) if line[1:].strip())
    marks = [digest("\n".join(lines), *(span.key for span in change.replaced))]
    if not change.replaced and (change.fills_blanks or not any(line.startswith("-") for line in lines)):
        marks.append(ONLY_ADDS)
    outdated = change.is_outdated(seen)
    return Preview(
        diff=diff,
        subject=change.subject,
        note=change.aside if diff else "changes nothing as things stand",
        warning="This has changed since the agent read it. Check that this undoes no work of yours." * outdated,
        marks=tuple(marks),
        replaces_unseen=bool(_unseen(change, seen)),
    )


def _unseen(change: Change, seen: Seen) -> str:
    if change.before == change.after:
        return ""
    if change.is_outdated(seen):
        return f"this has changed since you read it. Call {change.read_with} to see it now, and keep those changes."
    if not all(seen.whole(span.key, span.version) for span in change.replaced):
        return f"you have not read all that this would replace. Call {change.read_with} first."
    return ""


def _lines(text: str) -> str:
    return f"{text}\n" if text else ""
