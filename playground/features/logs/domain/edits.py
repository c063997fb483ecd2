"""The files that a call changed, with their diffs, as far as the log tells."""

import re

from playground.domain.diffs import unified
from playground.domain.shapes import Json, object_at, objects_at, text_at
from playground.features.logs.domain.entries import Edit
from playground.features.logs.domain.fields import count

KINDS = {"add": "added", "update": "modified", "delete": "deleted"}
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_PATCH_MARK = re.compile(r"^\*\*\* .*\n?", re.MULTILINE)
_MOVE = re.compile(r"\*\*\* Move to: (.+)")


def from_input(tool: str, given: Json) -> list[Edit]:
    if patch := text_at(given, "patch"):
        return from_patch(patch)
    path = text_at(given.get("file_path") or given.get("path") or given.get("notebook_path"))
    if not path:
        return []
    if tool != "edit":
        # Whether the file was there before is not known, so it does not read as added.
        return [Edit(path, "modified", _all("+", text_at(given.get("content") or given.get("new_source"))))]
    pairs = objects_at(given, "edits") or [given]
    return [Edit(path, "modified", "".join(_replacement(pair) for pair in pairs))]


def from_patch(patch: str) -> list[Edit]:
    """Codex's own format."""
    edits, pieces = [], _PATCHED_FILE.split(patch.partition("\n*** End Patch")[0] + "\n")
    for verb, path, body in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        moved = _MOVE.match(body)
        edits += _moved(Edit(path.strip(), KINDS[verb.lower()], _PATCH_MARK.sub("", body)), moved[1] if moved else "")
    return edits


def from_changes(changes: Json) -> list[Edit]:
    """What Codex says that a patch did."""
    edits = []
    for path, value in changes.items():
        change = object_at(value)
        kind = KINDS.get(text_at(change, "type"), "modified")
        diff = text_at(change, "unified_diff") or _all("-" if kind == "deleted" else "+", text_at(change, "content"))
        edits += _moved(Edit(path, kind, diff), text_at(change, "move_path"))
    return edits


def from_hunks(facts: Json) -> list[Edit] | None:
    """What Claude Code says that it changed, with the user's own corrections."""
    path, lines = text_at(facts, "filePath"), []
    if facts.get("type") == "create":
        return [Edit(path, "added", _all("+", text_at(facts, "content")))]
    for hunk in objects_at(facts, "structuredPatch"):
        old, new = (f"{count(hunk.get(f'{side}Start'))},{count(hunk.get(f'{side}Lines'))}" for side in ("old", "new"))
        lines += [f"@@ -{old} +{new} @@", *map(text_at, hunk["lines"] if isinstance(hunk.get("lines"), list) else [])]
    return [Edit(path, "modified", "\n".join(lines) + "\n")] if path and lines else None


def _moved(edit: Edit, to: str) -> list[Edit]:
    return [Edit(edit.path, "deleted", ""), Edit(to.strip(), "added", edit.diff)] if to else [edit]


def _replacement(pair: Json) -> str:
    """The two texts are a part of the file, so their line numbers would be false."""
    old, new = (text_at(pair.get(f"{side}_string") or pair.get(f"{side}Text")) for side in ("old", "new"))
    old, new = (side.removesuffix("\n") + "\n" if side else "" for side in (old, new))
    lines = unified("", old, new).split("\n")[2:]
    return "\n".join("@@" if line.startswith("@@") else line for line in lines)


def _all(sign: str, content: str) -> str:
    return sign + content.removesuffix("\n").replace("\n", f"\n{sign}") + "\n" if content else ""
