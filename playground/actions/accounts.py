"""Users, and their ways in: one-time links, passwords with a limit on guessing, and API tokens."""

import itertools
import math
import secrets
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session as SignIn
from django.core.exceptions import ValidationError
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from playground.actions.shares import revoke_share
from playground.actions.turns import stop_session
from playground.domain.errors import Forbidden, Invalid, TooMany
from playground.domain.feature import installed
from playground.domain.states import ACTIVE_TURN
from playground.models.accounts import ApiToken, PasswordAttempt, SignInLink, digest_of
from playground.models.prepared import prepared
from playground.models.sessions import Session, Share

LINK_LIFETIME = timedelta(hours=1)
ATTEMPT_WINDOW = timedelta(minutes=15)
# The tightest limit names the address too, so that one stranger can't lock a user out.
ATTEMPT_LIMITS = {("name", "address"): 5, ("name",): 25, ("address",): 50}
USE_PRECISION = timedelta(minutes=1)


@transaction.atomic
def ensure_owner() -> User:
    """The first active superuser. One is made if there is none, with no password until they set one."""
    if owner := User.objects.filter(is_superuser=True, is_staff=True, is_active=True).order_by("pk").first():
        return owner
    # Someone who merely holds the name must not become the owner.
    names = itertools.chain(["owner"], (f"owner{number}" for number in itertools.count(2)))
    return User.objects.create_superuser(next(n for n in names if not User.objects.filter(username=n).exists()))


def ensure_user(name: str) -> User:
    """The user of that name. A new name makes an ordinary user, with no password."""
    name = User.normalize_username(name)
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError:
        raise Invalid(f"{name!r} can't be a user name. Use up to 150 letters, digits and @ . + - _") from None
    user, _ = User.objects.get_or_create(username=name, defaults={"password": make_password(None)})
    if not user.is_active:
        raise Forbidden(f"{name} is deactivated. Staff can change that in the admin.")
    return user


@transaction.atomic
def end_access(user: User) -> None:
    """Their password, agents and records stay. They can sign in again, and resume a trigger, once they are active."""
    ApiToken.objects.filter(user=user).delete()
    SignInLink.objects.filter(user=user).delete()
    theirs = [each.pk for each in SignIn.objects.iterator() if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    SignIn.objects.filter(pk__in=theirs).delete()
    for share in Share.objects.filter(user=user, revoked_at=None).only("pk"):
        revoke_share(share)
    for hook in installed().on_deactivate:
        hook(user)
    for session in Session.objects.filter(user=user, turns__status__in=ACTIVE_TURN):
        stop_session(session)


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


def create_token(user: User, name: str = "Command line") -> str:
    """Make an API token. What is returned can never be read again."""
    secret = f"pg_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret), ending=secret[-4:])
    return secret


def use_token(secret: str) -> User | None:
    """The active user whom a token belongs to."""
    token = next(iter(_token(digest_of(secret))), None)
    if token is None:
        return None
    now = timezone.now()
    # A client that polls should not take the write lock on every request.
    if token.last_used_at is None or now - token.last_used_at > USE_PRECISION:
        with suppress(OperationalError):  # A full disk must not keep a client from reading.
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


@prepared
def _token(digest: str) -> QuerySet[ApiToken]:
    return ApiToken.objects.select_related("user").filter(digest=digest, user__is_active=True)


def revoke_token(token: ApiToken) -> None:
    ApiToken.objects.filter(pk=token.pk).delete()
