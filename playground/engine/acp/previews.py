"""What the dock shows of an outside harness's call."""

import difflib
from pathlib import Path

from playground.domain.tools import Preview
from playground.engine.acp.frames import Facts
from playground.engine.acp.identity import Identity, command_of
from playground.engine.acp.shapes import Json, objects_at, text_at


def preview(identity: Identity, facts: Facts, workspace: Path) -> Preview:
    if identity.is_mcp:
        return Preview()
    changes = facts.diffs or _changes_in(identity)
    paths = [text_at(change, "path").removeprefix(f"{workspace}/") for change in changes]
    diffs = [_unified(change, path) for change, path in zip(changes, paths, strict=True)]
    return Preview(
        command=command_of(facts.input if identity.paths else identity.input),
        diff="\n".join(diffs),
        subject=", ".join(dict.fromkeys(paths)),
    )


def _changes_in(identity: Identity) -> list[Json]:
    """Pi sends a diff only afterwards, but its input says the same."""
    given = identity.input
    path = text_at(given, "path")
    if identity.name == "write" and "content" in given:
        return [{"path": path, "newText": given["content"]}]
    edits = objects_at(given, "edits") if identity.name == "edit" else []
    return [edit | {"path": path} for edit in edits]


def _unified(change: Json, path: str) -> str:
    old, new = (text_at(change, key).splitlines() for key in ("oldText", "newText"))
    return "\n".join(difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm=""))
