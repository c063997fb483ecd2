"""Brand icons as files of their own: some are 50 kB, too much to repeat in every row."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.html import format_html
from django.views.decorators.http import require_GET

from playground.queries.rows import brand_of


@login_not_required
@require_GET
def icon(request: HttpRequest, slug: str) -> HttpResponse:
    if not (brand := brand_of(slug)):
        raise Http404
    image = format_html(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path id="icon" d="{}"/></svg>', brand.outline
    )
    return HttpResponse(image, content_type="image/svg+xml", headers={"Cache-Control": "public, max-age=604800"})
