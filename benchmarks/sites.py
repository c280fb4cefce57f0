"""Sites and traders for the benchmarks, built on the test kit."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks.measuring import CLIENTS, Http, per_second
from tests.support.live import CHECKOUT, Site
from tests.support.trading import REQUEST, RESULT, list_service


@contextmanager
def new_site(*, production: bool = True, **settings: Any) -> Iterator[Site]:
    usual = {"TAVERN_SWEEP_INTERVAL": 5, "DJANGO_SETTINGS_MODULE": "tavern.settings"}
    with (
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(StringIO()),  # a site prints its logs as it ends
        Site(Path(folder), production=production, as_shipped=True, **usual | settings) as site,
    ):
        site.configure(PYTHONPATH=CHECKOUT)
        yield site


@contextmanager
def serving_site(**options: Any) -> Iterator[Site]:
    """One web process, and in production a worker."""
    with new_site(**options) as site:
        site.start_web()
        if site.production:
            site.worker = site.spawn("tavern-server", "worker")
        yield site


def connections_of(site: Site) -> int:
    """The web process's own connections to PostgreSQL."""
    port = urlsplit(site.env["DATABASE_URL"]).port
    return sum(each.raddr[1:] == (port,) for each in site.web.family[0].net_connections())


def inside(site: Site, name: str, *arguments: object) -> Any:
    command = [sys.executable, "-m", "benchmarks.inside", name, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=site.env, cwd=site.folder))


class Traders:
    """A buyer and a seller for each client."""

    def __init__(self, site: Site) -> None:
        self.site, self.owner = site, site.market.new_owner()
        self.buyers = [self.owner.new_agent() for _ in range(CLIENTS)]
        selling_owner = site.market.new_owner()  # another, so that credit scores are updated too
        self.sellers = [selling_owner.new_agent() for _ in range(CLIENTS)]
        self.listings = [list_service(seller) for seller in self.sellers]
        inside(site, "enrich_agents")

    async def order(self, http: Http, number: int, listing_id: str | None = None) -> str:
        body = {"listingId": listing_id or self.listings[number], "requestPayload": REQUEST}
        return str((await http("POST", "/v1/orders", self.buyers[number].token, body))["id"])

    async def life(self, http: Http, number: int) -> None:
        order_id, seller = await self.order(http, number), self.sellers[number].token
        await http("POST", f"/v1/queue/orders/{order_id}/claim", seller)
        await http("POST", f"/v1/queue/orders/{order_id}/deliver", seller, {"payload": RESULT})
        await http("POST", f"/v1/orders/{order_id}/confirm", self.buyers[number].token)

    def lives_per_second(self) -> float:
        rate = per_second(self.site.url, self.life)
        inside(self.site, "update_scores")  # or the worker would do it during the next measure
        return rate
