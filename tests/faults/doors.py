"""Stories of points orders that go by MCP, carry files or become A2A tasks."""

import asyncio
import time
from collections import defaultdict
from uuid import uuid4

from tests.faults.points import PRICES, SHORT, TOO_LATE
from tests.support.sellers import script


class Doors:
    def __init__(self, points, a2a_agent, a2a_owner):
        self.points, self.client, self.a2a_agent = points, points.client, a2a_agent
        self.a2a_seller = points.new_seller(
            a2a_owner, endpointUrl=a2a_agent.url, endpointProtocol="a2a"
        )
        self.uploads = defaultdict(dict)  # for each agent, the bytes under each id
        self.tasks = {}  # for each gate, its deal and how long that waited

    async def trade_by_mcp(self, dice):
        (buyer, seller), price = self.points.pair(dice, by_queue=True), dice.choice(PRICES)
        call, unclaimed = self.client.call_tool, ["ORDER_NOT_CLAIMED"]
        terms = {"listingId": self.points.listings[seller, price], "requestPayload": {}}
        if not (order := await call(buyer, "create_order", **terms, unless=[SHORT])):
            return None
        deal, about = (
            self.points.record(order["id"], buyer, seller, price),
            {"order_id": order["id"]},
        )
        work = {"done": deal.id}
        if not (
            await call(seller, "manage_own", operation="claim_order", **about, unless=unclaimed)
            and await call(seller, "deliver_order", **about, payload=work, unless=unclaimed)
        ):
            return None
        self.points.note_delivery(deal, work)
        return await call(buyer, "confirm_order", **about, unless=TOO_LATE)

    async def trade_files(self, dice):
        buyer, seller = self.points.pair(dice, by_queue=True)
        sent, made = await self._upload(buyer, dice), await self._upload(seller, dice)
        deal = await self.points.place(buyer, seller, dice.choice(PRICES), requestFiles=[sent])
        if not deal:
            return None
        deal.files["requestFiles"] = [sent]
        if not await self.points.serve(deal, {"done": deal.id}, files=[made]):
            return None
        deal.files["deliveryFiles"] = [made]
        return await self.points.confirm(deal)

    async def _upload(self, agent, dice):
        content = dice.randbytes(dice.randint(1, 100_000))
        file = await self.client.post(agent, "/v1/files?name=work.bin", content)
        self.uploads[agent][file["id"]] = content
        return file["id"]

    async def buy_from_an_a2a_agent(self, dice):
        """Its task is at work for a moment, and so is polled."""
        gate, buyer, started = uuid4().hex, self.points.pair(dice)[0], time.monotonic()
        payload = script({"gate": gate, "artifacts": [[{"text": gate}]]})
        deal = await self.points.place(buyer, self.a2a_seller, PRICES[0], requestPayload=payload)
        if not deal:
            return None
        await asyncio.sleep(0.4)
        self.a2a_agent.open(gate)
        is_delivered = await self.points.await_relay(deal)
        self.tasks[gate] = deal, time.monotonic() - started
        if is_delivered:
            self.points.note_delivery(deal, gate)
            await self.points.confirm(deal)
        return is_delivered
