"""The `read` tool."""

import base64
import io
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import BinaryIO, TextIO

from playground.domain.attachments import MB, OPAQUE, media_type_of
from playground.domain.messages import Image
from playground.domain.overwrites import SeenSpan, digest
from playground.domain.text import break_before, storable
from playground.domain.tools import ToolError, ToolResult
from playground.engine.files.job import MAX_CHARACTERS, SECONDS, Budget, Job
from playground.engine.files.places import Place
from playground.engine.files.text import PDF, SAMPLE_BYTES, encoding_of

MAX_LINES = 2000
BLOCK = 1_000_000
COUNTED_BLOCKS = 20
PDF_MB = 100
PDF_PROGRAM = Path(__file__).with_name("pdf.py")
PAGES_LEFT, HAS_PASSWORD = 3, 4


def read(
    job: Job, path: str, offset: int = 1, limit: int = MAX_LINES, column: int = 1, encoding: str = ""
) -> ToolResult:
    place, limit = job.locate(path), min(limit, MAX_LINES)
    with place.explained(), place.open() as file:
        size, data = os.fstat(file.fileno()).st_size, file.read(SAMPLE_BYTES + 1)
        if media_type_of(data) != OPAQUE and not encoding:
            return _image(place, data, size)
        if data.startswith(PDF) and not encoding:
            text, complete = _pdf_text(place, job.budget, file, offset + limit)
            reader = Reader(place, job.budget, io.StringIO(text), complete=complete)
            return ToolResult(_with_notices(*reader.lines(offset, limit, column)))
        found = encoding_of(data, encoding)
        if found is None:
            raise ToolError(
                f"{place} is a binary file of {size:,} bytes, so it has no text to show. Use a command that knows "
                "its format, such as file or unzip -l. If it is text after all, pass `encoding`."
            )
        # What the model is shown must be the very bytes whose version is stored.
        is_whole = len(data) <= SAMPLE_BYTES
        with found.stream(io.BytesIO(data) if is_whole else file) as stream:
            reader = Reader(place, job.budget, stream)
            text, rest = reader.lines(offset, limit, column)
    spans = [SeenSpan(place.key, digest(data), reader.passed, reader.passed + len(text) if rest else None)]
    advice = "" if encoding or found.is_unicode else " If it looks wrong, read it with another `encoding`."
    told = (f"[The file is {note}.{advice}]" for note in found.notes)
    return ToolResult(_with_notices(text, rest, told), data={"seen": spans if is_whole else []})


def _with_notices(text: str, rest: str, others: Iterable[str] = ()) -> str:
    notices = "\n".join(filter(None, [*others, rest]))
    return storable(text + ("\n" if notices and text and not text.endswith("\n") else "") + notices)


def _image(place: Place, data: bytes, size: int) -> ToolResult:
    if len(data) > SAMPLE_BYTES:
        raise ToolError(f"{place} is an image of over {SAMPLE_BYTES:,} bytes. Read a smaller copy, made with bash.")
    image = Image(media_type=media_type_of(data), data=base64.b64encode(data).decode())
    return ToolResult(f"{place} is an image ({image.media_type}, {size:,} bytes).", images=(image,))


@dataclass
class _Pdf:
    pages: list[str] = field(default_factory=list)
    """From the first, as far as any call has got."""
    complete: bool = False
    lock: Lock = field(default_factory=Lock)


@lru_cache(maxsize=4)
def _pdf_so_far(*_version: int) -> _Pdf:
    return _Pdf()


