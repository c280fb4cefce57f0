"""The same work on a site that holds very many orders and on one that holds fewer."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx

from benchmarks.measuring import Row, interleaved, milliseconds, progress
from benchmarks.sites import inside, new_site, serving_site
from benchmarks.walk import Visit, visits
from tests.support.api import answer
from tests.support.booking import Relay
from tests.support.databases import ask_postgres
from tests.support.fake_payments import FakeWeChat
from tests.support.furnishing import Furnishing, ScriptedSupplier
from tests.support.live import Site, wait_until
from tests.support.live_restaurant import live_restaurant, new_staff
from tests.support.trading import REQUEST, list_service

ORDERS = 1_000_000
FUTURE_BOOKINGS = 100_000
TARGET = ("<=", 1.3)
SWEEP_ROUNDS = 3


def size() -> Iterator[Row]:
    with _twins() as (big, small, house, walk):
        with ThreadPoolExecutor() as pool:
            list(pool.map(partial(_fill, house=house), (big, small), (ORDERS, ORDERS // 10)))
        reads = [(each.name, "GET", each.address, {"headers": each.headers}) for each in walk]
        rows = []
        for name, method, address, sent in (*reads, *_writes(house)):
            try:
                rows.append(_compare(name, big, small, method, address, **sent))
            except httpx.HTTPStatusError as error:
                yield Row(f"**not measured:** {name}, with the status", error.response.status_code)
        rows = sorted(rows + _sweeps(big, small), key=_ratio)
        yield from rows
        counted = f"{len(rows)} pages, routes and sweeps"
        yield Row(f"those of {counted} that miss", sum(_ratio(row) > TARGET[1] for row in rows))
        yield replace(rows[-1], measure=f"ms for the worst of {counted}, beside a tenth the size")
        for name, work in (("a month's CSV", "csv_megabytes"), ("the audit", "audit_megabytes")):
            progress(name)
            measure = f"peak MB for {name}, beside a tenth the size"
            yield Row(measure, inside(big, work), inside(small, work), TARGET)


def future_bookings() -> Iterator[Row]:
    with serving_site() as full, serving_site() as empty:
        live_restaurant(empty)
        shop = live_restaurant(full)
        agent, visit = shop.relay.new_buyer(), datetime.now(UTC) + timedelta(days=30)
        table = {"guests": 2, "time": visit.isoformat()}
        wanted = {"supplier_id": shop.id, "action": "table", "input": table}
        path = f"/v1/relay/orders/{answer(agent.post('/v1/relay/orders', wanted), 201)['id']}"
        wait_until(lambda: answer(agent.get(path))["starts_at"], "the restaurant")
        inside(full, "book_ahead", FUTURE_BOOKINGS)
        times = interleaved(
            full=partial(inside, full, "idle_sweep"), empty=partial(inside, empty, "idle_sweep")
        )
    measure = f"ms for an idle sweep with {FUTURE_BOOKINGS:,} future bookings, beside none"
    yield Row(measure, times["full"], times["empty"], ("<=", 1.5))


@contextmanager
def _twins() -> Iterator[tuple[Site, Site, Any, list[Visit]]]:
    """Two sites with the same rows and secrets, so that one request suits both, and no worker."""
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeWeChat(Path(folder)) as provider,
        ScriptedSupplier() as supplier,
        serving_site(RELAY_OPEN_ORDERS_PER_USER=100, **provider.environment) as small,
        new_site(RELAY_OPEN_ORDERS_PER_USER=100, **provider.environment) as big,
    ):
        connect = partial(httpx.Client, base_url=small.url, trust_env=False, timeout=60)
        house = Furnishing(Relay(small.market, new_staff(small)), connect, provider, supplier)
        inside(small, "enrich_agents")
        house.listing_id = list_service(house.agent)
        walk = visits(small, house)
        small.crash()
        copy, source = (urlsplit(each.env["DATABASE_URL"]).path[1:] for each in (big, small))
        ask_postgres(f"DROP DATABASE {copy}")
        ask_postgres(f"CREATE DATABASE {copy} TEMPLATE {source}")
        big.configure(TAVERN_DATA_DIR=small.env["TAVERN_DATA_DIR"], TAVERN_BASE_URL=small.url)
        yield big, small, house, walk


def _fill(site: Site, orders: int, house: Any) -> None:
    inside(site, "fill", orders, house.agent.id, house.shop.id)
    site.start_web()


def _writes(house: Any) -> list[tuple[str, str, str, dict[str, Any]]]:
    order = {"listingId": house.listing_id, "requestPayload": REQUEST}
    booking = {"supplier_id": house.shop.id, "action": "book", "input": {"price_cents": 100}}
    return [
        (name, "POST", path, {"json": body, "headers": {"Authorization": f"Bearer {buyer.token}"}})
        for name, path, body, buyer in (
            ("ordering", "/v1/orders", order, house.other),
            ("booking a supplier", "/v1/relay/orders", booking, house.agent),
        )
    ]


def _compare(name: str, big: Site, small: Site, method: str, address: str, **sent: Any) -> Row:
    """Three turns, and if they leave any doubt, nine new ones in their place."""
    progress(name)

    def ask(site: Site) -> Callable[[], object]:
        return lambda: site.http.request(method, address, **sent).raise_for_status()

    for turns in (3, 9):
        taken = [[milliseconds(ask(site), 1) for site in (big, small)] for _ in range(turns)]
        row = _row(name, taken)
        if _ratio(row) < 1.15:
            break
    return row


def _sweeps(big: Site, small: Site) -> list[Row]:
    progress("sweeps")
    rounds = [[inside(site, "idle_sweeps") for site in (big, small)] for _ in range(SWEEP_ROUNDS)]
    return [
        _row(f"`{name}`", [[times[name] for times in pair] for pair in rounds])
        for name in rounds[0][0]
    ]


def _row(name: str, pairs: list[list[float]]) -> Row:
    ours, beside = map(statistics.median, zip(*pairs, strict=True))
    return Row(f"ms for {name}, beside a tenth the size", ours, beside, TARGET)


def _ratio(row: Row) -> float:
    assert row.beside
    return row.ours / row.beside
