"""The core's addresses: those that its modules give above each view, and Django's own views."""

from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import RedirectView

from playground.web import (
    agents,
    audit,
    composer,
    dock,
    errors,
    inspector,
    model_keys,
    overview,
    sessions,
    shares,
    sign_in,
    workplace,
)

_PAGES = (agents, audit, composer, dock, errors, inspector, model_keys, overview, sessions, shares, sign_in, workplace)

urlpatterns = [
    *(pattern for module in _PAGES for pattern in module.route),
    path("login", sign_in.SignIn.as_view(), name="login"),
    path("logout", login_not_required(sign_in.SignOut.as_view()), name="logout"),
    # These come before the admin's own routes.
    path("admin/login/", sign_in.admin_sign_in),
    path("admin/logout/", login_not_required(sign_in.SignOut.as_view())),
    path("admin/password_change/", RedirectView.as_view(pattern_name="password")),
]
