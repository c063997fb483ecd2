"""Making a share link, and the page behind one."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse

from playground.actions.shares import prepare_share, publish_share, revoke_share
from playground.domain.errors import Invalid
from playground.models.sessions import Share
from playground.queries.address import absolute_url
from playground.queries.sessions import turn_of
from playground.queries.shares import open_shares, share_behind, share_of
from playground.web.requests import PageRequest, Routes

LIVES = {"86400": "After a day", "604800": "After a week", "2592000": "After 30 days"}
HEADERS = {"X-Robots-Tag": "noindex, nofollow", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}
route = Routes()


@route("POST", "turns/<uuid:turn_id>/share", "share_preview")
def preview(request: PageRequest, turn_id: UUID) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    share = prepare_share(turn, payloads="payloads" in request.POST, context="context" in request.POST)
    template = "shares/_preview.html" if request.htmx.target == "share-preview" else "shares/_dialog.html"
    return render(request, template, {"turn": turn, "share": share, "lives": LIVES, "links": open_shares(turn)})


@route("GET HEAD", "shares/<uuid:share_id>/preview", "share_preview_page")
def preview_page(request: PageRequest, share_id: UUID) -> HttpResponse:
    """The very page that a visitor will get, for its owner alone."""
    return _page_of(share_of(request.user, share_id))


@route("POST", "shares/<uuid:share_id>/publish", "share_publish")
def publish(request: PageRequest, share_id: UUID) -> HttpResponse:
    share, life = share_of(request.user, share_id), request.POST.get("life", "")
    if life and life not in LIVES:
        raise Invalid("Choose one of the offered times for the link to expire.")
    token = publish_share(share, expires_in=int(life) if life else None, signed_in_only="signed_in" in request.POST)
    url = absolute_url(request, reverse("shared", args=[token]))
    return render(request, "shares/_made.html", {"url": url, "links": open_shares(share.turn)})


@route("POST", "shares/<uuid:share_id>/revoke", "share_revoke")
def revoke(request: PageRequest, share_id: UUID) -> HttpResponse:
    share = share_of(request.user, share_id)
    revoke_share(share)
    return render(request, "shares/_links.html", {"links": open_shares(share.turn), "revoked": True})


@route("GET HEAD", "s/<slug:token>", "shared")
@login_not_required
def shared(request: HttpRequest, token: str) -> HttpResponse:
    share = share_behind(token)
    if share is None:
        return HttpResponse(render_to_string("shares/gone.html"), status=404, headers=HEADERS)
    if share.signed_in_only and not request.user.is_authenticated:
        return HttpResponseRedirect(redirect_to_login(request.path).url, headers=HEADERS)
    return _page_of(share)


def _page_of(share: Share) -> HttpResponse:
    """Rendered without the request, so the page can hold nothing of whoever is signed in."""
    page = render_to_string(share.snapshot.get("page", "shares/page.html"), {"snapshot": share.snapshot})
    return HttpResponse(page, headers=HEADERS)
