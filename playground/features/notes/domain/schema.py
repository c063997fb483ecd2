"""Changes to a property's type and options."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playground.domain.errors import Invalid, Refusal
from playground.features.notes.domain.coercion import coerce, find_option
from playground.features.notes.domain.properties import OPTION_LIMIT, SHAPES, WITH_OPTIONS, Column
from playground.features.notes.domain.text import fold, label, new_id, quoted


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
    """The property as another type, and its values (by row id) in that type. Values become options where needed.

    A value is converted only if it then reads exactly as it did. Any other, such as 00501, is kept as its text.
    """
    new = retyped(column, kind)
    texts = {row: column.text(value) for row, value in stored.items()}
    if kind in WITH_OPTIONS and column.type in WITH_OPTIONS:
        # A label may hold a comma, so options are not taken through their text.
        return new, {row: _with_same_options(column, new, value, texts[row]) for row, value in stored.items()}
    distinct = dict.fromkeys(texts.values())
    if kind in WITH_OPTIONS:
        labels = (part for text in distinct for part in (text.split(", ") if kind == "multi_select" else [text]))
        new = with_options(new, filter(_can_be_label, labels))
    values = {text: _value_of(new, text) for text in distinct}
    return new, {row: values[text] for row, text in texts.items()}


def _with_same_options(old: Column, new: Column, stored: Any, text: str) -> Any:
    chosen = old.chosen(stored)
    if chosen and new.type == "multi_select":
        return chosen
    return chosen[0] if len(chosen) == 1 else _value_of(new, text)


def _value_of(column: Column, text: str) -> Any:
    with suppress(Refusal):
        if (value := coerce(column, text)) is not None and column.text(value) == text:
            return value
    return {"kept": text}


def _can_be_label(text: str) -> bool:
    with suppress(Refusal):
        return label(text, "An option's label") == text
    return False
