"""The second half of a sign-in, which every write needs.

Browsers send a host's cookies to all of its ports, so any other server that the user opens on this machine gets the
session cookie, and could approve calls with it. The proof is handed over once, in a cookie that static/js/proof.js
moves to the storage of our own port.
"""

import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

PROOF_COOKIE = f"{settings.SESSION_COOKIE_NAME}-proof"


def hand_over_proof(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Only for the response that signs in: anyone who has the session cookie could fetch a later one."""
    response.set_cookie(
        PROOF_COOKIE,
        request.session.setdefault("proof", secrets.token_urlsafe()),
        max_age=settings.SESSION_COOKIE_AGE,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        samesite="Lax",
    )
    return response


def lacks_proof(request: HttpRequest) -> bool:
    """A client that runs no scripts, or can store nothing, still has it as a cookie."""
    if request.method in ("GET", "HEAD") or "proof" not in request.session:
        return False
    offered = [request.headers.get("Playground-Proof"), request.COOKIES.get(PROOF_COOKIE), request.POST.get("proof")]
    return not any(constant_time_compare(each or "", request.session["proof"]) for each in offered)
