"""A program's output as a terminal would leave it, as plain text and in bounded memory."""

import re

from playground.domain.text import end_of, start_of

HEAD_BYTES = 15_000
TAIL_BYTES = 25_000

_STRING = r"\x1b[\]PX^_][^\x07\x1b\n]{0,2000}"
_SEQUENCE = r"(?:\x1b\[|\x9b)[0-?]{0,100}[ -/]{0,10}"
_UNSHOWN = re.compile(
    rf"{_STRING}(?:\x07|\x1b\\)|{_SEQUENCE}[@-~]|\x1b[ -/]{{0,10}}[0-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)
_UNFINISHED = re.compile(rf"(?:{_STRING}\x1b?|{_SEQUENCE}|\x1b[ -/]{{0,10}})\Z")
_TO_LINE_START = re.compile(r"\x1b\[[01]?G")
_ERASE = re.compile(r"\x1b\[[0-2]?K")


class Terminal:
    """It keeps the start and the end. A line that is drawn many times counts once, in its last state."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0
        self._line = ""

    def add(self, text: str) -> None:
        lines, end, line = _TO_LINE_START.sub("\r", self._line + text).rpartition("\n")
        lines = (lines + end).replace("\r\n", "\n")
        self._keep("\n".join(map(_drawn, lines.split("\n"))) if "\r" in lines else _UNSHOWN.sub("", lines))
        drawn, again, rest = line.rpartition("\r")
        if len(rest) > TAIL_BYTES:  # No progress bar is this wide.
            unfinished = _UNFINISHED.search(rest)  # An escape may be split between two reads.
            self._line = unfinished[0] if unfinished else ""
            self._keep(_drawn(line.removesuffix(self._line)))
        else:
            self._line = _drawn(drawn) + again + rest

    def text(self) -> str:
        last = _drawn(_UNFINISHED.sub("", self._line)).encode(errors="replace")
        head, tail = _ends(self._head, self._tail, last)
        size = self._size + len(last)
        if size == len(head) + len(tail):
            return (head + tail).decode()
        start, end = start_of(head.decode(errors="ignore")), end_of(tail.decode(errors="ignore"))
        gap = f"[{size - len((start + end).encode()):,} of {size:,} bytes are left out here.]"
        return "\n".join([start.removesuffix("\n"), gap, end])

    def _keep(self, text: str) -> None:
        data = text.encode(errors="replace")
        self._size += len(data)
        self._head, self._tail = _ends(self._head, self._tail, data)


def _ends(head: bytes, tail: bytes, more: bytes) -> tuple[bytes, bytes]:
    room = HEAD_BYTES - len(head)
    return head + more[:room], (tail + more[room:][-TAIL_BYTES:])[-TAIL_BYTES:]


def _drawn(line: str) -> str:
    """Each carriage return starts to write over the line, so what is longer than all that followed it still shows."""
    shown = ""
    for draft in reversed(line.split("\r")):
        if len(draft) > len(shown):
            shown += _UNSHOWN.sub("", draft.rpartition("\x1b[2K")[2])[len(shown) :]
        if "\x1b" in draft and _ERASE.search(draft):
            break
    return shown
