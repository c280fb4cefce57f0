"""What one order of each market costs PostgreSQL, with the background work that it causes."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial

import psutil
import psycopg

from benchmarks.measuring import CLIENTS, Http, Row, over_http, progress
from benchmarks.overheads import Bookers
from benchmarks.sites import Traders, serving_site
from tests.support.live import Site
from tests.support.live_endpoint import Endpoint

ORDERS = 480

Step = Callable[[Http, int], Awaitable[None]]


def capacity() -> Iterator[Row]:
    with (
        serving_site(DJANGO_SETTINGS_MODULE="benchmarks.counted") as site,
        Endpoint() as endpoint,
        psycopg.connect(site.env["DATABASE_URL"], autocommit=True) as database,
    ):
        steps: dict[str, Step] = {
            "points": Traders(site).life,
            "supplier": partial(Bookers(site, endpoint).book, "at_once"),
        }
        for market, step in steps.items():
            progress(f"{ORDERS} {market} orders")
            _run(site, step, CLIENTS)  # opens the connections, and each table's first page
            stored, before = _stored_bytes(database), _totals(site, database)
            _run(site, step, ORDERS)
            statements, cpu_ms, wal = (
                (after - start) / ORDERS
                for start, after in zip(before, _totals(site, database), strict=True)
            )
            yield Row(f"statements for a {market} order", statements)
            yield Row("its ms of PostgreSQL's CPU", cpu_ms)
            yield Row("its bytes of WAL", wal)
            yield Row("its bytes stored, with indexes", (_stored_bytes(database) - stored) / ORDERS)


def _run(site: Site, step: Step, orders: int) -> None:
    async def work(http: Http) -> None:
        async def client(number: int) -> None:
            for _ in range(orders // CLIENTS):
                await step(http, number)

        await asyncio.gather(*map(client, range(CLIENTS)))

    over_http(site.url, work)
    time.sleep(2 * int(site.env["TAVERN_SWEEP_INTERVAL"]))  # for what is left to the sweeps


def _totals(site: Site, database: psycopg.Connection) -> tuple[int, float, float]:
    """Statements, ms of CPU in all of the server's processes, and bytes of WAL, so far."""
    server, seconds = psutil.Process(database.info.backend_pid).parent(), 0.0
    for process in (server, *server.children()):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])  # its own, and its ended children's
    (wal,) = database.execute("SELECT pg_current_wal_lsn() - '0/0'").fetchone()
    return (site.folder / "statements").stat().st_size, 1000 * seconds, float(wal)


def _stored_bytes(database: psycopg.Connection) -> int:
    """Packed first, or the figure would depend on when autovacuum last came."""
    tables = database.execute("SELECT relid::regclass::text FROM pg_stat_user_tables").fetchall()
    database.execute(f"VACUUM FULL {', '.join(name for (name,) in tables)}")
    sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
    return int(database.execute(sizes).fetchone()[0])
