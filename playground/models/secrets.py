"""Secrets are encrypted rows that others refer to, as a model key does."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils.crypto import salted_hmac

from playground.domain.errors import Conflict
from playground.models.base import Row


class UnreadableSecret(Conflict):
    pass


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("playground.secrets", "key", algorithm="sha256").digest()))


class Secret(Row):
    ciphertext = models.TextField()

    @staticmethod
    def encrypt(value: str) -> str:
        return _cipher().encrypt(value.encode()).decode()

    def reveal(self) -> str:
        try:
            return _cipher().decrypt(self.ciphertext.encode()).decode()
        except InvalidToken:
            raise UnreadableSecret(
                "A stored secret can't be read, as the playground's secret key has changed. "
                "Restore the old key file, or enter the secret again."
            ) from None


class ModelKey(Row):
    """A stored way to reach a provider: a key, a URL, or both. Its URL never changes, so its key goes nowhere new."""

    name = models.CharField(max_length=100)
    provider = models.CharField(max_length=40)
    base_url = models.CharField("URL", max_length=500, blank=True, help_text="Blank means the provider’s own.")
    secret = models.OneToOneField(Secret, models.PROTECT, null=True, blank=True, related_name="+")
    hint = models.CharField("key ends in", max_length=4, blank=True)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="own_model_keys")
    for_everyone = models.BooleanField(default=False, help_text="Its owner can always use it.")
    users = models.ManyToManyField(User, blank=True, related_name="model_keys")
    model_names = models.JSONField(default=list, blank=True, help_text="As the provider listed them at the last test.")
    tested_at = models.DateTimeField(null=True, blank=True, help_text="When it last passed the test.")

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("model_key", args=[self.pk])
