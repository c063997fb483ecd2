"""Builds the API from its routers, and gives every failure the shape `{"detail": text}`."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.operation import Operation

from playground.api.conventions import BodyParser, TokenAuth
from playground.domain.errors import Refusal
from playground.domain.feature import installed

DESCRIPTION = "Send `Authorization: Bearer TOKEN`. Make a token with `playground token`, or on the API tokens page."


class _Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients name their functions after it, so it goes by the tag. Ninja's would follow the module."""
        subject = "".join(operation.tags or ()).lower().replace("share links", "shares")
        return f"playground_api_{subject}_{operation.view_func.__name__}"


def api_urls() -> tuple[list[Any], str, str]:
    # Swagger UI would otherwise send our address to an outside validator.
    docs = Swagger(settings={"validatorUrl": None})
    api = _Api(
        title="Agent Playground API",
        description=DESCRIPTION,
        urls_namespace="api",
        auth=TokenAuth(),
        parser=BodyParser(),
        docs=docs,
    )
    for failure in (Refusal, HttpError, ValidationError):
        api.add_exception_handler(failure, _answer)
    for router in installed().routers:
        api.add_router("", router)
    urls: tuple[list[Any], str, str] = api.urls
    for pattern in urls[0]:
        login_not_required(pattern.callback)  # A token takes the place of the sign-in.
    return urls


def _answer(request: HttpRequest, error: Any) -> JsonResponse:
    if isinstance(error, AuthenticationError):
        detail = "Send a valid API token as `Authorization: Bearer TOKEN`."
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if isinstance(error, HttpError) and isinstance(error.__cause__, Refusal):
        error = error.__cause__  # Ninja wraps whatever the parser raises.
    if isinstance(error, ValidationError):
        if any(fault["loc"][0] == "path" for fault in error.errors):
            return JsonResponse({"detail": "There is nothing with that id."}, status=404)
        return JsonResponse({"detail": "; ".join(map(_explain, error.errors[:20]))}, status=422)
    return JsonResponse(
        {"detail": str(error)}, status=error.status if isinstance(error, Refusal) else error.status_code
    )


def _explain(fault: dict[str, Any]) -> str:
    """Names the field, and never repeats its value, which may be a secret."""
    source, *place = fault["loc"]
    field = place[1:] if source == "body" else place[-1:]  # A body's place begins with the view's parameter.
    return f"{'.'.join(map(str, field)) or source}: {fault['msg']}"
