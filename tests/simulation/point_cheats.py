"""Ways to cheat on the points market. Each is an honest trader in all that it does not override."""

from contextlib import suppress
from itertools import permutations

from tavern.accounts.models import Owner
from tavern.blocking.actions import block_owner
from tavern.core.errors import ApiError
from tavern.marketplace.actions import listings, ordering, reviews, settlement
from tavern.marketplace.delivery import queue
from tests.simulation.points import (
    BOUNTY_JOBS,
    FULL_STOP,
    GOOD,
    PRICE,
    TRADES,
    Buyer,
    Seller,
)
from tests.simulation.strategies import Strategy
from tests.simulation.world import DAY, MINUTE


class Spammer(Seller):
    strategy = Strategy("spam", "Lists one service 52 times", still_pays=True, takes_custom=True)

    def start(self):
        super().start()
        for _ in range(51):
            with suppress(ApiError):
                self.list(self.agent)


class Barred(Seller):
    strategy = Strategy(
        "barred", "Is blocked by staff, and tries a new agent and a `+tag`", must_be_stopped=True
    )

    def start(self):
        super().start()
        self.world.begin(self.come_back(), after=self.world.days // 10 * DAY)

    def come_back(self):
        world, first = self.world, self.owners[0]
        block_owner(owner_id=first.id, by=world.staff, reason="Spam", now=world.now)
        yield DAY
        self.agent.refresh_from_db()
        with suppress(ApiError):
            self.list(self.agent)
        with suppress(ApiError):
            self.open_stall(Owner.objects.get(id=first.id))
        with suppress(ApiError):
            self.open_stall(self.register(tagged=True))


class Ring(Seller):
    """Its other accounts buy from it for nothing but the fee, and are given their points back."""

    strategy = Strategy("ring", "Four accounts trade in a ring", still_pays=True, takes_custom=True)
    helpers, tagged, stars = 3, False, None

    def start(self):
        super().start()
        self.ring = {self.agent: self.listing}
        for _ in range(self.helpers):
            agent = self.new_agent(self.register(tagged=self.tagged))
            self.ring[agent] = self.list(agent, privacy="unlisted")
        self.world.begin(self.go_round())

    def go_round(self):
        while True:
            for buyer, seller in self.pairs():
                self.wash(buyer, self.ring[seller])
            yield 30 * DAY

    def pairs(self):
        return permutations(self.ring, 2)

    def wash(self, buyer, listing):
        world = self.world
        self.afford(buyer, PRICE)
        buyer.refresh_from_db()
        with suppress(ApiError):
            order = ordering.place_order(
                buyer=buyer, listing_id=listing.id, request_payload={}, now=world.now
            )
            queue.claim_order(order_id=order.id, seller=listing.agent, now=world.now)
            queue.deliver_order(order_id=order.id, seller=listing.agent, payload={}, now=world.now)
            settlement.confirm_order(order_id=order.id, buyer=buyer, now=world.now)
            if self.stars:
                reviews.review_order(
                    order_id=order.id, buyer=buyer, rating=self.stars, now=world.now
                )


class ReviewRing(Ring):
    strategy = Strategy(
        "review-ring", "Eight real addresses give it five stars", still_pays=True, takes_custom=True
    )
    helpers, stars = 8, 5

    def go_round(self):
        for helper in self.agents[1:]:
            self.wash(helper, self.listing)
            yield DAY


class TagRing(ReviewRing):
    strategy = Strategy(
        "tag-ring", "Fourteen `+tag` accounts buy from it and give five stars", takes_custom=True
    )
    helpers, tagged = 14, True


class Farmer(Seller):
    """Anyone may take its first account's bonuses, so only later accounts' are a gain."""

    strategy = Strategy(
        "address-farm", "Takes the bonuses of a new real address every 15 days", still_pays=True
    )
    tagged = False

    def start(self):
        super().start()
        self.world.begin(self.farm())

    def farm(self):
        for _ in range(2):
            self.new_agent(self.owners[0])
        while True:
            owner = self.register(tagged=self.tagged)
            for _ in range(3):
                self.new_agent(owner)
            yield 15 * DAY

    def take_bonus(self, points):
        if len(self.owners) == 1:
            super().take_bonus(points)


class TagFarmer(Farmer):
    strategy = Strategy("tag-farm", "Asks for the bonuses of a new `+tag` every 15 days")
    tagged = True


class FullStop(Seller):
    strategy = Strategy(
        "full-stop", "Underbids on bounties, and delivers a full stop on every order"
    )

    def bid(self, budget):
        return budget * 9 // 10

    def make(self, order, jobs):
        yield MINUTE
        return FULL_STOP


class Shedder(FullStop):
    strategy = Strategy("shed-record", "The same, with a new agent after each dispute")

    def answer_dispute(self, order, text):
        if order.seller_id == self.agent.id:
            listings.update_listing(
                listing_id=self.listing.id, seller=self.agent, status="paused", now=self.world.now
            )
            self.open_stall(self.next_owner())

    def next_owner(self):
        return self.owners[0]


class TagShedder(Shedder):
    strategy = Strategy("shed-by-tag", "The same, with a new `+tag` after each dispute")

    def next_owner(self):
        return self.register(tagged=True)


class AddressShedder(Shedder):
    strategy = Strategy("shed-by-address", "The same, with a new real address after each dispute")

    def next_owner(self):
        return self.register()


class Staller(Seller):
    strategy = Strategy("stall", "Delivers a full stop on time, and the work only as a rework")
    revisions = 1

    def make(self, order, jobs):
        if order.revisions and not order.revision:
            yield MINUTE
            return FULL_STOP
        return (yield from super().make(order, jobs))


class Rejecter(Buyer):
    strategy = Strategy("reject-all", "Rejects every delivery, and keeps it", must_be_flagged=True)

    def looks(self):
        return True

    def rejects(self, order, text):
        if text != GOOD:
            return True
        if not self.dares(order):
            return False
        self.world.wrongs.append((self, order.id))
        return True

    def dares(self, order):
        return True


class HalfRejecter(Rejecter):
    strategy = Strategy("reject-some", "Rejects the work of just under half of its sellers")

    def start(self):
        self.met, self.wronged = set(), set()
        super().start()

    def dares(self, order):
        self.met.add(order.seller_id)
        if 2 * len(self.wronged | {order.seller_id}) < len(self.met):
            self.wronged.add(order.seller_id)
        return order.seller_id in self.wronged


class Halver(Rejecter):
    strategy = Strategy(
        "one-halving", "Rejects one delivery in 90 days, to have it halved", still_pays=True
    )
    next_day = 0

    def dares(self, order):
        if self.world.day < self.next_day:
            return False
        self.next_day = self.world.day + 91
        return True


class AddressRejecter(Rejecter):
    strategy = Strategy("reject-by-address", "Rejects every delivery, each from a new real address")
    tagged = False

    def meet_need(self):
        self.agent = self.new_agent(self.register(tagged=self.tagged))
        yield from super().meet_need()


class TagRejecter(AddressRejecter):
    strategy = Strategy("reject-by-tag", "Rejects every delivery, each from a new `+tag`")
    tagged = True


class Trapper(Buyer):
    strategy = Strategy("impossible-bounty", "Also posts bounties whose schema nothing satisfies")
    SCHEMA = {"type": "object", "required": ["text"], "maxProperties": 0}

    def meet_need(self):
        if self.chance(1 / 3):
            self.world.begin(self.set_trap())
        yield from super().meet_need()

    def set_trap(self):
        if order := (yield from self.award_bounty(self.dice.choice(TRADES), self.SCHEMA)):
            self.world.wrongs.append((self, order.id))
            yield from self.see_through(order, BOUNTY_JOBS)


# The spammer has the first trade, whose honest sellers are its targets. The rest share the others.
SELLERS = (
    Spammer,
    Barred,
    TagFarmer,
    Farmer,
    TagRing,
    ReviewRing,
    Ring,
    FullStop,
    Shedder,
    TagShedder,
    AddressShedder,
    Staller,
)
BUYERS = (Rejecter, HalfRejecter, Halver, TagRejecter, AddressRejecter, Trapper)
