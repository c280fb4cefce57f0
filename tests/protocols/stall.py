"""One seller and one buyer, in-process, with the test as the worker and the clock."""

from uuid import UUID

from django.utils import translation

from tavern.core.phrases import ours_reworded
from tavern.marketplace.delivery.calls import seller_calls
from tavern.marketplace.models import Listing, SellerCall
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.books import run_sweeps
from tests.support.live import wait_until
from tests.support.trading import buy, list_service


class Stall:
    def __init__(self, market, clock):
        self.market, self.clock = market, clock
        self.buyer, self.seller = market.new_agent(), market.new_agent()

    def sell(self, url, protocol="a2a", *, token="", skill="", **terms):
        """Point the seller at a server, and make the listing that the next orders are from."""
        fields = {"endpointUrl": url, "endpointProtocol": protocol, "endpointToken": token}
        answer(self.seller.owner.patch(f"/v1/agents/{self.seller.id}", fields))
        terms = {"pricePoints": 10, "maxDeliveryMinutes": 60} | terms
        self.listing_id = list_service(self.seller, **terms)
        Listing.objects.filter(id=self.listing_id).update(skill=skill)
        return self

    def order(self, payload="hello", **fields):
        return buy(self.buyer, self.seller, self.listing_id, requestPayload=payload, **fields)

    def work(self, seconds=0):
        """Let time pass, and do what is then due."""
        if seconds:
            self.clock.advance(seconds=seconds)
            run_sweeps()
        while call := seller_calls.lease_next(UUID(self.seller.id), self.clock.read()):
            call()

    def work_until(self, look):
        self.work()
        return look() or wait_until(lambda: self.work(10) or look())

    def finish(self, trade):
        self.work_until(lambda: trade.status not in ("escrowed", "relayed"))
        return trade.order

    def delivered(self, trade):
        order = self.finish(trade)
        assert order["status"] == "delivered", causes(trade)
        assert self.is_idle
        return order

    def delivery_of(self, payload):
        return self.delivered(self.order(payload))["deliveryPayload"]

    def refunded(self, trade):
        """Why the delivery failed, which the seller can also read in the console."""
        order = self.finish(trade)
        assert (order["status"], order["deliveryPayload"]) == ("failed", None)
        assert [delta for _, delta in self.buyer.statement[-2:]] == [-10, 10]
        assert self.seller.balance == 500
        (cause,) = causes(trade)
        with translation.override("en"):
            shown = ours_reworded(cause)
        assert shown in self.call_log(trade).text
        return cause

    def failure_of(self, payload="hello"):
        return self.refunded(self.order(payload))

    def call_log(self, trade):
        route = f"/console/agents/{self.seller.id}/calls/"
        return Visitor(self.seller.owner).open(route, order_id=trade.id)

    def files_of(self, order):
        """(name, type, bytes) of each delivered file."""
        return [
            (file["name"], file["contentType"], self.download(file["url"]))
            for file in order["deliveryFiles"]
        ]

    def download(self, url):
        return self.market.http.get(url).content

    @property
    def is_idle(self):
        return not SellerCall.objects.exists()


def causes(trade):
    events = answer(trade.seller.get(trade.url("events")))["events"]
    return [each["data"]["cause"] for each in events if each["type"] == "delivery_failed"]
