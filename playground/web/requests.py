"""What views share: their routes, the signed-in request, the page's mode, and the usual replies."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from playground.domain.errors import NotFound

MODE_COOKIE = "playground-mode"
View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class PageRequest(HttpRequest):
    user: User
    htmx: HtmxDetails


class Routes(list[URLPattern]):
    """A module's URL patterns. Each stands above its view, as the API's do: `@route("GET POST", address, name)`."""

    def __call__(self, methods: str, address: str, name: str, /, **given: object) -> Callable[[View], View]:
        def add(view: View) -> View:
            self.append(path(address, require_http_methods(methods.split())(view), given, name=name))
            return view

        return add


def mode_of(request: HttpRequest) -> str:
    """Build or Chat. A page says which it is in, as two tabs may differ; the cookie is only the last choice."""
    said = request.GET.get("mode") or request.headers.get("Playground-Mode") or request.COOKIES.get(MODE_COOKIE)
    return "build" if said == "build" else "chat"


def id_from(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise NotFound("That is not the id of anything here.") from None


def number_in(text: str | None) -> int | None:
    """None unless it is a whole number that fits a column."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else None


def page_asked(request: HttpRequest, rows: Any, per_page: int) -> "Page[Any]":
    return Paginator(rows, per_page).get_page(request.GET.get("page"))


def typed_over(request: HttpRequest) -> dict[str, list[str]]:
    """What a form's fields held when the user began on them, which it posts as `was.NAME`."""
    return {name.removeprefix("was."): texts for name, texts in request.POST.lists() if name.startswith("was.")}


def done() -> HttpResponse:
    """The socket brings the change to every tab, so the reply needs no body."""
    return HttpResponse(status=204)


def as_file(name: str, media_type: str, content: str | bytes | Iterator[bytes] = b"") -> HttpResponse:
    return HttpResponse(content, media_type, headers={"Content-Disposition": content_disposition_header(True, name)})


def go_to(request: PageRequest, url: str) -> HttpResponse:
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
