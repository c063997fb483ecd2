"""A command's output, kept in bounded memory and made plain text."""

import codecs
import re
from collections.abc import Callable

HEAD_BYTES = 15_000
TAIL_BYTES = 25_000
LIVE_CUT = "\n[There is more. The end will show when the command finishes.]\n"

_STRING = r"\x1b[\]PX^_][^\x07\x1b\n]{0,2000}"
_SEQUENCE = r"(?:\x1b\[|\x9b)[0-?]{0,100}[ -/]{0,10}"
_ESCAPE = re.compile(rf"{_STRING}(?:\x07|\x1b\\)|{_SEQUENCE}[@-~]|\x1b[ -/]{{0,10}}[0-~]")
_UNFINISHED = re.compile(rf"(?:{_STRING}\x1b?|{_SEQUENCE}|\x1b[ -/]{{0,10}}|\r)\Z")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Without terminal escapes and control characters. A carriage return ends a line, so it can't hide one."""
    return _CONTROL.sub("", _ESCAPE.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


class Output:
    """The start and the end of a stream. Only the start is passed on as it comes."""

    def __init__(self, on_output: Callable[[str], None] | None) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0
        self._on_output = on_output
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""

    def add(self, data: bytes) -> None:
        room = HEAD_BYTES + TAIL_BYTES - self._size
        self._size += len(data)
        split = HEAD_BYTES - len(self._head)
        self._head += data[:split]
        self._tail = (self._tail + data[split:][-TAIL_BYTES:])[-TAIL_BYTES:]
        if self._on_output and room >= 0:
            text = self._held + self._decoder.decode(data[:room])
            # An escape may be split between two reads.
            unfinished = _UNFINISHED.search(text)
            self._held = unfinished[0] if unfinished else ""
            if shown := plain(text.removesuffix(self._held)) + (LIVE_CUT if len(data) > room else ""):
                self._on_output(shown)

    def text(self) -> str:
        left_out = self._size - len(self._head) - len(self._tail)
        if not left_out:
            return plain((self._head + self._tail).decode(errors="replace"))
        head, tail = (plain(part.decode(errors="replace")) for part in (self._head, self._tail))
        return (
            f"{head}\n[{left_out:,} of {self._size:,} bytes are left out here. To see them, send the output to a "
            f"file in the workspace (command > out.txt 2>&1), then use read or grep on it.]\n{tail}"
        )
