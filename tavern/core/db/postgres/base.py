"""Django's PostgreSQL backend, with a pool that neither hides an outage nor prolongs one.

Left alone, the pool keeps callers waiting while it retries ever more slowly, and afterwards hands
out the connections that died.

Nothing here outlives a transaction, so PgBouncer may give each one another server connection.
Django prepares no statements, and PgBouncer itself carries the time zone over.
"""

import select
import threading
from functools import cached_property
from typing import Any

from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper
from django.db.utils import DatabaseErrorWrapper
from psycopg import Connection, OperationalError
from psycopg.errors import ReadOnlySqlTransaction
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from tavern.core.db.postgres.silence import ImpatientConnection, Silent, pulse

_replacing = threading.Lock()


class _Errors(DatabaseErrorWrapper):
    """A database that takes no writes, as after a fail-over, is an outage and not a bug."""

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        is_read_only = kind is ReadOnlySqlTransaction
        super().__exit__(OperationalError if is_read_only else kind, error, traceback)


class DatabaseWrapper(base.DatabaseWrapper):
    _connection_pools: dict[str, ConnectionPool]

    def __init__(self, settings_dict: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        super().__init__(settings_dict, *args, **kwargs)
        if isinstance(options := settings_dict["OPTIONS"].get("pool"), dict):
            options.update(
                connection_class=ImpatientConnection, reconnect_timeout=0, reconnect_failed=_give_up
            )

    @property
    def pool(self) -> ConnectionPool | None:
        with _replacing:
            pool: ConnectionPool | None = super().pool
        return pool

    @cached_property
    def wrap_database_errors(self) -> DatabaseErrorWrapper:
        return _Errors(self)

    def chunked_cursor(self) -> CursorWrapper:
        """Outside a transaction a server-side cursor would belong to the session."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if pulse.is_silent:
            raise Silent
        try:
            connection = super().get_new_connection(conn_params)
            while self.pool and _was_cut(connection):
                connection.close()
                connection._pool.putconn(connection)  # as Django does; the pool replaces it
                connection = super().get_new_connection(conn_params)
        except (PoolClosed, PoolTimeout) as error:
            pulse.check()  # so that the requests which queue behind this one need not wait too
            raise OperationalError(f"no connection could be had: {error}") from None
        return connection


def _give_up(pool: ConnectionPool) -> None:
    """Close a pool that has no connection left, which fails its waiting callers at once."""
    pools = DatabaseWrapper._connection_pools
    with _replacing:
        if pool.get_stats()["pool_size"]:
            return
        for alias in [alias for alias, each in pools.items() if each is pool]:
            del pools[alias]  # the next caller makes a new one
    threading.Thread(target=pool.close, daemon=True).start()  # closing waits for this thread


def _was_cut(connection: Connection) -> bool:
    """An idle connection has nothing to read but a goodbye. Looking costs no round trip."""
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(0))
