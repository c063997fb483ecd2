from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from playground.domain.errors import NotFound
from playground.models.calls import Grant


def grants_of(user: User) -> QuerySet[Grant]:
    """Those that still stand, newest first."""
    return Grant.objects.filter(user=user, revoked_at=None).select_related("agent").order_by("-created_at")


def grant_of(user: User, grant_id: UUID) -> Grant:
    grant = grants_of(user).filter(pk=grant_id).first()
    if grant is None:
        raise NotFound("There is no such grant. It may have been revoked already.")
    return grant
