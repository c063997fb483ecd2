"""The `write` and `edit` tools."""

import re
from bisect import bisect_left
from unicodedata import normalize

from playground.domain.diffs import LINE, shared_ends
from playground.domain.overwrites import SeenSpan, digest
from playground.domain.text import UNSTORABLE, counted, with_line_feeds
from playground.domain.tools import ToolError
from playground.engine.files.changes import MAX_BYTES, Change, Original, encoded, require_faithful
from playground.engine.files.job import Budget, Job
from playground.engine.files.places import Place
from playground.engine.files.text import LINE_END, UTF8, Encoding, named, usual_line_end

LINE_END_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
MAX_REPLACEMENTS = 10_000


def write(job: Job, path: str, content: str, exact: bool = False, encoding: str = "") -> Change:
    require_text(content, "content")
    place = job.locate(path, writes=True)
    if re.search(r"/\.?$", path):
        raise ToolError(f"{place}/ names a folder. Give a file's path; missing folders are made for it.")
    with place.explained():
        try:
            original = Original.at(job, place)
        except FileNotFoundError:
            original = None

    before, text, obstacle = None, content, ""
    new = named(encoding, original.data if original and not exact else b"") if encoding else UTF8
    notes = []
    if original:
        try:
            before, old = _decoded(original, encoding)
        except ValueError as reason:
            obstacle = str(reason)
        else:
            if not exact:
                new = new if encoding else old
                text = _in_the_manner_of(place, original, before, old, content, new)
            notes = _conversions(before, old, text, new)
    data = encoded(place, text, new)
    if len(data) > MAX_BYTES:
        raise ToolError(f"The content is over {MAX_BYTES:,} bytes. Split it into several files.")
    report = f"{'Replaced' if original else 'Created'} {place}, {counted(len(data), 'byte')}"
    unseen = _unseen(job, place, original, obstacle) if original and original.data not in (b"", data) else ""
    spans = [SeenSpan(place.key, digest(data))]
    told = tuple(notes or new.notes)
    return Change(place, original, before, text, data, report, spans, told, unseen, obstacle, is_whole=True)


def require_text(text: str, argument: str) -> None:
    if found := UNSTORABLE.search(text):
        raise ToolError(f"`{argument}` holds U+{ord(found[0]):04X}, which isn't text. Use bash to make binary files.")


def _decoded(original: Original, name: str) -> tuple[str, Encoding]:
    """`name` is what to save the file as. It is also how to read it only where that would be a guess otherwise."""
    text, encoding = original.decoded()
    if name and not encoding.is_unicode and not named(name).is_unicode:
        other = original.decoded(name)
        return (text, encoding) if UNSTORABLE.search(other[0]) else other
    return text, encoding


def _unseen(job: Job, place: Place, original: Original, obstacle: str) -> str:
    if obstacle:
        return f"{place} {obstacle}, and would be lost unseen. Use another path, or first remove it with bash."
    if job.seen.outdated(place.key, original.version):
        return f"{place} has changed since you read it. Read it again, and keep those changes."
    if not job.seen.whole(place.key, original.version):
        return f"you have not read all of {place}, which this would replace. Read it first, or use edit."
    return ""


def _in_the_manner_of(place: Place, original: Original, before: str, old: Encoding, content: str, new: Encoding) -> str:
    """`read` shows neither line ends nor stray bytes, so a model that rewrites a file can't mean to change them."""
    if old.codec == new.codec:
        require_faithful(place, original, before, old)
    if "\ufffd" in content and UNSTORABLE.search(before):
        raise ToolError(
            f"{place} has bytes that aren't {old.name} text. You saw them as “\ufffd”, and write would lose them. "
            "Use edit, which leaves them alone, or read the file with another `encoding`."
        )
    text = content if "\r" in content else content.replace("\n", usual_line_end(before))
    return text.removeprefix("\ufeff") if new.mark else text


def _conversions(old: str, old_encoding: Encoding, new: str, new_encoding: Encoding) -> list[str]:
    notes = new_encoding.notes
    if (old_encoding.codec, old_encoding.mark) != (new_encoding.codec, new_encoding.mark):
        notes = [f"the encoding changes from {old_encoding} to {new_encoding}"]
    before, after = _line_ends(old), _line_ends(new)
    if before and after and before != after:
        notes.append(f"line ends change from {before} to {after}")
    return notes


def _line_ends(text: str) -> str:
    return " and ".join(sorted(LINE_END_NAMES[end] for end in set(LINE_END.findall(text))))


