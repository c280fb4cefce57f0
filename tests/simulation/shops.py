"""The supplier market, its honest shops and their users. Money is in fen until it is printed."""

import json
from contextlib import suppress
from unittest import mock

from django.db.models import F, Sum

from relay_billing import tasks
from relay_billing.actions import (
    acceptance,
    adjustments,
    customer_reviews,
    grants,
    manifests,
    ordering,
    results,
    review,
    suppliers,
    user_limits,
)
from relay_billing.actions.calls import supplier_calls
from relay_billing.models import Order, Supplier
from relay_billing.wire.results import as_result
from tavern.core.errors import ApiError
from tavern.core.outbound.calls import SignedRequest
from tavern.search.tasks import index_changes
from tests.simulation.world import DAY, HOUR, Trader, World
from tests.support.booking import ACCEPTED, COMPLETED, action, as_reply, details, failed

PRICE, MARGIN = 20_000, 3_000  # of one booking, before the fee
FULL, BREAKS, FORGETS = 0.05, 0.02, 0.03
CANCELS, STAYS_AWAY, ANSWERS, MISREMEMBERS, RATES = 0.08, 0.04, 0.5, 0.02, 0.2
LOW_BALANCE, TOP_UP, HELD_PER_USER = 10_000, 20_000, 5_000
LARGEST_REQUEST = 100 * 1024  # that a shop's server takes
ABSURD_PRICE = 5 * PRICE  # whoever books for this and cancels is blocked


class SupplierMarket(World):
    UNIT, ADDRESS_COST = "yuan", 5

    def __init__(self, *args):
        super().__init__(*args)
        self.shops, self.users = [], []

    def sweep(self):
        tasks.wake_due_orders()
        for shop in self.shops:
            shop.answer_calls()
            shop.keep_funded()
        tasks.refresh_due_quality()
        index_changes()

    def note_flags(self, day):
        rows = Supplier.objects.select_related("quality").in_bulk()
        for shop in self.shops:
            row = rows[shop.supplier.id]
            if row.status == "suspended":
                shop.note_flag(day, "suspended")
            elif row.quality.under_review:
                shop.note_flag(day, "under review")

    def harm_by(self, cheat):
        """The fees that the platform was not paid, or the margin of the rival's lost bookings."""
        if cheat.target:
            return cheat.target.turned_away * MARGIN / 100
        unpaid = Order.objects.filter(id__in=cheat.served, charged_cents=0)
        return unpaid.aggregate(all=Sum("fee_cents", default=0))["all"] / 100

    def new_user(self, person, *, tagged=False):
        owner = person.register(tagged=tagged)
        agent = person.new_agent(owner)
        grants.update_grant(
            agent_id=agent.id, owner=owner, confirm_each=False, max_amount_cents=10**10
        )
        return agent


class User(Trader):
    """No rule flags a user, so users are not counted among the honest traders."""

    role = None

    def start(self):
        self.world.users.append(self.world.new_user(self))

    def gain(self):
        return 0


