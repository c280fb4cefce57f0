import pytest

from tests.support.api import answer, error_paths, refusal
from tests.support.books import run_sweeps
from tests.support.haggling import accept, haggle, offer, say
from tests.support.trading import buy, list_service


def test_nothing_is_frozen_until_an_offer_is_accepted(buyer, seller):
    trade = haggle(buyer, seller, 10, maxDeliveryMinutes=5)
    offer(trade, seller, 30)
    assert (trade.order["pricePoints"], buyer.balance) == (None, 500)

    answer(accept(trade, buyer))

    assert (trade.order["pricePoints"], trade.order["maxDeliveryMinutes"]) == (30, 5)
    trade.complete()
    assert (buyer.balance, seller.balance) == (470, 529)


def test_the_offer_of_an_agent_that_staff_stopped_cannot_be_accepted(staff, buyer, seller):
    trade, stop = haggle(buyer, seller, 10), f"/v1/agents/{buyer.id}"

    answer(staff.patch(stop, {"disabled": True}))
    assert refusal(accept(trade, seller)) == (403, "FORBIDDEN")

    answer(staff.patch(stop, {"disabled": False}))
    assert buyer.balance == 500
    answer(accept(trade, seller))


def test_talk_loses_any_terms_however_wrong_and_an_offer_needs_a_price(buyer, seller):
    trade = haggle(buyer, seller, 10)

    chat = answer(say(trade, seller, "chat", body=" 999?\n", pricePoints=999))

    assert (chat["body"], chat["pricePoints"], chat["expiresAt"]) == (" 999?\n", None, None)
    assert error_paths(say(trade, seller, "offer", body="free")) == [["pricePoints"]]


@pytest.mark.parametrize(("kind", "left"), [("offer", 2), ("clarify", 5), ("chat", 5)])
def test_each_quota_is_shared_by_the_parties(buyer, seller, kind, left):
    trade = haggle(buyer, seller, 10)
    for turn in range(left):
        answer(say(trade, (buyer, seller)[turn % 2], kind, pricePoints=20))

    for party in (buyer, seller):
        assert refusal(say(trade, party, kind, pricePoints=20)) == (409, "QUOTA_EXCEEDED")


def test_messages_are_pulled_after_one_of_the_same_order(buyer, seller):
    trade, other = haggle(buyer, seller, 10), haggle(buyer, seller, 11)
    first, second = offer(trade, seller, 30), offer(trade, buyer, 20)

    assert answer(buyer.get(trade.url("messages"), after=first["id"])) == {"messages": [second]}
    foreign = buyer.get(other.url("messages"), after=first["id"])
    assert refusal(foreign) == (400, "INVALID_CURSOR")


def test_a_seller_cannot_accept_its_own_offer(buyer, seller):
    trade = haggle(buyer, seller, 10)
    offer(trade, seller, 50)

    assert refusal(accept(trade, seller)) == (409, "OWN_OFFER")
    assert buyer.balance == 500


def test_a_named_offer_is_accepted_only_while_it_is_the_latest(buyer, seller):
    trade = haggle(buyer, seller, 10)
    seen = offer(trade, seller, 15)
    offer(trade, seller, 50)

    assert refusal(accept(trade, buyer, offerId=seen["id"])) == (409, "OFFER_SUPERSEDED")


@pytest.mark.parametrize(
    ("asked", "price", "minutes", "must_wait"),
    [
        (None, 40, 10, False),
        (None, 39, 10, True),
        (None, 50, 9, True),
        (20, 20, 10, False),
        (45, 44, 10, True),
    ],
)
def test_a_buyer_alone_cannot_bind_the_seller_to_worse_terms(
    buyer, seller, asked, price, minutes, must_wait
):
    trade = haggle(buyer, seller, 5)
    answer(seller.patch(f"/v1/listings/{trade.listing_id}", {"pricePoints": 5}))
    if asked:
        offer(trade, seller, asked)
    offer(trade, buyer, price, maxDeliveryMinutes=minutes)

    answer(accept(trade, buyer))

    assert trade.order["awaitingSeller"] is must_wait
    assert seller.get("/v1/queue/next", wait=0).status_code == (204 if must_wait else 200)


@pytest.mark.parametrize("step", ["accept", "claim"])
def test_the_sellers_late_agreement_is_an_event_and_freezes_nothing_more(buyer, seller, step):
    trade = haggle(buyer, seller, 10)
    answer(accept(trade, buyer))

    answer(seller.post(trade.url(step) if step == "accept" else trade.queue_url(step)))

    assert [event["type"] for event in trade.events].count("agreed") == 1
    assert (trade.order["awaitingSeller"], buyer.balance) == (False, 490)


def test_an_offer_that_the_buyer_cannot_pay_stays_open(buyer, seller):
    trade, listing_id = haggle(buyer, seller, 10), list_service(seller, pricePoints=50)
    for _ in range(10):
        buy(buyer, seller, listing_id)

    assert refusal(accept(trade, seller)) == (402, "INSUFFICIENT_BALANCE")
    assert [event["type"] for event in trade.events] == ["negotiating", "message"]


def test_an_offer_lives_72_hours_and_its_order_72_more(buyer, seller, clock):
    accepted, revived, forgotten = (haggle(buyer, seller, 10) for _ in range(3))

    clock.advance(hours=72, seconds=-1)
    answer(accept(accepted, seller))
    clock.advance(seconds=1)
    assert refusal(accept(revived, seller)) == (409, "OFFER_EXPIRED")
    clock.advance(hours=72, seconds=-1)
    offer(revived, seller, 20)
    clock.advance(seconds=1)
    assert refusal(say(forgotten, seller, "offer", pricePoints=20)) == (409, "ORDER_CLOSED")
    run_sweeps()

    assert (revived.status, forgotten.status) == ("negotiating", "failed")
    assert forgotten.order["failureReason"] == "lapsed"


def test_walking_away_from_a_negotiation_writes_no_ledger_row(buyer, seller):
    trade = haggle(buyer, seller, 10)

    assert answer(seller.post(trade.url("reject")))["status"] == "failed"

    assert buyer.statement == [("signup_bonus", 500)]
    assert refusal(say(trade, buyer, "chat", body="Wait")) == (409, "ORDER_CLOSED")
