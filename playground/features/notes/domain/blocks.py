"""The kinds of block that a page holds. Text is Markdown, except in code."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from playground.domain.errors import Invalid
from playground.features.notes.domain.text import Unfit, clean, clip, one_line, quoted

PAGE_LIMIT = 500_000
"""Characters in all the blocks of one page."""
BLOCK_LIMIT = 5_000


def _trimmed(value: Any) -> Any:
    return clean(value).strip() if isinstance(value, str) else value


def _verbatim(value: Any) -> Any:
    return clean(value).rstrip("\n") if isinstance(value, str) else value


def _line(value: Any) -> Any:
    return one_line(value) if isinstance(value, str) else "" if value is None else value


Text = Annotated[str, Field(min_length=1), BeforeValidator(_trimmed)]
MaybeText = Annotated[str, BeforeValidator(_trimmed)]
Line = Annotated[str, BeforeValidator(_line)]
Tone = Literal["note", "tip", "important", "warning", "caution"]
ChartStyle = Literal["bar", "line", "pie"]
Measure = Literal["count", "sum", "average"]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Paragraph(Shape):
    type: Literal["paragraph"] = "paragraph"
    text: Text


class Heading(Shape):
    type: Literal["heading"] = "heading"
    text: Annotated[str, Field(min_length=1), BeforeValidator(_line)]
    level: int = Field(default=2, ge=1, le=6)


class List(Shape):
    type: Literal["list"] = "list"
    items: list[MaybeText] = Field(min_length=1)
    ordered: bool = False
    start: int = Field(default=1, ge=0, le=999_999_999)


class Task(Shape):
    text: MaybeText
    checked: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value


class Checklist(Shape):
    type: Literal["checklist"] = "checklist"
    items: list[Task] = Field(min_length=1)


class Quote(Shape):
    type: Literal["quote"] = "quote"
    text: Text


class Code(Shape):
    type: Literal["code"] = "code"
    text: Annotated[str, BeforeValidator(_verbatim)]
    language: Annotated[str, Field(max_length=100, pattern="^[^`]*$"), BeforeValidator(_line)] = ""


class Callout(Shape):
    type: Literal["callout"] = "callout"
    text: Text
    tone: Tone = "note"


class Table(Shape):
    type: Literal["table"] = "table"
    header: list[Line] = Field(min_length=1, max_length=50)
    rows: list[list[Line]] = []

    @model_validator(mode="after")
    def _is_rectangular(self) -> Self:
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.header):
                raise ValueError(f"row {number} has {len(row)} cells, but the header has {len(self.header)}")
        return self


class Columns(Shape):
    type: Literal["columns"] = "columns"
    columns: list[MaybeText] = Field(min_length=2, max_length=4)


class Chart(Shape):
    """Once stored, `database`, `group_by` and `value` are ids, so that renaming breaks nothing."""

    type: Literal["chart"] = "chart"
    database: Line
    group_by: Line
    style: ChartStyle = "bar"
    measure: Measure = "count"
    value: Line = ""

    @model_validator(mode="after")
    def _has_a_value_to_measure(self) -> Self:
        if (self.measure == "count") == bool(self.value):
            raise ValueError("sum and average need a number property as their value, and count takes none")
        return self


Content = Paragraph | Heading | List | Checklist | Quote | Code | Callout | Table | Columns | Chart
KINDS: dict[str, type[Content]] = {kind.model_fields["type"].default: kind for kind in get_args(Content)}

FIELDS = {
    "paragraph": "{text}",
    "heading": "{text, level?: 1-6}",
    "list": "{items: [string], ordered?: boolean, start?: number}",
    "checklist": "{items: [{text, checked?}]}",
    "quote": "{text}",
    "code": "{text, language?}",
    "callout": f"{{text, tone?: {'|'.join(get_args(Tone))}}}",
    "table": "{header: [string], rows: [[string]]}",
    "columns": "{columns: [2 to 4 Markdown strings]}",
    "chart": "{database, group_by: a property, style?: bar|line|pie, measure?: count|sum|average, "
    "value?: the number property to sum or average}",
}
"""Each kind's fields, as descriptions and errors give them."""


def parse_block(fields: Mapping[str, Any]) -> Content:
    kind = fields.get("type")
    if not isinstance(kind, str) or kind not in KINDS:
        raise Invalid(f"{quoted(kind)} is not a type of block. The types: {', '.join(KINDS)}.")
    try:
        return KINDS[kind].model_validate(fields)
    except ValidationError as error:
        faults = "; ".join(_fault(fault["loc"], fault["msg"]) for fault in error.errors()[:5])
        raise Unfit(f"This {kind} block can't be saved ({faults}).", f"A {kind} block takes {FIELDS[kind]}.") from None


def _fault(place: tuple[int | str, ...], message: str) -> str:
    message = message.removeprefix("Value error, ")
    if "at least 1 " in message:
        message = "can't be empty"
    return f"{clip('.'.join(map(str, place)), 60)}: {message}" if place else message


def changed_block(content: Content, changes: Mapping[str, Any]) -> Content:
    """Fields that are not mentioned keep their values, as far as the block's new type has them."""
    kind = KINDS.get(str(changes.get("type", content.type)), type(content))
    kept = {name: value for name, value in content.model_dump().items() if name in kind.model_fields}
    if isinstance(content, Checklist) and kind is List:
        kept["items"] = [task.text for task in content.items]
    if changes.get("measure") == "count":
        kept.pop("value", None)
    return parse_block(kept | dict(changes))
