"""Django's PostgreSQL backend, with a pool that neither hides an outage nor prolongs one.

Left alone, the pool keeps callers waiting while it retries ever more slowly, and afterwards hands
out the connections that died.
"""

import select
import threading
from typing import Any

from django.db.backends.postgresql import base
from psycopg import Connection, OperationalError
from psycopg_pool import ConnectionPool, PoolClosed

_replacing = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    _connection_pools: dict[str, ConnectionPool]

    def __init__(self, settings_dict: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        super().__init__(settings_dict, *args, **kwargs)
        if isinstance(options := settings_dict["OPTIONS"].get("pool"), dict):
            options.update(reconnect_timeout=0, reconnect_failed=_give_up)

    @property
    def pool(self) -> ConnectionPool | None:
        with _replacing:
            pool: ConnectionPool | None = super().pool
        return pool

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        try:
            connection = super().get_new_connection(conn_params)
            while self.pool and _was_cut(connection):
                connection.close()
                connection._pool.putconn(connection)  # as Django does; the pool replaces it
                connection = super().get_new_connection(conn_params)
        except PoolClosed:
            raise OperationalError("no connection could be opened") from None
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
