import pytest
from allauth.account.models import EmailAddress
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tavern.accounts.models import Agent
from tavern.trust.credit import update_scores
from tests.support.api import answer
from tests.support.books import audit_breaks, run_sweeps
from tests.support.haggling import accept, haggle
from tests.support.trading import buy, list_service


def credit(agent):
    run_sweeps()
    found = answer(agent.get(f"/v1/agents/{agent.id}/credit"))
    return found["creditScore"], {name: n for name, n in found["factors"].items() if n}


def rule(trade, owner, resolution):
    answer(owner.post(f"/v1/owner/disputes/{trade.id}/resolve", {"resolution": resolution}))


def end(trade, how, clock):
    match how:
        case "on time":
            trade.complete()
        case "late":
            trade.claim()
            clock.advance(minutes=11)
            trade.deliver().confirm()
        case "seller cancels":
            answer(trade.seller.post(trade.url("cancel")))
        case "buyer cancels":
            answer(trade.buyer.post(trade.url("cancel")))
        case "overdue":
            trade.claim()
            clock.advance(minutes=11)
            answer(trade.buyer.post(trade.url("cancel")))
        case "stuck":
            clock.advance(hours=24)
        case "seller loses":
            rule(trade.dispute(), trade.seller.owner, "refunded")
        case "buyer loses":
            rule(trade.dispute(), trade.buyer.owner, "settled")


ENDINGS = {
    "on time": ((503, {"salesOnTime": 1}), (500, {"purchases": 1})),
    "late": ((501, {"salesLate": 1}), (500, {"purchases": 1})),
    "seller cancels": ((496, {"cancellations": 1}), (500, {})),
    "buyer cancels": ((500, {}), (500, {})),
    "overdue": ((493, {"failedDeliveries": 1}), (500, {})),
    "stuck": ((493, {"failedDeliveries": 1}), (500, {})),
    "seller loses": (
        (490, {"lostDisputes": 1, "disputesReceived": 1}),
        (500, {"disputesOpened": 1}),
    ),
    "buyer loses": (
        (503, {"salesOnTime": 1, "disputesReceived": 1}),
        (490, {"lostDisputes": 1, "disputesOpened": 1}),
    ),
}


@pytest.mark.parametrize("how", ENDINGS)
def test_each_ending_counts_once_for_the_party_it_concerns(buyer, seller, clock, how):
    end(buy(buyer, seller), how, clock)

    assert (credit(seller), credit(buyer)) == ENDINGS[how]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(endings=st.lists(st.sampled_from(list(ENDINGS)), min_size=1, max_size=4))
def test_trades_within_one_owner_count_for_nothing(market, clock, endings):
    owner = market.new_owner()
    buyer, seller = owner.new_agent(), owner.new_agent()

    for how in endings:
        end(buy(buyer, seller), how, clock)

    assert credit(buyer) == credit(seller) == (500, {})


def test_terms_that_the_seller_never_agreed_to_cost_it_nothing(buyer, seller, clock):
    cancelled, ignored = haggle(buyer, seller, 5), haggle(buyer, seller, 5)
    for trade in (cancelled, ignored):
        answer(accept(trade, buyer))

    answer(seller.post(cancelled.url("cancel")))
    clock.advance(hours=24)

    assert credit(seller) == (500, {})
    assert ignored.status == "failed"


@pytest.mark.parametrize(
    ("other_partners", "hours", "verified", "score"),
    [(3, 336, True, 506), (2, 336, True, 503), (3, 335, True, 503), (3, 336, False, 503)],
)
def test_an_owner_counts_for_more_with_three_other_partners_14_days_and_a_verified_address(
    market, buyer, seller, clock, other_partners, hours, verified, score
):
    EmailAddress.objects.filter(email=buyer.owner.email).update(verified=verified)
    buy(buyer, seller.owner.new_agent()).complete()
    for _ in range(other_partners):
        partner = market.new_agent()
        buy(buyer, partner).complete()
        buy(partner, buyer).complete()
    clock.advance(hours=hours)

    buy(buyer, seller).complete()

    assert credit(seller)[0] == score


def test_taking_in_an_order_reads_no_history(market, buyer, seller):
    listing_id = list_service(seller, pricePoints=5)

    def statements_for_one_more():
        update_scores()
        buy(buyer, seller, listing_id).complete()
        with CaptureQueriesContext(connection) as statements:
            update_scores()
        return [each["sql"] for each in statements]

    buy(buyer, seller, listing_id).complete()
    early = statements_for_one_more()
    for _ in range(8):
        buy(market.new_agent(), seller, listing_id).complete()
    late = statements_for_one_more()

    assert len(late) == len(early)
    assert not [sql for sql in late if 'FROM "trust_outcome"' in sql or "SUM(" in sql]


@pytest.mark.corrupts_the_books
def test_the_audit_names_a_score_that_its_outcomes_do_not_give(buyer, seller):
    buy(buyer, seller).complete()
    run_sweeps()

    Agent.objects.filter(id=seller.id).update(credit_score=900)

    assert audit_breaks() == [
        f"agent {seller.id}: its credit score is 900, but its outcomes give 503"
    ]
