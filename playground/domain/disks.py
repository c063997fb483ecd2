"""Tells a full disk from other failures, whichever layer met it."""

import errno
import sqlite3

HEADLINE = "The server’s disk is full"
ADVICE = "What was saved before is intact. Free some space on the server, then try again."

# With no room for the index of its write-ahead log, SQLite fails before it gets as far as "full".
_SQLITE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_POSTGRES_STATE = "53100"


def is_disk_full(error: BaseException | None) -> bool:
    seen = set()
    while error is not None and id(error) not in seen:
        if (
            (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
            or getattr(error, "sqlite_errorcode", None) in _SQLITE_CODES
            or getattr(error, "sqlstate", None) == _POSTGRES_STATE
        ):
            return True
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return False
