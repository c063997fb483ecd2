"""Only a bearer token opens the API. Cookies don't, so another site's page can't call it."""

from django.contrib.auth.models import User
from django.http import HttpRequest
from ninja.security import HttpBearer

from playground.actions.tokens import use_token


class ApiRequest(HttpRequest):
    user: User


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := use_token(token.strip()):
            request.user = user
        return user
