"""Reads a form out of a flat JSON schema in MCP's elicitation dialect, and spots a request for a secret.

That goes by English words, and so guards against carelessness rather than against a disguise.
"""

import re
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

from playground.domain.errors import Invalid

MOST_FIELDS = 50
MOST_CHOICES = 500
NO_SECRETS = (
    "Never ask for a password, key, token or payment card: the answer would be stored in the log and sent on. "
    "Ask the user to put it where it is needed themselves."
)
_FORMATS = ("email", "uri", "date", "date-time")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_SIZES = ("minLength", "maxLength", "minItems", "maxItems")
_SECRET = (
    r"(?:pass ?(?:word|phrase|code)|passwd|pwd|secret|credential|token|jwt|totp|otp|cvv|cvc|ssn|pin|mnemonic"
    r"|(?:api|access|secret|private|ssh|signing|encryption|license|licence|auth|master|recovery|admin) ?key"
    r"|(?:seed|recovery) phrase|(?:credit|debit) card(?: number)?|card number|social security number"
    r"|(?:security|verification|2fa|mfa|one time|recovery|backup|auth|authentication) code)"
)
# "Token" is a secret and "token name" is not: the secret has to be what the phrase ends on.
_PHRASE_ENDS = r"(?: (?:value|string|text|code|again|confirm|confirmation|\d+))?(?= *(?:$|[^\w ])| (?:for|to|of|from|that|which|so|and|or|here|below|please|with|in|used|you|i|we|is)\b)"  # noqa: E501
_LABEL = re.compile(rf"\b(?:{_SECRET}|credentials|secrets){_PHRASE_ENDS}")
_HARMLESS = re.compile(
    r"\b(?:(?:name|id|label|path|url|length|number|type|kind|scope|location) (?:of|for|to)|which|where|how)\b"
    r"|\b(?:page|next|continuation|design|max|stop|map) (?:token|pin)\b|\bto pin\b|\bpin (?:to|in|for how)\b"
)
_ASKS = re.compile(r"\b(?:enter|paste|provide|type|input|share|give|send|supply|tell|need|what is|what s|your)\b")
_WARNS = re.compile(r"\b(?:not|never|don t|no|without)\b")


@dataclass(frozen=True)
class Choice:
    value: Any
    label: str


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    """text, email, uri, date, date-time, number, integer, boolean, choice or choices."""
    label: str
    description: str = ""
    required: bool = False
    default: Any = None
    choices: tuple[Choice, ...] = ()
    limits: dict[str, float] = field(default_factory=dict)
    """By their JSON Schema names."""
    pattern: SchemaValidator | None = None


def form_fault(message: str, schema: Any) -> str:
    """Why this form can't be put to the user, or ""."""
    try:
        fields = fields_of(schema)
    except Invalid as fault:
        return str(fault)
    typed = [field for field in fields if field.kind in ("text", "number", "integer")]
    for one in typed:
        declared = _plain(schema["properties"][one.name], schema)
        masked = declared.get("format") == "password" or declared.get("writeOnly") is True
        if masked or names_secret(one.name) or names_secret(one.label) or asks_for_secret(one.description):
            return f"The field “{one.name}” asks for a secret. {NO_SECRETS}"
    if len(typed) == 1 and asks_for_secret(message):
        return f"The form asks for a secret. {NO_SECRETS}"
    return ""


def fields_of(schema: Any) -> list[Field]:
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        raise Invalid('The schema must be an object: {"type": "object", "properties": {...}}.')
    properties, required = schema.get("properties", {}), schema.get("required") or []
    if not isinstance(properties, dict) or not isinstance(required, list):
        raise Invalid("The schema's “properties” must be an object, and its “required” a list of their names.")
    if len(properties) > MOST_FIELDS:
        raise Invalid(f"A form can have at most {MOST_FIELDS} fields, and this one has {len(properties)}.")
    if unknown := [name for name in required if not isinstance(name, str) or name not in properties]:
        raise Invalid(f"“{unknown[0]}” is required, but is not among the schema's properties.")
    fields = []
    for name, declared in properties.items():
        try:
            fields.append(_field(name, _plain(declared, schema), schema, required=name in required))
        except Invalid as fault:
            raise Invalid(f"The field “{name}” can't be shown: {fault}.") from None
    return fields


