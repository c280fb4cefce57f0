"""Stories of money that comes to a supplier's balance, or leaves it, with no order."""

from collections import defaultdict
from urllib.parse import urlsplit
from uuid import uuid4

from tests.faults.browser import Browser
from tests.faults.client import twice
from tests.support.api import answer
from tests.support.booking import ROOT


class Funds:
    def __init__(self, suppliers, providers):
        self.client, self.staff, self.shops = suppliers.client, suppliers.staff, suppliers.shops
        self.providers, self._admin = providers, Browser(self.client, self.staff)
        self.rows = defaultdict(list)  # for each shop, (kind, cents)
        self.unnotified = []  # the shop and address of each payment that a query must find
        answer(self.staff.patch(f"{ROOT}/admin/pricing", {"online_topup": True}))

    async def top_up_by_voucher(self, dice):
        """`VOUCHER_USED` says that it was credited."""
        shop, cents = dice.choice(self.shops), dice.randint(100, 50_000)
        url, body = f"{shop.staff_path}/topups", {"amount_cents": cents, "voucher": uuid4().hex}
        await twice(lambda: self.client.post(self.staff, url, body, unless=["VOUCHER_USED"]))
        self.rows[shop].append(("topup", cents))
        return True

    async def claw_back_in_the_admin(self, dice):
        shop, yuan = dice.choice(self.shops), dice.randint(1, 20)
        path = f"/admin/relay_billing/supplier/{shop.id}/claw-back/"
        await self._admin.submit(path, "request_id", amount_cents=yuan, reason="多充了")
        self.rows[shop].append(("clawback", -100 * yuan))
        return True

    async def top_up_online(self, dice):
        """Its notification comes twice at once."""
        if paid := await self._pay(dice):
            news = paid[2]
            request = None, "POST", urlsplit(news.url).path, news.body, news.headers
            await twice(lambda: self.client.insist(*request))
        return paid

    async def top_up_with_no_notification(self, dice):
        if paid := await self._pay(dice):
            self.unnotified.append(paid[:2])
        return paid

    async def _pay(self, dice):
        """One code in ten is closed unpaid."""
        shop, cents = dice.choice(self.shops), dice.randint(100, 50_000)
        provider, url = dice.choice(self.providers), f"{shop.path}/topups"
        body, full = {"amount_cents": cents, "channel": provider.channel}, "TOO_MANY_PENDING_TOPUPS"
        topup = await self.client.post(shop.owner, url, body, unless=[full], keyed=True)
        if not topup:
            return None
        if dice.random() < 0.1:
            provider.order(topup["id"]).state = "closed"
            return None
        self.rows[shop].append(("topup", cents))
        return shop, f"{url}/{topup['id']}", provider.pay(topup["id"])
