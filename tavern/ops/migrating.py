"""Brings the database up to date. Several processes may start together, so they take turns."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

_ADVISORY_LOCK = 0x7A7E_0000_0001


def migrate() -> None:
    with _turn():
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    connection.close()


def require_migrated() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError(
            "This database is empty or out of date. Check DATABASE_URL and TAVERN_DATA_DIR,"
            " or run `tavern-server migrate`."
        )


@contextmanager
def _turn() -> Iterator[None]:
    if connection.vendor == "postgresql":
        # Outside the pool, which would hide why a connection fails, and keep the lock after.
        with connection.wrap_database_errors:
            holder = psycopg.connect(**connection.get_connection_params(), autocommit=True)
        with holder:
            holder.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            yield
    else:
        with (settings.TAVERN_DATA_DIR / "migrate.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
