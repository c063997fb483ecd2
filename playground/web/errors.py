"""How a failed request is answered: JSON for the API, plain text for htmx, and a page otherwise. Also /healthz."""

import sys
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django_htmx.http import HttpResponseClientRedirect

from playground.bus.outages import is_outage
from playground.domain import disks
from playground.domain.clashes import Clash
from playground.domain.errors import Refusal
from playground.web.requests import Routes

FOR_PROGRAMS = ("/api/", "/hooks/", "/healthz")
RETRY_SECONDS = 5
HEADLINES = {
    400: "That request could not be used",
    403: "You can't do that",
    404: "There is nothing here",
    409: "That has changed in the meantime",
    413: "That is too large",
    422: "That can't be used",
    429: "Too many tries",
    500: "Something broke on our side",
    503: "The playground can't answer just now",
    507: "That was not saved",
}
route = Routes()


def error_response(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    detail = detail.encode(errors="replace").decode()
    if request.path_info.startswith(FOR_PROGRAMS):
        return JsonResponse({"detail": detail}, status=status)
    if "HX-Request" in request.headers:
        return HttpResponse(detail, status=status, content_type="text/plain; charset=utf-8")
    # Rendered without context processors, so that it needs neither the session nor the database.
    context = {"status": status, "headline": HEADLINES.get(status, HEADLINES[400]), "detail": detail}
    return HttpResponse(render_to_string("errors/page.html", context | {"request": request}), status=status)


class RefusalMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if response.status_code == 405:
            allowed = response.get("Allow") or ""
            response = error_response(request, 405, f"This address takes {allowed}, not {request.method}.")
            response["Allow"] = allowed
        # For a form that static/js/forms.js posts in place. htmx would follow a redirect unseen, and stay on the page.
        if response.status_code == 302 and request.headers.get("HX-Target") == "content":
            return HttpResponseClientRedirect(response["Location"])
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, Clash) and "HX-Request" in request.headers:
            notice = render_to_string("_clash.html", {"others": exception.others})
            return HttpResponse(notice, status=exception.status, headers={"Playground-Clash": "true"})
        return error_response(request, exception.status, str(exception)) if isinstance(exception, Refusal) else None


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        most = (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) >> 20
        return error_response(request, 413, f"The request is too large: it can hold at most {most} MiB besides files.")
    return error_response(request, 400, "The request could not be read. Reload the page and try again.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, "Your account isn't allowed to do this. Ask a staff member.")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(request, 403, "This form is out of date or came from another site. Reload and try again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(
        request, 404, "The address is wrong, or what it named was deleted or belongs to someone else."
    )


def database_away(request: HttpRequest) -> HttpResponse:
    response = error_response(request, 503, "The database is not answering. Try again in a few seconds.")
    response["Retry-After"] = RETRY_SECONDS
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    if disks.is_disk_full(sys.exception()):
        return error_response(request, 507, f"{disks.HEADLINE}. {disks.ADVICE}")
    if is_outage(sys.exception()):
        return database_away(request)
    return error_response(request, 500, "The cause is in the server's log. Try again in a moment.")


@route("GET HEAD", "healthz", "health")
@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return database_away(request)
    return JsonResponse({"status": "ok"})