def _plain(declared: Any, schema: dict[str, Any]) -> dict[str, Any]:
    """Without the wrappers that schema generators put around an optional or a shared type."""
    for _ in range(4):
        if not isinstance(declared, dict):
            break
        key = next((key for key in ("anyOf", "allOf") if isinstance(declared.get(key), list)), "")
        branches = [branch for branch in declared.get(key, []) if branch != {"type": "null"}]
        if reference := re.fullmatch(r"#/(\$defs|definitions)/(.+)", str(declared.get("$ref"))):
            shared = schema.get(reference[1])
            key, branches = "$ref", [shared.get(reference[2]) if isinstance(shared, dict) else None]
        if len(branches) != 1 or not isinstance(branches[0], dict) or "const" in branches[0]:
            return declared
        declared = branches[0] | {name: value for name, value in declared.items() if name != key}
    raise Invalid("its schema must be an object with a type")


def _field(name: str, declared: dict[str, Any], schema: dict[str, Any], *, required: bool) -> Field:
    kind, choices = declared.get("type"), _choices(declared)
    if isinstance(kind, list) and len(kinds := [one for one in kind if one != "null"]) == 1:
        kind = kinds[0]
    if choices:
        kind = "choice"
    elif kind == "array" and (choices := _choices(_plain(declared.get("items", {}), schema))):
        kind = "choices"
    elif kind == "string":
        kind = declared["format"] if declared.get("format") in _FORMATS else "text"
    elif kind not in ("number", "integer", "boolean"):
        raise Invalid("a form is flat, so its type must be string, number, integer, boolean, or an array of enum items")
    label = _text(declared.get("title")) or _label(name)
    description, limits = _text(declared.get("description")), _limits(declared)
    if required and limits.get("minItems", 0) > len(choices):
        raise Invalid("its minItems is above the number of its choices")
    pattern = _pattern(declared["pattern"]) if "pattern" in declared else None
    return Field(name, kind, label, description, required, declared.get("default"), choices, limits, pattern)


def _choices(declared: dict[str, Any]) -> tuple[Choice, ...]:
    if "enum" in declared:
        values, titles = declared["enum"], declared.get("enumNames")
    elif isinstance(branches := declared.get("oneOf", declared.get("anyOf")), list):
        branches = [branch for branch in branches if branch != {"type": "null"}]
        if not all(isinstance(branch, dict) and "const" in branch for branch in branches):
            raise Invalid("each of its alternatives must have a const")
        values, titles = [branch["const"] for branch in branches], [branch.get("title") for branch in branches]
    else:
        return ()
    if not isinstance(values, list) or any(isinstance(value, dict | list) for value in values):
        raise Invalid("its choices must be a list of strings or numbers")
    if not isinstance(titles, list) or len(titles) != len(values):
        titles = [""] * len(values)
    pairs = zip(values, titles, strict=True)
    choices = {value: Choice(value, _text(title) or str(value)) for value, title in pairs if value is not None}
    if not 0 < len(choices) <= MOST_CHOICES:
        raise Invalid(f"it needs 1 to {MOST_CHOICES} choices")
    return tuple(choices.values())


def _limits(declared: dict[str, Any]) -> dict[str, float]:
    limits = {name: declared[name] for name in (*_BOUNDS, *_SIZES) if declared.get(name) is not None}
    for name, limit in limits.items():
        if type(limit) not in (int, float) or not abs(limit) < float("inf") or (name == "multipleOf" and limit <= 0):
            raise Invalid(f"its {name} must be a {'positive ' if name == 'multipleOf' else ''}number")
    for low, high in [("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")]:
        if low in limits and high in limits and limits[low] > limits[high]:
            raise Invalid(f"its {low} is above its {high}")
    return limits


def _pattern(pattern: Any) -> SchemaValidator:
    # The pattern is a stranger's. Python's engine can take exponential time on one, and Rust's can't.
    try:
        return SchemaValidator(core_schema.str_schema(pattern=str(pattern), regex_engine="rust-regex"))
    except SchemaError:
        raise Invalid("its pattern must be a regular expression without look-around or back-references") from None


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _label(name: str) -> str:
    words = (
        re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", name).replace("_", " ").strip()
    )
    return words[:1].upper() + words[1:] or "Answer"


def names_secret(label: str) -> bool:
    """For a field's name or title, such as `githubToken` or "API key (optional)"."""
    words = _words(label)
    return bool(_LABEL.search(words)) and not _HARMLESS.search(words)


def asks_for_secret(prose: str) -> bool:
    """For a question or a description. A passing mention or a warning is not a request."""
    for sentence in re.split(r"[.?!;\n]", prose):
        words = _words(sentence)
        is_request = _ASKS.search(words) or len(words.split()) <= 4
        if is_request and not _WARNS.search(words) and names_secret(sentence):
            return True
    return False


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return " ".join(re.sub(r"[_\-.'’]", " ", spaced).lower().split())
