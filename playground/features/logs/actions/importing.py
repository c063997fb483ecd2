"""Imports a log, a batch at a time. Each batch is one short transaction, so an import can be killed anywhere."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import IO
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

from playground.bus.nudges import nudge_session, signal_user
from playground.domain.text import counted, storable
from playground.features.logs.actions.inserts import insert
from playground.features.logs.actions.sessions import forget_deleted, key_of, link_subagents, start_session, was_deleted
from playground.features.logs.actions.writing import Writer
from playground.features.logs.domain.entries import Aside, Call, Prompt, Reply
from playground.features.logs.engine import Batch, Cursor, Found, NoLog, is_packed, read_batches
from playground.features.logs.models import DeletedImport, ImportedSession, LogFile, SeenRecord
from playground.models.sessions import Session

_PER_QUERY = 900


@dataclass
class Report:
    """What an import has done so far."""

    new: set[UUID] = field(default_factory=set)
    grown: set[UUID] = field(default_factory=set)
    subagents: set[UUID] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Each file's name, and why."""

    @property
    def lines(self) -> list[str]:
        counts, grown = self.counts, self.grown - self.new - self.subagents
        sessions = [counted(len(new), "new session")] if (new := self.new - self.subagents) else []
        sessions += [f"more of {counted(len(grown), 'session')}"] if grown else []
        sessions += [f"the work of {counted(len(self.subagents), 'subagent')}"] if self.subagents else []
        work = f"{counted(counts['messages'], 'message')} and {counted(counts['calls'], 'call')}"
        lines = [f"Imported {', '.join(sessions)}: {work}." if self.grown else "Nothing new."]
        others = {
            "unchanged": ("log", "had nothing new."),
            "deleted": ("log", "held a deleted session. To bring one back, import its file by name or upload it."),
            "empty": ("log", "held no conversation."),
            "unknown": ("record", "of an unknown kind: kept for the inspector."),
            "broken": ("line", "could not be read: kept for the inspector."),
        }
        return lines + [f"{counted(counts[key], noun)} {rest}" for key, (noun, rest) in others.items() if counts[key]]


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamps_of(user: User) -> dict[str, str]:
    """Not those of deleted sessions' logs, as naming one brings it back."""
    return dict(LogFile.objects.filter(user=user).exclude(session=None).values_list("key", "stamp"))


def file_key(user: User, path: Path) -> str:
    return hashlib.sha256(b"%d %s" % (user.pk, os.fsencode(path))).hexdigest()


def import_path(
    user: User, path: Path, report: Report, on_batch: Callable[[int], None] = lambda _: None, *, by_name: bool = False
) -> None:
    """Raises NoLog or OSError. `on_batch` is told how many bytes have been read."""
    key, name = file_key(user, path), storable(str(path))
    rows = LogFile.objects.filter(pk=key)
    known = (rows.exclude(session=None) if by_name else rows).first()
    if not path.is_file():  # Opening a pipe would wait for ever.
        raise NoLog("it is not a file")
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        log = _Log(user, name, datetime.fromtimestamp(status.st_mtime, UTC), report, by_name)
        if known:
            log.session_id, log.has_deleted = known.session_id, known.session_id is None
        for batch in read_batches(file, Cursor(**known.cursor) if known else None):
            with transaction.atomic():
                log.store(batch)
                if log.session_id or log.has_deleted:
                    place = {"cursor": vars(batch.cursor), "stamp": stamp_of(status) if batch.is_last else ""}
                    row = LogFile(key=key, user=user, session_id=log.session_id, **place)
                    LogFile.objects.bulk_create(
                        [row], update_conflicts=True, unique_fields=["key"], update_fields=["session", *place]
                    )
            on_batch(file.tell())


def import_upload(user: User, name: str, file: IO[bytes], report: Report) -> None:
    if is_packed(file.read(4)):  # The limit on a request's size would not bound it.
        raise NoLog("it is compressed, so unpack it or use the command")
    log = _Log(user, storable(name), timezone.now(), report, by_name=True)
    for batch in read_batches(file, None):
        with transaction.atomic():
            log.store(batch)


