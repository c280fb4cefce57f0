"""Stories of what follows a delivery on the points market: rework, splits and disputes."""

from tests.faults.browser import Browser
from tests.faults.points import TOO_LATE


class Aftersale:
    def __init__(self, points):
        self.points, self.client = points, points.client
        self._consoles = {owner: Browser(self.client, owner) for owner in points.owners}

    async def rework(self, dice):
        deal = await self.points.delivered_deal(dice)
        ask = {"note": "再短一点"}
        if deal and await self.client.post(deal.buyer, deal.url("revise"), ask, unless=TOO_LATE):
            deal.tell("rework_asked", deal.seller)
            if await self.points.serve(deal, {"again": deal.id}, revision=1):
                return await self.points.confirm(deal)
        return None

    async def agree_on_a_split(self, dice):
        if not (deal := await self.points.delivered_deal(dice)):
            return None
        figure, url = {"refundPoints": dice.randint(1, deal.price - 1)}, deal.url("settlement")
        if not await self.client.post(deal.buyer, url, figure, unless=TOO_LATE):
            return None
        deal.tell("refund_proposed", deal.seller)
        if agreed := await self.client.post(deal.seller, url, figure, unless=TOO_LATE):
            deal.refund = figure["refundPoints"]
            deal.tell("refund_agreed", deal.buyer, deal.seller)
        return agreed

    async def rule_a_split(self, dice):
        deal = await self.points.delivered_deal(dice)
        if is_disputed := deal and await self.points.reject(deal):
            await self.points.rule(deal, "settled", refund=dice.randint(1, deal.price - 1))
        return is_disputed

    async def plead_in_the_console(self, dice):
        deal = await self.points.delivered_deal(dice)
        if not deal or deal.buyer.owner is deal.seller.owner:  # whose form asks for a side
            return None
        if is_disputed := await self.points.reject(deal):
            console, path = self._consoles[deal.seller.owner], f"/console/orders/{deal.id}/"
            await console.submit(path, 'value="statement"', body="已按要求交付")
            deal.statements += 1
            await self.points.rule(deal, "refunded")
        return is_disputed
