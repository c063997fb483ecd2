from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

from playground.management.database import reach_postgres

SOURCE = "sqlite"
BATCH = 200


class Command(BaseCommand):
    help = "Copy the home's SQLite database into the empty PostgreSQL database that DATABASE_URL names."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--from", dest="file", type=Path, help="Default: playground.sqlite3 in PLAYGROUND_HOME.")

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        file = file or settings.PLAYGROUND_HOME / "playground.sqlite3"
        if not settings.ON_POSTGRESQL:
            raise CommandError("Set DATABASE_URL to the PostgreSQL database that is to take the data.")
        if not file.is_file():
            raise CommandError(f"There is no SQLite database at {file}.")
        reach_postgres()
        try:
            with _opened(file):
                call_command("migrate", interactive=False, verbosity=0)
                count = _copy()
        except DatabaseError as error:
            raise CommandError(f"Nothing was copied: {error}") from error
        self.stdout.write(f"Copied {count:,} rows. {file} is as it was; keep the home's secret.key and workspaces.")


@contextmanager
def _opened(file: Path) -> Iterator[None]:
    try:
        with FileLock(f"{file}.lock", blocking=False):
            source = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(file), "OPTIONS": {}}
            connections.settings[SOURCE] = connection.settings_dict | source
            executor = MigrationExecutor(connections[SOURCE])
            if executor.migration_plan([node for node in executor.loader.graph.leaf_nodes() if _is_ours(node[0])]):
                raise CommandError(f"{file} is from an older version. Run `playground token` on it once to upgrade it.")
            yield
    except Timeout:
        raise CommandError(f"A playground is still running on {file}. Stop it first.") from None


def _is_ours(app_label: str) -> bool:
    return app_label != "procrastinate"


@transaction.atomic
def _copy() -> int:
    """Foreign keys are checked at the commit, so the tables can come in any order."""
    if User.objects.exists():
        raise CommandError(f"The database {connection.settings_dict['NAME']} is in use already. Name an empty one.")
    models: list[Any] = [
        model
        for model in apps.get_models(include_auto_created=True)
        if _is_ours(model._meta.app_label) and not model._meta.proxy
    ]
    tables = [model._meta.db_table for model in models]
    count = 0
    with connection.cursor() as cursor:
        # Migrating made content types and permissions, whose ids may differ from those that the data refers to.
        for statement in connection.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in models:
            rows = model._base_manager.using(SOURCE).iterator(BATCH)
            while batch := list(islice(rows, BATCH)):
                # `bulk_create` would stamp each `auto_now` field anew.
                model._base_manager._insert(batch, model._meta.local_concrete_fields, raw=True)
                count += len(batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    return count
