"""What notices and the call log add to a supplier order."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from standardwebhooks import Webhook, WebhookVerificationError

from benchmarks.measuring import CLIENTS, Http, Row, interleaved, per_second
from benchmarks.sites import serving_site
from tests.support.api import answer
from tests.support.booking import ACCEPTED, COMPLETED, ROOT, Relay, action
from tests.support.live import Site, wait_until
from tests.support.live_endpoint import Call, Endpoint, reply
from tests.support.live_restaurant import new_staff

MEASURES = {
    "at_once": "ms for a supplier order that completes at once, beside no notices or call log",
    "booked": "the same, for one that is confirmed and then completed",
}


def order_overheads() -> Iterator[Row]:
    with (
        serving_site() as site,
        serving_site(DJANGO_SETTINGS_MODULE="benchmarks.untold") as untold,
        Endpoint() as endpoint,
        Endpoint() as other_endpoint,
    ):
        ours, beside = Bookers(site, endpoint), Bookers(untold, other_endpoint)
        for key, measure in MEASURES.items():
            ms = interleaved(ours=partial(ours.ms, key), beside=partial(beside.ms, key))
            yield Row(measure, ms["ours"], ms["beside"], ("<=", 1.2))
        assert (ours.has_logged(), beside.has_logged()) == (True, False)


class Bookers:
    """A live supplier, and a buyer for each client."""

    def __init__(self, site: Site, endpoint: Endpoint) -> None:
        relay, self.site = Relay(site.market, new_staff(site)), site
        actions = action("at_once"), action("booked", mode="async")
        self.shop = shop = relay.new_supplier(*actions, endpoint_url=endpoint.url)
        endpoint.script = [self._answer]
        answer(shop.post("acceptance"), 202)
        wait_until(lambda: shop.read("acceptance")["status"] == "passed", "the check")
        answer(shop.post("submit"))
        shop.top_up(10**9)
        answer(shop.staff_post("approve"))
        self.keys = [relay.new_buyer().token for _ in range(CLIENTS)]

    def ms(self, action_id: str) -> float:
        return 1000 / per_second(self.site.url, partial(self.book, action_id))

    def has_logged(self) -> bool:
        return bool(self.shop.read("calls", limit=1)["calls"])

    async def book(self, action_id: str, http: Http, number: int) -> None:
        wanted = {"supplier_id": self.shop.id, "action": action_id, "input": {"price_cents": 100}}
        order = await http("POST", f"{ROOT}/orders", self.keys[number], wanted)
        while order["status"] == "sent":
            path = f"{ROOT}/orders/{order['id']}?after={order['version']}"
            order = await http("GET", path, self.keys[number])
        if order["status"] == "accepted":
            assert order["starts_at"], order
            arrival = {"type": "order.update", "order_id": order["id"], **COMPLETED}
            order = await http("POST", f"{ROOT}/callbacks", self.shop.key.token, arrival)
        assert order["status"] == "completed", order

    def _answer(self, call: Call) -> None:
        try:
            request = Webhook(self.shop.signing_secret).verify(call.body, dict(call.headers))
        except WebhookVerificationError:
            reply(status=401)(call)
            return
        confirmed = ACCEPTED | {"starts_at": (datetime.now(UTC) + timedelta(days=1)).isoformat()}
        reply(confirmed if request.get("action") == "booked" else COMPLETED)(call)
