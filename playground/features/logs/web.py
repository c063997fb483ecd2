"""The pages that list and upload logs, and the parts of a transcript that only an imported session has."""

from typing import Any
from uuid import UUID

from django import template
from django.http import HttpResponse
from django.shortcuts import redirect, render

from playground.features.logs import queries
from playground.features.logs.actions.importing import Report, import_upload
from playground.features.logs.domain.entries import PROGRAMS
from playground.features.logs.engine import NoLog
from playground.features.logs.models import LoggedEdit
from playground.models.sessions import Turn
from playground.queries.sessions import call_of, session_of, started_turns, turn_of
from playground.queries.transcript import views_of
from playground.web.requests import PageRequest, Routes, page_asked

LAST_UPLOAD = "last_log_upload"
PER_PAGE = 50
SUBAGENT_TURNS = 20

register = template.Library()
register.simple_tag(queries.projects_of, name="imported_projects")
route = Routes()


@register.filter
def program(origin: str) -> str:
    return PROGRAMS.get(origin, origin)


@register.filter
def files_edited(turn: Turn) -> int:
    return queries.edits_in(turn).values("path").distinct().count()


@route("GET POST", "imports", "imports")
def page(request: PageRequest) -> HttpResponse:
    if request.method == "POST":
        report = Report()
        for upload in sorted(request.FILES.getlist("logs"), key=lambda upload: upload.name or ""):
            try:
                import_upload(request.user, upload.name or "", upload.file or upload, report)
            except NoLog as error:
                report.skipped.append((upload.name or "", str(error)))
        grown = queries.imported_sessions(request.user).filter(pk__in=report.grown)[:PER_PAGE]
        ids = [pk.hex for pk in grown.values_list("pk", flat=True)]
        request.session[LAST_UPLOAD] = {"lines": report.lines, "skipped": report.skipped, "sessions": ids}
        return redirect("imports")
    context: dict[str, Any] = {"projects": queries.projects_of(request.user)}
    if last := request.session.pop(LAST_UPLOAD, None):
        context |= {"report": last, "sessions": queries.imported_sessions(request.user).filter(pk__in=last["sessions"])}
    return render(request, "features/logs/page.html", context)


@route("GET", "imports/<uuid:project_id>", "import_project")
def project(request: PageRequest, project_id: UUID) -> HttpResponse:
    found = queries.project_of(request.user, project_id)
    sessions = queries.imported_sessions(request.user).filter(agent=found).select_related("imported")
    shown = page_asked(request, sessions.defer("imported__place").order_by("-active_at", "pk"), PER_PAGE)
    return render(request, "features/logs/project.html", {"project": found, "sessions": shown})


@route("GET", "sessions/<uuid:session_id>/origin", "import_origin")
def origin(request: PageRequest, session_id: UUID) -> HttpResponse:
    return render(request, "features/logs/_origin.html", {"session": session_of(request.user, session_id)})


@route("GET", "sessions/<uuid:session_id>/as-subagent", "import_subagent")
def subagent(request: PageRequest, session_id: UUID) -> HttpResponse:
    session = session_of(request.user, session_id)
    turns = list(started_turns(session)[: SUBAGENT_TURNS + 1])
    context = {"session": session, "views": views_of(turns[:SUBAGENT_TURNS]), "has_more": turns[SUBAGENT_TURNS:]}
    return render(request, "features/logs/_subagent.html", context | {"mode": "chat"})


@route("GET", "calls/<uuid:call_id>/logged-diffs", "import_call_diffs")
def call_diffs(request: PageRequest, call_id: UUID) -> HttpResponse:
    edits = LoggedEdit.objects.filter(call=call_of(request.user, call_id))
    return render(request, "features/logs/_diffs.html", {"files": queries.changed_files(edits), "opened": True})


@route("GET", "turns/<uuid:turn_id>/logged-diffs", "import_turn_diffs")
def turn_diffs(request: PageRequest, turn_id: UUID) -> HttpResponse:
    edits = queries.edits_in(turn_of(request.user, turn_id))
    return render(request, "features/logs/_diffs.html", {"files": queries.changed_files(edits)})


urlpatterns = route
