"""The checks that every request passes before it reaches a page: its host, its rate and its sign-in."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse

from playground.models.accounts import digest_of
from playground.queries.address import is_our_host
from playground.web.errors import error_response
from playground.web.proof import lacks_proof
from playground.web.sign_in import address_of

MOST_CLIENTS = 50_000


class GuardMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not is_our_host(request.headers.get("Host", request.META.get("SERVER_NAME", ""))):
            advice = "This playground doesn't answer to that host name. Set PLAYGROUND_URL to its public address.\n"
            return HttpResponse(advice, status=400, content_type="text/plain; charset=utf-8")
        # PostgreSQL fails on any look-up that holds NUL.
        if "\x00" in request.path:
            return error_response(request, 404, "An address can't hold the character U+0000.")
        if "%00" in request.META.get("QUERY_STRING", ""):
            return error_response(request, 422, "A query can't hold the character U+0000.")
        response = self.get_response(request)
        # A page is private and soon outdated, so Back must not show a stored copy, least of all after signing out.
        response.setdefault("Cache-Control", "no-store")
        return response


class SignInMiddleware(LoginRequiredMiddleware):
    """Every view needs a signed-in user, unless it is marked `login_not_required`."""

    def process_view(self, request: HttpRequest, view_func: Any, *arguments: Any) -> HttpResponse | None:
        if getattr(view_func, "login_required", True) and (request.user.is_anonymous or lacks_proof(request)):
            return self.handle_no_permission(request, view_func)
        return None

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]) -> HttpResponse:  # type: ignore[override]
        if "HX-Request" not in request.headers:
            return super().handle_no_permission(request, view_func)
        # htmx would follow a redirect and swap the sign-in page into a corner of this one.
        try:
            page = urlsplit(request.headers.get("HX-Current-URL", "")).path
        except ValueError:
            page = ""
        sign_in = f"{reverse('login')}?{urlencode({'next': page})}"
        return HttpResponse("Sign in to go on.", "text/plain", status=401, headers={"HX-Redirect": sign_in})


class RateLimiter:
    """A token bucket for each client: a minute's requests may come at once, and are earned back evenly."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, client: str, per_minute: int, now: float) -> float:
        """Count a request and return 0, or else the seconds until there is room for it."""
        with self._lock:
            left, then = self._buckets.pop(client, (per_minute, now))
            left = min(per_minute, left + max(0, now - then) * per_minute / 60)
            self._buckets[client] = (left - 1 if left >= 1 else left, now)
            if len(self._buckets) > MOST_CLIENTS:
                self._buckets.popitem(last=False)
            return 0 if left >= 1 else (1 - left) * 60 / per_minute


class LimitsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.limiter = RateLimiter()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._refusal(request, _client(request)) or self.get_response(request)
        if response.status_code == 401:  # Or each made-up token would start afresh. Good ones there are not affected.
            return self._refusal(request, f"refused:{address_of(request)}") or response
        return response

    def _refusal(self, request: HttpRequest, client: str) -> HttpResponse | None:
        rate = settings.PLAYGROUND_REQUESTS_PER_MINUTE
        counted = rate > 0 and request.path_info != "/healthz"
        if not (counted and (seconds := math.ceil(self.limiter.spend(client, rate, time.monotonic())))):
            return None
        response = error_response(request, 429, f"The limit is {rate:,} requests a minute. Try again in {seconds} s.")
        response["Retry-After"] = seconds
        return response


def _client(request: HttpRequest) -> str:
    """A runaway script must not lock its owner out of the pages, so each token counts by itself."""
    if request.path_info.startswith("/api/") and (token := request.headers.get("Authorization")):
        return f"token:{digest_of(token)}"
    if request.user.is_authenticated:
        return f"user:{request.user.pk}"
    return f"address:{address_of(request)}"
