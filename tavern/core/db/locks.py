"""Locks. SQLite needs none: its transactions run one at a time, in IMMEDIATE mode."""

import zlib
from typing import TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

Row = TypeVar("Row", bound=Model)


def locked(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Lock the rows themselves: not those they join, and not against new references to them."""
    return rows.select_for_update(of=["self"], no_key=True)


def lock_name(name: str) -> None:
    """Hold `name` until the transaction ends, where there is no row to lock."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [zlib.crc32(name.encode())])


def give_way() -> None:
    """Have this transaction fail rather than wait for a lock, so that it deadlocks with nobody."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = '100ms'")  # a deadlock is declared after 1 s
