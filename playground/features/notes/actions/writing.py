"""What every write to notes begins and ends with."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from playground.bus.nudges import signal_user
from playground.features.notes.domain.writing import document_of
from playground.features.notes.models import DatabaseRow, DatabaseView, Note, NoteSearchEntry, Property
from playground.features.notes.queries.contents import blocks_in, columns_of, rows_of
from playground.features.notes.queries.search import words_of

# PostgreSQL's vector holds 1 MB, and a word costs it a few bytes beyond its letters.
INDEXED_BYTES = 400_000
INDEXED_AT_ONCE = 200


@contextmanager
def writing(owner: User) -> Iterator[None]:
    """One user's writes take turns: two moves at once could form a cycle, and two cells could undo each other."""
    with _locked(owner.pk):
        yield
        signal_user(owner.pk, "notes")


@contextmanager
def _locked(owner_id: int) -> Iterator[None]:
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).only("pk").get(pk=owner_id)
        yield


def next_position(siblings: QuerySet[DatabaseRow] | QuerySet[Property] | QuerySet[DatabaseView]) -> int:
    return int(siblings.aggregate(last=Max("position"))["last"] or 0) + 1


def touch(note: Note) -> None:
    note.updated_at = timezone.now()
    note.save()


def save_note(note: Note) -> None:
    """Save a page or a database, and let search find it as it now is."""
    touch(note)
    if note.kind == Note.Kind.PAGE:
        body = document_of(block.content for block in blocks_in(note))
    else:
        body = " ".join([note.description, *(column.name for column in columns_of(note))])
    _index([_entry(note.id, note, note.title, body)])


def is_untouched(note: Note) -> bool:
    """Whether it, with all that it holds, is as it was when this was loaded."""
    return Note.objects.filter(pk=note.pk, updated_at=note.updated_at, trashed_at=None).exists()


def index_rows(database: Note, rows: Iterable[DatabaseRow]) -> None:
    _index(_row_entries(database, rows))


def index_all_rows(database: Note) -> None:
    """The first few now. The rest follow after the commit, a few at a time, so that other users can write between."""
    ids = list(rows_of(database).values_list("pk", flat=True))
    index_rows(database, rows_of(database).filter(pk__in=ids[:INDEXED_AT_ONCE]))

    def index_the_rest() -> None:
        for start in range(INDEXED_AT_ONCE, len(ids), INDEXED_AT_ONCE):
            rows = rows_of(database).filter(pk__in=ids[start : start + INDEXED_AT_ONCE])
            if (note := Note.objects.filter(pk=database.pk).first()) is None:
                return
            entries = _row_entries(note, rows.all())
            with _locked(note.owner_id):
                _index(entries if is_untouched(note) else _row_entries(note, rows.all()))

    transaction.on_commit(index_the_rest)


def _row_entries(database: Note, rows: Iterable[DatabaseRow]) -> list[NoteSearchEntry]:
    columns, entries = columns_of(database), []
    for row in rows:
        cells = [(column, row.cells.get(column.id)) for column in columns]
        # A checkbox's "Yes" and "No" are no words of the user's.
        title, *rest = ("" if isinstance(c.readable(stored), bool) else c.text(stored) for c, stored in cells)
        entries.append(_entry(row.id, database, title, " ".join(rest)))
    return entries


def _entry(subject: str, note: Note, title: str, body: str) -> NoteSearchEntry:
    words = words_of(body)
    if len(" ".join(words).encode()) > INDEXED_BYTES:
        # Every word can still be found, at the cost of phrases.
        words = list(dict.fromkeys(words))
    body = " ".join(words).encode()[:INDEXED_BYTES].decode(errors="ignore")
    return NoteSearchEntry(subject=subject, note=note, title=" ".join(words_of(title))[:20_000], body=body)


def _index(entries: list[NoteSearchEntry]) -> None:
    NoteSearchEntry.objects.bulk_create(
        entries, batch_size=200, update_conflicts=True, unique_fields=["subject"], update_fields=["title", "body"]
    )
