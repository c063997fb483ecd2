"""The `grep`, `glob` and `ls` tools."""

import io
import json
import re
import stat
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from playground.domain.attachments import OPAQUE, media_type_of
from playground.domain.text import break_before, storable
from playground.domain.tools import ToolError, ToolResult
from playground.engine.files.job import SECONDS, Budget, Job, page
from playground.engine.files.places import Place, locate, printable, shown
from playground.engine.files.text import (
    PDF,
    SAMPLE_BYTES,
    TELLING_BYTES,
    UTF8,
    encoding_of,
    is_binary,
    is_utf8,
    named,
)
from playground.engine.files.walking import LINKED, UNREAD, Entry, Glob, Walk, split_start
from playground.engine.folders import Folder

MAX_MATCHES = 200
MAX_LINE = 500
BLOCK = 1_000_000
MATCHER = Path(__file__).with_name("matcher.py")
IF_SLOW = "Give a narrower `path`, or a simpler pattern: nested repeats such as (a+)+ can take for ever."
SECRET = "Skipped, as such files usually hold secrets: {}. Give one as `path`, and the user is asked."
BINARY = "Skipped as binary: {}. Use read for a PDF, or pass `encoding` to search one as text."
OUT_OF_BOUNDS = "Skipped, as these symlinks lead where file tools can't go: {}."
ENCODED = "Not in UTF-8: {}. If that is wrong, pass `encoding`."
MAX_ENTRIES = 1000


@dataclass(frozen=True)
class Matcher:
    ask: Callable[[str], list[tuple[int, int]]]
    sieves: list[re.Pattern[bytes]]
    """Each takes the rest of its line. Only the lines that one of them finds are worth asking about."""
    ignores_case: bool

    def may_match(self, utf8: bytes) -> bool:
        data = utf8.lower() if self.ignores_case else utf8
        return any(sieve.search(data) for sieve in self.sieves)

    def hits(self, text: str) -> list[tuple[int, str, int]]:
        """Each line that matches, between its index and the place of the match in it."""
        data = text.encode(errors="replace")
        data = data.lower() if self.ignores_case else data
        ends = sorted({found.end() for sieve in self.sieves for found in sieve.finditer(data)})
        if not ends:
            return []
        indexes = list(accumulate(data.count(b"\n", *between) for between in pairwise([0, *ends])))
        lines = text.split("\n")
        found = self.ask("\n".join(lines[index] for index in indexes))
        return [(indexes[at], lines[indexes[at]], position) for at, position in found]


def grep(
    job: Job,
    pattern: str,
    path: str = ".",
    glob: str = "",
    ignore_case: bool = False,
    literal: bool = False,
    offset: int = 1,
    include_ignored: bool = False,
    encoding: str = "",
) -> ToolResult:
    place = job.locate(path)
    if encoding:
        named(encoding)
    walk = Walk(job, include_ignored)
    files = Glob.parse(glob if "/" in glob else f"**/{glob or '*'}")
    with (
        place.explained(),
        _matcher(job.budget, re.escape(pattern) if literal else pattern, ignore_case=ignore_case) as match,
        closing(Search(walk, match, encoding).at(place, files)) as found,
    ):
        rows = page(found, offset=offset, limit=MAX_MATCHES, noun="matches", if_slow=IF_SLOW)
    return walk.report(rows, if_none="No matches.")


@dataclass(frozen=True)
class Search:
    walk: Walk
    match: Matcher
    encoding: str

    def at(self, place: Place, files: Glob) -> Generator[str]:
        try:
            folder = place.folder()
        except NotADirectoryError:
            with place.open() as file:
                yield from self._in_file(place.path.as_posix(), file)
            return
        with folder, closing(self.walk.matches(place, folder, files)) as entries:
            for entry in entries:
                try:
                    if opened := self._opened(entry):
                        with opened as file:
                            yield from self._in_file(entry.text, file)
                except OSError:
                    self.walk.warn(UNREAD, entry.text)

    def _opened(self, entry: Entry) -> BinaryIO | None:
        """None for what is not to be searched."""
        job = self.walk.job
        if stat.S_ISREG(entry.status.st_mode):
            if not job.sensitive.is_secret(entry.text, entry.status):
                return None if entry.ignored else self._unless_sieved_out(entry)
            self.walk.warn(SECRET, entry.text)
        elif stat.S_ISLNK(entry.status.st_mode) and not entry.ignored and not Path(entry.text).is_dir():
            try:
                target = locate(job.bounds, entry.text)
            except ToolError:
                self.walk.warn(OUT_OF_BOUNDS, entry.text)
                return None
            if not job.sensitive.why_it_asks(target, writes=False):
                return target.open()
            self.walk.warn(SECRET, entry.text)
        return None

    def _unless_sieved_out(self, entry: Entry) -> BinaryIO | None:
        """Most files end here, so it does no more than it must."""
        size = entry.status.st_size
        if self.encoding or size > BLOCK or len(data := entry.folder.peek(entry.name, size + 1)) != size:
            return entry.folder.open(entry.name)
        is_plain = 0 not in data and is_utf8(data) and not data.startswith(PDF)
        return None if is_plain and not self.match.may_match(data) else io.BytesIO(data)

    def _in_file(self, path: str, file: BinaryIO) -> Iterator[str]:
        start = file.read(TELLING_BYTES)
        if not is_binary(start):
            start += file.read(SAMPLE_BYTES - TELLING_BYTES)
        if media_type_of(start) != OPAQUE and not self.encoding:
            return  # A picture has no lines, and naming each would bury the files that may have some.
        encoding = None if start.startswith(PDF) and not self.encoding else encoding_of(start, self.encoding)
        if encoding is None:
            self.walk.warn(BINARY, path)
            return
        if encoding is not UTF8 and encoding.notes and not self.encoding:
            self.walk.warn(ENCODED, path, f" ({encoding.name})")
        with encoding.stream(file) as stream:
            yield from _rows(shown(self.walk.job.bounds, Path(path)), stream, self.match)


