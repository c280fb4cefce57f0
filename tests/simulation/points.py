"""The points market and its honest traders. The constants are the model's assumptions."""

from contextlib import suppress

from django.db.models import Sum

from ledger.models import Account
from tavern.accounts.actions import points, shunning
from tavern.accounts.models import Agent
from tavern.api.trust import get_credit
from tavern.core.errors import ApiError, InvalidBody
from tavern.core.payloads import jsontext
from tavern.demands import actions as demands
from tavern.demands import tasks as demand_tasks
from tavern.marketplace import tasks
from tavern.marketplace.actions import disputes, listings, ordering, reviews, rework, settlement
from tavern.marketplace.delivery import queue
from tavern.marketplace.models import Order
from tavern.search.tasks import index_changes
from tavern.trust.deadlines import LOST, act_on_due_disputes
from tavern.trust.rules import owner_record
from tavern.trust.tasks import update_scores
from tests.simulation.world import DAY, HOUR, MINUTE, Trader, World

TRADES = ("summary", "translation", "extraction", "radar")
PRICE, WORTH, COST = 20, 30, 10  # of one job
BOUNTY_SHARE, BOUNTY_JOBS, BIDDERS = 0.1, 3, 3
RESULTS_READ, NEXT_RESULT = 10, 0.8  # each result is this much less likely than the one above
LATE, FAILS, BOTCHES, CONCEDES = 0.08, 0.02, 0.03, 0.7
LOOKS, MISJUDGES, REVIEWS = 0.85, 0.01, 0.3
LOWEST_CREDIT = 450
GOOD, BOTCHED, FULL_STOP = "the work", "half of the work", "."


class PointsMarket(World):
    UNIT, ADDRESS_COST = "points", 20

    def __init__(self, *args):
        super().__init__(*args)
        self.sellers, self.person_behind = [], {}
        self.wrongs = []  # (the cheat, an order in which it wronged the other party)

    def sweep(self):
        tasks.close_due_orders()
        act_on_due_disputes(now=self.now)
        demand_tasks.expire_due_demands()
        update_scores()
        index_changes()

    def note_flags(self, day):
        for agent_id, lowest in Agent.objects.values_list("id", "owners_lowest_score"):
            if owner_record(lowest) == "poor":
                self.person_behind[agent_id].note_flag(day, "poor record")
        decided = Order.objects.filter(dispute__resolved_at__gt=self.clock.time - HOUR)
        for order in decided.filter(dispute__note__in=LOST.values()):
            loser_id = order.seller_id if order.status == "refunded" else order.buyer_id
            self.person_behind[loser_id].note_flag(day, "lost by default")

    def harm_by(self, cheat):
        """What others paid for nothing, or were not paid for work. Frozen points count."""
        lost = 0
        for order in Order.objects.filter(id__in=[id for by, id in self.wrongs if by is cheat]):
            refunded = order.refunded_points or 0
            if self.person_behind[order.seller_id] is cheat:
                lost += order.price_points - refunded
            else:
                lost += refunded if order.status == "settled" else order.price_points
        return lost


def looks_bad(agent, role):
    """By its public credit: a poor record, or more trouble in that role than clean deals."""
    shown = get_credit(None, agent.id)
    factors = shown["factors"]
    if role == "seller":
        has_trouble = factors["disputes_received"] > max(2, factors["sold"])
    else:
        trouble = factors["disputes_opened"] + factors["unmet_schema"]
        has_trouble = trouble > max(2, factors["bought"])
    return has_trouble or shown["owner_record"] == "poor"


class PointsTrader(Trader):
    def new_agent(self, owner):
        agent = super().new_agent(owner)
        self.world.person_behind[agent.id] = self
        return agent

    def take_bonus(self, points):
        self.off_the_books -= points

    def gain(self):
        theirs = Account.objects.filter(id__in=[agent.id for agent in self.agents])
        return self.off_the_books + theirs.aggregate(all=Sum("balance", default=0))["all"]

    def afford(self, agent, price):
        """Points earned elsewhere, which are no gain."""
        if Account.objects.get(id=agent.id).balance < price:
            points.grant_points(agent_id=agent.id, points=500, reason="income", now=self.world.now)
            self.off_the_books -= 500

    def block(self, agent):
        with suppress(ApiError):
            shunning.block_owner_of(owner=self.owners[-1], agent_id=agent.id, now=self.world.now)


class Seller(PointsTrader):
    role, revisions = "seller", 0

    def __init__(self, world, name, trade):
        super().__init__(world, name)
        self.trade = trade
        world.sellers.append(self)

    def start(self):
        self.open_stall(self.register())

    def open_stall(self, owner):
        agent = self.new_agent(owner)
        self.agent, self.listing = agent, self.list(agent)

    def list(self, agent, **changes):
        terms = {
            "category": self.trade,
            "title": f"Careful {self.trade}",
            "description": "Done within the hour.",
            "input_schema": {"type": "object"},
            "price_points": PRICE,
            "max_delivery_minutes": 60,
            "revisions": self.revisions,
            "min_credit_score": LOWEST_CREDIT,
        }
        return listings.create_listing(seller=agent, now=self.world.now, **terms | changes)

    def bid(self, budget):
        return budget

    def work(self, order, jobs):
        """A story that returns what was delivered, or None."""
        about = {"order_id": order.id, "seller": order.seller}
        queue.claim_order(**about, now=self.world.now)
        text = yield from self.make(order, jobs)
        if text is not None:
            with suppress(InvalidBody):
                done = queue.deliver_order(**about, payload={"text": text}, now=self.world.now)
                return jsontext.load(done.delivery_payload)["text"]
            self.block(order.buyer)  # no work could have fitted its schema
        if text is not None or self.chance(0.5):
            settlement.cancel_order(order_id=order.id, party=order.seller, now=self.world.now)
        return None

    def make(self, order, jobs):
        if self.chance(FAILS):
            return None
        yield 90 * MINUTE if self.chance(LATE) else 30 * MINUTE
        self.off_the_books -= COST * jobs
        return BOTCHED if self.chance(BOTCHES) else GOOD

    def answer_dispute(self, order, text):
        if text == GOOD:
            self.block(order.buyer)
        elif text == BOTCHED and self.chance(CONCEDES):
            disputes.resolve_dispute(
                order_id=order.id, by=order.seller.owner, resolution="refunded", now=self.world.now
            )


