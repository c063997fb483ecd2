from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_GET, require_POST

from playground.actions.grants import revoke_grant
from playground.queries.grants import grant_of, grants_of
from playground.queries.rows import labelled
from playground.web.requests import PageRequest


@require_GET
def page(request: PageRequest) -> HttpResponse:
    return render(request, "grants/page.html", {"grants": labelled(grants_of(request.user))})


@require_POST
def revoke(request: PageRequest, grant_id: UUID) -> HttpResponse:
    revoke_grant(grant_of(request.user, grant_id), by=request.user)
    return HttpResponse(status=204, headers={"HX-Trigger": "changed:grants"})


urlpatterns = [
    path("grants", page, name="grants"),
    path("grants/<uuid:grant_id>/revoke", revoke, name="grant_revoke"),
]
