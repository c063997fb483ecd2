"""A change as text: a diff to read, its counts of lines, and a patch for `git apply`."""

import base64
import hashlib
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase

from playground.domain import diffs
from playground.engine.files.text import UTF8, encoding_of
from playground.features.changes.domain.entries import LINK, UNKEPT, Entry
from playground.features.changes.domain.files import FileChange, name_of
from playground.features.changes.engine.store import Store

TEXT_BYTES = 1_000_000
COUNTED_BYTES = 20_000_000
"""Of one call's changes, only so much has its lines counted."""


def texts_of(store: Store, *sides: Entry | None) -> list[str] | None:
    """None for what is binary, large or not kept. Sides in two encodings are read as UTF-8, so the change shows."""
    if any(side and (side.kind == UNKEPT or side.size > TEXT_BYTES) for side in sides):
        return None
    contents = [store.read(side.digest) if side else b"" for side in sides]
    encodings = {encoding_of(data) or UTF8 for data in contents if not data.isascii()}
    name = encodings.pop().name if len(encodings) == 1 else UTF8.name
    texts = [data.decode("ascii" if data.isascii() else name, "backslashreplace") for data in contents]
    return None if any("\0" in text for text in texts) else texts


def diff_between(
    store: Store, path: str, before: Entry | None, after: Entry | None, clean: Callable[[str], str] = str
) -> str | None:
    if (texts := texts_of(store, before, after)) is None:
        return None
    if not (hunks := _hunks(*map(clean, texts))):
        return ""
    name = name_of(path)
    first, second = (_quoted(f"{side}/{name}") if re.search(r"[\0-\x1f]", name) else f"{side}/{name}" for side in "ab")
    return f"--- {first if before else '/dev/null'}\n+++ {second if after else '/dev/null'}\n{hunks}"


def diff_of(store: Store, change: FileChange, clean: Callable[[str], str] = str) -> str | None:
    """Only the agent's own edits: where someone else's came in between, there is a diff for each stretch."""
    parts = [diff_between(store, change.path, *stretch, clean) for stretch in change.stretches]
    return None if None in parts else "".join(filter(None, parts))


def with_counts(store: Store, changes: Iterable[FileChange]) -> list[FileChange]:
    found, spent = [], 0
    for change in changes:
        if change.added is None and not change.is_folder and spent < COUNTED_BYTES:
            sides = [side for stretch in change.stretches for side in stretch]
            spent += sum(1_000 + (side.size if side.size <= TEXT_BYTES else 0) for side in sides if side)
            texts = [texts_of(store, *stretch) for stretch in change.stretches]
            lines = [(_lines(old), _lines(new)) for old, new in filter(None, texts)]
            spans = [span for old, new in lines for span in diffs.changes(old, new)]
            added, removed = sum(d - c for _, _, c, d in spans), sum(b - a for a, b, _, _ in spans)
            change = replace(change, added=added, removed=removed)
        found.append(change)
    return found


def patch_of(store: Store, changes: list[FileChange]) -> Iterator[bytes]:
    """Git skips the comments at its start."""
    for change in changes:
        if not change.undoable:
            yield f"# Left out, as it was too large to keep: {_quoted(change.path)}\n".encode()
        elif change.is_mixed:
            yield f"# Also holds edits made between the agent's calls: {_quoted(change.path)}\n".encode()
    for change in changes:
        before, after = change.before, change.after
        if change.undoable:
            sides = [(before, None), (None, after)] if before and after and before.kind != after.kind else []
            for old, new in sides or [(before, after)]:
                yield _file_patch(store, change.path, old, new).encode("latin-1")


def _file_patch(store: Store, path: str, before: Entry | None, after: Entry | None) -> str:
    """In Latin-1, each byte is one character, so the patch is exact whatever the file's encoding."""
    old, new = (store.read(side.digest) if side else b"" for side in (before, after))
    was, now = _git_mode(before), _git_mode(after)
    if (old, was) == (new, now):
        return ""
    first, second = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    text = f"diff --git {first} {second}\n"
    if was != now:
        both = f"old mode {was}\nnew mode {now}\n"
        text += both if was and now else f"new file mode {now}\n" if now else f"deleted file mode {was}\n"
    if old == new:
        return text
    text += f"index {_git_id(old, before)}..{_git_id(new, after)}{f' {now}' if was == now else ''}\n"
    if b"\0" in old or b"\0" in new or max(len(old), len(new)) > TEXT_BYTES:
        return f"{text}GIT binary patch\n{_literal(new)}\n{_literal(old)}\n"
    text += f"--- {first if before else '/dev/null'}\n+++ {second if after else '/dev/null'}\n"
    return text + _hunks(old.decode("latin-1"), new.decode("latin-1"))


def _hunks(old: str, new: str) -> str:
    return diffs.unified("", old, new).split("\n", 2)[-1]


def _lines(text: str) -> list[str]:
    return diffs.LINE.findall(text)


def _git_mode(entry: Entry | None) -> str:
    if entry is None:
        return ""
    return "120000" if entry.kind == LINK else "100755" if entry.mode & 0o100 else "100644"


def _git_id(data: bytes, entry: Entry | None) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest() if entry else "0" * 40


def _literal(data: bytes) -> str:
    packed, lengths = zlib.compress(data, 1), ascii_uppercase + ascii_lowercase
    pieces = (packed[start : start + 52] for start in range(0, len(packed), 52))
    lines = (f"{lengths[len(piece) - 1]}{base64.b85encode(piece, pad=True).decode()}\n" for piece in pieces)
    return f"literal {len(data)}\n{''.join(lines)}"


def _quoted(path: str) -> str:
    raw = os.fsencode(path)
    if re.fullmatch(rb"[!#-\[\]-~]+", raw):
        return path
    return '"' + re.sub(rb"[^ !#-\[\]-~]", lambda found: b"\\%03o" % found[0][0], raw).decode() + '"'
