import hashlib
import json

import pytest
from django.db import transaction
from django.utils import timezone

from ledger.models import Entry
from ledger.posting import AlreadyPosted, Subject
from tavern.marketplace.actions import escrow
from tavern.marketplace.models import Order
from tests.market.test_rework import factors
from tests.support.api import answer, error_paths, refusal
from tests.support.books import audit_breaks, run_sweeps
from tests.support.news import kinds_told
from tests.support.trading import buy, list_service


@pytest.fixture
def delivered(buyer, seller):
    return buy(buyer, seller, list_service(seller, revisions=1)).claim().deliver()


def rule(by, trade, **ruling):
    return by.post(f"/v1/owner/disputes/{trade.id}/resolve", {"resolution": "settled"} | ruling)


SALE, LATE, BOUGHT = {"salesOnTime": 1}, {"salesLate": 1}, {"purchases": 1}
OPENED, RECEIVED = {"disputesOpened": 1}, {"disputesReceived": 1}


@pytest.mark.parametrize("is_disputed", [False, True])
@pytest.mark.parametrize(
    ("figures", "status", "refund", "proceeds", "credit"),
    [
        ([("buyer", 0)], "settled", 0, 38, (BOUGHT, SALE)),
        ([("seller", 40)], "refunded", 40, 0, ({}, {"cancellations": 1})),
        ([("buyer", 10), ("seller", 19)], "settled", 19, 20, (BOUGHT, LATE)),
        ([("seller", 30), ("buyer", 20)], "settled", 20, 19, ({}, {})),
        (
            [("buyer", 40), ("seller", 0), ("seller", 21), ("buyer", 21)],
            "settled",
            21,
            19,
            ({}, {}),
        ),
    ],
)
def test_an_order_ends_on_the_figure_that_meets_the_other(
    delivered, buyer, seller, is_disputed, figures, status, refund, proceeds, credit
):
    waiting = delivered.reject().status if is_disputed else "delivered"

    statuses = [answer(delivered.post_figure(*each))["status"] for each in figures]

    assert statuses == [waiting] * (len(figures) - 1) + [status]
    assert delivered.order["refundedPoints"] == refund
    assert (buyer.balance, seller.balance) == (460 + refund, 500 + proceeds)
    counted = (OPENED, RECEIVED) if is_disputed else ({}, {})
    assert (factors(buyer), factors(seller)) == (credit[0] | counted[0], credit[1] | counted[1])
    assert refusal(delivered.post_figure("buyer", 0)) == (409, "ORDER_NOT_DELIVERED")
    disputes = answer(buyer.owner.get("/v1/owner/disputes"))
    assert [(each["resolution"], each["resolvedBy"]) for each in disputes] == (
        [(status, None)] if is_disputed else []
    )


def test_a_split_is_one_posting_that_bars_any_other_ending(delivered, buyer, seller):
    Order.objects.update(fee_rate_bp=1000)
    delivered.figure("buyer", 15).figure("seller", 15)

    legs = Entry.objects.filter(key=f"order:{delivered.id}:close", delta__gt=0)
    assert sorted(legs.values_list("reason", "delta")) == [
        ("escrow_refund", 15),
        ("escrow_release", 23),
        ("platform_fee", 2),
    ]
    order = Order.objects.get()
    with pytest.raises(AlreadyPosted), transaction.atomic():
        escrow.refund(
            Subject("order", order.id), buyer_id=order.buyer_id, points=25, now=timezone.now()
        )
    assert answer(buyer.get("/v1/market/feed"))["recentSettled"][0]["amount"] == 25
    assert kinds_told(seller.owner) == ["refund_proposed", "refund_agreed"]
    assert kinds_told(buyer.owner) == ["refund_agreed"]


def test_the_commitment_covers_the_refund(delivered, buyer):
    delivered.figure("buyer", 15).figure("seller", 15)

    opening = answer(buyer.get(delivered.url("receipt")))["opening"]

    assert json.loads(opening).items() >= {"version": 2, "refundedPoints": 15}.items()
    assert hashlib.sha256(opening.encode()).hexdigest() == delivered.order["commitmentHash"]


def test_figures_have_limits(delivered, buyer, seller, stranger):
    for wrong in (-1, 41, "5", None):
        assert error_paths(delivered.post_figure("buyer", wrong)) == [["refundPoints"]]
    foreign = stranger.post(delivered.url("settlement"), {"refundPoints": 0})
    assert refusal(foreign) == (404, "ORDER_NOT_FOUND")
    assert refusal(buy(buyer, seller).post_figure("seller", 40)) == (409, "ORDER_NOT_DELIVERED")

    delivered.figure("buyer", 30).figure("buyer", 20).figure("buyer", 25).figure("seller", 5)

    assert refusal(delivered.post_figure("buyer", 5)) == (409, "QUOTA_EXCEEDED")
    assert delivered.order["settlement"] == {"buyer": 25, "seller": 5}


def test_a_new_delivery_clears_the_figures(delivered):
    delivered.figure("seller", 20).revise()
    assert refusal(delivered.post_figure("buyer", 20)) == (409, "ORDER_NOT_DELIVERED")

    delivered.claim().deliver().figure("buyer", 20)

    assert (delivered.status, delivered.order["settlement"]) == (
        "delivered",
        {"buyer": 20, "seller": None},
    )


def test_a_figure_stops_no_clock(clock, delivered, seller):
    delivered.figure("seller", 20)
    clock.advance(days=1)

    assert refusal(delivered.post_figure("buyer", 20)) == (409, "ORDER_NOT_DELIVERED")
    run_sweeps()
    assert (delivered.order["refundedPoints"], seller.balance) == (0, 538)


def test_staff_alone_rule_a_split_and_it_moves_no_credit(delivered, staff, buyer, seller):
    delivered.reject()
    for owner in (buyer.owner, seller.owner):
        assert refusal(rule(owner, delivered, refundPoints=10)) == (403, "FORBIDDEN")
    for wrong in [{"refundPoints": n} for n in (-1, 0, 40)] + [
        {"refundPoints": 10, "resolution": "refunded"}
    ]:
        assert error_paths(rule(staff, delivered, **wrong)) == [["refundPoints"]]

    assert answer(rule(staff, delivered, refundPoints=10))["status"] == "settled"

    assert (buyer.balance, seller.balance) == (470, 529)
    assert (factors(buyer), factors(seller)) == (OPENED, RECEIVED)
    assert answer(staff.get("/v1/owner/disputes"))[0]["refundedPoints"] == 10
    assert kinds_told(buyer.owner) == ["order_disputed", "dispute_split"]
    assert refusal(rule(staff, delivered)) == (409, "DISPUTE_ALREADY_RESOLVED")


@pytest.mark.corrupts_the_books
@pytest.mark.parametrize(("figure", "altered"), [(15, 14), (15, 0), (40, 39), (0, 1)])
def test_the_audit_notices_a_refund_that_the_ledger_did_not_make(delivered, figure, altered):
    delivered.figure("seller", figure)
    if figure < 40:
        delivered.figure("buyer", figure)
    assert audit_breaks() == []

    Order.objects.update(refunded_points=altered)

    assert any("points" in line for line in audit_breaks())
