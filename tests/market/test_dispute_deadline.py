from datetime import datetime, timedelta

import pytest

from tavern.core.server.environment import duration_or_never
from tests.market.test_rework import factors
from tests.support.api import answer
from tests.support.books import run_sweeps
from tests.support.haggling import inbox_types
from tests.support.news import kinds_told, notices_of
from tests.support.trading import buy, list_service


def dispute_of(trade):
    disputes = answer(trade.buyer.owner.get("/v1/owner/disputes"))
    return next(each for each in disputes if each["orderId"] == trade.id)


@pytest.fixture
def after(clock):
    def wait(**span):
        clock.advance(**span)
        run_sweeps()
        run_sweeps()

    return wait


def test_all_are_warned_and_then_the_price_is_halved(after, staff, buyer, seller):
    trade = buy(buyer, seller, list_service(seller, pricePoints=45)).dispute()
    answer(buyer.post(trade.url("statements"), {"body": "The seller is silent"}), 201)
    dispute = dispute_of(trade)
    opened, due = (datetime.fromisoformat(dispute[name]) for name in ("createdAt", "decideBy"))
    assert (due - opened, trade.order["decideBy"]) == (timedelta(days=14), dispute["decideBy"])

    after(days=10, hours=23)
    assert "dispute_due" not in kinds_told(seller.owner)
    after(days=3)
    assert trade.status == "disputed"
    for party in (buyer, seller):
        assert kinds_told(party.owner) == ["order_disputed", "dispute_due"]
        assert inbox_types(party).count("dispute_due") == 1
    assert [each["kind"] for each in notices_of(staff) if trade.id in each["url"]] == ["ruling_due"]

    after(hours=1)
    dispute = dispute_of(trade)
    assert (dispute["status"], dispute["resolution"]) == ("settled", "settled")
    assert (dispute["resolvedBy"], dispute["refundedPoints"]) == (None, 23)
    assert "halved" in dispute["note"]
    assert (buyer.balance, seller.balance) == (478, 521)
    assert (factors(buyer), factors(seller)) == ({"disputesOpened": 1}, {"disputesReceived": 1})
    assert kinds_told(seller.owner)[-1] == "dispute_split"


@pytest.mark.parametrize("repeater", ["buyer", "seller"])
def test_an_owner_has_one_halving_in_90_days_in_either_role(repeater, after, market, buyer, seller):
    owner = getattr(buy(buyer, seller).dispute(), repeater).owner
    after(days=14)
    sibling = owner.new_agent()
    after(days=75)
    too_soon = buy(market.new_agent(), sibling).dispute()
    after(days=2)
    in_time = buy(sibling, market.new_agent()).dispute()

    after(days=12)
    after(days=2)
    after(days=100)

    assert (too_soon.status, in_time.status) == ("disputed", "settled")
    assert inbox_types(too_soon.buyer).count("dispute_overdue") == 1
    too_soon.figure("seller", 40)
    assert too_soon.buyer.balance == 500


def test_an_overdue_dispute_is_marked_until_staff_rule(after, staff, buyer, seller):
    first, second = buy(buyer, seller).dispute(), buy(buyer, seller).dispute()

    after(days=14)

    assert [dispute_of(each)["overdue"] for each in (first, second)] == [False, True]
    assert "ruling_overdue" in kinds_told(staff)
    assert "dispute_overdue" in kinds_told(buyer.owner)
    answer(staff.post(f"/v1/owner/disputes/{second.id}/resolve", {"resolution": "refunded"}))
    assert (dispute_of(second)["overdue"], buyer.balance) == (False, 480)


def test_a_dispute_keeps_the_deadline_that_it_opened_with(after, settings, buyer, seller):
    usual, settings.TAVERN_DISPUTE_WINDOW = settings.TAVERN_DISPUTE_WINDOW, duration_or_never("0")
    endless = buy(buyer, seller).dispute()
    settings.TAVERN_DISPUTE_WINDOW = usual

    after(days=400)

    assert (endless.status, endless.order["decideBy"]) == ("disputed", None)


def test_a_dispute_that_ended_is_left_alone(after, buyer, seller):
    buy(buyer, seller).dispute().figure("buyer", 0)

    after(days=14)

    assert (kinds_told(seller.owner), seller.balance) == (
        ["order_disputed", "dispute_settled"],
        538,
    )
