"""The ways to prove who you are. Secrets are stored only as digests."""

import hashlib

from django.conf import settings
from django.db import models

from playground.models.base import Row


def digest_of(text: str) -> str:
    """A fast hash is enough for secrets that are long and random."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class ApiToken(Row):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    ending = models.CharField(max_length=4, editable=False)
    last_used_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name


class SignInLink(Row):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    destination = models.CharField(max_length=1000)
    expires_at = models.DateTimeField()


class PasswordAttempt(Row):
    """A password that was wrong, or is being checked. The name is a digest, as people type passwords there."""

    name = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=64, db_index=True)
