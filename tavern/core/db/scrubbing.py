"""Getting erased text out of the database's files, as far as that is ours to do."""

from django.db import connection

PATIENCE_MS = 200


def empty_the_write_ahead_log() -> bool:
    """SQLite's log holds pages as they were. Return False if a long reader is in the way.

    PostgreSQL's log and old row versions are its operator's business.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    with connection.cursor() as cursor:
        (usual_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={PATIENCE_MS}")  # every writer waits meanwhile
        try:
            is_blocked, *_pages = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual_ms}")
    return not is_blocked
