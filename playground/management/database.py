"""Gets the database ready, safely when several commands start at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from playground.actions.accounts import ensure_owner
from playground.actions.calls import notice_restore

SET_UP_LOCK = 0x706C6179  # Any number that other programs on this PostgreSQL database don't use.


def prepare_database() -> User:
    """Apply any migrations, and return the owner."""
    try:
        with _alone():
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", interactive=False, verbosity=0)
            notice_restore(_storage_mark())
            return ensure_owner()
    except DatabaseError as error:
        raise _unusable(error) from error


def reach_postgres() -> None:
    """The pool would retry for half a minute, and then not say why it failed."""
    postgres: Any = connection
    try:
        postgres.Database.connect(**connection.get_connection_params()).close()
    except postgres.Database.Error as error:
        raise _unusable(error) from error


def _storage_mark() -> str:
    """Lasts through restarts and migrations, but not through copying files or loading a dump."""
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        # No copy can keep a file's ctime, and nothing else changes this one's.
        witness = Path(f"{database}.created")
        if not witness.exists():
            witness.touch()
        return f"{database.stat().st_ino} {witness.stat().st_ctime_ns}"
    with connection.cursor() as cursor:
        cursor.execute("SELECT system_identifier, 'django_migrations'::regclass::oid FROM pg_control_system()")
        return " ".join(map(str, cursor.fetchone()))


def _unusable(error: Exception) -> CommandError:
    return CommandError(f"Can't use the database {connection.settings_dict['NAME']}: {error}")


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.PLAYGROUND_HOME / "set-up.lock"):
            yield
        return
    reach_postgres()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [SET_UP_LOCK])
        # On a busy machine, Django can take long between two statements of a migration.
        cursor.execute("SET idle_in_transaction_session_timeout = 0")
        try:
            yield
        finally:
            cursor.execute("RESET idle_in_transaction_session_timeout")
            cursor.execute("SELECT pg_advisory_unlock(%s)", [SET_UP_LOCK])
