"""A turn or a session as a file. Secrets are masked."""

import json
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET

from playground.models.sessions import Session, Turn
from playground.queries.records import export_record
from playground.queries.secrets import masker
from playground.queries.sessions import session_of, started_turns, turn_of
from playground.queries.snapshots import masked_view
from playground.queries.timeline import timeline_of
from playground.queries.transcript import views_of
from playground.web.requests import PageRequest
from playground.web.text.export import markdown_of


@require_GET
def export_turn(request: PageRequest, turn_id: UUID, ending: str) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    return _file(turn.session, [turn], f"turn-{turn.pk.hex[:8]}", ending)


@require_GET
def export_session(request: PageRequest, session_id: UUID, ending: str) -> HttpResponse:
    session = session_of(request.user, session_id)
    return _file(session, list(started_turns(session)), f"session-{session.pk.hex[:8]}", ending)


def _file(session: Session, turns: list[Turn], name: str, ending: str) -> HttpResponse:
    mask, views = masker(), views_of(turns)
    if ending == "json":
        record = export_record(session, views, mask)
        text, kind = json.dumps(record, indent=2, ensure_ascii=False, cls=DjangoJSONEncoder), "application/json"
    else:
        timelines = [timeline_of(masked_view(view, mask)) for view in views]
        # Masked before Markdown's escapes can disguise a secret.
        for entry in (entry for timeline in timelines for entry in timeline.entries):
            entry.text, entry.detail = mask.text(entry.text), mask.text(entry.detail)
        text, kind = markdown_of(mask.text(str(session)), timelines), "text/markdown"
    headers = {"Content-Disposition": f'attachment; filename="{name}.{ending}"'}
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=headers)


urlpatterns = [
    path(f"{kind}s/<uuid:{kind}_id>/export.{ending}", view, {"ending": ending}, name=f"{kind}_export_{ending}")
    for kind, view in (("turn", export_turn), ("session", export_session))
    for ending in ("json", "md")
]