@dataclass
class _Log:
    user: User
    name: str
    modified: datetime
    """Stands in for the time of a log whose records have none."""
    report: Report
    by_name: bool
    """The user chose this very file, so a session of it that was deleted comes back."""
    session_id: UUID | None = None
    """The session that holds its latest records."""
    has_news: bool = False
    has_deleted: bool = False
    families: set[str] = field(default_factory=set)
    """The keys of the sessions that may have gained a subagent."""

    def store(self, batch: Batch) -> None:
        # Two imports of one user take turns, so neither misses what the other has just added.
        if connection.features.has_select_for_update:
            User.objects.select_for_update(no_key=True).get(pk=self.user.pk)
        if self.session_id and not Session.objects.filter(pk=self.session_id).exists():
            raise NoLog("its session was deleted while it was being read")
        threads: dict[str, list[Found]] = defaultdict(list)
        for found in batch.found:
            threads[found.thread.key].append(found)
        if (early := threads.pop("", None)) and threads:  # Broken lines before the first record that names a session.
            next(iter(threads.values()))[:0] = early
        for records in threads.values():
            self._store_thread(batch.cursor.origin, records)
        while self.families:
            link_subagents(self.families.pop())
        if batch.is_last and not self.has_news:
            self.report.counts["unchanged" if self.session_id else "deleted" if self.has_deleted else "empty"] += 1

    def _store_thread(self, origin: str, records: list[Found]) -> None:
        thread = records[-1].thread
        rows = ImportedSession.objects.select_related("session").select_for_update(no_key=True)
        imported = rows.filter(key=key_of(self.user, origin, thread.key)).first()
        if imported is None and was_deleted(self.user, origin, thread):
            if not self.by_name:
                self.has_deleted = True
                return
            forget_deleted(self.user, origin, thread)
        family = imported.family if imported else self._family_of(origin, thread.forked_from or thread.key)
        unseen, holder = _unseen(f"{self.user.pk} {origin} {family}", records)
        if not self.by_name and DeletedImport.objects.exists():
            gone = DeletedImport.objects.in_bulk(list(map(str, unseen)))
            unseen = {digest: found for digest, found in unseen.items() if str(digest) not in gone}
            self.has_deleted |= bool(gone)
        earlier = holder or self.session_id  # A resumed log opens with the session that it goes on from.
        if not (thread.parent and self.session_id):
            self.session_id = imported.pk if imported else earlier
        starts = Prompt if thread.parent and origin == "claude" else Prompt | Reply  # Its warm-ups have only a reply.
        entries = [entry for found in unseen.values() for entry in found.record.entries]
        if not unseen or not (imported or any(isinstance(entry, starts) for entry in entries)):
            return
        if imported is None:
            first = next(found for found in unseen.values() if found.thread.key)
            at = next((found.at for found in unseen.values() if found.at), self.modified)
            imported = start_session(self.user, origin, first.thread, at, family=family, continues=earlier)
            self.report.new.add(imported.pk)
        imported.branch = thread.branch or imported.branch
        self._write(imported, unseen)
        if not (thread.parent and self.session_id):
            self.session_id = imported.pk
        self.has_news = True
        self.report.grown.add(imported.pk)
        self.report.subagents.update([imported.pk] if imported.parent else [])
        self.report.counts.update(filter(None, map(_counted_as, entries)))

    def _family_of(self, origin: str, first: str) -> str:
        """Claude Code's records have ids. The others' are told apart only within a session and its forks."""
        if origin == "claude":
            return ""
        known = ImportedSession.objects.filter(key=key_of(self.user, origin, first))
        return known.values_list("family", flat=True).first() or first

    def _write(self, imported: ImportedSession, unseen: dict[int, Found]) -> None:
        writer, session, is_new = Writer(imported), imported.session, imported.grown_at is None
        for found in unseen.values():
            writer.write(found.record.entries, found.at)
        writer.flush()
        insert(SeenRecord, [{"digest": digest, "session_id": session.pk.hex} for digest in sorted(unseen)])
        session.active_at = max(session.active_at, writer.now)
        session.save(update_fields=["seq", "title", "active_at"])
        imported.file, imported.place, imported.grown_at = self.name, vars(writer.place), timezone.now()
        imported.save(force_insert=is_new)
        if writer.has_subagents or (imported.parent and not session.parent_call_id):
            self.families.add(imported.parent or imported.key)
        nudge_session(session.pk)
        signal_user(self.user.pk, "sessions")


def _unseen(scope: str, records: list[Found]) -> tuple[dict[int, Found], UUID | None]:
    """The records that no session holds yet, by their digests, and the session that holds the last known reply."""
    unseen: dict[int, Found] = {}
    for found in records:
        digest = hashlib.blake2b(f"{scope} {found.record.key}".encode(), digest_size=8).digest()
        unseen.setdefault(int.from_bytes(digest, signed=True), found)
    digests, holders = list(unseen), {}
    with connection.cursor() as cursor:
        for start in range(0, len(digests), _PER_QUERY):
            some = ", ".join(map(str, digests[start : start + _PER_QUERY]))
            cursor.execute(f"SELECT digest, session_id FROM {SeenRecord._meta.db_table} WHERE digest IN ({some})")
            holders.update(cursor.fetchall())
    # Unrelated sessions of Claude Code can share an injected record, but never a reply.
    seen = (digest for digest in reversed(digests) if digest in holders)
    holder = next((UUID(str(holders[d])) for d in seen if isinstance(unseen[d].record.entries[0], Reply)), None)
    return {digest: found for digest, found in unseen.items() if digest not in holders}, holder


def _counted_as(entry: object) -> str:
    if isinstance(entry, Aside):
        return entry.why
    return "calls" if isinstance(entry, Call) else "messages" if isinstance(entry, Prompt) else ""
