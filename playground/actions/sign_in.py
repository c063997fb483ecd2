"""One-time links, and the limit on guessing passwords."""

import math
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from playground.domain.errors import TooMany
from playground.models.accounts import PasswordAttempt, SignInLink, digest_of

LINK_LIFETIME = timedelta(hours=1)
ATTEMPT_WINDOW = timedelta(minutes=15)
# The tightest limit names the address too, so that one stranger can't lock a user out.
ATTEMPT_LIMITS = {("name", "address"): 5, ("name",): 25, ("address",): 50}


def create_link(user: User, destination: str) -> str:
    secret, now = secrets.token_urlsafe(32), timezone.now()
    SignInLink.objects.filter(expires_at__lte=now).delete()
    SignInLink.objects.create(
        user=user, digest=digest_of(secret), destination=destination, expires_at=now + LINK_LIFETIME
    )
    return secret


def void_links() -> None:
    SignInLink.objects.all().delete()


def use_link(secret: str) -> SignInLink | None:
    valid = SignInLink.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now(), user__is_active=True)
    link = valid.select_related("user").first()
    # Two browsers may open it at once; the row count picks the winner.
    return link if link and SignInLink.objects.filter(pk=link.pk).delete()[0] else None


@transaction.atomic
def _record_attempt(name: str, address: str) -> PasswordAttempt:
    PasswordAttempt.objects.filter(created_at__lte=timezone.now() - ATTEMPT_WINDOW).delete()
    return PasswordAttempt.objects.create(name=digest_of(name.casefold()), address=digest_of(address))


def begin_attempt(name: str, *, address: str) -> PasswordAttempt:
    """Count a try before its password is checked, so that tries sent side by side can't outrun the limit."""
    attempt = _record_attempt(name, address)
    for fields, limit in ATTEMPT_LIMITS.items():
        alike = PasswordAttempt.objects.filter(**{field: getattr(attempt, field) for field in fields})
        times = list(alike.exclude(pk=attempt.pk).order_by("-created_at").values_list("created_at", flat=True)[:limit])
        if len(times) == limit:
            attempt.delete()
            minutes = max(1, math.ceil((times[-1] + ATTEMPT_WINDOW - timezone.now()).total_seconds() / 60))
            raise TooMany(f"Too many wrong passwords. Try again in {minutes} minute{'s' * (minutes > 1)}.")
    return attempt


def forgive_attempts(attempt: PasswordAttempt) -> None:
    """The password was right, so the earlier tries from there were the user's own."""
    PasswordAttempt.objects.filter(name=attempt.name, address=attempt.address).delete()
