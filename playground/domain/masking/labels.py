"""Finds values that a name introduces as secret: in settings, code, commands and prose, or below a header.

A header may be in CSV, Markdown, a list of rows, or what a database prints.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from playground.domain.masking.names import STEMS, Says, what_name_says
from playground.domain.masking.scanning import Span, looks_random, matches
from playground.domain.masking.values import PROSE, Label, is_made_up, is_secret, secret_after

_LINE_NUMBER = r"(?:\ {0,8}\d{1,7}\t)?"
_LABEL = regex.compile(
    rf"""(?xi) \L<stems> (?P<tail>[a-z0-9_.-]{{0,40}}+) (?:
      # name: DB_PASS, value: …
      (?P<paired> [\\"']{{0,3}} (?:,?\s{{1,40}}+|,) (?:\d{{1,7}}\t\s{{0,40}}+)?
        [\\"']{{0,3}} value [\\"']{{0,3}} [:=]\ ? )
      # <password>…</password>
    | (?P<element> (?:\ [^<>\n]{{0,100}}+)? > (?:<!\[CDATA\[)? (?=[^<\n]{{1,500}}+</) | </key>\s{{0,40}}+<string> )
      # a default: add_argument("--password", default="…"), env.PASSWORD || "…", password: str = Field(default="…")
    | (?P<default> (?: ["'],\ default= | \ (?:\|\||\?\?)\  | "\ \{{\s{{1,20}}+default\ {{1,20}}+=[ ]
        | (?::\ \w{{1,20}}+)? \ ?=\ ? (?:Field\(default=|SecretStr\() ) (?=["']) )
      # setPassword("…")
    | (?P<called> (?: \\?["'],\ ? | \( ) (?=\\?["']) )
      # password = …, with a type or closing marks before the sign, or with YAML's block after it
    | (?: :\ ?&?(?:str|string|SecretStr)(?=\ ?=) )? [\\"'`*\]]{{0,4}}+
      (?P<sign> [\ \t]{{0,40}}+ (?:=>|[:?]=|[!=]==?(?=\ ?["'])|=(?![=~])|:(?!:)|：) ) (?:\*\*(?=\s))? [\ \t]{{0,40}}+
      (?P<block> [|>][-+]?\r?\n {_LINE_NUMBER} \ {{1,40}}+ )?
      (?P<below> \r?\n {_LINE_NUMBER} [\ \t]{{1,40}}+
        (?=["'][^"'\n]{{1,200}}+["'](?!:) | [\w!@#%^&*+-]{{1,200}}+\r?(?:\n|$)) )?
      # | password | … |
    | (?P<cell> [`*]{{0,2}}\ {{1,40}}+\|\ {{1,40}}+ )
      # the password for the router is …
    | (?P<told> [`*]{{0,2}} (?:\ (?:for|of|on)(?:\ \S{{1,40}}+){{1,4}}?)?
        \ (?:is|was|to|ist|est|es)(?:\ now|\ set\ to)?:?\ | 是 | 为 | は )
      # --password …
    | (?P<spaced> [\ \t]{{1,40}}+ )
    )""",
    stems=STEMS,
)
_JOINTS = ("paired", "element", "called", "cell", "told", "spaced", "block", "default", "below")
# These three match backwards, from where the name or its stem starts.
_HEAD = regex.compile(
    r"(?r)(?:(?i:api|secret|access|private|license|auth|bot) )?(?:(?<!\\)[\w.-]|(?<=\\)[^nt\W]){0,60}"
)
_LINE_START = regex.compile(r"""(?r)(?:^|\n|\\n|\d[\t:→])[ \t+>*-]{0,40}(?:export )?["']?""")
_CODE_BEFORE = regex.compile(r"(?r)(?:[({,] ?|\w\[|(?:const|let|var|val|final|[sS]tring|if|return) [$]?|\$)")
_SETTER_BEFORE = regex.compile(r"""(?r)(?i:set|put|add|define)\w{0,12}\(\\?["']""")
_SETTER = regex.compile(r"(?:^|\.)(?:set|with|from)|\.password$")


def labelled_in(text: str) -> Iterator[Span]:
    covered = 0
    for found in matches(_LABEL, text):
        label = _label(text, found) if found.start() >= covered else None
        if label and (span := secret_after(label, text, found.end())):
            covered = span[1]
            yield span


def _label(text: str, found: regex.Match[str]) -> Label | None:
    head = _HEAD.match(text, max(0, found.start() - 70), found.start())
    start = head.start() if head else found.start()
    name, before = text[start : found.end("tail")], text[max(0, start - 50) : start]
    if name.endswith(".") or not (says := what_name_says(name)):
        return None
    joint = next((kind for kind in _JOINTS if found[kind] is not None), found["sign"])
    if not _introduces(name, joint, before):
        return None
    is_dict_key = joint == ":" and before.endswith(tuple("\"'")) and text[found.end("tail")] == before[-1]
    in_code = is_dict_key or bool(_CODE_BEFORE.match(before)) or name.startswith(("self.", "this."))
    if says == Says.LIKELY and (
        (in_code and not is_dict_key) or joint == " ="
    ):  # `CACHE_KEY = "users"` is a program's constant.
        says = Says.MAYBE
    return Label(name, says, joint, bool(_LINE_START.match(before)), in_code, before.endswith(("  ", "\t\t", "\n\t")))


def _introduces(name: str, joint: str, before: str) -> bool:
    if joint == "called":  # but not a list of fields' names
        is_setter = bool(_SETTER_BEFORE.match(before) or _SETTER.search(name))
        return name.isupper() or name.startswith("--") or is_setter
    if joint == "element":
        return "<" in before and not before.endswith("/")
    if joint == "spaced":  # but not "the --password option", or the verb "pass"
        is_mentioned = name.startswith("-") and before.rstrip().rpartition(" ")[2].lower() in PROSE
        return not is_mentioned and name.lower() != "pass"
    return True


_WIDEST = 4_000
_REST_OF_HEADER = regex.compile(
    r"""(?i)\L<stems>[\w ."'`*/#?()\t,;|│┃║-]{0,2000}+(?:(?P<end>\\r\\n|\\n|\], ?\[|\r(?![\r\n]))|\r*(?P<end>\n))?""",
    stems=STEMS,
)
_SEPARATORS = ("[|│┃║]", ",", ";", r"\t", " {2,}+")
_MARGIN = regex.compile(r"[^\s:]{1,200}:\d{1,7}:| {0,8}\d{1,7}[\t→:]|[+-]")  # of a search, a listing, a diff
_CAPTION = regex.compile(r"[^\w(]*+(?:[\w./#-]++[ ()?]*+){0,4}+\W*+")
_CODE = regex.compile(r"^[+-]?+(?: *\d+[\t→])?+(?:\s[^|│┃║]*[,;]|\s{4}[^|│┃║]*$)|[(\[{][^()\[\]{}]*+$|:  |  # ")
"""An indented line with no bars, an open bracket, a setting, or a comment."""
_VALUE = regex.compile(r"""(?s) *+(?:(?P<mark>["'`]|\*\*)(?P<value>.*)(?P=mark)|(?P<value>.*\S))""")


class _Table(NamedTuple):
    names: dict[int, str]
    row: regex.Pattern[str]
    line_end: str
    is_spaced: bool
    may_be_prose: bool


def columns_in(text: str) -> Iterator[Span]:
    covered = 0
    for header in matches(_REST_OF_HEADER, text):
        if header.start() >= covered and header["end"] and (table := _table_below(header, covered)):
            for row in _rows(table, text, header.end()):
                yield from _secret_cells(table, row)
                covered = row.end()


def _table_below(header: regex.Match[str], earliest: int) -> _Table | None:
    end = header["end"]
    is_list_of_rows = "]" in end
    *above, line = header.string[max(earliest, header.start() - _WIDEST) : header.start("end")].rsplit(end, 3)
    separator = next((each for each in _SEPARATORS if regex.search(each, line.strip())), "")
    if not separator or (not is_list_of_rows and _CODE.search(line)):
        return None
    row = _row(separator, end, bool(_MARGIN.match(line)))
    if not (names := _header(line, above, row)):
        return None
    may_be_prose = f"{separator} " in line and not is_list_of_rows and bool(regex.search(r"\w \w", line))
    return _Table(names, row, end, separator == _SEPARATORS[-1], may_be_prose)


def _rows(table: _Table, text: str, start: int) -> Iterator[regex.Match[str]]:
    """A table ends at a line of one cell or, after an empty line, at another header or another width."""
    is_after_gap = False
    for row in matches(table.row, text, start):
        width = len(row.spans("cell"))
        if width != len(table.names) and regex.search(r"\w", row[0]) and (is_after_gap or width == 1):
            return
        if is_after_gap and _header(row[0].removesuffix(table.line_end), [], table.row):
            return
        yield row
        is_after_gap = not row[0].strip()


def _secret_cells(table: _Table, row: regex.Match[str]) -> Iterator[Span]:
    cells, names = row.spans("cell"), iter(table.names.values())
    fits = len(cells) == len(table.names)
    if table.is_spaced and not fits:  # An empty cell is only more spaces.
        names, fits = (table.names.get(start - row.start(), "") for start, _ in cells), True
    for name, span in zip(names, cells, strict=False):
        cell = _VALUE.match(row.string, *span) if name else None
        if cell and _is_secret(name, cell["value"], fits and not table.may_be_prose):
            yield cell.span("value")


@cache
def _row(separator: str, end: str, has_margin: bool) -> regex.Pattern[str]:
    end, margin = regex.escape(end), f"(?:{_MARGIN.pattern})?+" * has_margin
    cell = rf"""(?P<cell>(?: ?"(?:[^"]|""){{0,{_WIDEST}}}+"(?!\w))?+(?:(?!{separator}|{end})[^\r\n])*+)"""
    return regex.compile(rf"{margin}{cell}(?:{separator}{cell})*+(?:\r*{end}|[\r\n]|\Z)")


def _header(line: str, above: list[str], rows: regex.Pattern[str]) -> dict[int, str]:
    """Each column's name by where it starts, or "" if it names no secret. Nothing for prose, or a row below others."""
    last = next((each for each in reversed(above) if not regex.fullmatch(r"[ |:+=-]+\r?", each)), "")
    header = next(rows.finditer(line))
    before, cells = next(rows.finditer(last)).captures("cell"), header.captures("cell")
    is_row, is_table = (sum(any(map(str.isalnum, cell)) for cell in each) > 1 for each in (before, cells))
    if not is_table or (is_row and len(before) == len(cells) and not last.rstrip().endswith(":")):
        return {}
    names = [cell.strip(" \"'`*")[-40:] for cell in cells]
    names = [name if what_name_says(name) and _CAPTION.fullmatch(name) else "" for name in names]
    starts = header.starts("cell")
    return dict(zip(starts, names, strict=True)) if any(names) and all(map(_CAPTION.fullmatch, cells[1:])) else {}


def _is_secret(name: str, value: str, is_sure: bool) -> bool:
    """A column "pass" may count tests."""
    is_word = is_sure and (what_name_says(name) == Says.PASSWORD or any(map(str.isalpha, value[:200])))
    return (is_word or is_made_up(value) or looks_random(value)) and is_secret(name, value)
