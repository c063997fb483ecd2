"""Every module of `playground.web` that has `urlpatterns` is routed from the root, with no namespace."""

from django.contrib import admin
from django.urls import path

from playground.api.mount import api_urls
from playground.discovery import exports_of
from playground.web import errors

urlpatterns = [
    *(pattern for patterns in exports_of("playground.web", "urlpatterns") for pattern in patterns),
    path("api/", api_urls()),
    path("admin/", admin.site.urls),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
