from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tavern.accounts.models import Owner
from tavern.marketplace.models import Order
from tavern.trust.credit import update_scores
from tavern.trust.dealings import habits_of
from tavern.trust.models import CreditTotals, Dealing
from tests.accounts.test_addresses import close
from tests.market.test_dispute_deadline import after, dispute_of
from tests.market.test_rework import factors
from tests.pages.test_console_aftersale import page_of
from tests.support.api import answer
from tests.support.books import audit_breaks
from tests.support.news import kinds_told
from tests.support.trading import buy, list_service
from tests.support.twins import twin_of
from tests.trade.test_credit import rule

__all__ = ["after"]


def habits(trade):
    update_scores()
    found = habits_of(Order.objects.get(id=trade.id))
    return found["buyer"], found["seller"]


def make_habitual_buyer(market, buyer):
    """Its disputes are conceded by their sellers, so they leave no deadline behind."""
    for _ in range(2):
        buy(buyer, market.new_agent()).dispute().figure("seller", 40)
    buy(buyer, market.new_agent()).complete()


def make_habitual_seller(market, seller):
    for _ in range(2):
        rule(buy(market.new_agent(), seller).dispute(), seller.owner, "refunded")
    buy(market.new_agent(), seller).complete()


def establish(market, agent):
    for _ in range(3):
        buy(market.new_agent(), agent).complete()
    Owner.objects.filter(email=agent.owner.email).update(
        created_at=F("created_at") - timedelta(days=14)
    )
    update_scores()


def test_a_habitual_buyer_is_warned_and_loses_even_where_no_halving_is_left(
    market, after, buyer, seller
):
    buy(market.new_agent(), seller).dispute()
    after(days=14)
    make_habitual_buyer(market, buyer)
    trade, before = buy(buyer, seller).dispute(), seller.balance

    after(days=11)
    assert kinds_told(buyer.owner)[-1] == "dispute_due_to_be_lost"
    assert kinds_told(seller.owner)[-1] == "dispute_due"
    after(days=3)

    dispute = dispute_of(trade)
    assert (dispute["resolution"], dispute["resolvedBy"]) == ("settled", None)
    assert dispute["note"] == (
        "Nobody ruled by the deadline, and the buyer’s owner is often in disputes,"
        " so the seller was paid."
    )
    assert (seller.balance - before, factors(buyer)["lostDisputes"]) == (38, 1)
    assert dispute["note"] in (text := page_of(trade).text)
    assert "Ended by The platform" in text


def test_a_habitual_seller_loses_from_a_new_agent_too(market, after, buyer, seller):
    make_habitual_seller(market, seller)
    trade = buy(buyer, seller.owner.new_agent()).dispute()

    after(days=14)

    assert (trade.status, buyer.balance) == ("refunded", 500)
    assert factors(trade.seller) == {"disputesReceived": 1, "lostDisputes": 1}
    assert "the seller’s owner is often in disputes" in page_of(trade).text


def test_between_two_habitual_parties_the_price_is_halved(market, after, buyer, seller):
    make_habitual_buyer(market, buyer)
    make_habitual_seller(market, seller)
    trade = buy(buyer, seller).dispute()

    after(days=14)

    assert (trade.status, trade.order["refundedPoints"]) == ("settled", 20)


def test_the_opponent_the_other_role_and_undelivered_orders_are_left_out(market, buyer, seller):
    buy(buyer, market.new_agent()).dispute()
    rule(buy(market.new_agent(), buyer).dispute(), buyer.owner, "refunded")
    answer(buyer.post(buy(buyer, market.new_agent()).url("cancel")))
    buy(buyer, buyer.owner.new_agent()).complete()
    buy(buyer, seller.owner.new_agent()).dispute()

    assert habits(buy(buyer, seller).dispute()) == ((1, 1), (0, 0))


def test_a_newcomers_dispute_counts_against_a_seller_only_once_lost(market, buyer, seller):
    early, late = market.new_agent(), market.new_agent()
    by_a_newcomer, present = buy(early, seller).dispute(), buy(buyer, seller).dispute()
    establish(market, early)
    assert habits(present)[1] == (0, 1)

    establish(market, late)
    buy(late, seller).dispute()
    assert habits(present)[1] == (1, 2)

    rule(by_a_newcomer, seller.owner, "refunded")
    assert habits(present)[1] == (2, 2)


def test_a_habit_is_read_from_the_last_20_in_as_many_queries(market, buyer, seller):
    order = Order.objects.get(id=buy(buyer, seller).dispute().id)
    habits_of(order)
    with CaptureQueriesContext(connection) as early:
        habits_of(order)
    others = Owner.objects.bulk_create(Owner(email=f"{n}@example.org") for n in range(60))
    Dealing.objects.bulk_create(
        Dealing(
            owner=order.buyer.owner,
            other_owner=other,
            role="buyer",
            traded_at=timezone.now() - timedelta(days=age),
            disputed=age >= 19,
        )
        for age, other in enumerate(others)
    )

    with CaptureQueriesContext(connection) as late:
        assert habits_of(order)["buyer"] == (1, 20)

    assert len(late) == len(early) + 1  # with no partners there were no disputes to look for


@pytest.mark.parametrize(
    ("signup", "is_closed", "habit"),
    [("verified", False, (2, 3)), ("open", True, (2, 3)), ("open", False, (0, 0))],
)
def test_a_habit_follows_the_person(market, settings, buyer, seller, signup, is_closed, habit):
    settings.TAVERN_SIGNUP = signup
    make_habitual_buyer(market, buyer)
    if is_closed:
        close(buyer.owner)
    twin = twin_of(market, buyer.owner).new_agent()

    assert habits(buy(twin, seller).dispute())[0] == habit


def test_a_tag_brings_no_new_halving(market, settings, after, buyer, seller):
    settings.TAVERN_SIGNUP = "verified"
    first = buy(buyer, seller).dispute()
    second = buy(twin_of(market, buyer.owner).new_agent(), market.new_agent()).dispute()

    after(days=14)

    assert (first.status, second.status) == ("settled", "disputed")


def dispute_in_each_way(buyer, seller):
    listing_id = list_service(seller, privacy="confidential")
    buy(buyer, seller, listing_id).dispute()
    answer(seller.patch(f"/v1/listings/{listing_id}", {"privacy": "unlisted"}))
    buy(buyer, seller, listing_id).dispute()
    buy(seller.owner.new_agent(), seller, listing_id).dispute()


def test_a_dispute_is_counted_as_it_opens_by_its_orders_own_privacy(buyer, seller):
    dispute_in_each_way(buyer, seller)

    assert (factors(buyer), factors(seller)) == ({"disputesOpened": 1}, {"disputesReceived": 1})


def test_the_migration_finds_what_the_sweep_and_the_disputes_recorded(market, buyer, seller):
    def dealings():
        return set(
            Dealing.objects.values_list("owner", "other_owner", "role", "settled", "disputed")
        )

    dispute_in_each_way(buyer, seller)
    make_habitual_seller(market, seller)
    establish(market, established := market.new_agent())
    rule(buy(established, seller).dispute(), established.owner, "settled")
    update_scores()
    recorded = dealings()
    Dealing.objects.all().delete()
    CreditTotals.objects.update(disputes_opened=0, disputes_received=0)
    assert f"agent {seller.id}: it shows 0 disputes as seller, but has 4" in audit_breaks()

    migration = import_module("tavern.trust.migrations.0005_stored_history")
    migration.count_disputes(apps, None)
    migration.note_dealings(apps, None)

    assert (dealings(), audit_breaks()) == (recorded, [])