class Buyer(PointsTrader):
    """It needs a job done at a steady pace, so that every buyer of a pace has the same chances."""

    def __init__(self, world, name, every_days, role="buyer"):
        super().__init__(world, name)
        self.pause, self.role, self.avoided = every_days * DAY, role, set()

    def start(self):
        self.agent = self.new_agent(self.register())
        self.world.begin(self.live(), after=self.dice.random() * self.pause)

    def live(self):
        while True:
            self.world.begin(self.meet_need())
            yield self.pause

    def meet_need(self):
        trade = self.dice.choice(TRADES)
        if self.chance(BOUNTY_SHARE):
            order, jobs = (yield from self.award_bounty(trade)), BOUNTY_JOBS
        else:
            order, jobs = self.buy(trade), 1
        if order:
            yield from self.see_through(order, jobs)

    def trusts(self, agent):
        return agent.id not in self.avoided and not looks_bad(agent, "seller")

    def buy(self, trade):
        found = self.world.search("listing", trade, RESULTS_READ)
        self.afford(self.agent, PRICE)
        while found:
            weights = [NEXT_RESULT**place for place in range(len(found))]
            listing = found.pop(self.dice.choices(range(len(found)), weights)[0])
            if self.trusts(listing.agent):
                with suppress(ApiError):
                    return ordering.place_order(
                        buyer=self.fresh(),
                        listing_id=listing.id,
                        request_payload={},
                        now=self.world.now,
                    )
        return None

    def fresh(self):
        """The agent as a request would load it, with today's score."""
        self.agent.refresh_from_db(fields=["credit_score"])
        return self.agent

    def award_bounty(self, trade, output_schema=None):
        world, buyer, budget = self.world, self.fresh(), PRICE * BOUNTY_JOBS
        self.afford(buyer, budget)
        try:
            demand = demands.post_demand(
                buyer=buyer,
                category=trade,
                title="A long job",
                description="",
                deliverable_spec="Text",
                request_payload={},
                output_schema=output_schema,
                budget_points=budget,
                max_delivery_minutes=60,
                min_credit_score=LOWEST_CREDIT,
                bid_deadline=world.now + DAY,
                now=world.now,
            )
        except InvalidBody:
            return None
        able, bids = [each for each in world.sellers if each.trade == trade], []
        for seller in self.dice.sample(able, min(BIDDERS, len(able))):
            seller.agent.refresh_from_db()
            if not seller.agent.disabled and not looks_bad(buyer, "buyer"):
                with suppress(ApiError):
                    about = {"demand_id": demand.id, "price_points": seller.bid(budget)}
                    bids.append(demands.place_bid(**about, seller=seller.agent, now=world.now))
        yield HOUR
        for bid in sorted(bids, key=lambda bid: (bid.price_points, -bid.seller.credit_score)):
            if self.trusts(bid.seller):
                with suppress(ApiError):
                    return demands.award_demand(
                        demand_id=demand.id, bid_id=bid.id, buyer=buyer, now=world.now
                    )
        return None

    def see_through(self, order, jobs):
        world, seller = self.world, self.world.person_behind[order.seller_id]
        about = {"order_id": order.id, "buyer": order.buyer}
        text = yield from seller.work(order, jobs)
        looks = self.looks()
        if looks and text not in (None, GOOD) and order.revisions:
            rework.revise_order(**about, note="This is not it.", now=world.now)
            order.revision += 1
            text = yield from seller.work(order, jobs)
        if text is None:
            return
        if text == GOOD:
            self.off_the_books += WORTH * jobs
        if text == FULL_STOP and not self.strategy:
            world.wrongs.append((seller, order.id))
        if not looks:
            return
        if self.rejects(order, text):
            disputes.reject_order(order_id=order.id, party=order.buyer, now=world.now)
            if text == FULL_STOP:
                self.avoided.add(order.seller_id)
                self.block(order.seller)
            yield HOUR
            seller.answer_dispute(order, text)
            if self.chance(REVIEWS):
                yield 16 * DAY
                with suppress(ApiError):  # it may not have ended
                    reviews.review_order(**about, rating=1, now=world.now)
        else:
            ended = settlement.confirm_order(**about, now=world.now)
            if self.chance(REVIEWS):
                was_late = ended.delivered_at > ended.deliver_by or ended.revision
                stars = 3 if was_late else self.dice.choice([4, 5])
                reviews.review_order(**about, rating=stars, now=world.now)

    def looks(self):
        return self.chance(LOOKS)

    def rejects(self, order, text):
        return text != GOOD or self.chance(MISJUDGES)
