"""The inspector, which shows one turn; the payloads and icons that it and a row load when asked; masked exports."""

import base64
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.core.serializers.json import DjangoJSONEncoder
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html

from playground.domain.errors import NotFound
from playground.domain.masking import Masker
from playground.domain.text import indented_json
from playground.models.sessions import Session, Turn
from playground.queries.records import event_record, export_head, request_record, step_of, turn_record
from playground.queries.rows import brand_of
from playground.queries.secrets import masker
from playground.queries.sessions import call_of, session_of, started_turns, turn_of
from playground.queries.timeline import labelled_steps, timeline_of
from playground.queries.transcript import TurnView, views_of
from playground.web.requests import PageRequest, Routes, as_file
from playground.web.text.export import MarkdownExport

TABS = ("timeline", "context", "raw")
MESSAGES_SHOWN = 100
TEXT = "text/plain; charset=utf-8"
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
route = Routes()


@route("GET", "turns/<uuid:turn_id>/inspect", "inspect")
def panel(request: PageRequest, turn_id: UUID) -> HttpResponse:
    turn, tab = turn_of(request.user, turn_id), request.GET.get("tab", "")
    tab = tab if tab in TABS else TABS[0]
    address = f"{turn.session.get_absolute_url()}?mode=build&inspect={turn.pk}&tab={tab}&turn={turn.pk}"
    if not request.htmx:
        return redirect(f"{address}#turn-{turn.pk}")
    context = {"turn": turn, "tab": tab, "tabs": TABS, "address": address, **_content(turn, tab)}
    return render(request, "inspector/_inspector.html", context)


def _content(turn: Turn, tab: str) -> dict[str, Any]:
    if tab == "context":
        return {"steps": labelled_steps(turn)}
    view = views_of([turn])[0]
    if tab == "raw":
        return {"rows": view.rows, "events": [event_record(event) for event in turn.events.order_by("seq")]}
    return {"timeline": timeline_of(view)}


@route("GET", "steps/<uuid:step_id>", "step_sent")
def sent(request: PageRequest, step_id: UUID) -> HttpResponse:
    """What one step sent: a fragment with long texts clipped, or else all of it as JSON."""
    step = step_of(request.user, step_id)
    record = request_record(step)
    if not request.htmx:
        return HttpResponse(indented_json(record), "text/plain; charset=utf-8")
    context = {"step": step, "sent": record, "latest": record["messages"][-MESSAGES_SHOWN:]}
    return render(request, "inspector/_sent.html", context)


@route("GET", "steps/<uuid:step_id>/summary", "step_summary")
def summary(request: PageRequest, step_id: UUID) -> HttpResponse:
    """What a step was sent in place of the older work."""
    return render(request, "inspector/_summary.html", {"step": step_of(request.user, step_id)})


@route("GET", "calls/<uuid:call_id>/input", "call_input")
def whole_input(request: PageRequest, call_id: UUID) -> HttpResponse:
    return HttpResponse(indented_json(call_of(request.user, call_id).input), TEXT)


@route("GET", "calls/<uuid:call_id>/output", "call_output")
def whole_output(request: PageRequest, call_id: UUID) -> HttpResponse:
    return HttpResponse(call_of(request.user, call_id).whole_output, TEXT)


@route("GET", "calls/<uuid:call_id>/images/<int:index>", "call_image")
def image(request: PageRequest, call_id: UUID, index: int) -> HttpResponse:
    try:
        found = call_of(request.user, call_id).images[index]
        content = base64.b64decode(found["data"])
    except (IndexError, ValueError):
        raise NotFound("There is no such image.") from None
    # An SVG or anything else that could hold a script is only ever a download.
    return HttpResponse(content, found["media_type"] if found["media_type"] in PICTURES else "application/octet-stream")


@route("GET", "turns/<uuid:turn_id>/export.json", "turn_export_json", ending="json")
@route("GET", "turns/<uuid:turn_id>/export.md", "turn_export_md", ending="md")
def export_turn(request: PageRequest, turn_id: UUID, ending: str) -> HttpResponse:
    turn = turn_of(request.user, turn_id)
    return _file(turn.session, [turn], f"turn-{turn.pk.hex[:8]}", ending)


@route("GET", "sessions/<uuid:session_id>/export.json", "session_export_json", ending="json")
@route("GET", "sessions/<uuid:session_id>/export.md", "session_export_md", ending="md")
def export_session(request: PageRequest, session_id: UUID, ending: str) -> HttpResponse:
    session = session_of(request.user, session_id)
    return _file(session, list(started_turns(session)), f"session-{session.pk.hex[:8]}", ending)


def _file(session: Session, turns: list[Turn], name: str, ending: str) -> HttpResponse:
    """One turn is in memory at a time, and no step is so large that it would keep other threads waiting."""
    kind, write = ("application/json", _json) if ending == "json" else ("text/markdown", _markdown)
    response = as_file(f"{name}.{ending}", f"{kind}; charset=utf-8")
    for piece in write(session, (views_of([turn])[0] for turn in turns), masker()):
        response.write(piece)
    return response


def _json(session: Session, views: Iterator[TurnView], mask: Masker) -> Iterator[str]:
    encode = DjangoJSONEncoder(indent=2, ensure_ascii=False).encode
    yield encode(export_head(session, mask)).removesuffix("\n}") + ',\n  "turns": ['
    for number, view in enumerate(views):
        yield f"{',' if number else ''}\n"
        yield encode(turn_record(view, mask))
    yield "\n]}\n"


def _markdown(session: Session, views: Iterator[TurnView], mask: Masker) -> Iterator[str]:
    export = MarkdownExport(mask)
    yield export.title(str(session))
    for number, view in enumerate(views, 1):
        yield from export.turn(view, number)


@route("GET", "brands/<slug:slug>.svg", "brand_icon")
@login_not_required
def brand_icon(request: HttpRequest, slug: str) -> HttpResponse:
    """A file of its own: some are 50 kB, too much to repeat in every row."""
    if not (brand := brand_of(slug)):
        raise Http404
    image = format_html(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path id="icon" d="{}"/></svg>', brand.outline
    )
    return HttpResponse(image, content_type="image/svg+xml", headers={"Cache-Control": "public, max-age=604800"})
