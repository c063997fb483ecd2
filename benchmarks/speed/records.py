"""Works on a playground's database: multiplies rows that a real turn left, and counts bytes and queries."""

import json
import os
import sys
import uuid
from collections.abc import Iterator
from typing import Any

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "playground.settings"
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.db.models import Max, Model  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402

from playground.features.notes.actions.databases import create_database  # noqa: E402
from playground.features.notes.domain.text import new_id  # noqa: E402
from playground.features.notes.models import DatabaseRow  # noqa: E402
from playground.models.calls import ToolCall  # noqa: E402
from playground.models.events import Event  # noqa: E402
from playground.models.sessions import Blob, Part, Session, Step, StoredMessage, Turn  # noqa: E402  # noqa: E402

OF_A_SESSION = {Turn: "session", StoredMessage: "session", Step: "turn__session", Part: "turn__session"}
OF_A_SESSION |= {ToolCall: "session", Event: "session"}


def lengthen(session_id: str, turns: str) -> None:
    """Repeat a session's one turn until it has this many."""
    session, rows = Session.objects.get(pk=session_id), _rows(session_id, OF_A_SESSION)
    messages = sum(isinstance(row, StoredMessage) for row in rows)
    copies = list(_copies(rows, int(turns) - 1))
    for number, copy in enumerate(copies, 1):
        for row in copy:
            for name in {"seq", "changed", "position"} & vars(row).keys():
                stride = messages if isinstance(row, StoredMessage) else session.seq
                setattr(row, name, getattr(row, name) + number * stride)
    _insert(copies)
    Session.objects.filter(pk=session_id).update(seq=session.seq * int(turns))


def multiply(session_id: str, sessions: str) -> int:
    """Copy a session until there are this many of it. Gives the number of turns that wait."""
    _insert(list(_copies(_rows(session_id, {Session: "pk", Blob: "session", **OF_A_SESSION}), int(sessions) - 1)))
    return Turn.objects.filter(status="waiting").count()


def forget(session_id: str) -> None:
    """Delete the long reply, so that the next round starts as this one did."""
    Turn.objects.filter(session=session_id, message="reply").delete()


def stored() -> int:
    """Bytes in SQLite's pages, indexes included, less the free space in them."""
    with connection.cursor() as cursor:
        return int(cursor.execute("SELECT SUM(pgsize - unused) FROM dbstat").fetchone()[0])


def queries(*session_ids: str) -> list[int]:
    """How many it takes to open each session."""
    counts = []
    for session in (Session.objects.get(pk=pk) for pk in session_ids):
        client = Client(headers={"Host": "localhost"})
        client.force_login(session.user)
        client.get(session.get_absolute_url())
        with CaptureQueriesContext(connection) as captured:
            assert client.get(session.get_absolute_url()).status_code == 200
        counts.append(len(captured))
    return counts


def _rows(session_id: str, tables: dict[Any, str]) -> list[Model]:
    return [row for table, link in tables.items() for row in table.objects.filter(**{link: session_id})]


def _copies(rows: list[Model], count: int) -> Iterator[list[Model]]:
    """Each copy's rows refer to one another as the originals do."""
    numbered = {type(row) for row in rows if isinstance(row.pk, int)}
    highest = {table: table._default_manager.aggregate(pk=Max("pk"))["pk"] for table in numbered}
    for number in range(1, count + 1):
        ids = {(type(row), row.pk): uuid.uuid4() for row in rows if type(row) not in numbered}
        ids |= {(type(r), r.pk): highest[type(r)] + number * 100 + i for i, r in enumerate(rows) if type(r) in numbered}
        yield [_copy(row, ids) for row in rows]


def _copy(row: Model, ids: dict[Any, Any]) -> Model:
    values = []
    for field in row._meta.concrete_fields:
        value = getattr(row, field.attname)
        table = type(row) if field.primary_key else field.related_model
        values.append(ids.get((table, value), value) if table else value)
    return type(row)(*values)


def numbers(rows: str) -> str:
    """Make a database of numbers stored as text, and give the path of their property."""
    database = create_database(User.objects.earliest("pk"), "Numbers")
    column = database.properties.get().id
    DatabaseRow.objects.bulk_create(
        DatabaseRow(id=new_id("row"), database=database, position=row, cells={column: str(row)})
        for row in range(int(rows))
    )
    return f"/notes/{database.id}/properties/{column}"


def _insert(copies: list[list[Model]]) -> None:
    for table in dict.fromkeys(map(type, copies[0])):
        table._default_manager.bulk_create([row for copy in copies for row in copy if type(row) is table])


if __name__ == "__main__":
    known = (lengthen, multiply, forget, stored, queries, numbers)
    commands: dict[str, Any] = {command.__name__: command for command in known}
    with transaction.atomic():
        print(json.dumps(commands[sys.argv[1]](*sys.argv[2:])))
