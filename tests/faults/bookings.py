"""Stories on the supplier market. Each leaves a record of how it may end."""

import time
from dataclasses import dataclass, field

from tests.faults.client import PATIENCE_SECONDS, Stuck, twice
from tests.faults.endpoints import BAD_MANNERS, proposal_cents
from tests.faults.rig import WINDOW_SECONDS
from tests.support.api import answer
from tests.support.booking import COMPLETED, ROOT, Relay, action, failed, flat_fee
from tests.support.desk import DeskRelay
from tests.support.live import wait_until

SHOPS = 3
TICKET_FEE_CENTS = 200
FIRST_TOPUP_CENTS = 10_000_000
FINAL = {"completed", "failed", "cancelled", "expired", "not_sent"}
_LIFE = {"expires_in_seconds": WINDOW_SECONDS}
ROOM = action("room", mode="async", changeable=True, expires_in_seconds=3600)
ACTIONS = (
    ROOM,
    action("table"),
    action("parcel", mode="async", **_LIFE),
    flat_fee(TICKET_FEE_CENTS, "ticket", mode="async", billing="on_accept", **_LIFE),
    action("banquet", mode="proposals", **_LIFE),
)


@dataclass
class Booking:
    """An order as its buyer and its supplier know it."""

    id: str
    buyer: object
    shop: object
    action: str
    deal_cents: int
    endings: set = field(default_factory=lambda: {*FINAL, "unknown"})
    accepted: bool = False
    refunded_by_ruling: bool = False
    change_id: str | None = None
    changed_to: dict | None = None
    notices: list = field(default_factory=list)  # (owner, kind, the id in its link)

    def url(self, step=""):
        return f"{ROOT}/orders/{self.id}/{step}".rstrip("/")


