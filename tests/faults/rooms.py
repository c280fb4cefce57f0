"""Stories of bookings that outlive any outage, so that each step must take effect."""

from datetime import UTC, datetime, timedelta

from tests.faults.bookings import ROOM
from tests.faults.browser import Browser
from tests.support.booking import COMPLETED


class Rooms:
    def __init__(self, suppliers):
        self.suppliers, self.client = suppliers, suppliers.client
        self.desk = suppliers.open_desk()
        self._shopkeeper = Browser(self.client, self.desk.owner)

    async def change_a_booking(self, dice):
        booking, order = await self._book(dice.choice(self.suppliers.with_servers), dice)
        if not order:
            return None
        wanted = order["input"] | {"guests": dice.randint(2, 12)}
        order = await self.client.post(booking.buyer, booking.url("change"), {"input": wanted})
        booking.change_id, booking.changed_to = order["change"]["id"], wanted
        await self.suppliers.follow(booking, order, lambda now: now["change"]["status"] != "sent")
        booking.notices.append((booking.buyer.owner, "booking_changed", booking.id))
        await self.suppliers.call_back(booking, COMPLETED)
        return True

    async def book_at_the_desk(self, dice):
        booking, order = await self._book(self.desk, dice)
        if not order:
            return None
        booking.notices.append((self.desk.owner, "desk_order", self.desk.id))
        press, page = self._shopkeeper.submit, self.desk.page
        time = f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%d}T19:00"
        await press(page, booking.id, 'value="confirm"', starts_at=time)
        booking.notices.append((booking.buyer.owner, "booking_confirmed", booking.id))
        self.suppliers.endpoints.completed.add(booking.id)
        await press(page, booking.id, 'value="arrived"')
        booking.endings = {"completed"}
        return True

    async def _book(self, shop, dice):
        """The booking, and its order if that was accepted."""
        buyer = dice.choice(self.suppliers.buyers[1:])  # the first one's owner confirms each step
        booking, order = await self.suppliers.place(buyer, shop, ROOM["id"], "good", dice)
        return booking, order["status"] == "accepted" and order
