"""The `grep` tool."""

import json
import re
import stat
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from playground.domain.tools import ToolError
from playground.engine.files.budget import SECONDS, Budget
from playground.engine.files.pages import page
from playground.engine.files.patterns import Glob
from playground.engine.files.places import Place, locate, shown
from playground.engine.files.text import as_text, storable
from playground.engine.files.walking import Walk
from playground.engine.workspace import Bounds

MAX_MATCHES = 200
MAX_LINE = 500
BLOCK = 1_000_000
MATCHER = Path(__file__).with_name("matcher.py")
IF_SLOW = "Give a narrower `path`, or a simpler pattern: nested repeats such as (a+)+ can take for ever."

Match = Callable[[str], list[tuple[int, int]]]
"""From a text to the index of each line that matches, and where in that line."""


def grep(
    bounds: Bounds,
    budget: Budget,
    pattern: str,
    path: str = ".",
    glob: str = "",
    ignore_case: bool = False,
    literal: bool = False,
    offset: int = 1,
) -> str:
    place = locate(bounds, path)
    walk = Walk(bounds, budget)
    files = Glob.parse(glob if "/" in glob else f"**/{glob or '*'}")
    with (
        place.explained(),
        _matcher(budget, re.escape(pattern) if literal else pattern, ignore_case=ignore_case) as match,
        closing(_search(place, walk, files, match)) as found,
    ):
        rows = page(found, offset=offset, limit=MAX_MATCHES, noun="matches", if_slow=IF_SLOW)
    return walk.report(rows, if_none="No matches.")


def _search(place: Place, walk: Walk, files: Glob, match: Match) -> Generator[str]:
    try:
        folder = place.folder()
    except NotADirectoryError:
        with place.open() as file:
            if stream := as_text(file):
                with stream:
                    yield from _rows(str(place), stream, match)
                return
        raise ToolError(f"{place} is a binary file, so it has no lines to search. Use bash with grep -a.") from None
    with folder, closing(walk.matches(folder, files)) as entries:
        for entry in entries:
            if stat.S_ISREG(entry.status.st_mode):
                try:
                    with entry.folder.open(entry.name) as file:
                        yield from _file_rows(shown(place.bounds, entry.path), file, match)
                except OSError:
                    walk.unread.append(entry.path)


def _file_rows(name: str, file: BinaryIO, match: Match) -> Iterator[str]:
    if stream := as_text(file):
        with stream:
            yield from _rows(name, stream, match)


def _rows(name: str, stream: TextIO, match: Match) -> Iterator[str]:
    number = 1
    passed = 0  # Characters of line `number` that earlier blocks held.
    reported = 0
    while block := stream.read(BLOCK):
        block += stream.readline(BLOCK)
        text = block.removesuffix("\n")
        if hits := match(text):
            lines = text.split("\n")
            for index, position in hits:
                if number + index > reported:
                    reported = number + index
                    yield f"{name}:{reported}:{_excerpt(lines[index], position, 0 if index else passed)}"
        ended = block.count("\n")
        number += ended
        passed = len(block) - block.rfind("\n") - 1 + (0 if ended else passed)


def _excerpt(line: str, position: int, passed: int) -> str:
    if len(line) <= MAX_LINE and not passed:
        return storable(line)
    start = max(0, position - MAX_LINE // 5)
    excerpt = storable(line[start : start + MAX_LINE])
    return f"{excerpt} [Part of a long line, from column {passed + start + 1}. Use read for the rest.]"


@contextmanager
def _matcher(budget: Budget, pattern: str, *, ignore_case: bool) -> Iterator[Match]:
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
            if problem := ask([pattern, re.IGNORECASE if ignore_case else 0, SECONDS + 5]):
                raise ToolError(
                    f"The pattern isn't a valid regular expression: {storable(problem)}. "
                    "Mend it, or pass literal=true to search for the text as it is."
                )
            yield ask
        finally:
            process.kill()
            with suppress(OSError):  # A request that was cut short can't be flushed.
                assert process.stdin
                process.stdin.close()
