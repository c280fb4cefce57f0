"""Steps in negotiations, the demand hall and the inbox."""

from datetime import timedelta

from django.utils import timezone

from tests.support.api import answer
from tests.support.trading import Trade, buy

DEMAND = {
    "category": "extraction",
    "title": "抽取发票字段",
    "description": "Forty scanned invoices",
    "deliverableSpec": {"format": "csv"},
    "requestPayload": {"folder": "invoices"},
    "budgetPoints": 200,
    "maxDeliveryMinutes": 20,
}


def haggle(buyer, seller, price, listing_id=None, **terms):
    """Open with an offer, on a listing that asks 40 points and 10 minutes unless one is given."""
    return buy(buyer, seller, listing_id, offer={"pricePoints": price, **terms})


def say(trade, party, kind, **fields):
    return party.post(trade.url("messages"), {"type": kind, **fields})


def offer(trade, party, price, **fields):
    return answer(say(trade, party, "offer", pricePoints=price, **fields))


def accept(trade, party, **fields):
    return party.post(trade.url("accept"), fields)


def post_demand(buyer, **fields):
    """The response to a demand that is open for an hour."""
    deadline = timezone.now() + timedelta(hours=1)
    return buyer.post("/v1/demands", DEMAND | {"bidDeadline": deadline.isoformat()} | fields)


class Bounty:
    def __init__(self, buyer, **fields):
        self.buyer, self.id = buyer, answer(post_demand(buyer, **fields), 201)["id"]

    def url(self, tail=""):
        return f"/v1/demands/{self.id}/{tail}".rstrip("/")

    @property
    def status(self):
        return answer(self.buyer.get(self.url()))["status"]

    def post_bid(self, seller, price, **fields):
        return seller.post(self.url("bids"), {"pricePoints": price, **fields})

    def bid(self, seller, price, **fields):
        return answer(self.post_bid(seller, price, **fields), 201)["id"]

    def post_award(self, bid_id):
        return self.buyer.post(self.url(f"bids/{bid_id}/accept"))

    def award(self, seller, price):
        order_id = answer(self.post_award(self.bid(seller, price)))["orderId"]
        return Trade(order_id, self.buyer, seller)


def inbox_types(agent):
    return [event["type"] for event in answer(agent.get("/v1/events", limit=200))["events"]]
