"""The Notifications page."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from playground.domain.errors import Invalid
from playground.domain.text import storable
from playground.features.notifications.actions import add_notifier, remove_notifier, send_test
from playground.features.notifications.domain import DEFAULT_AFTER, LONGEST_AFTER
from playground.features.notifications.queries import notifier_of, notifiers_for
from playground.queries.address import absolute_url
from playground.web.requests import PageRequest, Routes

route = Routes()


@route("GET POST", "notifiers", "notifiers")
@never_cache
@sensitive_post_parameters("url")
def page(request: PageRequest) -> HttpResponse:
    """A refusal leaves the form as it is in the browser, so the URL never has to be sent back."""
    if request.method == "POST":
        form = request.POST
        if not (after := form.get("after", "")).isdecimal() or len(after) > 9:
            raise Invalid("Give the wait as a whole number of seconds.")
        add_notifier(
            by=request.user,
            url=storable(form.get("url", "")),
            user=storable(form.get("user", "")),
            after=int(after),
            include_detail="include_detail" in form,
            origin=absolute_url(request, "/")[:-1],
        )
    return _render(request)


@route("POST", "notifiers/<uuid:notifier_id>/test", "notifier_test")
def test(request: PageRequest, notifier_id: UUID) -> HttpResponse:
    fault = send_test(notifier_of(request.user, notifier_id), by=request.user)
    return _render(request, sent=None if fault else notifier_id)


@route("POST", "notifiers/<uuid:notifier_id>/remove", "notifier_remove")
def remove(request: PageRequest, notifier_id: UUID) -> HttpResponse:
    remove_notifier(notifier_of(request.user, notifier_id))
    return _render(request)


def _render(request: PageRequest, **context: Any) -> HttpResponse:
    context |= {
        "notifiers": notifiers_for(request.user),
        "names": User.objects.filter(is_active=True).order_by("username").values_list("username", flat=True),
        "default_after": DEFAULT_AFTER,
        "longest_after": LONGEST_AFTER,
        "origin": "" if settings.PLAYGROUND_ORIGIN else absolute_url(request, "/")[:-1],
    }
    return render(request, "features/notifications/page.html", context)
