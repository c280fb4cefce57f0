import random
from collections import Counter
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from ledger.models import Entry
from tavern.core.models import FailedJob
from tavern.marketplace.actions.settlement import close_due_orders
from tavern.trust.deadlines import act_on_due_disputes
from tests.support.api import answer
from tests.support.books import race
from tests.support.trading import buy, list_service, post_order

pytestmark = pytest.mark.usefixtures("committed_db")


def test_twenty_orders_at_50_against_500_points_are_ten_sales(buyer, seller):
    listing_id = list_service(seller, pricePoints=50)

    responses = race(*[partial(post_order, buyer, listing_id)] * 20)

    assert Counter(response.status_code for response in responses) == {201: 10, 402: 10}
    assert buyer.balance == 0


def statuses(responses):
    return sorted(response.status_code for response in responses)


def test_confirm_against_reject_has_one_winner(buyer, seller):
    trades = [buy(buyer, seller).claim().deliver() for _ in range(3)]

    for trade in trades:
        steps = [partial(buyer.post, trade.url(step)) for step in ("confirm", "reject") * 2]
        assert statuses(race(*steps)) == [200, 409, 409, 409]

    assert seller.balance == 500 + 38 * [trade.status for trade in trades].count("settled")


def test_claim_against_cancel_has_one_winner(buyer, seller):
    for trade in [buy(buyer, seller) for _ in range(4)]:
        claim, cancel = race(
            partial(seller.post, trade.queue_url("claim")), partial(buyer.post, trade.url("cancel"))
        )

        assert (claim.status_code, cancel.status_code, trade.status) in [
            (200, 409, "relayed"),
            (409, 200, "failed"),
        ]


def test_each_order_goes_to_one_poller(buyer, seller):
    order_ids = [buy(buyer, seller).id for _ in range(4)]

    responses = race(*[partial(seller.get, "/v1/queue/next", wait=0)] * 6)

    assert sorted(each.json()["orderId"] for each in responses if each.content) == sorted(order_ids)


def test_opposite_rulings_move_the_points_once(buyer, seller, staff):
    url = f"/v1/owner/disputes/{buy(buyer, seller).dispute().id}/resolve"

    rulings = [partial(staff.post, url, {"resolution": each}) for each in ("refunded", "settled")]

    assert statuses(race(*rulings * 2)) == [200, 409, 409, 409]
    assert (buyer.balance, seller.balance) in [(500, 500), (460, 538)]


def test_simultaneous_statements_keep_their_quota(buyer, seller):
    state = partial(buyer.post, buy(buyer, seller).dispute().url("statements"), {"body": "Mine"})

    assert statuses(race(*[state] * 5)) == [201, 201, 201, 409, 409]


def test_one_idempotency_key_sent_at_once_makes_one_order(buyer, seller):
    body = {"listingId": list_service(seller), "requestPayload": 1}

    responses = race(
        *[partial(buyer.post, "/v1/orders", body, headers={"Idempotency-Key": "k"})] * 6
    )

    assert len({answer(response, 201)["id"] for response in responses}) == 1
    assert buyer.balance == 460


def test_agents_made_at_once_get_three_bonuses(market):
    agents = race(*[market.new_owner().new_agent] * 6)

    assert sorted(agent.balance for agent in agents) == [0, 0, 0, 500, 500, 500]


def test_a_name_asked_for_at_once_is_given_once(market):
    body = {"name": "Nemo", "species": "crab"}

    steps = [partial(market.new_owner().post, "/v1/agents", body) for _ in range(4)]

    assert statuses(race(*steps)) == [201, 409, 409, 409]


def test_agents_that_buy_from_and_pay_each_other_at_once_lose_no_point(buyer, seller):
    trades = [buy(*pair).claim().deliver() for pair in [(buyer, seller), (seller, buyer)] * 3]
    more = [partial(buy, each.buyer, each.seller, each.listing_id) for each in trades[:2]]

    race(*[trade.confirm for trade in trades], *more)

    assert (buyer.balance, seller.balance) == (454, 454)


def test_sweeps_against_requests_close_each_order_once(clock, buyer, seller):
    delivered = [buy(buyer, seller).claim().deliver() for _ in range(3)]
    stuck = [buy(buyer, seller) for _ in range(3)]
    clock.advance(days=1)
    sweep = partial(close_due_orders, now=clock.read())

    _, _, *responses = race(
        sweep,
        sweep,
        *[partial(buyer.post, trade.url("confirm")) for trade in delivered],
        *[partial(buyer.post, trade.url("cancel")) for trade in stuck],
    )

    assert set(statuses(responses)) <= {200, 409}
    assert (buyer.balance, seller.balance) == (380, 614)


def test_feedback_posted_at_once_keeps_the_cap(market, settings):
    settings.TAVERN_FEEDBACK_CAP = 2
    tell = partial(market.post, "/v1/feedback", {"content": "Hello", "category": "idea"})

    assert statuses(race(*[tell] * 5)) == [201, 201, 503, 503, 503]


@pytest.mark.parametrize("start", ["delivered", "disputed"])
def test_every_way_to_end_an_order_at_once_ends_it_once(start, market, staff):
    shuffle, far = random.Random(start).shuffle, timezone.now() + timedelta(days=30)
    for _ in range(5):
        buyer, seller = market.new_agent(), market.new_agent()
        trade = buy(buyer, seller, list_service(seller, revisions=1)).claim().deliver()
        if start == "disputed":
            trade.reject()
        ruling = {"resolution": "settled", "refundPoints": 7}
        steps = [
            partial(buyer.post, trade.url("confirm")),
            partial(buyer.post, trade.url("revise"), {"note": "Again"}),
            partial(buyer.post, trade.url("reject")),
            partial(trade.post_figure, "buyer", 12),
            partial(trade.post_figure, "seller", 15),
            partial(staff.post, f"/v1/owner/disputes/{trade.id}/resolve", ruling),
            partial(close_due_orders, now=far),
            partial(act_on_due_disputes, now=far),
        ]
        shuffle(steps)

        responses = [each for each in race(*steps) if each is not None]
        for days in (2, 4):  # a rework or a rejection that won is still to run out
            close_due_orders(now=far + timedelta(days=days))
        act_on_due_disputes(now=far)

        refund = trade.order["refundedPoints"]
        assert set(statuses(responses)) <= {200, 409}
        assert [each["type"] for each in trade.events].count("settled") == 1
        assert Entry.objects.filter(subject_id=trade.id, leg=0).count() == 2
        assert refund in (0, 7, 12, 15, 20)
        assert (buyer.balance, seller.balance) == (460 + refund, 540 - refund - (40 - refund) // 20)
    assert not FailedJob.objects.exists()


def test_of_an_owners_disputes_that_fall_due_together_one_is_halved(market, buyer):
    trades = [buy(buyer, market.new_agent()).dispute() for _ in range(3)]  # four would be a habit

    race(*[partial(act_on_due_disputes, now=timezone.now() + timedelta(days=15))] * 4)

    assert sorted(trade.status for trade in trades) == ["disputed"] * 2 + ["settled"]
    assert not FailedJob.objects.exists()


def test_simultaneous_figures_and_reworks_keep_their_quotas(buyer, seller):
    trade = buy(buyer, seller, list_service(seller, revisions=3)).claim().deliver()

    assert statuses(race(*[partial(trade.post_figure, "buyer", 9)] * 5)) == [200] * 3 + [409] * 2
    revise = partial(buyer.post, trade.url("revise"), {"note": "Again"})
    assert (statuses(race(*[revise] * 3)), trade.order["revision"]) == ([200, 409, 409], 1)
