"""A turn as Markdown, with all that its page and its timeline show. Secrets are masked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.template.defaultfilters import filesizeformat

from playground.domain.masking import Masker
from playground.domain.states import EventKind
from playground.domain.text import counted, indented_json, without_escapes
from playground.queries.rows import CallRow
from playground.queries.shares import masked_view
from playground.queries.timeline import Entry, timeline_of
from playground.queries.transcript import Item, TurnView
from playground.templatetags.ui import dollars, duration

_HEADINGS = {"text": "Agent", "reasoning": "Reasoning", "plan": "Plan"}


@dataclass(frozen=True)
class MarkdownExport:
    mask: Masker

    def title(self, title: str) -> str:
        return f"# {self._inline(title)}\n"

    def turn(self, view: TurnView, number: int) -> Iterator[str]:
        view = masked_view(view, self.mask)
        items = {item.seq: item for item in view.items}
        blocks = [f"## Turn {number}{' (rewound)' if view.turn.dropped else ''}", self._facts(view)]
        blocks += self._message(view)
        for entry in timeline_of(view).entries:
            if entry.kind not in ("message", "step"):
                blocks += self._blocks(entry, items.get(entry.seq), view)
        return (f"\n{block}\n" for block in blocks if block)

    def _facts(self, view: TurnView) -> str:
        turn = view.turn
        return self._inline(
            turn.started_at and f"{turn.started_at:%Y-%m-%d %H:%M} UTC",
            turn.status,
            view.seconds and duration(view.seconds),
            view.tokens and counted(view.tokens, "token"),
            view.cost and dollars(view.cost),
            turn.draft and "draft",
        )

    def _message(self, view: TurnView) -> list[str]:
        attached = view.turn.attachments
        files = (self._inline(file["name"], filesizeformat(file["size"]), file["path"]) for file in attached)
        return ["**You**", self._as_sent(view.turn.message), "\n".join(f"- Attached: {file}" for file in files)]

    def _blocks(self, entry: Entry, item: Item | None, view: TurnView) -> list[str]:
        if entry.row:
            return self._result(entry.row) if entry.kind == "result" else self._call(entry, entry.row)
        if entry.kind in _HEADINGS:
            return [f"**{_HEADINGS[entry.kind]}**", self._quoted(entry.text)]
        data = item.event.data if item and item.event and item.kind == entry.kind else {}
        if entry.kind == EventKind.ERROR:
            source = ", reported by the agent" if data.get("source") == "agent" else ""
            return [f"**Error{source}**", self._fenced(f"{entry.text}\n{entry.detail}", "error")]
        is_revoked = item and item.kind == EventKind.GRANT_CREATED and not item.grant_is_active
        note = "reported earlier" if entry.kind == EventKind.ERROR_REPEATED else is_revoked and "revoked since"
        trim = view.turn.steps.get(pk=data["step"]).trim if data.get("step") else None
        return [f"*{self._inline(entry.text, note)}*", self._quoted((trim or {}).get("summary", ""))]

    def _call(self, entry: Entry, row: CallRow) -> list[str]:
        call, words = row.call, row.words
        via = words.via and f"via {words.via}"
        facts = self._inline(row.gist, row.detail, words.chip, via, row.mark, row.status)
        blocks = [f"**{self._inline(entry.text)}** {facts}".strip()]
        blocks.append(self._inline(call.wire_name, *(reason.text for reason in entry.reasons)))
        blocks.append(self._fenced(indented_json(call.input), "json"))
        if call.original_input is not None:
            blocks += ["Before your edit:", self._fenced(indented_json(call.original_input), "json")]
        if call.note:
            blocks += ["Your note:", self._as_sent(call.note)]
        # Only a call that succeeded or failed has a result of its own in the timeline.
        if (row.status or call.is_open) and (said := call.progress if call.is_open else call.whole_output):
            blocks.append(self._fenced(said))
        return blocks

    def _result(self, row: CallRow) -> list[str]:
        call = row.call
        images = call.image_count and f"{counted(call.image_count, 'image')}, not in this file"
        facts = self._inline(row.summary, *row.caveats, images, call.link)
        return [f"**{self._inline(row.sentence)}** {facts}".strip(), self._fenced(call.whole_output)]

    def _inline(self, *parts: object) -> str:
        # Masked before Markdown's escapes can disguise a secret.
        text = " · ".join(self.mask.text(str(part)) for part in parts if part)
        return re.sub(r"([\\`*_\[\]<>#|&~$])", r"\\\1", " ".join(without_escapes(text).split()))

    def _quoted(self, text: str) -> str:
        """So that a fence left open or a heading in it can't pass for the export's own words."""
        return "\n".join(f"> {line}" for line in self.mask.text(text).strip().splitlines())

    def _as_sent(self, text: str) -> str:
        """Markdown would take characters out of a user's globs and paths."""
        return self._fenced(text, "text") if text else ""

    def _fenced(self, text: str, language: str = "") -> str:
        text = self.mask.text(text).rstrip()
        fence = "```"
        while fence in text:
            fence = fence + "`" if len(fence) < 8 else fence * 2
        return f"{fence}{language}\n{text}\n{fence}"
