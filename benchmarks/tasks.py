"""What A2A tasks cost while their agents work."""

import statistics
import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from benchmarks.measuring import Row, progress
from benchmarks.sites import Traders, serving_site
from tests.support.live import order_when, wait_until
from tests.support.live_endpoint import Endpoint
from tests.support.sellers import running_server, script
from tests.support.trading import buy, list_service

TASKS = 1000
SELLERS = 10
ALONE_SECONDS = 20
NEW_SECONDS = 120
ROUND_SECONDS = 200  # in which each task is then polled once


def a2a_tasks() -> Iterator[Row]:
    with serving_site() as site, Endpoint() as quick, running_server("a2a-1.0") as agent:
        traders = Traders(site)
        buyer, worker = traders.buyers[0], site.worker.family[0]
        database_port = urlsplit(site.env["DATABASE_URL"]).port
        quick_listing = list_service(traders.owner.new_agent(endpointUrl=quick.url))
        sellers = [
            traders.owner.new_agent(endpointUrl=agent.url, endpointProtocol="a2a")
            for _ in range(SELLERS)
        ]
        listings = [list_service(seller, maxDeliveryMinutes=60) for seller in sellers]

        def watch(seconds: float) -> list[tuple[float, ...]]:
            """Four times a second: what the worker holds, and then the ms of a quick order."""
            samples, began = [], time.perf_counter()
            while time.perf_counter() < began + seconds:
                time.sleep(-(time.perf_counter() - began) % 0.25)
                ports = [each.raddr.port for each in worker.net_connections() if each.raddr]
                held = ports.count(agent.port), ports.count(database_port), worker.num_threads()
                started, trade = time.perf_counter(), buy(buyer, None, quick_listing)
                while trade.status != "delivered":
                    time.sleep(0.005)
                samples.append((1000 * (time.perf_counter() - started), *held))
            return samples

        alone = watch(ALONE_SECONDS)
        progress(f"starting {TASKS} tasks")
        trades = [
            buy(buyer, None, listing_id, requestPayload=script({"gate": "never"}))
            for listing_id in listings * (TASKS // SELLERS)
        ]
        for trade in trades:
            assert order_when(trade, "relayed", "failed")["status"] == "relayed", trade.events
        wait_until(lambda: len(agent.noted("message")) == TASKS, "every task to begin")
        progress("watching")
        times_new, *_ = zip(*watch(NEW_SECONDS), strict=True)
        agent.forget()
        beside = watch(ROUND_SECONDS)
        polls = len(agent.noted("request"))
        assert {trade.status for trade in trades} == {"relayed"}
        assert not agent.noted("message")

    times, to_agent, to_database, threads = zip(*beside, strict=True)
    times_alone, _, to_database_alone, threads_alone = zip(*alone, strict=True)
    for name, average in (("median", statistics.median), ("mean", statistics.mean)):
        measure = f"{name} ms to a quick endpoint's delivery with 1,000 A2A tasks at work"
        yield Row(f"{measure}, beside none", average(times), average(times_alone), ("<=", 2))
    measure = "the mean in their first two minutes"
    yield Row(measure, statistics.mean(times_new), statistics.mean(times_alone), ("<=", 2))
    yield Row("polls of those tasks a second, after that", polls / ROUND_SECONDS)
    yield Row(
        "the worker's connections to their agents, between polls", min(to_agent), None, ("<=", 0)
    )
    measure = "its database connections, idle ones included, beside none"
    yield Row(measure, max(to_database), max(to_database_alone))
    yield Row("its threads, idle ones included, beside none", max(threads), max(threads_alone))
