"""The `read` tool."""

import os
from typing import TextIO

from playground.domain.tools import ToolError
from playground.engine.files.budget import Budget
from playground.engine.files.pages import MAX_CHARACTERS
from playground.engine.files.places import locate
from playground.engine.files.text import as_text, storable
from playground.engine.workspace import Bounds

MAX_LINES = 2000
BLOCK = 1_000_000
COUNTED_BLOCKS = 20


def read(bounds: Bounds, budget: Budget, path: str, offset: int = 1, limit: int = MAX_LINES, column: int = 1) -> str:
    place = locate(bounds, path)
    with place.explained(), place.open() as file:
        stream = as_text(file)
        if stream is None:
            size = os.fstat(file.fileno()).st_size
            raise ToolError(
                f"{place} is a binary file of {size:,} bytes, so it has no text to show. "
                "Use a command that knows its format, such as file, unzip -l or pdftotext."
            )
        with stream:
            if offset > 1 and (count := _skip_lines(stream, budget, offset - 1)) < offset:
                raise ToolError(f"{place} has {count:,} lines, so there is no line {offset:,}. Use a smaller offset.")
            _skip_characters(stream, budget, column - 1)
            return storable(_lines(stream, offset, min(limit, MAX_LINES), column))


def _lines(stream: TextIO, offset: int, limit: int, column: int) -> str:
    lines: list[str] = []
    room = MAX_CHARACTERS
    while line := stream.readline(room + 1):
        if len(line) > room and not lines:
            return (
                f"{line[:room]}\n[Line {offset} is cut after character {column + room - 1}. "
                f"For more, read with offset={offset} and column={column + room}.]"
            )
        if len(line) > room or len(lines) == limit:
            last = offset + len(lines) - 1
            total = _total(last, line, stream)
            lines.append(f"[These are lines {offset} to {last} of {total}. For more, read with offset={last + 1}.]")
            break
        lines.append(line)
        room -= len(line)
    return "".join(lines)


def _total(passed: int, text: str, stream: TextIO) -> str:
    """The file's lines, given how many came before `text`. Only so much of a huge file is counted."""
    for _ in range(COUNTED_BLOCKS):
        passed += text.count("\n")
        if not (following := stream.read(BLOCK)):
            return str(passed + (not text.endswith("\n")))
        text = following
    return f"at least {passed + 1}"


def _skip_lines(stream: TextIO, budget: Budget, wanted: int) -> int:
    """Pass over lines without ever holding a whole one. Returns how many were seen, the next one included."""
    count = 0
    while count < wanted:
        budget.check()
        piece = stream.readline(MAX_CHARACTERS)
        if not piece:
            return count
        while piece and not piece.endswith("\n"):
            budget.check()
            piece = stream.readline(MAX_CHARACTERS)
        count += 1
    position = stream.tell()
    more = bool(stream.read(1))
    stream.seek(position)
    return count + more


def _skip_characters(stream: TextIO, budget: Budget, wanted: int) -> None:
    while wanted:
        budget.check()
        piece = stream.readline(min(wanted, MAX_CHARACTERS))
        if not piece or piece.endswith("\n"):
            raise ToolError("That line ends before that column. Use a smaller column, or leave it out.")
        wanted -= len(piece)
