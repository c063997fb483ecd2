"""The one way in which a value becomes a cell, whether it comes from a tool, a form or a change of type."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from playground.domain.errors import Invalid, Refusal
from playground.features.notes.domain.dates import parse_date
from playground.features.notes.domain.errors import Hinted, Missing, Unfit, call
from playground.features.notes.domain.numbers import parse_number, parse_rating
from playground.features.notes.domain.properties import CELL_LIMIT, ONE_OPTION, SHAPES, Cells, Column, find_column
from playground.features.notes.domain.text import clean, clip, fold, quoted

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
    try:
        if isinstance(listed := json.loads(text), list):
            return listed
    except (ValueError, RecursionError):
        pass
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


PARSERS: dict[str, Callable[[Any], Any]] = {
    "text": _text,
    "number": parse_number,
    "rating": parse_rating,
    "checkbox": _checkbox,
    "date": parse_date,
    "url": _url,
    "email": _email,
    "phone": _phone,
}
