from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from playground.models.base import Row
from playground.models.sessions import Turn


class Share(Row):
    """A snapshot of one turn. Until it has a digest it is only its owner's preview."""

    user = models.ForeignKey(User, models.CASCADE, related_name="shares")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="shares")
    digest = models.CharField(max_length=64, blank=True, db_index=True, help_text="Of the link's token.")
    snapshot = models.JSONField()
    include_payloads = models.BooleanField(default=False)
    include_context = models.BooleanField(default=False)
    signed_in_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "share link"

    def __str__(self) -> str:
        return str(self.turn)

    @property
    def opens(self) -> bool:
        return bool(self.digest) and not self.revoked_at and (not self.expires_at or self.expires_at > timezone.now())
