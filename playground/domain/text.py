"""Makes outside text fit to store and to show, and finds where to cut it."""

import hashlib
import json
import re
from typing import Any

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ESCAPES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
)
REACH = 1000
_BREAKS = ("\n", "},", ",", ";", ". ", "&", " ")
"""The safest first. Masking comes after a cut, and knows neither half a secret nor one without its label."""
FORMULA_STARTS = tuple("=+-@＝＋－＠")
INVISIBLE = "".join(map(chr, range(0x21))) + "\xa0\u200b\u3000\ufeff"


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 has no form for half a surrogate pair."""
    return UNSTORABLE.sub("\ufffd", text)


def storable_json(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {storable(str(key)): storable_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable_json(item) for item in value]
    if isinstance(value, float) and value - value != 0:
        return str(value)  # NaN and the infinities are not JSON
    return value


def without_escapes(text: str) -> str:
    """Drop terminal escapes and control characters, keeping line ends and tabs."""
    return _ESCAPES.sub("", text)


def with_line_feeds(text: str) -> str:
    """Every line end as a line feed, which is how a browser gives a text area back."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def indented_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def break_before(text: str, place: int, reach: int = REACH) -> int:
    """The nearest of the safest breaks within reach. With none, the place itself."""
    ends = (at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, max(0, place - reach), place)) >= 0)
    return next(ends, place)


def start_of(text: str) -> str:
    """What is safe to keep of a text whose end was cut off."""
    return text[: break_before(text, len(text), min(REACH, len(text) // 2))]


def end_of(text: str) -> str:
    """What is safe to keep of a text whose start was cut off."""
    reach = min(REACH, len(text) // 2)
    return text[next((at + len(mark) for mark in _BREAKS if (at := text.find(mark, 0, reach)) >= 0), 0) :]


def text_cell(value: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula. Numbers should not come through here."""
    # Importers may trim a cell before they look at its first character.
    is_formula = value.startswith(("\t", "\r")) or value.lstrip(INVISIBLE).startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def fingerprint(value: object) -> str:
    """Stands for a JSON value, to tell later whether it has changed. Grants and seen spans store it."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
