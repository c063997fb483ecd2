"""The typed properties of a database, and how their values read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from playground.features.notes.domain.text import Missing, call, fold, quoted

PROPERTY_LIMIT = 50
OPTION_LIMIT = 200
CELL_LIMIT = 10_000

SHAPES = {
    "text": f"a string of up to {CELL_LIMIT:,} characters",
    "number": 'a number with no unit, such as 1234.5 or "1,234.5" (a comma before three digits marks thousands)',
    "rating": 'a whole number from 1 to 5, such as 4 or "4/5"',
    "select": "one option's label or id",
    "multi_select": "a list of options' labels or ids",
    "status": "one option's label or id",
    "checkbox": 'true or false (also "yes", "no", "on", "off", 1, 0)',
    "date": 'a day, such as "2026-04-03", "3 April 2026" or "Apr 3, 2026"',
    "url": 'an http or https address, such as "https://example.com/a"',
    "email": 'one address, such as "ada@example.com"',
    "phone": 'a string, such as "+44 20 7946 0958"',
}
"""Each property type, and the values that it accepts. Descriptions and errors both quote this."""

ONE_OPTION = ("select", "status")
WITH_OPTIONS = (*ONE_OPTION, "multi_select")
NUMERIC = ("number", "rating")
DEFAULT_STATUSES = ("Not started", "In progress", "Done")

Cells = dict[str, Any]
"""Stored values by property id. An empty cell has no key, and an option is stored as its id.

A value that a change of type could not convert is stored as `{"kept": its text}`.
"""


@dataclass(frozen=True)
class Column:
    """A property, apart from its storage."""

    id: str
    name: str
    type: str
    options: Mapping[str, str]
    """Labels by id, in order."""
    database: str = ""

    def typed(self, stored: Any) -> Any:
        """The value if it is of this property's type; None for one that is kept as text."""
        return None if isinstance(stored, dict) else stored

    def readable(self, stored: Any) -> Any:
        """The value with labels in place of option ids."""
        if isinstance(stored, dict):
            return stored["kept"]
        if self.type == "checkbox":
            return bool(stored)
        if stored is None or self.type not in WITH_OPTIONS:
            return stored
        return self.options[stored] if self.type in ONE_OPTION else [self.options[option] for option in stored]

    def text(self, stored: Any) -> str:
        match value := self.readable(stored):
            case None:
                return ""
            case bool():
                return "Yes" if value else "No"
            case list():
                return ", ".join(value)
        return str(value)

    def chosen(self, stored: Any) -> list[str]:
        """The ids of the options in a cell."""
        if self.typed(stored) is None or self.type not in WITH_OPTIONS:
            return []
        return [stored] if self.type in ONE_OPTION else list(stored)

    def rank(self, stored: Any) -> Any:
        """What a cell that is not empty sorts by."""
        if self.typed(stored) is None:
            return True, self.text(stored).casefold()
        if self.type in WITH_OPTIONS:
            return False, [list(self.options).index(option) for option in self.chosen(stored)]
        return False, stored.casefold() if isinstance(stored, str) else stored


def find_column(columns: Sequence[Column], reference: str) -> Column:
    """A property by its id or its name."""
    wanted = fold(reference)
    found = [column for column in columns if column.id == wanted] or [c for c in columns if fold(c.name) == wanted]
    if not found:
        listing = call("describe_database", database=columns[0].database if columns else "")
        hint = f"Call {listing} for every property's name, id and type."
        raise Missing(f"This database has no property {quoted(reference)}.", hint)
    return found[0]


def row_title(columns: Sequence[Column], cells: Cells) -> str:
    """A row goes by its first property."""
    return " ".join(columns[0].text(cells.get(columns[0].id)).split()) or "Untitled"