class SupplierMarket:
    def __init__(self, market, staff, endpoints, client):
        self.staff, self.endpoints, self.client = staff, endpoints, client
        self.bookings, self.mail_owed = [], set()
        relay = self._relay = Relay(market, staff)
        self.buyers = [relay.new_buyer(confirm_each=number == 0) for number in range(4)]
        self.shops = []
        self.with_servers = [self._open_shop(str(number)) for number in range(SHOPS)]

    def _open_shop(self, name):
        shop = self._relay.new_supplier(*ACTIONS, endpoint_url=f"{self.endpoints.url}/shop/{name}")
        self.endpoints.signing_secrets[name] = shop.signing_secret
        answer(shop.post("acceptance"), 202)
        wait_until(lambda: shop.read("acceptance")["status"] != "running", "the acceptance check")
        return self._go_live(shop)

    def open_desk(self):
        return self._go_live(DeskRelay(self._relay.market, self.staff).new_supplier(ROOM))

    def _go_live(self, shop):
        answer(shop.post("submit"))
        shop.top_up(FIRST_TOPUP_CENTS)
        answer(shop.staff_post("approve"))
        self.shops.append(shop)
        return shop

    async def place(self, buyer, shop, name, manner, dice):
        """The booking, and its order once that is answered."""
        cents = dice.randint(50, 9999)
        body = {"supplier_id": shop.id, "action": name}
        body["input"] = {"price_cents": cents, "manner": manner}
        order = await self.client.post(buyer, f"{ROOT}/orders", body)
        booking = Booking(order["id"], buyer, shop, name, cents)
        self.bookings.append(booking)
        if order["status"] == "awaiting_confirmation":
            self.mail_owed.add(booking.id)
            done = ["ORDER_NOT_AWAITING_CONFIRMATION"]
            await self.client.post(buyer.owner, booking.url("confirm"), unless=done)
        return booking, await self.follow(booking, order, _is_answered)

    async def book(self, dice, manner=None):
        buyer = dice.choices(self.buyers, [1, 3, 3, 3])[0]
        name = dice.choices(["table", "parcel", "ticket", "banquet"], [5, 2, 2, 1])[0]
        manners = ["good", "poll", "refuse", dice.choice(BAD_MANNERS)]
        manner = manner or dice.choices(manners, [82, 6, 6, 6])[0]
        booking, order = await self.place(buyer, dice.choice(self.with_servers), name, manner, dice)
        if order["status"] == "awaiting_selection":
            await self._select(booking)
        elif order["status"] == "accepted" and manner == "poll":
            await self.follow(booking, order, lambda order: order["status"] in FINAL)
        elif order["status"] == "accepted":
            await self._finish(booking, dice)
        elif order["status"] == "unknown" and name != "banquet" and dice.random() < 0.5:
            await self._settle_unknown(booking, dice)
        if booking.endings == {"completed"} and dice.random() < 0.05:
            await self._dispute(booking)
        return booking

    async def follow(self, booking, order, is_there):
        """Long-poll until the order is there, and note what that rules out."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_there(order):
            if time.monotonic() > deadline:
                raise Stuck(f"booking {booking.id} stays {order['status']}")
            url = f"{booking.url()}?after={order['version']}&wait=5"
            order = await self.client.get(booking.buyer, url)
        if order["status"] in FINAL:
            booking.endings = {order["status"]}
        elif order["status"] != "unknown":
            booking.accepted, booking.endings = True, {"completed", "expired"}
        return order

    async def _select(self, booking):
        may_go_over_budget = booking.id not in self.mail_owed
        if may_go_over_budget:
            booking.deal_cents = proposal_cents(booking.deal_cents)
        choice = {"proposal_id": "grand" if may_go_over_budget else "plain"}
        url, late = booking.url("select"), ["ORDER_NOT_SELECTABLE"]
        if order := await self.client.post(booking.buyer, url, choice, unless=late):
            await self.follow(booking, order, lambda order: not order["pending_proposal_id"])

    async def _finish(self, booking, dice):
        plan = dice.choices(["complete", "fail", "cancel", "forget"], [7, 1, 1, 1])[0]
        booking.endings = {"expired"}
        if plan == "cancel":
            url, late = booking.url("cancel"), ["ORDER_NOT_CANCELLABLE"]
            if await self.client.post(booking.buyer, url, unless=late):
                booking.endings = {"cancelled"}
        elif plan != "forget":
            await self.call_back(
                booking, COMPLETED if plan == "complete" else failed("not_available")
            )

    async def _settle_unknown(self, booking, dice):
        """A supplier can only speak of an order that reached it. Staff settle any."""
        if self.endpoints.received["action.invoke", booking.id] and dice.random() < 0.5:
            await self.call_back(booking, COMPLETED)
            return
        url, found = f"{ROOT}/admin/orders/{booking.id}/reconcile", {"outcome": "failed"}
        body, done = found | {"note": "电话核实"}, ["ORDER_NOT_UNKNOWN"]
        await twice(lambda: self.client.post(self.staff, url, body, unless=done))
        booking.endings = {"failed"}

    async def call_back(self, booking, result):
        """Every callback is sent twice at once."""
        body = {"type": "order.update", "order_id": booking.id} | result
        if result == COMPLETED:
            self.endpoints.completed.add(booking.id)
        key, url = booking.shop.key, f"{ROOT}/callbacks"
        answers = await twice(lambda: self.client.post(key, url, body, unless=["ORDER_CLOSED"]))
        applied = [each for each in answers if each and each["applied"]]
        self.client.expect(len(applied) < 2, "a repeated callback applies once", booking.id)
        if any(answers):
            booking.endings = {result["status"]}

    async def _dispute(self, booking):
        body = {"type": "order.dispute", "order_id": booking.id, "reason": "用户没到店"}
        dispute = await self.client.post(booking.shop.key, f"{ROOT}/callbacks", body)
        url = f"{ROOT}/admin/disputes/{dispute['dispute_id']}/rule"
        ruling, done = {"outcome": "refund", "reason": "已核实"}, ["DISPUTE_ALREADY_RESOLVED"]
        await twice(lambda: self.client.post(self.staff, url, ruling, unless=done))
        booking.refunded_by_ruling = True


def _is_answered(order):
    return order["status"] not in ("awaiting_confirmation", "sent")
