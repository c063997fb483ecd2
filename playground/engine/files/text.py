"""Text files as people really save them: encodings, byte order marks and line ends."""

import codecs
import io
import re
from collections import Counter
from dataclasses import dataclass
from typing import BinaryIO

import chardet

from playground.domain.tools import ToolError

SAMPLE_BYTES = 10_000_000
TELLING_BYTES = 500
"""Most binary files show what they are within so many."""
GUESSED_FROM = 64_000
HEAD_STARTS: dict[str | None, float] = {"Windows-1252": 0.01}
"""A word or two fits several code pages about as well, and this is how much likelier Windows-1252 is to begin with."""
PDF = b"%PDF-"
LINE_END = re.compile(r"\r\n|\r|\n")
NUL_RUN = re.compile(rb"\0\0\0\0+")
NOT_ASCII = re.compile(rb"[^\x01-\x7f]")
NOT_FOR_FILES = ("idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape")


@dataclass(frozen=True)
class Encoding:
    name: str
    """Both what people call it and what Python does."""
    mark: bytes = b""

    def __str__(self) -> str:
        return f"{self.name} with a byte order mark" if self.mark else self.name

    @property
    def codec(self) -> str:
        return codecs.lookup(self.name).name

    @property
    def is_unicode(self) -> bool:
        return self.codec.startswith("utf-")

    @property
    def notes(self) -> list[str]:
        """What a result says of it."""
        return [] if self.codec == "utf-8" else [f"in {self.name}"]

    def decode(self, data: bytes) -> str:
        """Stray bytes are kept, as `encode` needs them."""
        return data.removeprefix(self.mark).decode(self.name, self._errors)

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name, self._errors)

    def stream(self, file: BinaryIO) -> io.TextIOWrapper:
        """The file's text, in which every line ends in "\\n"."""
        file.seek(len(self.mark))
        return io.TextIOWrapper(file, self.name, errors="replace")

    @property
    def _errors(self) -> str:
        return "surrogatepass" if self.codec.endswith(("-le", "-be")) else "surrogateescape"


UTF8 = Encoding("UTF-8")
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
MARKED = [
    Encoding(name, "\ufeff".encode(name)) for name in ("UTF-8", "UTF-32-LE", "UTF-32-BE", "UTF-16-LE", "UTF-16-BE")
]
MARKS = tuple(encoding.mark for encoding in MARKED)


def encoding_of(data: bytes, name: str = "") -> Encoding | None:
    """The named encoding, or else that of a file which begins with `data`. None for a binary file."""
    if name:
        return named(name, data)
    if data.startswith(MARKS):
        return next(encoding for encoding in MARKED if data.startswith(encoding.mark))
    if 0 in data and (is_binary(data[:TELLING_BYTES]) or is_binary(data) or not (data := NUL_RUN.sub(b"", data))):
        return None
    # Detectors all take UTF-8 with one stray byte for another encoding, and "Price: £5" for Polish or Greek.
    if (0 not in data or data.count(0) * 100 < len(data)) and is_utf8(data):
        return UTF8
    first = NOT_ASCII.search(data)
    start = max(0, first.start() - 1000) // 4 * 4 if first else 0
    guesses = chardet.detect_all(
        data[start : start + GUESSED_FROM],
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + HEAD_STARTS.get(guess["encoding"], 0))
    return Encoding(best["encoding"]) if best["encoding"] else None


def is_binary(data: bytes) -> bool:
    """A crash or a rotation leaves a run of NULs in a log, and that is still text. With more strewn about, it isn't."""
    sample = NUL_RUN.sub(b"", data)
    return len(sample) < len(data) and sample.count(0) * 100 > len(sample) and not data.startswith(MARKS)


def named(name: str, data: bytes = b"") -> Encoding:
    """A codec by its name, with the byte order mark that `data` has for it."""
    try:
        codec = codecs.lookup(name).name
        if codec in NOT_FOR_FILES:
            raise LookupError
        "".encode(codec)  # base64 and zlib are codecs too
    except (LookupError, ValueError):
        advice = "Give a Python codec's name, such as utf-8, cp1251, cp932 or gbk, or leave it out."
        raise ToolError(f"{name[:100]!r} is not an encoding. {advice}") from None
    marked = [encoding for encoding in MARKED if encoding.codec.startswith(codec.removesuffix("-sig"))]
    if found := next((encoding for encoding in marked if data.startswith(encoding.mark)), None):
        return found
    if codec in ("utf-8-sig", "utf-16", "utf-32"):
        return Encoding(marked[0].name) if data else marked[0]
    return UTF8 if codec == "utf-8" else Encoding(name)


def as_text(file: BinaryIO) -> io.TextIOWrapper | None:
    """A stream of the file's text in which every line ends in "\\n", or None for a binary file."""
    encoding = encoding_of(file.read(SAMPLE_BYTES))
    return encoding.stream(file) if encoding else None


def usual_line_end(text: str) -> str:
    pairs = text.count("\r\n")
    return Counter({"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}).most_common(1)[0][0]


def is_utf8(data: bytes) -> bool:
    """A stray byte, or a sample that stops within a character, must not turn the rest of a file into nonsense."""
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeError:
        text = data.decode(errors="replace")
        strays = text.count("\ufffd") - data.count("\ufffd".encode())
        return len(text) - len(text.encode("ascii", "ignore")) - strays >= 3 * strays


def text_of(data: bytes) -> str | None:
    """The text with line feeds, in whatever encoding it was saved. None for a binary file."""
    stream = as_text(io.BytesIO(data))
    return None if stream is None else stream.read().replace("\x00", "\ufffd")