def _rows(name: str, stream: TextIO, match: Matcher) -> Iterator[str]:
    number = 1
    passed = 0  # Characters of line `number` that earlier blocks held.
    reported = 0
    while block := stream.read(BLOCK):
        block += stream.readline(BLOCK)
        for index, line, position in match.hits(block.removesuffix("\n")):
            if number + index > reported:
                reported = number + index
                yield f"{name}:{reported}:{_excerpt(line, position, 0 if index else passed)}"
        ended = block.count("\n")
        number += ended
        passed = len(block) - block.rfind("\n") - 1 + (0 if ended else passed)


def _excerpt(line: str, position: int, passed: int) -> str:
    if len(line) <= MAX_LINE and not passed:
        return storable(line)
    start = break_before(line, max(0, position - MAX_LINE // 10), MAX_LINE // 5)
    end = len(line) if len(line) <= start + MAX_LINE else break_before(line, start + MAX_LINE, MAX_LINE // 4)
    excerpt = storable(line[start:end])
    return f"{excerpt} [Part of a long line, from column {passed + start + 1}. Use read for the rest.]"


@contextmanager
def _matcher(budget: Budget, pattern: str, *, ignore_case: bool) -> Iterator[Matcher]:
    argv = [sys.executable, "-I", "-S", "-W", "ignore", str(MATCHER)]
    process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def ask(request: object) -> Any:
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())
        except (OSError, ValueError) as error:
            budget.check()
            raise ToolError(f"The search ran out of memory or was killed. {IF_SLOW}") from error

    with process:
        try:
            budget.on_end(process.kill)
            problem, sieves, ignores_case = ask([pattern, re.IGNORECASE if ignore_case else 0, SECONDS + 5])
            if problem:
                raise ToolError(
                    f"The pattern isn't a valid regular expression: {storable(problem)}. "
                    "Mend it, or pass literal=true to search for the text as it is."
                )
            yield Matcher(ask, [re.compile(f"{text}.*".encode()) for text in sieves], ignores_case)
        finally:
            process.kill()
            with suppress(OSError):  # A request that was cut short can't be flushed.
                assert process.stdin
                process.stdin.close()


def ls(job: Job, path: str = ".", offset: int = 1) -> ToolResult:
    place = locate(job.bounds, path)
    with place.explained(), _folder(place) as folder:
        names = (printable(entry.name) + _mark(entry) for entry in Walk(job).entries(folder))
        rows = page(names, offset=offset, limit=MAX_ENTRIES, noun="entries", if_slow="Use glob with a pattern.")
    return ToolResult("\n".join(rows) or "The folder is empty.")


def glob(job: Job, pattern: str, path: str = ".", offset: int = 1, include_ignored: bool = False) -> ToolResult:
    start, rest = split_start(pattern)
    place = locate(job.bounds, str(Path(path, start)))
    if ".." in rest.split("/"):
        raise ToolError("A pattern can't end in `..` or have it after a wildcard. Give the folder as `path`.")
    walk = Walk(job, include_ignored)
    with place.explained(), _folder(place) as folder, closing(walk.matches(place, folder, Glob.parse(rest))) as entries:
        paths = (
            shown(job.bounds, Path(entry.text)) + ("/" if entry.is_folder else "")
            for entry in entries
            if not entry.ignored and (entry.is_folder or not pattern.endswith("/"))
        )
        rows = page(paths, offset=offset, limit=MAX_ENTRIES, noun="paths", if_slow="Give a narrower `path`.")
    if rows:
        walk.warnings.pop(LINKED, None)
    return walk.report(rows, if_none="No matches." + ("" if "**" in pattern else " Use **/ to look in every folder."))


def _folder(place: Place) -> Folder:
    try:
        return place.folder()
    except NotADirectoryError as error:
        raise ToolError(f"{place} isn't a folder. Use read for a file, or name the folder that holds it.") from error


def _mark(entry: Entry) -> str:
    return "/" if entry.is_folder else "@" if stat.S_ISLNK(entry.status.st_mode) else ""
