"""All that staff say about an app: where its server is, and what it is started or called with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from urllib.parse import urlsplit

from playground.domain.errors import Invalid
from playground.domain.masking import forms_of
from playground.domain.text import UNSTORABLE
from playground.domain.tools import RESERVED_SLUGS, SLUG_LENGTH

BEARER = "bearer"
"""The key that a user may give a URL's server in place of signing in."""
_SLUG = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
_INPUT = re.compile(r"\$\{input:([\w.-]{1,100})\}")
_ISSUER = re.compile(r"(https://[\w.-]+|http://(localhost|127\.0\.0\.1))(:\d{1,5})?(/[\w-][\w.-]*)*/?", re.ASCII)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e]*")
_SECRET_NAME = re.compile(r"key|token|secret|passw|auth(?!or(?!iz))|credential|cookie|_pat$", re.IGNORECASE)
_PLACE_NAME = re.compile(r"[_-](path|file|dir|url|name|type|mode)$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_SHORTEST_SECRET = 8
CALL_SECONDS = 120
LONGEST_CALL_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Address:
    """A command or a URL. `${input:NAME}` in a value of `env` or `headers` stands for a key that each user enters."""

    command: tuple[str, ...] = field(default=(), repr=False)
    folder: str = ""
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    issuer: str = ""
    client_id: str = ""
    client_secret: str = field(default="", repr=False)
    """An OAuth client that staff registered, for a server that lets none register itself."""
    keys: tuple[str, ...] = field(default=(), repr=False)
    """The user's keys that were filled in."""

    @property
    def where(self) -> str:
        """The program or the host. The rest of a command or a URL may hold a password."""
        return (re.split(r"[/\\]", self.command[0])[-1] if self.command else urlsplit(self.url).netloc)[:200]

    @property
    def target(self) -> tuple[object, ...]:
        """What a grant, a key and a sign-in were given for."""
        return self.command, self.folder, self.url

    @property
    def inputs(self) -> list[str]:
        values = [*self.env.values(), *self.headers.values()]
        return list(dict.fromkeys(name for value in values for name in _INPUT.findall(value)))

    @property
    def may_sign_in(self) -> bool:
        """Whether the `Authorization` header is free for a user's own token."""
        return bool(self.url) and "authorization" not in map(str.lower, self.headers)

    @property
    def key_names(self) -> list[str]:
        """The keys that a user may enter."""
        return self.inputs or ([BEARER] if self.may_sign_in else [])

    def with_keys(self, keys: Mapping[str, str]) -> "Address":
        def fill(values: Mapping[str, str]) -> dict[str, str]:
            return {name: _INPUT.sub(lambda found: keys[found[1]], value) for name, value in values.items()}

        headers = fill(self.headers)
        if self.may_sign_in and BEARER in keys and BEARER not in self.inputs:
            headers["Authorization"] = f"Bearer {keys[BEARER]}"
        return replace(self, env=fill(self.env), headers=headers, keys=tuple(keys.values()))

    @property
    def secrets(self) -> list[str]:
        """Values to keep out of a chat, longest first. A path or a setting such as `production` is not one."""
        named = [*self.env.items(), *self.headers.items()]
        named += [(part.partition("=")[0], part.partition("=")[2]) for part in urlsplit(self.url).query.split("&")]
        named += _options(self.command)
        found = {
            value.removeprefix("Bearer ")
            for name, value in named
            if _SECRET_NAME.search(name) and not _PLACE_NAME.search(name)
        }
        for text in (*self.command, *self.env.values(), self.url):
            found.update(_URL_PASSWORD.findall(text))
        # Hiding the password "postgres" would garble every result that uses the word.
        found = {value for value in found if not (value.isalpha() and value.islower() and len(value) < 12)}
        found.update(self.keys, [self.client_secret])
        return sorted((v for v in found if len(v) >= _SHORTEST_SECRET), key=len, reverse=True)

    def hide_secrets(self, text: str) -> str:
        for form in sorted({form for secret in self.secrets for form in forms_of(secret)}, key=len, reverse=True):
            text = text.replace(form, "[hidden]")
        return text


def _options(command: tuple[str, ...]) -> list[tuple[str, str]]:
    """Names and values from `--name value`, `--name=value` and `NAME=value`, except those that look like paths."""
    spaced = [(word, value) for word, value in pairwise(command) if word.startswith("--") and "=" not in word]
    joined = [(word.partition("=")[0], word.partition("=")[2]) for word in command]
    return [
        (name, value)
        for name, value in (*spaced, *joined)
        if not name.startswith("--no-") and not value.startswith(("-", "/", ".", "~"))
    ]


def check_address(address: Address) -> None:
    if bool(address.command) == bool(address.url):
        raise Invalid("Give either a command or a URL.")
    texts = [*address.command, address.folder, address.url, *address.env, *address.env.values()]
    if any(map(UNSTORABLE.search, texts)):
        raise Invalid("The command, URL or environment holds a NUL or a broken character.")
    # A user who could fill in part of a command or a URL would be choosing what runs, which only staff may.
    if found := _INPUT.search(" ".join([*address.command, address.folder, address.url])):
        raise Invalid(f"Replace {found[0]} with its value: users can enter only environment values and headers.")
    if address.url:
        _check_url(address)
    elif not address.command[0].strip():
        raise Invalid("The command is empty.")
    elif address.headers:
        raise Invalid("Headers go with a URL. A command takes environment values.")
    elif any(not name or "=" in name or name != name.strip() for name in address.env):
        raise Invalid("The name of an environment value can't be empty, hold “=” or end in a space.")


def _check_url(address: Address) -> None:
    try:
        parts = urlsplit(address.url)
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web or re.search(r"\s", address.url):
        raise Invalid("The URL must start with http:// or https://, name a host, and hold no spaces.")
    if parts.username or parts.password:
        raise Invalid("Take the password out of the URL and send it in an Authorization header, which is encrypted.")
    if address.env or address.folder:
        raise Invalid("Environment values and a folder go with a command. A URL takes headers.")
    has_client = address.issuer or address.client_id or address.client_secret
    if has_client and not (address.client_id and _ISSUER.fullmatch(address.issuer)):
        raise Invalid("An OAuth client needs its id, and its issuer: an https:// address with no query.")
    for name, value in address.headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise Invalid("A header's name holds only letters, digits and hyphens.")
        if not _HEADER_VALUE.fullmatch(value) or value != value.strip():
            raise Invalid(f"The value of {name} must be one line of plain ASCII, with no space at either end.")


def checked_key(key: object) -> str:
    """A key as it was meant: copying one often picks up a line break, or the word in front of it."""
    key = key.strip().removeprefix("Bearer ").strip() if isinstance(key, str) else ""
    if not key:
        raise Invalid("Enter the key.")
    if len(key) > 16_000 or not _HEADER_VALUE.fullmatch(key):
        raise Invalid("A key is one line of plain ASCII. Copy it again.")
    return key


@dataclass(frozen=True)
class AppSettings:
    slug: str
    address: Address
    name: str = ""
    trust_hints: bool = False
    call_seconds: int = CALL_SECONDS
    for_everyone: bool = False
    users: tuple[int, ...] = ()

    def check(self) -> None:
        if not _SLUG.fullmatch(self.slug) or len(self.slug) > SLUG_LENGTH:
            raise Invalid(f"A slug is up to {SLUG_LENGTH} lower-case letters and digits, joined by single - or _.")
        if self.slug in RESERVED_SLUGS:
            raise Invalid(f"The slug “{self.slug}” belongs to the built-in tools. Choose another.")
        check_address(self.address)
        if len(self.name) > 100 or not self.name.isprintable():
            raise Invalid("A name is one line of at most 100 characters.")
        if not 1 <= self.call_seconds <= LONGEST_CALL_SECONDS:
            raise Invalid(f"A call's time limit is between 1 and {LONGEST_CALL_SECONDS:,} seconds.")
