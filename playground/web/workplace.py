"""Picking a folder to work in, and fetching what a session's commands left outside it."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, unquote_to_bytes
from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django_htmx.http import HttpResponseClientRedirect

from playground.actions.sessions import session_in_folder
from playground.domain.attachments import OPAQUE
from playground.domain.errors import Forbidden
from playground.engine.shell.kept import open_kept
from playground.queries.sessions import session_of
from playground.queries.workspaces import files_kept_by, session_folder
from playground.templatetags.workplace import workplace
from playground.web.requests import PageRequest, Routes, mode_of, number_in

FILES_PER_PAGE = 200
MOST_SUGGESTED = 50
route = Routes()


@route("GET", "sessions/<uuid:session_id>/workplace", "session_workplace")
def line(request: PageRequest, session_id: UUID) -> HttpResponse:
    context = workplace(session_of(request.user, session_id), mode_of(request))
    return render(request, "sessions/_workplace.html", context)


@route("GET", "folders", "folder_options")
def suggest(request: PageRequest) -> HttpResponse:
    """The folders that what was typed so far could go on to."""
    if not request.user.is_staff:
        raise Forbidden("Only staff can look at this machine's folders.")
    above, slash, start = (request.GET.get("folder") or "~/").rpartition("/")
    names: list[str] = []
    with suppress(OSError, ValueError, RuntimeError), os.scandir(Path(above + slash).expanduser()) as entries:
        names = sorted(entry.name for entry in entries if slash and entry.name.startswith(start) and entry.is_dir())
    shown = [f"{above}/{name}/" for name in names if name.isprintable() and (start or not name.startswith("."))]
    return render(request, "sessions/_folder_options.html", {"folders": shown[:MOST_SUGGESTED]})


@route("POST", "sessions/<uuid:session_id>/folder", "session_folder")
def pick(request: PageRequest, session_id: UUID) -> HttpResponse:
    session = session_in_folder(session_of(request.user, session_id), request.POST.get("folder", ""))
    return HttpResponseClientRedirect(f"{session.get_absolute_url()}?mode={mode_of(request)}")


@route("GET", "sessions/<uuid:session_id>/files", "session_files")
def files(request: PageRequest, session_id: UUID) -> HttpResponse:
    session, start = session_of(request.user, session_id), number_in(request.GET.get("from")) or 0
    found = list(islice(files_kept_by(session), start, start + FILES_PER_PAGE + 1))
    context = {
        "session": session,
        # Quoted once more, as a name need not be UTF-8 and a query must.
        "files": [(file, quote(os.fsencode(file.path))) for file in found[:FILES_PER_PAGE]],
        "following": start + FILES_PER_PAGE if found[FILES_PER_PAGE:] else None,
    }
    return render(request, "sessions/files.html", context)


@route("GET", "sessions/<uuid:session_id>/files/download", "session_file")
def download(request: PageRequest, session_id: UUID) -> StreamingHttpResponse:
    session, wanted = session_of(request.user, session_id), unquote_to_bytes(request.GET.get("path", ""))
    file = open_kept(session_folder(session.pk), os.fsdecode(wanted))
    name = "".join(filter(str.isprintable, wanted.decode(errors="replace").rpartition("/")[2]))
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(_chunks(file), content_type=OPAQUE, headers=headers)


async def _chunks(file: BinaryIO) -> AsyncIterator[bytes]:
    """Under ASGI, Django's FileResponse reads the whole file into memory first."""
    with file:
        while chunk := await asyncio.to_thread(file.read, 1 << 18):
            yield chunk
