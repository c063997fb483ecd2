"""Every secret that the playground holds, so that none leaves in a share or an export."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings

from playground.domain.feature import installed
from playground.domain.masking import Masker, is_secret
from playground.domain.masking.names import what_name_says
from playground.domain.shapes import json_in
from playground.models.secrets import Secret, UnreadableSecret

_NOT_SECRET = ("command", "scope", "token_type", "redirect_uris", "grant_types", "response_types")


def masker() -> Masker:
    values = [str(settings.SECRET_KEY)]
    values += [value for name, value in os.environ.items() if len(value) >= 8 and is_secret(name, value)]
    for secret in Secret.objects.all():
        with suppress(UnreadableSecret):
            # A row holds one secret, or JSON with several: headers, variables, tokens.
            several = json_in(text := secret.reveal())
            values += _secrets_in(several if isinstance(several, dict | list) else text, "secret")
    return Masker(values)


def _secrets_in(value: Any, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for find in installed().secrets_in:
            yield from find(value)
        for key, item in value.items():
            yield from () if key in _NOT_SECRET else _secrets_in(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _secrets_in(item, name)
    elif isinstance(value, str) and value.startswith(("http://", "https://")):
        with suppress(ValueError):
            address = urlsplit(value)
            parts = [address.password or "", *(item for _, item in parse_qsl(address.query))]
            parts += [part for part in address.path.split("/") if len(part) >= 20]
            yield from (part for part in parts if len(part) >= 8)
    elif isinstance(value, str) and len(value) >= (4 if what_name_says(name) else 8):
        yield value
        if value.lower().startswith(("bearer ", "basic ", "token ")):
            yield value.partition(" ")[2].strip()
