from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from playground.models.apps import App


def apps_usable_by(user: User) -> QuerySet[App]:
    if user.is_staff:
        return App.objects.all()
    return App.objects.filter(Q(for_everyone=True) | Q(pk__in=user.apps.values("pk")))
