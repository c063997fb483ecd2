"""A user's imported projects, and what an imported turn changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.expressions import RawSQL

from playground.domain.errors import NotFound
from playground.domain.matching import Terms
from playground.domain.states import CallState
from playground.features.logs.domain.words import words_in
from playground.features.logs.models import BatchWords, ImportedSession, LoggedEdit
from playground.models.agents import Agent
from playground.models.prepared import prepared
from playground.models.sessions import OWN_ORIGIN, Session, Turn

INDEX = "playground_imports_fts"
FIRST_LOT = 8
TURNS_PER_QUERY = 900


@dataclass(frozen=True)
class Project:
    id: UUID
    name: str
    folder: str
    sessions: int
    active_at: datetime


@dataclass
class ChangedFile:
    path: str
    kind: str
    diffs: list[str] = field(default_factory=list)


def imported_sessions(user: User) -> QuerySet[Session]:
    """Without the subagents, which are reached through their calls."""
    return Session.objects.filter(user=user, parent_call=None, archived=False).exclude(origin=OWN_ORIGIN)


def projects_of(user: User, most: int | None = None) -> list[Project]:
    """The one that was worked in last comes first."""
    groups = imported_sessions(user).values("agent").annotate(sessions=Count("pk"), last=Max("active_at"))
    found = list(groups.order_by("-last").values_list("agent", "sessions", "last")[:most])
    folder = Subquery(Session.objects.filter(agent=OuterRef("pk"), parent_call=None).values("imported__folder")[:1])
    agents = Agent.objects.filter(pk__in=[pk for pk, _, _ in found]).annotate(folder=folder)
    named = {pk: (name, folder or "") for pk, name, folder in agents.values_list("pk", "name", "folder")}
    return [Project(pk, *named[pk], sessions, last) for pk, sessions, last in found if pk in named]


def project_of(user: User, project_id: UUID) -> Agent:
    project = Agent.objects.filter(user=user, pk=project_id, holds_imports=True).first()
    if project is None:
        raise NotFound("There is no such project.")
    return project


def edits_in(turn: Turn) -> QuerySet[LoggedEdit]:
    return LoggedEdit.objects.filter(turn=turn, call__state=CallState.SUCCEEDED)


def changed_files(edits: QuerySet[LoggedEdit]) -> list[ChangedFile]:
    """One a file, with its diffs in the order in which they were made."""
    files: dict[str, ChangedFile] = {}
    for path, kind, diff in edits.order_by("call__seq", "pk").values_list("path", "kind", "diff"):
        file = files.setdefault(path, ChangedFile(path, kind))
        if "deleted" in (kind, file.kind):
            file.kind = "deleted" if kind == "deleted" else "modified"
        file.diffs += [diff] if diff else []
    return list(files.values())


def logged_changes(turn: Turn) -> Iterator[dict[str, str | None]]:
    for file in sorted(changed_files(edits_in(turn)), key=lambda file: file.path):
        header = f"--- a/{file.path}\n+++ b/{file.path}\n"
        yield {"path": file.path, "kind": file.kind, "diff": header + "".join(file.diffs) if file.diffs else None}


def turns_that_may_match(user: User, terms: Terms) -> Iterator[list[str]]:
    """The newest first, in ever larger lots, as a common word has all its hits in the first."""
    batches, words = BatchWords.objects.filter(user=user), words_in(terms.words)
    if words and connection.vendor == "sqlite":
        wanted = " ".join(f'"{word}"' for word in words)
        batches = batches.filter(pk__in=RawSQL(f"SELECT rowid FROM {INDEX} WHERE {INDEX} MATCH %s", [wanted]))
    else:
        batches = batches.filter(*(Q(words__contains=word) for word in words))
    start, size = 0, FIRST_LOT
    while lot := list(batches.order_by("-at", "-pk").values_list("turns", flat=True)[start : start + size]):
        turns = [turn for each in lot for turn in each]
        yield from (turns[at : at + TURNS_PER_QUERY] for at in range(0, len(turns), TURNS_PER_QUERY))
        if len(lot) < size:
            return
        start, size = start + size, size * 4


@prepared
def grown_since(moment: datetime) -> QuerySet[ImportedSession, tuple[UUID, int, datetime | None]]:
    grown = ImportedSession.objects.filter(grown_at__gte=moment)
    return grown.values_list("session_id", "session__user_id", "grown_at")
