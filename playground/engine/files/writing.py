"""The `write` tool."""

import re

from playground.domain.tools import ToolError
from playground.engine.files.changes import MAX_BYTES, Change, Original
from playground.engine.files.places import locate
from playground.engine.files.text import LINE_END, UNSTORABLE, UTF8, Encoding, usual_line_end
from playground.engine.workspace import Bounds

LINE_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


def write(bounds: Bounds, path: str, content: str, exact: bool = False) -> Change:
    require_text(content, "content")
    place = locate(bounds, path)
    if re.search(r"/\.?$", path):
        raise ToolError(f"{place}/ names a folder. Give a file's path; missing folders are made for it.")
    with place.explained():
        try:
            original = Original.at(place)
        except FileNotFoundError:
            original = None

    text, encoding, note = content, UTF8, ""
    if original and original.text is not None and original.encoding:
        if not exact:
            text, encoding = _in_the_manner_of(original.text, original.encoding, content)
        note = _conversions(original.text, original.encoding, text, encoding)
    data = encoding.encode(text)
    if len(data) > MAX_BYTES:
        raise ToolError(f"The content is over {MAX_BYTES:,} bytes. Split it into several files.")
    report = f"{'Replaced' if original else 'Created'} {place}, {len(data):,} byte{'' if len(data) == 1 else 's'}"
    return Change(place, original, text, data, report, note)


def require_text(text: str, argument: str) -> None:
    if found := UNSTORABLE.search(text):
        raise ToolError(f"`{argument}` holds U+{ord(found[0]):04X}, which isn't text. Use bash to make binary files.")


def _in_the_manner_of(old: str, encoding: Encoding, content: str) -> tuple[str, Encoding]:
    """`read` shows neither encoding nor line ends, so a model that rewrites a file can't mean to change them."""
    text = content if "\r" in content else content.replace("\n", usual_line_end(old))
    try:
        encoding.encode(text)
    except UnicodeError:
        return text, UTF8
    return (text.removeprefix("\ufeff") if encoding.mark else text), encoding


def _conversions(old: str, old_encoding: Encoding, new: str, new_encoding: Encoding) -> str:
    notes = []
    if old_encoding != new_encoding:
        notes.append(f"the encoding changes from {old_encoding} to {new_encoding}")
    before, after = _line_ends(old), _line_ends(new)
    if before and after and before != after:
        notes.append(f"line ends change from {before} to {after}")
    return "; ".join(notes)


def _line_ends(text: str) -> str:
    return " and ".join(sorted(LINE_END_NAMES[end] for end in set(LINE_END.findall(text))))
