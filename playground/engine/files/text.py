"""Text files as people really save them: encodings, byte order marks and line ends."""

import codecs
import io
import re
from collections import Counter
from dataclasses import dataclass
from typing import BinaryIO

SNIFF_BYTES = 8192
SAMPLE_BYTES = 10_000_000
LINE_END = re.compile(r"\r\n|\r|\n")
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
CONTROL_BYTES = bytes({*range(32)} - {*b"\a\b\t\n\v\f\r\x1a\x1b\x1c\x1d\x1e\x1f"})


@dataclass(frozen=True)
class Encoding:
    name: str
    """Both what people call it and what Python does."""
    mark: bytes = b""

    def __str__(self) -> str:
        return f"{self.name} with a byte order mark" if self.mark else self.name

    def decode(self, data: bytes) -> str:
        """Text that `encode` turns back into the very same bytes, stray ones included."""
        return data.removeprefix(self.mark).decode(self.name, self._errors)

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name, self._errors)

    @property
    def _errors(self) -> str:
        return "surrogatepass" if self.name.endswith(("LE", "BE")) else "surrogateescape"


UTF8 = Encoding("UTF-8")
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
MARKED = [
    Encoding(name, "\ufeff".encode(name)) for name in ("UTF-8", "UTF-32-LE", "UTF-32-BE", "UTF-16-LE", "UTF-16-BE")
]


def detect(data: bytes) -> Encoding | None:
    """The encoding of a file that begins with `data`, or None for a binary file."""
    if certain := _wide_or_marked(data[:SNIFF_BYTES]):
        return certain
    if _is_binary(data[:SNIFF_BYTES]):
        return None
    if data.isascii():
        return UTF8
    # A sample may stop in the middle of a character, so the decoder must not take its end for the file's.
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data, final=len(data) < SAMPLE_BYTES)
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    # One stray byte must not turn the rest of a UTF-8 file into nonsense.
    return UTF8 if sound >= broken else Encoding("Windows-1252")


def as_text(file: BinaryIO) -> io.TextIOWrapper | None:
    """A stream of the file's text in which every line ends in "\\n", or None for a binary file."""
    sample = file.read(SNIFF_BYTES)
    if len(sample) == SNIFF_BYTES and not _is_binary(sample):
        sample += file.read(SAMPLE_BYTES - SNIFF_BYTES)
    encoding = detect(sample)
    if encoding is None:
        return None
    file.seek(len(encoding.mark))
    return io.TextIOWrapper(file, encoding.name, errors="replace")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def usual_line_end(text: str) -> str:
    pairs = text.count("\r\n")
    return Counter({"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}).most_common(1)[0][0]


def storable(text: str) -> str:
    """Without what a database or JSON would refuse."""
    return UNSTORABLE.sub("\ufffd", text)


def _is_binary(start: bytes) -> bool:
    return b"\0" in start or (len(start) - len(start.translate(None, CONTROL_BYTES))) * 10 > len(start) + 20


def _wide_or_marked(start: bytes) -> Encoding | None:
    if marked := next((encoding for encoding in MARKED if start.startswith(encoding.mark)), None):
        return marked
    # With no mark, UTF-16 shows by its spaces, digits and Latin letters, whose every other byte is zero.
    even, odd = start[::2].count(0), start[1::2].count(0)
    if len(start) % 2 or max(even, odd) * 20 < len(start) or min(even, odd) * 4 >= max(even, odd):
        return None
    encoding = Encoding("UTF-16-LE" if odd > even else "UTF-16-BE")
    text = start.decode(encoding.name, "replace")[:-1]
    is_text = re.sub(r"[\s\u200c\u200d]", "", text).isprintable() and "\ufffd" not in text
    return encoding if is_text and max(even, odd) > 1 and _has_spacing(start, encoding) else None


def _has_spacing(start: bytes, encoding: Encoding) -> bool:
    """Tells UTF-16 from single-byte words with a NUL between them, which decode to printable nonsense."""
    text = start.decode(encoding.name, "replace")
    return text.isascii() or " " in text or "\n" in text
