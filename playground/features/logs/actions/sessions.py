"""An imported session's place among the others: in its project, and under the call that started it."""

import hashlib
from datetime import datetime
from pathlib import PureWindowsPath
from uuid import UUID, uuid5

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from playground.actions.log import append_event, locked
from playground.domain.config import parse_config
from playground.domain.states import EventKind
from playground.domain.text import without_escapes
from playground.domain.tools import BUILTIN
from playground.features.logs.actions.writing import Place
from playground.features.logs.domain.entries import Thread
from playground.features.logs.domain.tools import STARTERS
from playground.features.logs.models import DeletedImport, ImportedSession, LogFile, SeenRecord
from playground.models.agents import Agent
from playground.models.calls import ToolCall
from playground.models.sessions import Blob, Session

PROJECTS = UUID("5d0c1f0e-6f0b-4c53-9a57-0e4f6f1b7a21")
"""The namespace of projects' ids."""


def key_of(user: User, origin: str, thread: str) -> str:
    return hashlib.sha256(f"{user.pk} {origin} {thread}".encode()).hexdigest()


def start_session(
    user: User, origin: str, thread: Thread, at: datetime, *, family: str, continues: UUID | None
) -> ImportedSession:
    project = _project(user, thread.folder)
    session = Session.objects.create(user=user, agent_id=project, origin=origin, created_at=at, active_at=at)
    blobs = [Blob(session=session, digest=hashlib.sha256(text.encode()).hexdigest(), text=text) for text in ("", "[]")]
    system, tools = Blob.objects.bulk_create(blobs)
    return ImportedSession(
        session=session,
        key=key_of(user, origin, thread.key),
        parent=key_of(user, origin, thread.parent) if thread.parent else "",
        family=family,
        thread=thread.key,
        continues_id=continues,
        folder=thread.folder,
        place=vars(Place(system.pk, tools.pk)),
    )


def _project(user: User, folder: str) -> UUID:
    """The folder is only its name. It is no workspace, so a log can't give anyone a path on this machine."""
    pk = uuid5(PROJECTS, f"{user.pk} {folder}")
    if not Agent.objects.filter(pk=pk).exists():
        name = without_escapes(PureWindowsPath(folder).name or folder).strip()[:200] or "Unknown folder"
        config = parse_config({"name": name, "toolsets": [], "model": "none"})
        agent = Agent.objects.create(pk=pk, user=user, name=config.name, holds_imports=True)
        agent.head = agent.revisions.create(number=1, fields=config.model_dump(mode="json"), author=user)
        agent.save(update_fields=["head"])
    return pk


def link_subagents(parent_key: str) -> None:
    """Either log may come first. One whose call was cut off before it gave an id is known by its prompt."""
    loose = list(ImportedSession.objects.filter(parent=parent_key, session__parent_call=None).select_related("session"))
    parent = ImportedSession.objects.filter(key=parent_key).select_related("session").first() if loose else None
    if parent is None:
        return
    # Claude Code names only the top session as the parent of a subagent's own subagents.
    kin = [parent.pk, *ImportedSession.objects.filter(parent=parent_key).values_list("pk", flat=True)]
    calls = ToolCall.objects.filter(session__in=kin, source=BUILTIN).defer("output", "images").order_by("created_at")
    starters = list(calls.filter(tool_name__in=STARTERS, link=""))
    for child in sorted(loose, key=lambda each: each.session.created_at):
        older = [call for call in starters if not call.link and call.session_id != child.pk]
        named = [call for call in older if call.data.get("subagent") == child.thread]
        prompt = child.session.turns.order_by("position").values_list("message", flat=True).first()
        asked = [call for call in older if "subagent" not in call.data and prompt and _prompt_of(call) == prompt]
        if call := next(iter(named + asked), None):
            _put_under(call, child, parent.session)


def _prompt_of(call: ToolCall) -> str:
    return str(call.input.get("prompt") or call.input.get("message") or "").strip()


def _put_under(call: ToolCall, child: ImportedSession, top: Session) -> None:
    call.link, call.data["child"] = child.session.get_absolute_url(), str(child.pk)
    with locked(call.session_id) as session:
        call.changed = append_event(call.turn, EventKind.CALL_UPDATED, call=call)
        call.save(update_fields=["link", "data", "changed"])
        Session.objects.filter(pk=session.pk).update(active_at=session.active_at)  # The event has set it to now.
    Session.objects.filter(pk=child.pk).update(parent_call=call, root=top.root_id or top.pk, agent=top.agent_id)
    ImportedSession.objects.filter(pk=call.session_id).update(grown_at=timezone.now())


def remember_deleted(session: Session) -> None:
    if top := ImportedSession.objects.filter(session=session).first():
        keys = [top.key, *ImportedSession.objects.filter(session__root=session).values_list("key", flat=True)]
        records = SeenRecord.objects.filter(Q(session=session) | Q(session__root=session)).values_list("pk", flat=True)
        rows = [DeletedImport(key=str(key), deleted_with=top.key) for key in (*keys, *records)]
        DeletedImport.objects.bulk_create(rows, ignore_conflicts=True)


def was_deleted(user: User, origin: str, thread: Thread) -> bool:
    """A subagent that began after its parent was deleted counts too."""
    keys = [key_of(user, origin, each) for each in (thread.key, thread.parent) if each]
    return DeletedImport.objects.filter(key__in=keys).exists()


def forget_deleted(user: User, origin: str, thread: Thread) -> None:
    """The logs that were passed over are read afresh, as its own and its subagents' are among them."""
    key = key_of(user, origin, thread.key)
    DeletedImport.objects.filter(Q(key=key) | Q(deleted_with=key)).delete()
    LogFile.objects.filter(user=user, session=None).delete()


def unlink_subagent(session: Session) -> None:
    """Its call must not lead to a session that has been deleted."""
    if session.is_imported and (call := session.parent_call):
        call.data.pop("child", None)
        ToolCall.objects.filter(pk=call.pk).update(link="", data=call.data)
