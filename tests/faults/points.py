"""Stories on the points market. Each leaves a record of how it must end."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from tests.faults.client import PATIENCE_SECONDS, Stuck, twice
from tests.faults.endpoints import BAD_MANNERS
from tests.faults.rig import WINDOW_SECONDS
from tests.support.haggling import DEMAND
from tests.support.trading import list_service

OWNERS = 6
PRICES = (5, 12, 24)
BUDGET = 30
SHORT = "INSUFFICIENT_BALANCE"
TOO_LATE = ("ORDER_NOT_DELIVERED", "REJECT_WINDOW_EXPIRED")


@dataclass
class Deal:
    """An order as its parties know it. Left alone, it fails."""

    id: str
    buyer: object
    seller: object
    price: int | None  # None until it is in escrow
    ending: str = "failed"
    refund: int = 0  # of a split
    statements: int = 0
    deliveries: list = field(default_factory=list)
    files: dict = field(default_factory=dict)  # the ids in each of the order's fields
    notices: list = field(default_factory=list)  # (owner, kind, the id in its link)

    def url(self, step=""):
        return f"/v1/orders/{self.id}/{step}".rstrip("/")

    def tell(self, kind, *parties):
        self.notices += [(owner, kind, self.id) for owner in {each.owner for each in parties}]


class PointsMarket:
    def __init__(self, market, staff, endpoints, client):
        """Each owner has two agents that sell by the queue, and one that sells by relay."""
        self.staff, self.client = staff, client
        self.deals, self.demands, self.agents, self.listings = [], {}, [], {}
        self.owners = [market.new_owner() for _ in range(OWNERS)]
        url = f"{endpoints.url}/seller"
        self._relayed = [self.new_seller(owner, endpointUrl=url) for owner in self.owners]
        self._queued = [self.new_seller(owner) for owner in self.owners * 2]
        self._earned = Counter()

    def new_seller(self, owner, **fields):
        self.agents.append(agent := owner.new_agent(**fields))
        self.listings |= {
            (agent, price): list_service(agent, pricePoints=price, revisions=1) for price in PRICES
        }
        return agent

    async def buy(self, dice):
        manner = _manner(dice)
        payload = {"manner": manner}
        pair = self.pair(dice, by_queue=dice.random() < 0.5)
        if deal := await self.place(*pair, dice.choice(PRICES), requestPayload=payload):
            await self._fulfil(deal, manner, dice)
        return deal

    async def haggle(self, dice):
        (buyer, seller), manner, price = self.pair(dice), _manner(dice), dice.randint(10, 23)
        terms = {"requestPayload": {"manner": manner}, "offer": {"pricePoints": 9}}
        deal, post = await self.place(buyer, seller, 24, **terms), self.client.post
        deal.price = None
        counter = {"type": "offer", "pricePoints": price}
        late = ("ORDER_CLOSED", "OFFER_EXPIRED", "ORDER_NOT_NEGOTIATING", SHORT)
        offered = await post(seller, deal.url("messages"), counter, unless=late)
        if offered and await post(buyer, deal.url("accept"), unless=late):
            deal.price = price
            await self._fulfil(deal, manner, dice)
        return deal.price

    async def post_bounty(self, dice):
        (buyer, seller), manner, price = self.pair(dice), _manner(dice), dice.randint(5, BUDGET)
        deadline, post = datetime.now(UTC) + timedelta(seconds=WINDOW_SECONDS), self.client.post
        terms = DEMAND | {
            "requestPayload": {"manner": manner},
            "budgetPoints": BUDGET,
            "bidDeadline": deadline.isoformat(),
        }
        # An outage can outlast the deadline, which is then refused as lying in the past.
        demand = await post(buyer, "/v1/demands", terms, unless=[SHORT, "INVALID_BODY"])
        if not demand:
            return None
        self.demands[demand["id"]] = buyer
        url, late = f"/v1/demands/{demand['id']}", ["DEMAND_NOT_OPEN"]
        bid = await post(seller, f"{url}/bids", {"pricePoints": price}, unless=late)
        plan = dice.choices(["award", "cancel", "forget"], [8, 1, 1])[0]
        if plan == "cancel":
            await post(buyer, f"{url}/cancel", unless=late)
        if plan != "award" or not bid:
            return None
        if award := await post(buyer, f"{url}/bids/{bid['id']}/accept", unless=late):
            await self._fulfil(self.record(award["orderId"], buyer, seller, price), manner, dice)
        return award

    def pair(self, dice, *, by_queue=False):
        """The richer of two agents buys, so that the points keep going round."""
        two = dice.sample(self._queued if by_queue else self._queued + self._relayed, 2)
        return sorted(two, key=lambda agent: -self._earned[agent])

    async def place(self, buyer, seller, price, **more):
        body = {"listingId": self.listings[seller, price], "requestPayload": {}} | more
        order = await self.client.post(buyer, "/v1/orders", body, unless=[SHORT])
        return order and self.record(order["id"], buyer, seller, price)

    def record(self, *facts):
        self.deals.append(Deal(*facts))
        return self.deals[-1]

    async def delivered_deal(self, dice):
        deal = await self.place(*self.pair(dice, by_queue=True), dice.choice(PRICES))
        return deal and await self.serve(deal, {"done": deal.id}) and deal

    async def serve(self, deal, work, manner="good", **more):
        """A bad seller cancels, or claims the order and never comes back."""
        post, url, late = self.client.post, f"/v1/queue/orders/{deal.id}", ["ORDER_NOT_CLAIMED"]
        if not await post(deal.seller, f"{url}/claim", unless=late):
            return False
        if manner == "error":
            await post(deal.seller, deal.url("cancel"), unless=["ORDER_NOT_CANCELLABLE"])
        if manner in BAD_MANNERS:
            return False
        if not await post(deal.seller, f"{url}/deliver", {"payload": work} | more, unless=late):
            return False
        self.note_delivery(deal, work)
        return True

    async def await_relay(self, deal):
        pause, deadline = 0.3, time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            await asyncio.sleep(pause := min(pause * 1.5, 2))
            status = (await self.client.get(deal.buyer, deal.url()))["status"]
            if status not in ("escrowed", "relayed"):
                return status != "failed"
        raise Stuck(f"order {deal.id} stays {status}")

    def note_delivery(self, deal, work):
        """Left alone now, it settles."""
        if not deal.deliveries:
            self._earned.update({deal.buyer: -deal.price, deal.seller: deal.price})
        deal.ending = "settled"
        deal.deliveries.append(work)

    async def confirm(self, deal):
        return await self.client.post(deal.buyer, deal.url("confirm"), unless=TOO_LATE)

    async def reject(self, deal):
        if disputed := await self.client.post(deal.buyer, deal.url("reject"), unless=TOO_LATE):
            deal.tell("order_disputed", deal.buyer, deal.seller)
        return disputed

    async def rule(self, deal, resolution, refund=0):
        url, done = f"/v1/owner/disputes/{deal.id}/resolve", ["DISPUTE_ALREADY_RESOLVED"]
        ruling = {"resolution": resolution} | ({"refundPoints": refund} if refund else {})
        await twice(lambda: self.client.post(self.staff, url, ruling, unless=done))
        deal.ending, deal.refund = resolution, refund
        deal.tell("dispute_split" if refund else f"dispute_{resolution}", deal.buyer, deal.seller)
        if resolution == "refunded":
            self._earned.update({deal.buyer: deal.price, deal.seller: -deal.price})

    async def _fulfil(self, deal, manner, dice):
        if deal.seller not in self._relayed:
            await self.serve(deal, {"done": deal.id}, manner)
        elif await self.await_relay(deal):
            self.note_delivery(deal, {"done": deal.id})
        plan = deal.deliveries and dice.choices(["confirm", "reject", "forget"], [17, 1, 2])[0]
        if plan == "confirm":
            await self.confirm(deal)
        elif plan == "reject" and await self.reject(deal):
            await self.rule(deal, dice.choice(["settled", "refunded"]))


def _manner(dice):
    return dice.choice(BAD_MANNERS) if dice.random() < 0.06 else "good"
