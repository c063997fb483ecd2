"""Making users, and what deactivating one ends for good, so that reactivating them brings none of it back."""

import itertools

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session as SignIn
from django.core.exceptions import ValidationError
from django.db import transaction

from playground.actions.shares import revoke_share
from playground.actions.turns import stop_session
from playground.domain.errors import Forbidden, Invalid
from playground.domain.feature import installed
from playground.domain.states import ACTIVE_TURN
from playground.models.accounts import ApiToken, SignInLink
from playground.models.sessions import Session, Share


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