def edit(job: Job, path: str, old_text: str, new_text: str, replace_all: bool = False, encoding: str = "") -> Change:
    require_text(new_text, "new_text")
    old, new = with_line_feeds(old_text), with_line_feeds(new_text)
    if not old:
        raise ToolError("`old_text` is empty. Give the text to replace, or use write to make a whole file.")
    if old == new:
        raise ToolError("`old_text` and `new_text` are the same, line ends aside. Give the text as it should become.")
    place = job.locate(path, writes=True)
    with place.explained():
        original = Original.at(job, place)
    try:
        before, found = original.decoded(encoding)
    except ValueError as reason:
        raise ToolError(f"{place} {reason}, so edit can't change it. Use bash, or replace it with write.") from None
    require_faithful(place, original, before, found)

    shown = with_line_feeds(before)
    # An accent may be one character or two, and a model can't see which.
    old = next((form for form in (old, normalize("NFC", old), normalize("NFD", old)) if form in shown), old)
    starts = _find(place, shown, old, every=replace_all)
    if len(before) + len(starts) * (len(new) - len(old)) > MAX_BYTES:
        raise ToolError(f"The edit would take {place} over {MAX_BYTES:,} bytes. Use bash for it.")
    after = _replace(job.budget, before, starts, old, new)
    data = encoded(place, after, found)
    # One match is the text that the model named. Of several, some may be in text that it has no idea of.
    unseen = _unseen_match(job, place, original, shown, starts, len(old)) if len(starts) > 1 else ""
    report = f"Edited {place}, {counted(len(starts), 'replacement')}"
    spans = job.seen.after_edit(place.key, original.version, digest(data))
    return Change(place, original, before, after, data, report, spans, tuple(found.notes), unseen)


def _unseen_match(job: Job, place: Place, original: Original, text: str, starts: list[int], length: int) -> str:
    if job.seen.outdated(place.key, original.version):
        return f"{place} has changed since you read it. Read it again, and check every match."
    known = job.seen.stretches(place.key, original.version)
    for start in starts:
        if not any(first <= start <= last - length for first, last in known):
            line = text.count("\n", 0, start) + 1
            return f"you have not read the match on line {line} of {place}. Read the file, and check every match."
    return ""


def _find(place: Place, text: str, old: str, *, every: bool) -> list[int]:
    starts = [text.find(old)]
    if starts[0] < 0:
        near = old.strip() and " ".join(old.split()) in " ".join(text.split())
        hint = " It is there with other spaces, tabs or line breaks." if near else ""
        raise ToolError(f"`old_text` isn't in {place}.{hint} Read the file, and copy the text exactly.")
    # Matches that overlap are just as ambiguous, but can't all be replaced.
    step = len(old) if every else 1
    while len(starts) <= (MAX_REPLACEMENTS if every else 1) and (start := text.find(old, starts[-1] + step)) >= 0:
        starts.append(start)
    if len(starts) > MAX_REPLACEMENTS:
        raise ToolError(f"`old_text` is in {place} over {MAX_REPLACEMENTS:,} times. Use bash with sed for so many.")
    if len(starts) > 1 and not every:
        first, second = (text.count("\n", 0, start) + 1 for start in starts)
        raise ToolError(
            f"`old_text` is in {place} {max(2, text.count(old)):,} times, first on lines {first} and {second}. "
            "Add text from around it until it is unique, or pass replace_all=true."
        )
    return starts


def _replace(budget: Budget, text: str, starts: list[int], old: str, new: str) -> str:
    """Replace at `starts`, which count each line end as one character, and leave every other character alone."""
    pairs = [found.start() - index for index, found in enumerate(re.finditer("\r\n", text))]
    usual = usual_line_end(text)
    old_lines, new_lines = LINE.findall(old), LINE.findall(new)
    head, tail = shared_ends(old_lines, new_lines)
    pieces = []
    done = 0
    for start in starts:
        budget.check()
        begin, end = (at + bisect_left(pairs, at) for at in (start, start + len(old)))
        ends = LINE_END.findall(text, begin, end) or [usual]
        pieces.append(text[done:begin])
        for index, line in enumerate(new_lines):
            # In a file of mixed line ends, a line keeps that of the line whose place it takes.
            twin = index + len(old_lines) - len(new_lines) if index >= max(head, len(new_lines) - tail) else index
            pieces.append(line.replace("\n", ends[min(twin, len(ends) - 1)]))
        done = end
    return "".join(pieces) + text[done:]
