"""An app's settings as a form. A stored value is never sent back to the browser."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.auth.models import User

from playground.domain.errors import Invalid
from playground.domain.tools import slug_of
from playground.features.apps.domain.addresses import CALL_SECONDS, LONGEST_CALL_SECONDS, Address, AppSettings
from playground.features.apps.domain.pasted import split_command
from playground.features.apps.models import App
from playground.features.apps.queries import readable_address

KEPT = "••••••••"
_ONLY_AN_INPUT = re.compile(r"(Bearer )?\$\{input:[\w.-]+\}")
_PER_USER = "One a line, stored encrypted. Write ${input:token} for a key that each user enters."
_FIELDS_OF = {
    "command": ("command", "env", "folder"),
    "url": ("url", "headers", "issuer", "client_id", "client_secret"),
}


def _code(label: str, placeholder: str = "", help_text: str = "", *, rows: int = 0, required: bool = False) -> Any:
    attrs = {"class": "mono", "placeholder": placeholder, "spellcheck": "false", "autocomplete": "off"}
    widget = forms.Textarea(attrs | {"rows": rows}) if rows else forms.TextInput(attrs)
    return forms.CharField(label=label, help_text=help_text, widget=widget, required=required, max_length=100_000)


class AppForm(forms.Form):
    name = forms.CharField(
        max_length=100,
        required=False,
        help_text="As sentences should spell it: “Searched GitHub issues”.",
        widget=forms.TextInput({"placeholder": "GitHub", "autocomplete": "off"}),
    )
    command = _code("Command", "uvx mcp-server-git", "Runs on this server, outside the sandbox.", rows=1, required=True)
    env = _code("Environment", "API_KEY=…", _PER_USER, rows=3)
    url = _code(
        "URL", "https://mcp.example.com/mcp", "If it uses OAuth, each user signs in for themselves.", required=True
    )
    headers = _code("Headers", "Authorization: Bearer …", _PER_USER, rows=3)
    trust_hints = forms.BooleanField(
        required=False,
        label="Trust this app’s hints",
        help_text="Under “allow reads”, a tool marked read-only then runs unasked, unless its name says it writes.",
    )
    for_everyone = forms.BooleanField(
        required=False, label="Every user may use it", help_text="With the keys stored here. Staff always may."
    )
    users = forms.ModelMultipleChoiceField(
        User.objects.filter(is_staff=False).order_by("username"),
        required=False,
        label="Or only these users",
        widget=forms.CheckboxSelectMultiple,
    )
    slug = _code("Slug", "from the name", "Names it in rules and in the API. It can’t change later.")
    folder = _code("Folder", "", "Where the command starts.")
    call_seconds = forms.IntegerField(
        label="Time limit of a call, in seconds", min_value=1, max_value=LONGEST_CALL_SECONDS, required=False
    )
    issuer = _code("OAuth issuer", "", "These three are only for a server that lets no client register itself.")
    client_id = _code("OAuth client id")
    client_secret = _code("OAuth client secret")

    def __init__(self, data: Mapping[str, Any] | None, *, by: str, app: App | None = None) -> None:
        self.app, self.stored = app, readable_address(app) if app else Address()
        super().__init__(data, initial=self._initial())
        for name in (*_FIELDS_OF["url" if by == "command" else "command"], *(["slug"] if app else [])):
            del self.fields[name]

    @property
    def main(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in ("name", "command", "env", "url", "headers")]

    @property
    def more(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in ("slug", "folder", "call_seconds", *_FIELDS_OF["url"][2:])]

    def _initial(self) -> dict[str, Any]:
        if (app := self.app) is None:
            return {"call_seconds": CALL_SECONDS}
        return {
            **{name: getattr(app, name) for name in ("name", "trust_hints", "for_everyone", "call_seconds")},
            **{name: getattr(self.stored, name) for name in ("url", "folder", "issuer", "client_id")},
            "users": list(app.users.all()),
            "command": shlex.join(self.stored.command),
            "env": _masked(self.stored.env, "="),
            "headers": _masked(self.stored.headers, ": "),
            "client_secret": KEPT if self.stored.client_secret else "",
        }

    def settings(self) -> AppSettings:
        given, stored = self.cleaned_data, self.stored
        line = given.get("command", "").replace("\r\n", "\n")
        address = Address(
            command=stored.command if line == shlex.join(stored.command) else tuple(split_command(line)),
            env=_pairs(given.get("env", ""), "=", stored.env),
            headers=_pairs(given.get("headers", ""), ":", stored.headers),
            client_secret=given.get("client_secret", "").replace(KEPT, stored.client_secret),
            **{name: given.get(name, "") for name in ("url", "folder", "issuer", "client_id")},
        )
        slug = self.app.slug if self.app else given["slug"] or slug_of(given["name"])
        if not slug:
            raise Invalid("Give the app a name with some Latin letters, or a slug under “More”.")
        seconds, users = given["call_seconds"] or CALL_SECONDS, tuple(user.pk for user in given["users"])
        return AppSettings(slug, address, given["name"], given["trust_hints"], seconds, given["for_everyone"], users)


def _masked(values: Mapping[str, str], sign: str) -> str:
    return "\n".join(f"{name}{sign}{v if _ONLY_AN_INPUT.fullmatch(v) else KEPT}" for name, v in values.items())


def _pairs(text: str, sign: str, stored: Mapping[str, str]) -> dict[str, str]:
    """Lines as a .env file or a curl command has them."""
    pairs = {}
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        name, found, value = (part.strip() for part in line.strip().removeprefix("export ").partition(sign))
        if not found:
            raise Invalid(f"Line {number} of the {'environment' if sign == '=' else 'headers'} has no “{sign}”.")
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" and sign == "=":
            value = value[1:-1]
        if "•" * 3 in value and (value != KEPT or name not in stored):
            raise Invalid(f"Enter the whole value of {name}: the dots only keep a stored one as it is.")
        pairs[name] = stored[name] if value == KEPT else value
    return pairs
