from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from tavern.accounts.models import Agent
from tavern.core.models import FailedJob
from tavern.demands.actions import expire_due_demands
from tavern.trust.credit import update_scores
from tests.support.api import answer
from tests.support.books import race
from tests.support.haggling import Bounty, accept, haggle, say
from tests.support.trading import buy, list_service

pytestmark = pytest.mark.usefixtures("committed_db")


def test_an_award_a_cancellation_and_expiry_move_the_points_once(buyer, seller):
    for _ in range(8):
        before, bounty = buyer.balance, Bounty(buyer)
        bid_id = bounty.bid(seller, 10)
        # The sweep's clock is past the deadline while the requests' is not, so all three may act.
        expire = partial(expire_due_demands, now=timezone.now() + timedelta(hours=2))

        awarded, cancelled, _ = race(
            partial(bounty.post_award, bid_id), partial(buyer.post, bounty.url("cancel")), expire
        )

        result = (bounty.status, awarded.status_code, cancelled.status_code, before - buyer.balance)
        assert result in [
            ("awarded", 200, 409, 10),
            ("cancelled", 409, 200, 0),
            ("expired", 409, 409, 0),
        ]


def test_an_acceptance_and_a_rejection_have_one_winner(buyer, seller):
    for _ in range(8):
        before, trade = buyer.balance, haggle(buyer, seller, 10)

        accepted, rejected = race(
            partial(accept, trade, seller), partial(buyer.post, trade.url("reject"))
        )

        result = (trade.status, accepted.status_code, rejected.status_code, before - buyer.balance)
        assert result in [("escrowed", 200, 409, 10), ("failed", 409, 200, 0)]


def test_a_quota_holds_under_simultaneous_messages(buyer, seller):
    trade = haggle(buyer, seller, 10)

    responses = race(*(partial(say, trade, party, "chat") for party in [buyer, seller] * 4))

    assert Counter(response.status_code for response in responses) == {200: 5, 409: 3}


def test_simultaneous_readers_of_one_inbox_see_the_same_order_of_events(buyer, seller):
    for _ in range(4):
        buy(buyer, seller)

    responses = race(*[partial(seller.get, "/v1/events")] * 6)

    assert len({response.text for response in responses}) == 1
    assert len(answer(responses[0])["events"]) == 8


def test_several_sweeps_at_once_count_each_order_once(buyer, seller):
    for one, other in [(buyer, seller), (seller, buyer)] * 4:
        buy(one, other, list_service(other, pricePoints=5)).complete()

    race(*[update_scores] * 4)

    factors = answer(seller.get(f"/v1/agents/{seller.id}/credit"))["factors"]
    assert (factors["salesOnTime"], factors["purchases"]) == (4, 4)


def test_the_first_requests_for_the_receipt_key_agree_on_one(market):
    responses = race(*[partial(market.get, "/.well-known/jwks.json")] * 6)

    assert len({answer(response)["keys"][0]["kid"] for response in responses}) == 1


def test_disputes_sweeps_and_a_new_agent_at_once_leave_the_records_right(buyer, seller):
    both_ways = [(buyer, seller), (seller, buyer)] * 2
    delivered = [buy(*each).claim().deliver() for each in both_ways]
    for one, other in both_ways:
        answer(other.post(buy(one, other).url("cancel")))

    newborn, *_ = race(
        seller.owner.new_agent, *(each.reject for each in delivered), *[update_scores] * 3
    )
    update_scores()

    factors = answer(seller.get(f"/v1/agents/{seller.id}/credit"))["factors"]
    assert (factors["disputesOpened"], factors["disputesReceived"]) == (2, 2)
    assert Agent.objects.get(id=newborn.id).owners_lowest_score == 493
    assert not FailedJob.objects.exists()