def _pdf_text(place: Place, budget: Budget, file: BinaryIO, lines: int) -> tuple[str, bool]:
    """At least so many lines, and whether they are all."""
    status = os.fstat(file.fileno())
    if status.st_size > PDF_MB * MB:
        raise ToolError(f"{place} is a PDF of over {PDF_MB} MB. Use a command such as pdftotext.")
    pdf = _pdf_so_far(status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
    with pdf.lock:
        if not pdf.complete and (missing := lines - sum(page.count("\n") for page in pdf.pages)) >= 0:
            _parse_more(place, budget, file, pdf, missing)
        return "".join(pdf.pages), pdf.complete


def _parse_more(place: Place, budget: Budget, file: BinaryIO, pdf: _Pdf, lines: int) -> None:
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    argv = [sys.executable, "-P", str(PDF_PROGRAM), *map(str, (len(pdf.pages), lines, SECONDS + 5))]
    with subprocess.Popen(argv, stdin=file, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        budget.on_end(process.kill)
        assert process.stdout
        data = process.stdout.read(max(0, COUNTED_BLOCKS * BLOCK - sum(map(len, pdf.pages))))
    pdf.pages += data.decode(errors="replace").split("\0")[:-1]
    pdf.complete = process.returncode == 0
    budget.check(f"It got to page {len(pdf.pages):,}. Call again, and it goes on from there.")
    if process.returncode == HAS_PASSWORD:
        raise ToolError(f"{place} is a PDF with a password. Ask the user for a copy without one.")
    if process.returncode not in (0, PAGES_LEFT):
        raise ToolError(f"{place} is a PDF that is damaged or too complex to read. Try a command such as pdftotext.")


class Reader:
    """Takes a stretch out of a text of any size, without ever holding a whole line."""

    def __init__(self, place: Place, budget: Budget, stream: TextIO, *, complete: bool = True) -> None:
        self._place, self._budget, self._stream, self._complete = place, budget, stream, complete
        self.passed = 0
        """How many characters came before the stretch."""

    def lines(self, offset: int, limit: int, column: int) -> tuple[str, str]:
        """The text, and if more follows, the words that lead to it."""
        if offset > 1 and (count := self._skip_lines(offset - 1)) < offset:
            raise ToolError(f"{self._place} has {count:,} lines, so there is no line {offset:,}. Use a smaller offset.")
        self._skip_characters(column - 1)
        lines: list[str] = []
        room = MAX_CHARACTERS
        while line := self._stream.readline(room + 1):
            if len(line) > room and not lines:
                room = break_before(line, room)
                more = f"For more, read with offset={offset} and column={column + room}."
                return line[:room], f"[Line {offset} is cut after character {column + room - 1}. {more}]"
            if len(line) > room or len(lines) == limit:
                last = offset + len(lines) - 1
                extent = f"lines {offset} to {last} of {self._total(last, line)}"
                return "".join(lines), f"[These are {extent}. For more, read with offset={last + 1}.]"
            lines.append(line)
            room -= len(line)
        return "".join(lines), ""

    def _total(self, passed: int, text: str) -> str:
        """The file's lines, given how many came before `text`. Only so much of a huge file is counted."""
        for _ in range(COUNTED_BLOCKS):
            passed += text.count("\n")
            if not (following := self._stream.read(BLOCK)):
                if self._complete:
                    return str(passed + (not text.endswith("\n")))
                break
            text = following
        return f"at least {passed + 1}"

    def _skip_lines(self, wanted: int) -> int:
        """Returns how many were seen, the next one included."""
        for count in range(wanted):
            if not (piece := self._skip(MAX_CHARACTERS)):
                return count
            while piece and not piece.endswith("\n"):
                piece = self._skip(MAX_CHARACTERS)
        position = self._stream.tell()
        more = bool(self._stream.read(1))
        self._stream.seek(position)
        return wanted + more

    def _skip_characters(self, wanted: int) -> None:
        while wanted:
            piece = self._skip(min(wanted, MAX_CHARACTERS))
            if not piece or piece.endswith("\n"):
                raise ToolError("That line ends before that column. Use a smaller column, or leave it out.")
            wanted -= len(piece)

    def _skip(self, most: int) -> str:
        self._budget.check()
        piece = self._stream.readline(most)
        self.passed += len(piece)
        return piece