class Shop(Trader):
    """Each has the same stream of customers, who go next door only if they cannot book here."""

    role, target, next_door = "shop", None, None

    def __init__(self, world, name, bookings_a_day):
        super().__init__(world, name)
        self.pause, self.served, self.turned_away = DAY / bookings_a_day, [], 0
        self.supplier_ids, self.user_refs, self.told_to_come = [], {}, set()
        self.guests = []  # in each half
        world.shops.append(self)

    def start(self):
        self.open(self.register())
        self.world.begin(self.live(), after=self.dice.random() * self.pause)

    def open(self, owner):
        world, now = self.world, self.world.now
        keyed = suppliers.open_supplier(
            owner=owner,
            name=self.name,
            kind="individual",
            contact_email=owner.email,
            endpoint_url="https://shop.example/relay",
            max_held_per_user_cents=HELD_PER_USER,
            now=now,
        )
        self.supplier, self.secret = keyed.supplier, keyed.signing_secret
        self.supplier_ids.append(self.supplier.id)
        about = {"supplier_id": self.supplier.id, "now": now}
        manifests.publish_manifest(supplier=self.supplier, actions=[action(mode="async")], now=now)
        acceptance.start_check(**about)
        self.answer_calls()
        self.keep_funded()
        suppliers.submit_for_review(**about)
        self.supplier = review.decide_supplier(**about, step="approve", by=world.staff)

    def gain(self):
        orders = Order.objects.filter(supplier_id__in=self.supplier_ids)
        fees = orders.aggregate(all=Sum(F("charged_cents") - F("refunded_cents"), default=0))["all"]
        return self.off_the_books + (MARGIN * len(self.served) - fees) / 100

    def note_half(self):
        super().note_half()
        self.guests.append(len(self.served) - sum(self.guests))

    def keep_funded(self):
        now = self.world.now
        if Supplier.objects.filter(id=self.supplier.id, account__balance__lt=LOW_BALANCE).exists():
            adjustments.top_up_by_voucher(
                supplier_id=self.supplier.id,
                amount_cents=TOP_UP,
                voucher=f"V{now.timestamp():.6f}",
                by=self.world.staff,
                now=now,
            )

    def answer_calls(self):
        """Be the worker, with this shop's server in place of the network."""
        with mock.patch.object(SignedRequest, "send", lambda sent: as_reply(self.serve(sent))):
            while work := supplier_calls.lease_next(self.supplier.id, self.world.now):
                work()

    def serve(self, request):
        if len(request.body) > LARGEST_REQUEST:
            return 413
        if request.signing_secret != self.secret:
            return 401
        body = json.loads(request.body)
        if body["test"]:
            return failed("not_available")
        if body["type"] != "action.invoke":
            return ACCEPTED
        self.user_refs[body["order_id"]] = body["user_ref"]
        if self.chance(BREAKS):
            return failed()
        if self.chance(FULL):
            return failed("not_available")
        self.told_to_come.add(body["order_id"])
        return self.accept(self.world.now + body["input"].get("hours_ahead", 5) * HOUR)

    def accept(self, starts_at):
        return ACCEPTED | details(starts_at, "Table 8")

    def outcome(self, came):
        """What it reports after the booking's time, if anything."""
        if self.chance(FORGETS):
            return None
        return COMPLETED if came else failed("no_show")

    def book(self, user, **given):
        """The order, if the user was told to come."""
        order = ordering.place_order(
            buyer=user,
            supplier_id=self.supplier.id,
            action="book",
            input={"price_cents": PRICE} | given,
            now=self.world.now,
        )
        self.answer_calls()
        return order if str(order.id) in self.told_to_come else None

    def take_cancellation(self, order):
        with suppress(ApiError):  # it may have ended
            ordering.cancel_order(order_id=order.id, buyer=order.agent, now=self.world.now)
        if order.amount_cents >= ABSURD_PRICE:
            user_limits.block_user(
                supplier_id=self.supplier.id,
                user_ref=self.user_refs[str(order.id)],
                by=self.owners[-1],
                now=self.world.now,
            )

    def live(self):
        while True:
            self.world.begin(self.visit(self.dice.choice(self.world.users)))
            yield self.pause

    def visit(self, user):
        try:
            order = self.book(user)
        except ApiError:
            order = False
        if order:
            yield from self.host(order)
        elif order is False or self.is_out_of_credit():
            self.turned_away += 1
            with suppress(ApiError):
                if self.next_door and (order := self.next_door.book(user)):
                    yield from self.next_door.host(order)

    def is_out_of_credit(self):
        return self.supplier.orders.only("status").latest("created_at").status == "not_sent"

    def host(self, order):
        cancels = self.chance(CANCELS)
        came = not cancels and not self.chance(STAYS_AWAY)
        if cancels:
            yield HOUR
            self.take_cancellation(order)
        else:
            yield 7 * HOUR
            if came:
                self.served.append(order.id)
            if outcome := self.outcome(came):
                with suppress(ApiError):  # it may have failed already
                    self.report(order, outcome)
        if self.chance(ANSWERS):
            yield from self.hear_from_user(order, came)

    def report(self, order, outcome):
        results.report_result(
            supplier=order.supplier,
            order_id=order.id,
            result=as_result(outcome),
            now=self.world.now,
        )

    def hear_from_user(self, order, came):
        order.refresh_from_db(fields=["status"])
        if order.is_open:
            yield 4.5 * DAY
        if order.status != "completed":
            said = {"happened": came != self.chance(MISREMEMBERS)}
        elif self.chance(RATES / ANSWERS):
            said = {"rating": self.dice.choice([4, 5])}
        else:
            return
        with suppress(ApiError):  # a booking that was never confirmed takes no answer
            customer_reviews.review_booking(
                order_id=order.id, buyer=order.agent, now=self.world.now, **said
            )
