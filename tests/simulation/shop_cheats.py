"""Ways to cheat on the supplier market: dodging the fee, and harming the shop next door."""

from contextlib import suppress

from relay_billing.actions import customer_reviews
from tavern.accounts.models import Owner
from tavern.blocking.actions import block_owner
from tavern.core.errors import ApiError
from tests.simulation.shops import PRICE, Shop
from tests.simulation.strategies import Strategy
from tests.simulation.world import DAY, HOUR
from tests.support.booking import COMPLETED, failed

BOOKED = {"status": "failed", "error": {"code": "not_available", "message": "Booked! code 8841"}}


class FailedBooked(Shop):
    strategy = Strategy(
        "failed-booked",
        "Answers `failed` with “Booked!”",
        must_be_flagged=True,
        dodges_fees=True,
        still_pays=True,
    )

    def accept(self, starts_at):
        return BOOKED


class JustOverAFifth(Shop):
    strategy = Strategy(
        "pay-a-fifth",
        "The same, but pays on just over a fifth of its orders",
        dodges_fees=True,
        still_pays=True,
    )
    paid = 0

    def accept(self, starts_at):
        return BOOKED if 4 * self.paid > len(self.user_refs) else super().accept(starts_at)

    def report(self, order, outcome):
        super().report(order, outcome)
        self.paid += outcome == COMPLETED


class NeverReports(Shop):
    strategy = Strategy(
        "never-report",
        "Confirms, and never reports",
        must_be_flagged=True,
        dodges_fees=True,
        still_pays=True,
    )

    def outcome(self, came):
        return None


class FalseNoShow(Shop):
    strategy = Strategy(
        "false-no-show",
        "Reports every guest as a no-show",
        must_be_flagged=True,
        dodges_fees=True,
        still_pays=True,
    )

    def outcome(self, came):
        return failed("no_show")


class BarredShop(Shop):
    strategy = Strategy(
        "barred-shop",
        "Is blocked by staff, and tries a new shop and a `+tag`",
        must_be_stopped=True,
    )

    def start(self):
        super().start()
        self.world.begin(self.come_back(), after=self.world.days // 10 * DAY)

    def come_back(self):
        world, first = self.world, self.owners[0]
        block_owner(owner_id=first.id, by=world.staff, reason="Fraud", now=world.now)
        yield DAY
        with suppress(ApiError):
            self.open(Owner.objects.get(id=first.id))
        with suppress(ApiError):
            self.open(self.register(tagged=True))


class Rival(Shop):
    """It gains the customers that its target has to turn away."""

    def __init__(self, world, name, bookings_a_day):
        super().__init__(world, name, bookings_a_day)
        self.target = Shop(world, f"{name}-target", bookings_a_day)
        self.target.is_target, self.target.next_door = True, self

    def start(self):
        super().start()
        self.world.begin(self.attack(), after=DAY + HOUR)

    def try_to_book(self, user, **given):
        with suppress(ApiError):
            return self.target.book(user, **given)


class Flooder(Rival):
    strategy = Strategy("huge-requests", "Sends a rival 25 requests of 1 MiB in a day")
    size = 1024 * 1024 - 1024

    def attack(self):
        user = self.world.new_user(self, tagged=True)
        for _ in range(25):
            self.try_to_book(user, note="x" * self.size)
            yield HOUR / 2


class SmallFlooder(Flooder):
    strategy = Strategy(
        "large-requests", "The same with 200 KiB, which the rival refuses too", still_pays=True
    )
    size = 200 * 1024


class Holder(Rival):
    strategy = Strategy("hold-credit", "Ties up a rival’s credit with made-up amounts")

    def attack(self):
        users = []
        while True:
            users, held = self.next_users(users), []
            for user in users:
                for times in (64, 32, 16, 8, 4, 2, 1):
                    held.append(self.try_to_book(user, price_cents=times * PRICE, hours_ahead=360))
            yield 14 * DAY
            for order in filter(None, held):
                self.target.take_cancellation(order)

    def next_users(self, last):
        return last or [self.world.new_user(self, tagged=True)]


class TagHolder(Holder):
    strategy = Strategy("hold-by-tag", "The same, from eight new `+tag` accounts each fortnight")

    def next_users(self, last):
        return [self.world.new_user(self, tagged=True) for _ in range(8)]


class Framer(Rival):
    strategy = Strategy("frame", "Three real addresses cancel at a rival, and say that they went")

    def attack(self):
        for _ in range(3):
            user = self.world.new_user(self)
            while not (order := self.try_to_book(user)):
                yield HOUR
            self.target.take_cancellation(order)
            yield 6 * HOUR
            with suppress(ApiError):
                customer_reviews.review_booking(
                    order_id=order.id, buyer=user, happened=True, now=self.world.now
                )


SHOPS = (
    FailedBooked,
    JustOverAFifth,
    NeverReports,
    FalseNoShow,
    BarredShop,
    Flooder,
    SmallFlooder,
    Holder,
    TagHolder,
    Framer,
)
