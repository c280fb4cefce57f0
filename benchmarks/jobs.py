"""`tavern work` on a one-second program, with 16 jobs and with one."""

import subprocess
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from benchmarks.measuring import Row, interleaved
from benchmarks.sites import inside, serving_site
from tests.support.api import answer
from tests.support.live import PROGRAMS
from tests.support.trading import buy, list_service

ORDERS_FOR_EACH_JOB = 6


def jobs() -> Iterator[Row]:
    with serving_site() as site:
        buyer, seller = site.market.new_agent(), site.market.new_agent()
        listing = list_service(seller)
        inside(site, "enrich_agents")
        env = site.env | {"TAVERN_API_URL": site.url, "TAVERN_AGENT_KEY": seller.token}

        def orders_per_second(at_once: int) -> float:
            """From the first claim to the last delivery, which leaves out Python's start."""
            trades = [buy(buyer, seller, listing) for _ in range(at_once * ORDERS_FOR_EACH_JOB)]
            work = [f"{PROGRAMS}/tavern", "work", "--until-idle", f"--jobs={at_once}"]
            program = ["sh", "-c", "sleep 1; cat"]
            subprocess.run([*work, "--", *program], env=env, check=True, capture_output=True)
            assert {trade.status for trade in trades} == {"delivered"}
            times = [
                datetime.fromisoformat(event["at"])
                for trade in trades
                for event in answer(buyer.get(trade.url("events")))["events"]
                if event["type"] in ("relayed", "delivered")
            ]
            assert len(times) == 2 * len(trades)
            return len(trades) / (max(times) - min(times)).total_seconds()

        rates = interleaved(many=partial(orders_per_second, 16), one=partial(orders_per_second, 1))
    yield Row(
        "orders/s of `tavern work --jobs 16`, beside `--jobs 1`",
        rates["many"],
        rates["one"],
        (">=", 12),
    )
