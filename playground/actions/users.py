import itertools

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from playground.domain.errors import Forbidden, Invalid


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
