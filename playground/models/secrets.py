"""Secrets are encrypted rows that others refer to."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.db import models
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
