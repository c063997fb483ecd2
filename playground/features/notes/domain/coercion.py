"""The one way in which a value becomes a cell, whether it comes from a tool, a form or a change of type."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from playground.domain.errors import Invalid, Refusal
from playground.domain.shapes import json_in
from playground.features.notes.domain.properties import CELL_LIMIT, ONE_OPTION, SHAPES, Cells, Column, find_column
from playground.features.notes.domain.text import Hinted, Missing, Unfit, call, clean, clip, fold, quoted

MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

TIME = re.compile(r"[t ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:z|utc|[+-]\d\d:?\d\d)?$")
YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d{4})(\d\d)(\d\d)")
YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})")
SHORT_YEAR = re.compile(r"\d\d?[-/.]\d\d?([-/.]\d\d?)?")
LARGEST = 10**18
PLAIN = re.compile(r"(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?", re.ASCII)
# (pattern, the mark between groups, the decimal mark). The first match wins, so 1,234 is a thousand and more.
GROUPED = [
    (re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?|[1-9]\d?(,\d\d)+,\d{3}(\.\d+)?", re.ASCII), ",", "."),
    (re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", re.ASCII), ".", ","),
    (re.compile(r"[1-9]\d{0,2}( \d{3})+([.,]\d+)?", re.ASCII), " ", ","),
    (re.compile(r"[1-9]\d{0,2}('\d{3})+([.,]\d+)?", re.ASCII), "'", ","),
    (re.compile(r"\d+,\d+", re.ASCII), " ", ","),
]
TRUE = {"true", "yes", "y", "on", "1", "checked", "done", "x", "✓", "✔", "✅"}
FALSE = {"false", "no", "n", "off", "0", "unchecked"}
FAULTS_SHOWN = 10


def changed_cells(columns: Sequence[Column], cells: Cells, values: Mapping[str, Any]) -> Cells:
    """The cells with these values (keyed by a property's name or id) written in: all of them, or none.

    The refusal names every fault, so that a single retry can mend them all.
    """
    changes: Cells = {}
    faults: list[Refusal] = []
    for reference, value in values.items():
        try:
            column = find_column(columns, reference)
            # A form sends back a kept value as it showed it, and that must not convert it after all.
            is_kept = cells.get(column.id) == {"kept": value}
            stored = cells[column.id] if is_kept else coerce(column, value)
            if changes.setdefault(column.id, stored) != stored:
                raise Invalid(f"{quoted(column.name)} is given twice, with different values.")
        except (Invalid, Missing) as fault:
            faults.append(fault)
    if faults:
        shown = faults[:FAULTS_SHOWN]
        more = [f"{len(faults) - FAULTS_SHOWN} more values have faults."] if len(faults) > FAULTS_SHOWN else []
        hints = dict.fromkeys(fault.hint for fault in shown if isinstance(fault, Hinted))
        raise Unfit(" ".join([*map(str, shown), *more]), " ".join(hints))
    return {key: stored for key, stored in (cells | changes).items() if stored is not None}


def coerce(column: Column, value: Any) -> Any:
    """The value as it is stored, or None for an empty cell."""
    if isinstance(value, str):
        value = clean(value).strip()
    if value is None or value in ("", []):
        return None
    try:
        if isinstance(value, str) and len(value) > CELL_LIMIT:
            raise ValueError(f"has {len(value):,} characters, and a cell holds {CELL_LIMIT:,}")
        if column.type in ONE_OPTION:
            return find_option(column, value[0] if isinstance(value, list) and len(value) == 1 else value)
        if column.type == "multi_select":
            return _options(column, value) or None
        return PARSERS[column.type](value)
    except ValueError as reason:
        shown = quoted(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        raise Invalid(f"{column.name}: {shown} {reason}. Accepted: {SHAPES[column.type]}.") from None


def find_option(column: Column, value: Any) -> str:
    wanted = fold(_text(value))
    if wanted in column.options:
        return wanted
    for option, label in column.options.items():
        if fold(label) == wanted:
            return option
    labels = clip(", ".join(map(quoted, column.options.values())), 400)
    known = f"Its {len(column.options)} options: {labels}." if labels else "It has no options yet."
    listing = call("describe_database", database=column.database, property=column.id)
    hint = f"Call {listing} for all its options, or add one with update_property's add_options."
    raise Unfit(f"{column.name} has no option {quoted(value)}. {known}", hint)


def _options(column: Column, value: Any) -> list[str]:
    if isinstance(value, str) and fold(value) not in map(fold, column.options.values()):
        value = split_labels(value)
    return list(dict.fromkeys(find_option(column, item) for item in (value if isinstance(value, list) else [value])))


def split_labels(text: str) -> list[Any]:
    """Several labels in one string: a JSON list, as some models send it, or separated by commas."""
    if isinstance(listed := json_in(text), list):
        return listed
    return [part.strip() for part in text.split(",") if part.strip()]


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError("is not a single value")
    return value if isinstance(value, str) else json.dumps(value)


def _checkbox(value: Any) -> bool | None:
    word = _text(value).casefold().removesuffix(".0")
    if word not in TRUE | FALSE:
        raise ValueError("is neither true nor false")
    return True if word in TRUE else None


def _url(value: Any) -> str:
    text = _text(value)
    if re.match(r"([\w-]+\.)+[^\W\d_]{2,}(:\d+)?([/?#]|$)", text):
        text = f"https://{text}"
    try:
        parts = urlsplit(text)
    except ValueError:
        raise ValueError("is not a web address") from None
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"\s", text):
        raise ValueError("is not a web address")
    return text


def _email(value: Any) -> str:
    text = _text(value).removeprefix("mailto:")
    if len(text) > 254 or not re.fullmatch(r'[^\s@<>(),;:"]+@([\w-]+\.)+[\w-]{2,}', text):
        raise ValueError("is not an email address")
    return text


def _phone(value: Any) -> str:
    text = " ".join(_text(value).split())
    is_phone = re.fullmatch(r"\(?\+?[\d ()./–-]{3,40}(,? ?(x|ext\.?|#) ?\d{1,8})?", text, re.IGNORECASE)
    if not is_phone or isinstance(value, float) or sum(map(str.isdigit, text)) < 3:
        raise ValueError("is not a phone number")
    return text


def _date(value: object) -> str:
    """The ISO form of a day. One that could mean two days is refused, never guessed."""
    if not isinstance(value, str) or len(value) > 100:
        raise ValueError("is not a date")
    text = " ".join(value.lower().split())
    if time := TIME.search(text):
        if time[1].strip("0:."):
            raise ValueError("has a time of day, which a date can't keep")
        text = text[: time.start()]
    if match := YEAR_FIRST.fullmatch(text):
        return _day(*(int(part) for part in match.groups() if part)).isoformat()
    if match := YEAR_LAST.fullmatch(text):
        return _either_order(*map(int, match.groups())).isoformat()
    if SHORT_YEAR.fullmatch(text):
        raise ValueError("is ambiguous: it has no four-digit year")
    return _in_words(text).isoformat()


def _either_order(first: int, second: int, year: int) -> date:
    if first != second and 1 <= first <= 12 and 1 <= second <= 12:
        raise ValueError(f"is ambiguous: it could be {_day(year, second, first)} or {_day(year, first, second)}")
    return _day(year, min(first, second), max(first, second))


def _in_words(text: str) -> date:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\b(of|the)\b", " ", text)
    words = [word for word in re.split(r"[ ,./-]+", text) if word]
    weekday = _place(words[0], WEEKDAYS) if words else 0
    words = words[1:] if weekday else words
    months = [month for word in words if (month := _place(word, MONTHS))]
    years = [int(word) for word in words if re.fullmatch(r"\d{4}", word)]
    days = [int(word) for word in words if re.fullmatch(r"\d\d?", word)]
    if not (len(words) == 3 and len(months) == len(years) == len(days) == 1):
        raise ValueError("does not name a day, a month and a four-digit year")
    day = _day(years[0], months[0], days[0])
    if weekday and weekday != day.isoweekday():
        raise ValueError(f"is ambiguous: {day} is a {WEEKDAYS[day.weekday()].title()}")
    return day


def _place(word: str, names: list[str]) -> int:
    return next((place for place, name in enumerate(names, 1) if len(word) >= 3 and name.startswith(word)), 0)


def _day(year: int, month: int, day: int) -> date:
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError("is not a day of the calendar") from None


def _number(value: object) -> int | float:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise ValueError("is not a number")
    exact = _decimal(value) if isinstance(value, str) else Decimal(str(value))
    if not exact.is_finite() or abs(exact) > LARGEST:
        raise ValueError("is too large or not finite")
    if exact == exact.to_integral_value():
        return int(exact)
    if Decimal(str(float(exact))) != exact:
        raise ValueError("has more digits than a number can keep")
    return float(exact)


def _decimal(text: str) -> Decimal:
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("−", "-").replace("’", "'")
    sign, digits = (text[0], text[1:]) if text.startswith(("+", "-")) else ("", text)
    if len(digits) > 100:
        raise ValueError("has more digits than a number can keep")
    if PLAIN.fullmatch(digits):
        return Decimal(sign + digits)
    for pattern, group, point in GROUPED:
        if pattern.fullmatch(digits):
            return Decimal(sign + digits.replace(group, "").replace(point, "."))
    if text.endswith("%"):
        raise ValueError("is ambiguous: a percentage could be meant whole or as a fraction")
    raise ValueError("is not a number")


def _rating(value: object) -> int:
    if isinstance(value, str):
        if re.fullmatch("[★⭐]+☆*", stars := value.strip().replace("\ufe0f", "")):
            value = len(stars.rstrip("☆"))
        else:
            value = re.sub(r"( ?/ ?5| out of 5)?( stars?)?$", "", value.strip().lower())
    try:
        number = _number(value)
    except ValueError:
        raise ValueError("is not a rating") from None
    if number not in range(1, 6):
        raise ValueError("is not a whole number from 1 to 5")
    return int(number)


PARSERS: dict[str, Callable[[Any], Any]] = {
    "text": _text,
    "number": _number,
    "rating": _rating,
    "checkbox": _checkbox,
    "date": _date,
    "url": _url,
    "email": _email,
    "phone": _phone,
}
"""Each takes a value as people write it, and raises ValueError with the reason why it can't."""
