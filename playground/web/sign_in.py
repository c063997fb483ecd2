"""Signing in and out, passwords, and the API tokens page."""

from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView, LogoutView, redirect_to_login
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from playground.actions.accounts import begin_attempt, create_token, forgive_attempts, revoke_token, use_link
from playground.domain.errors import Forbidden, TooMany
from playground.queries.address import absolute_url
from playground.queries.tokens import token_of, tokens_of
from playground.web.proof import hand_over_proof
from playground.web.requests import PageRequest, Routes

route = Routes()

SIGNED_OUT = f"{settings.SESSION_COOKIE_NAME}-ended"
"""Has the sign-in page clear this browser's drafts. A message would be lost to a request that was still under way."""


def address_of(request: HttpRequest) -> str:
    """Behind a proxy, the address that the proxy added last. The earlier ones are the client's own claims."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.PLAYGROUND_URL else ""
    return forwarded.rpartition(",")[2].strip() or str(request.META.get("REMOTE_ADDR", ""))


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That name and password don't match."}

    def clean(self) -> dict[str, Any]:
        if self.errors or self.request is None:
            return self.cleaned_data
        try:
            attempt = begin_attempt(self.cleaned_data["username"], address=address_of(self.request))
        except TooMany as refusal:
            raise ValidationError(str(refusal), code="throttled") from None
        cleaned = super().clean()
        forgive_attempts(attempt)
        return cleaned


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        just_left = SIGNED_OUT in self.request.COOKIES and not self.request.user.is_authenticated
        return super().get_context_data(signed_out=just_left, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return hand_over_proof(self.request, super().form_valid(form))

    def form_invalid(self, form: BaseForm) -> HttpResponse:
        status = 429 if form.has_error("__all__", "throttled") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


class SignOut(LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        path, secure = settings.SESSION_COOKIE_PATH, settings.SESSION_COOKIE_SECURE
        response.set_cookie(SIGNED_OUT, "1", max_age=60, path=path, secure=secure, httponly=True, samesite="Lax")
        return response


@route("GET", "login/<str:secret>", "sign_in_link")
@login_not_required
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    if link := use_link(secret):
        auth.login(request, link.user)
        return hand_over_proof(request, redirect(link.destination))
    if request.user.is_authenticated:
        return redirect("overview")  # `serve` opened the link, and then its owner clicked it too.
    return render(request, "accounts/sign_in.html", {"form": SignInForm(request), "spent_link": True}, status=403)


@route("GET POST", "account/password", "password")
def password(request: PageRequest) -> HttpResponse:
    user = request.user
    had_password = user.has_usable_password()
    form = (PasswordChangeForm if had_password else SetPasswordForm)(user, request.POST or None)
    form.fields["new_password1"].help_text = "At least 8 characters. Not a common password, and not only digits."
    form.fields["new_password2"].help_text = ""
    if form.is_bound:
        attempt = begin_attempt(user.username, address=address_of(request))
        if not form.has_error("old_password"):
            forgive_attempts(attempt)
        if form.is_valid():
            auth.update_session_auth_hash(request, form.save())
            messages.success(request, "Your password is saved, and your other browsers are signed out.")
            return redirect("password")
    return render(request, "accounts/password.html", {"form": form, "had_password": had_password})


@login_not_required
def admin_sign_in(request: HttpRequest) -> HttpResponse:
    """The admin's own form would be a way around the limit on tries."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise Forbidden("The admin is for staff. Ask one of them, or sign in with a staff account.")
    return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=100,
        widget=forms.TextInput({"placeholder": "What will use it", "autocomplete": "off"}),
        error_messages={"required": "Name the token after what will use it."},
    )


@route("GET POST", "account/tokens", "tokens")
def tokens(request: PageRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        form, secret = TokenForm(), create_token(request.user, form.cleaned_data["name"])
    api_url = absolute_url(request, reverse("api:openapi-view")).removesuffix("/docs")
    context = {"form": form, "secret": secret, "tokens": tokens_of(request.user), "api_url": api_url}
    return render(request, "accounts/tokens.html", context)


@route("POST", "account/tokens/<uuid:token_id>/revoke", "token_revoke")
def revoke(request: PageRequest, token_id: UUID) -> HttpResponse:
    revoke_token(token_of(request.user, token_id))
    return redirect("tokens")
