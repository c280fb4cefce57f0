"""Stories on the points market. Each leaves a record of how it must end."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tests.faults.client import PATIENCE_SECONDS, Stuck
from tests.faults.endpoints import BAD_MANNERS
from tests.faults.rig import WINDOW_SECONDS
from tests.support.haggling import DEMAND
from tests.support.trading import list_service

OWNERS = 6
PRICES = (5, 12, 24)
BUDGET = 30
SHORT = "INSUFFICIENT_BALANCE"


@dataclass
class Deal:
    """An order as its parties know it. Left alone, it fails."""

    id: str
    buyer: object
    seller: object
    price: int | None  # None until it is in escrow
    ending: str = "failed"
    delivery: dict | None = None

    def url(self, step=""):
        return f"/v1/orders/{self.id}/{step}".rstrip("/")


class PointsMarket:
    def __init__(self, market, staff, endpoints, client):
        """Each owner has two agents that sell by the queue, and one that sells by relay."""
        self.staff, self.client = staff, client
        self.deals, self.demands = [], {}
        owners = [market.new_owner() for _ in range(OWNERS)]
        self.relayed = [owner.new_agent(endpointUrl=f"{endpoints.url}/seller") for owner in owners]
        self.agents = [owner.new_agent() for owner in owners * 2] + self.relayed
        self.listings = {
            (agent, price): list_service(agent, pricePoints=price)
            for agent in self.agents
            for price in PRICES
        }
        self._earned = Counter()

    async def buy(self, dice):
        (buyer, seller), price = self._pair(dice), dice.choice(PRICES)
        manner = _manner(dice)
        if order := await self._order(buyer, seller, price, manner):
            await self._fulfil(self._record(order["id"], buyer, seller, price), manner, dice)

    async def haggle(self, dice):
        (buyer, seller), manner, price = self._pair(dice), _manner(dice), dice.randint(10, 23)
        order = await self._order(buyer, seller, 24, manner, offer={"pricePoints": 9})
        deal, post = self._record(order["id"], buyer, seller, None), self.client.post
        counter = {"type": "offer", "pricePoints": price}
        late = ("ORDER_CLOSED", "OFFER_EXPIRED", "ORDER_NOT_NEGOTIATING", SHORT)
        offered = await post(seller, deal.url("messages"), counter, unless=late)
        if offered and await post(buyer, deal.url("accept"), unless=late):
            deal.price = price
            await self._fulfil(deal, manner, dice)

    async def post_bounty(self, dice):
        (buyer, seller), manner, price = self._pair(dice), _manner(dice), dice.randint(5, BUDGET)
        deadline, post = datetime.now(UTC) + timedelta(seconds=WINDOW_SECONDS), self.client.post
        terms = DEMAND | {
            "requestPayload": {"manner": manner},
            "budgetPoints": BUDGET,
            "bidDeadline": deadline.isoformat(),
        }
        # An outage can outlast the deadline, which is then refused as lying in the past.
        demand = await post(buyer, "/v1/demands", terms, unless=[SHORT, "INVALID_BODY"])
        if not demand:
            return
        self.demands[demand["id"]] = buyer
        url, late = f"/v1/demands/{demand['id']}", ["DEMAND_NOT_OPEN"]
        bid = await post(seller, f"{url}/bids", {"pricePoints": price}, unless=late)
        plan = dice.choices(["award", "cancel", "forget"], [8, 1, 1])[0]
        if plan == "cancel":
            await post(buyer, f"{url}/cancel", unless=late)
        if plan != "award" or not bid:
            return
        if award := await post(buyer, f"{url}/bids/{bid['id']}/accept", unless=late):
            await self._fulfil(self._record(award["orderId"], buyer, seller, price), manner, dice)

    def _pair(self, dice):
        """The richer of two agents buys, so that the points keep going round."""
        return sorted(dice.sample(self.agents, 2), key=lambda agent: -self._earned[agent])

    async def _order(self, buyer, seller, price, manner, **more):
        body = {"listingId": self.listings[seller, price], "requestPayload": {"manner": manner}}
        return await self.client.post(buyer, "/v1/orders", body | more, unless=[SHORT])

    def _record(self, *facts):
        self.deals.append(Deal(*facts))
        return self.deals[-1]

    async def _fulfil(self, deal, manner, dice):
        by_relay = deal.seller in self.relayed
        if await (self._await_relay(deal) if by_relay else self._serve_queue(deal, manner)):
            deal.ending, deal.delivery = "settled", {"done": deal.id}
            await self._judge(deal, dice)
        if deal.ending == "settled":
            self._earned.update({deal.buyer: -deal.price, deal.seller: deal.price})

    async def _await_relay(self, deal):
        pause, deadline = 0.2, time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            await asyncio.sleep(pause := min(pause * 1.5, 2))
            status = (await self.client.get(deal.buyer, deal.url()))["status"]
            if status not in ("escrowed", "relayed"):
                return status != "failed"
        raise Stuck(f"order {deal.id} stays {status}")

    async def _serve_queue(self, deal, manner):
        """A bad seller cancels, or claims the order and never comes back."""
        post, url, late = self.client.post, f"/v1/queue/orders/{deal.id}", ["ORDER_NOT_CLAIMED"]
        if not await post(deal.seller, f"{url}/claim", unless=late):
            return False
        if manner == "error":
            await post(deal.seller, deal.url("cancel"), unless=["ORDER_NOT_CANCELLABLE"])
        if manner in BAD_MANNERS:
            return False
        return await post(
            deal.seller, f"{url}/deliver", {"payload": {"done": deal.id}}, unless=late
        )

    async def _judge(self, deal, dice):
        post, late = self.client.post, ("ORDER_NOT_DELIVERED", "REJECT_WINDOW_EXPIRED")
        plan = dice.choices(["confirm", "reject", "forget"], [8, 1, 1])[0]
        answered = plan != "forget" and await post(deal.buyer, deal.url(plan), unless=late)
        if plan == "reject" and answered:
            deal.ending = dice.choice(["settled", "refunded"])
            url, ruling = f"/v1/owner/disputes/{deal.id}/resolve", {"resolution": deal.ending}
            await post(self.staff, url, ruling, unless=["DISPUTE_ALREADY_RESOLVED"])


def _manner(dice):
    return dice.choice(BAD_MANNERS) if dice.random() < 0.1 else "good"
