"""Finds logs and reads their lines. A log is only ever opened for reading."""

import codecs
import hashlib
import io
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

import zstandard

from playground.domain.errors import Invalid
from playground.domain.shapes import Json
from playground.domain.text import storable
from playground.features.logs.domain import claude, codex, pi
from playground.features.logs.domain.entries import Aside, Reader, Record, Thread
from playground.features.logs.domain.fields import fingerprint, moment, parsed

BATCH_BYTES = 1 << 20
BATCH_RECORDS = 2000
LINE_BYTES = 64 << 20
LINES_TO_RECOGNISE = 50
MARK_BYTES = 4096
SUFFIXES = (".jsonl", ".jsonl.zst")
FORMATS: dict[str, tuple[Callable[[Json], bool], Callable[..., Reader]]] = {
    "codex": (codex.recognises, codex.CodexReader),
    "claude": (claude.recognises, claude.ClaudeReader),
    "pi": (pi.recognises, pi.PiReader),
}


class NoLog(Invalid):
    pass


class Found(NamedTuple):
    thread: Thread
    at: datetime | None
    record: Record


@dataclass
class Cursor:
    """How far a log has been read, and what its reader knew there."""

    origin: str
    offset: int = 0
    mark: str = ""
    """Of the bytes just before the offset. Where they differ, the file was rewritten and not only added to."""
    reader: Json = field(default_factory=dict)


class Batch(NamedTuple):
    found: list[Found]
    cursor: Cursor
    is_last: bool


def usual_folders(environment: Mapping[str, str]) -> list[Path]:
    def folder(variable: str, default: Path) -> Path:
        return Path(environment.get(variable) or default).expanduser()

    home = Path.home()
    claude_homes = [home / ".claude", folder("XDG_CONFIG_HOME", home / ".config") / "claude"]
    codex_home, pi_home = folder("CODEX_HOME", home / ".codex"), folder("PI_CODING_AGENT_DIR", home / ".pi" / "agent")
    return [
        *dict.fromkeys(folder("CLAUDE_CONFIG_DIR", each) / "projects" for each in claude_homes),
        codex_home / "sessions",
        codex_home / "archived_sessions",
        folder("PI_CODING_AGENT_SESSION_DIR", pi_home / "sessions"),
    ]


def logs_in(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    for above, _, names in os.walk(folder, onerror=on_error):
        yield from (Path(above, name) for name in names if name.endswith(SUFFIXES))


def read_batches(file: IO[bytes], cursor: Cursor | None) -> Iterator[Batch]:
    """From the cursor if it still fits the file, and otherwise from the start."""
    if cursor is None or _mark(file, cursor.offset) != cursor.mark:
        cursor = Cursor(_origin_of(file))
    state: dict[str, Any] = cursor.reader | {"thread": Thread(**cursor.reader.get("thread", {}))}
    reader, batch, offset, size = FORMATS[cursor.origin][1](**state), [], cursor.offset, 0
    stream = _opened(file, offset)
    for line, length, is_whole in _lines(stream):
        record = parsed(line)
        if isinstance(record, dict):
            records, at = reader.read(record), moment(record.get("timestamp"))
            if records and not reader.thread.key:  # Its header is lost.
                reader.thread = replace(reader.thread, key=fingerprint(record))
            batch += [Found(reader.thread, at, each) for each in records]
        elif not is_whole:
            break  # It is still being written.
        elif line := line.strip():
            broken = Record(fingerprint((reader.thread.key, line)), [Aside("broken", storable(line[:2000]))])
            batch.append(Found(reader.thread, None, broken))
        offset, size = offset + length, size + length
        if size >= BATCH_BYTES or len(batch) >= BATCH_RECORDS:
            yield Batch(batch, _cursor_at(cursor.origin, reader, file, offset if stream is file else 0), False)
            batch, size = [], 0
    yield Batch(batch, _cursor_at(cursor.origin, reader, file, offset if stream is file else 0), True)


def _cursor_at(origin: str, reader: Any, file: IO[bytes], offset: int) -> Cursor:
    """A compressed log can't be entered half-way, so its cursor stays at the start."""
    return Cursor(origin, offset, _mark(file, offset), asdict(reader)) if offset else Cursor(origin)


def _mark(file: IO[bytes], offset: int) -> str:
    was = file.tell()
    file.seek(max(0, offset - MARK_BYTES))
    mark = hashlib.blake2b(file.read(min(offset, MARK_BYTES)), digest_size=16).hexdigest()
    file.seek(was)
    return mark


def is_packed(start: bytes) -> bool:
    return start.startswith(zstandard.FRAME_HEADER)


def _opened(file: IO[bytes], offset: int) -> IO[bytes]:
    file.seek(0)
    start = file.read(4)
    file.seek(offset)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise NoLog("it is UTF-16, and a log is UTF-8")
    if not is_packed(start):
        return file
    unpacked: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
    return io.BufferedReader(unpacked)


def _lines(stream: IO[bytes]) -> Iterator[tuple[str, int, bool]]:
    """Each with its length in bytes, and whether it has its end. Of a line past the limit, only the start is kept."""
    try:
        while line := stream.readline(LINE_BYTES):
            last, length = line, len(line)
            while len(last) == LINE_BYTES and not last.endswith(b"\n"):
                line, last = line[:2000], stream.readline(LINE_BYTES)
                length += len(last)
            yield line.decode(errors="replace").removeprefix("\ufeff"), length, last.endswith(b"\n")
    except zstandard.ZstdError as error:
        raise NoLog(f"it can't be unpacked: {error}") from None


def _origin_of(file: IO[bytes]) -> str:
    lines = (line for line, _, _ in _lines(_opened(file, 0)) if line.strip())
    for _, line in zip(range(LINES_TO_RECOGNISE), lines, strict=False):
        record = parsed(line)
        for origin, (recognises, _) in FORMATS.items():
            if isinstance(record, dict) and recognises(record):
                return origin
    raise NoLog("it is no session log of Claude Code, Codex or Pi")
