"""Changes to a property's type and options."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from playground.domain.errors import Invalid
from playground.domain.notes.coercion import coerce, find_option, split_labels
from playground.domain.notes.ids import new_id
from playground.domain.notes.properties import OPTION_LIMIT, SHAPES, WITH_OPTIONS, Column
from playground.domain.notes.text import fold, label, quoted


def retyped(column: Column, kind: str) -> Column:
    if kind not in SHAPES:
        raise Invalid(f"{quoted(kind)} is not a type of property. The types: {', '.join(SHAPES)}.")
    return replace(column, type=kind, options=column.options if kind in WITH_OPTIONS else {})


def with_options(column: Column, labels: Iterable[str]) -> Column:
    """A label that is there already is left as it is."""
    options = dict(column.options)
    known = set(map(fold, options.values()))
    for text in labels:
        if column.type not in WITH_OPTIONS:
            raise Invalid(f"A {column.type} property has no options. Only {', '.join(WITH_OPTIONS)} do.")
        if fold(text) not in known:
            known.add(fold(text))
            options[new_id("option")] = label(text, "An option's label")
        if len(options) > OPTION_LIMIT:
            raise Invalid(f"A property can have at most {OPTION_LIMIT} options. Use a text property for more.")
    return replace(column, options=options)


def with_renamed_options(column: Column, labels: Mapping[str, str]) -> Column:
    renamed = {find_option(column, old): label(new, "An option's label") for old, new in labels.items()}
    options = {**column.options, **renamed}
    if len(set(map(fold, options.values()))) < len(options):
        raise Invalid(f"Two options of {quoted(column.name)} would have the same label.")
    return replace(column, options=options)


def converted(column: Column, kind: str, stored: Mapping[str, Any]) -> tuple[Column, dict[str, Any]]:
    """The property as another type, and its values (by row id) in that type. Values become options where needed."""
    new = retyped(column, kind)
    if kind in WITH_OPTIONS and column.type in WITH_OPTIONS:
        values = {row: column.readable(value) for row, value in stored.items()}
    else:
        values = {row: column.text(value) for row, value in stored.items()}
        if kind == "multi_select":
            values = {row: list(map(str, split_labels(text))) for row, text in values.items()}
            new = with_options(new, (text for labels in values.values() for text in labels))
        elif kind in WITH_OPTIONS:
            new = with_options(new, values.values())
    for row, value in values.items():
        try:
            values[row] = coerce(new, value)
        except Invalid as fault:
            raise Invalid(f"The type can't change to {kind} until row {row} is corrected. {fault}") from None
    return new, values
