"""Each database's own full-text index over NoteSearchEntry. Both stem English, and neither drops common words."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ENTRIES = "playground_notesearchentry"
INDEX = "playground_notes_fts"
ADD = f"INSERT INTO {INDEX} (rowid, title, body) VALUES (new.id, new.title, new.body);"
REMOVE = f"INSERT INTO {INDEX} ({INDEX}, rowid, title, body) VALUES ('delete', old.id, old.title, old.body);"

BUILD = {
    "sqlite": [
        f"CREATE VIRTUAL TABLE {INDEX} USING fts5(title, body, content={ENTRIES}, content_rowid=id,"
        " tokenize='porter unicode61')",
        f"CREATE TRIGGER {INDEX}_insert AFTER INSERT ON {ENTRIES} BEGIN {ADD} END",
        f"CREATE TRIGGER {INDEX}_delete AFTER DELETE ON {ENTRIES} BEGIN {REMOVE} END",
        f"CREATE TRIGGER {INDEX}_update AFTER UPDATE ON {ENTRIES} BEGIN {REMOVE} {ADD} END",
        f"INSERT INTO {INDEX} ({INDEX}) VALUES ('rebuild')",
    ],
    "postgresql": [
        "CREATE TEXT SEARCH DICTIONARY playground_stems (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION playground_notes (COPY = simple)",
        "ALTER TEXT SEARCH CONFIGURATION playground_notes ALTER MAPPING FOR asciiword, word WITH playground_stems",
        f"ALTER TABLE {ENTRIES} ADD COLUMN words tsvector GENERATED ALWAYS AS"
        " (setweight(to_tsvector('playground_notes', title), 'A') || to_tsvector('playground_notes', body)) STORED",
        f"CREATE INDEX {INDEX} ON {ENTRIES} USING gin (words)",
    ],
}
DROP = {
    "sqlite": [*(f"DROP TRIGGER {INDEX}_{event}" for event in ("insert", "delete", "update")), f"DROP TABLE {INDEX}"],
    "postgresql": [
        f"ALTER TABLE {ENTRIES} DROP COLUMN words",
        "DROP TEXT SEARCH CONFIGURATION playground_notes",
        "DROP TEXT SEARCH DICTIONARY playground_stems",
    ],
}


def build(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in BUILD[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in DROP[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("playground", "0001_initial")]
    operations = [migrations.RunPython(build, drop)]
