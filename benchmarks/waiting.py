"""What waiting costs: parked long-polls, wake-ups, and calls that hang."""

import asyncio
import multiprocessing
import resource
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.measuring import Http, Row, interleaved, over_http, per_second, progress
from benchmarks.sites import Traders, connections_of, inside, serving_site
from benchmarks.tokens import CALL
from tests.support.api import answer
from tests.support.live import Site, wait_until
from tests.support.live_endpoint import Endpoint, held
from tests.support.trading import buy, list_service

POLLS = 5000
POLL_SECONDS = 25
HANGING = 200
SAMPLES = 200


def polls() -> Iterator[Row]:
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (2 * POLLS, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )
    with serving_site() as site:
        traders = Traders(site)
        keys = [traders.owner.new_agent().token for _ in range(100)]
        web, re_polls = site.web.family[0], []
        footprints: dict[str, list[tuple[float, int, int]]] = {"alone": [], "parked": []}

        def footprint() -> tuple[float, int, int]:
            return web.memory_info().rss / 2**20, web.num_threads(), connections_of(site)

        def lives() -> float:
            rate = traders.lives_per_second()
            footprints["alone"].append(footprint())
            return rate

        def lives_beside_polls() -> float:
            with _parked(site, keys) as answered:
                assert web.num_fds() > POLLS
                before, started = answered(), time.perf_counter()
                rate = per_second(site.url, traders.life)
                re_polls.append((answered() - before) / (time.perf_counter() - started))
                footprints["parked"].append(footprint())
            inside(site, "update_scores")
            return rate

        rates = interleaved(alone=lives, parked=lives_beside_polls)
        with _parked(site, keys):
            over_http(site.url, lambda http: http("POST", "/mcp", keys[0], CALL))
            with_mcp = footprint()[0]
    megabytes, threads, connections = map(max, zip(*footprints["parked"], strict=True))
    connections_alone = max(each[2] for each in footprints["alone"])
    yield Row("MB of the web process, with 5,000 polls parked", megabytes, None, ("<=", 243))
    yield Row("the same, once MCP has been used", with_mcp)
    yield Row("its threads", threads, None, ("<=", 40))
    yield Row("database connections, beside none parked", connections, connections_alone, ("<=", 1))
    measure = "order lives/s with them re-polling, beside none"
    yield Row(measure, rates["parked"], rates["alone"], (">=", 0.7))
    measure = "re-polls answered a second meanwhile, beside those due"
    yield Row(measure, statistics.median(re_polls), POLLS / POLL_SECONDS)


@contextmanager
def _parked(site: Site, keys: list[str]) -> Iterator[Callable[[], int]]:
    """Pollers in a process of their own, spread over one poll's length as real ones would be.

    Yields a function that says how many polls have been answered.
    """
    answered = multiprocessing.RawValue("i")

    async def keep_polling(http: Http) -> float:
        async def poller(number: int) -> None:
            await asyncio.sleep(number * POLL_SECONDS / POLLS)
            while True:
                await http("GET", "/v1/queue/next", keys[number % len(keys)])
                answered.value += 1

        await asyncio.gather(*map(poller, range(POLLS)))
        return 0

    pollers = multiprocessing.get_context("fork").Process(
        target=over_http, args=(site.url, keep_polling)
    )
    pollers.start()
    try:
        progress(f"parking {POLLS} polls")
        time.sleep(POLL_SECONDS + 1)
        yield lambda: answered.value
        assert pollers.is_alive()
    finally:
        pollers.kill()
        wait_until(lambda: site.web.family[0].num_fds() < POLLS // 10, "the polls to end")


def wake_ups() -> Iterator[Row]:
    with serving_site() as site:
        traders = Traders(site)
        seller = traders.sellers[0].token

        async def wake(http: Http) -> float:
            poll = asyncio.create_task(http("GET", "/v1/queue/next", seller))
            await asyncio.sleep(0.02)
            started = time.perf_counter()
            await asyncio.gather(traders.order(http, 0), poll)
            return time.perf_counter() - started

        async def read_me(http: Http) -> float:
            started = time.perf_counter()
            await http("GET", "/v1/me", seller)
            return time.perf_counter() - started

        def p99(sample: Callable[[Http], Awaitable[float]]) -> float:
            async def work(http: Http) -> float:
                spans = [await sample(http) for _ in range(SAMPLES)]
                return 1000 * statistics.quantiles(spans, n=100)[-1]

            return over_http(site.url, work)

        times = interleaved(wake=partial(p99, wake), me=partial(p99, read_me))
    measure = "ms from ordering to the parked seller's answer, beside `GET /v1/me`, both p99"
    yield Row(measure, times["wake"], times["me"], ("<=", 10))


def hanging_calls() -> Iterator[Row]:
    with serving_site() as site, Endpoint() as quick:
        traders = Traders(site)
        listing_id = list_service(traders.owner.new_agent(endpointUrl=quick.url))
        buyer, slow_sellers = traders.buyers[0], [traders.owner.new_agent() for _ in range(50)]
        slow_listings = [list_service(seller) for seller in slow_sellers]

        async def until_delivered(http: Http) -> float:
            spans = []
            for _ in range(30):
                started, order_id = time.perf_counter(), await traders.order(http, 0, listing_id)
                path = f"/v1/orders/{order_id}"
                while (await http("GET", path, buyer.token))["status"] != "delivered":
                    await asyncio.sleep(0.005)
                spans.append(time.perf_counter() - started)
            return 1000 * statistics.median(spans)

        def beside_hanging() -> float:
            with Endpoint(held) as slow:
                for seller in slow_sellers:
                    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"endpointUrl": slow.url}))
                trades = [buy(buyer, None, each) for each in slow_listings * (HANGING // 50)]
                wait_until(lambda: len(slow.calls) == HANGING, "every call to hang")
                result = over_http(site.url, until_delivered)
            wait_until(lambda: all(each.status != "relayed" for each in trades), "the calls to end")
            return result

        times = interleaved(
            alone=partial(over_http, site.url, until_delivered), hung=beside_hanging
        )
    measure = "ms to a quick endpoint's delivery with 200 calls hanging, beside none"
    yield Row(measure, times["hung"], times["alone"], ("<=", 2))
