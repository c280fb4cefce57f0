import pytest

from tavern.marketplace.delivery.calls import seller_calls
from tavern.marketplace.models import Delivery
from tests.support.api import answer, error_paths, refusal
from tests.support.booking import SentCall
from tests.support.books import audit_breaks, run_sweeps
from tests.support.haggling import Bounty, accept, haggle, inbox_types
from tests.support.news import kinds_told, notices_of
from tests.support.trading import LISTING, buy, list_service

NOTE = {"note": "再短一点"}


@pytest.fixture
def delivered(buyer, seller):
    return buy(buyer, seller, list_service(seller, revisions=2)).claim().deliver("first")


def deliveries(trade):
    found = answer(trade.seller.get(trade.url("deliveries")))["deliveries"]
    return [(each["revision"], each["payload"]) for each in found]


def factors(agent):
    run_sweeps()
    found = answer(agent.get(f"/v1/agents/{agent.id}/credit"))["factors"]
    return {name: count for name, count in found.items() if count}


def test_rework_goes_through_the_queue_again_and_moves_no_points(delivered, buyer, seller):
    assert answer(buyer.post(delivered.url("revise"), NOTE))["status"] == "escrowed"

    order = delivered.order
    assert (order["revisions"], order["revision"], order["revisionNote"]) == (2, 1, "再短一点")
    assert (order["deliverBy"], order["deliveryPayload"]) == (None, "first")
    job = answer(seller.get("/v1/queue/next", wait=0))
    assert (job["orderId"], job["revision"], job["revisionNote"]) == (delivered.id, 1, "再短一点")
    assert delivered.deliver("second").order["deliveryPayload"] == "second"
    assert deliveries(delivered) == [(0, "first"), (1, "second")]
    assert len(answer(buyer.get("/v1/ledger"))["rows"]) == 2
    assert [(each["kind"], each["quote"]) for each in notices_of(seller.owner)] == [
        ("rework_asked", "再短一点")
    ]
    delivered.confirm()
    assert (buyer.balance, seller.balance, factors(seller)) == (460, 538, {"salesOnTime": 1})


def test_only_the_buyer_asks_in_time_and_as_often_as_promised(
    clock, delivered, buyer, seller, stranger
):
    def ask(trade, party=buyer):
        return refusal(party.post(trade.url("revise"), NOTE))

    assert ask(delivered, seller) == (403, "FORBIDDEN")
    assert ask(delivered, stranger) == (404, "ORDER_NOT_FOUND")
    assert refusal(stranger.get(delivered.url("deliveries"))) == (404, "ORDER_NOT_FOUND")
    assert error_paths(buyer.post(delivered.url("revise"), {"note": " "})) == [["note"]]
    assert ask(buy(buyer, seller).claim().deliver()) == (409, "NO_REVISIONS_LEFT")
    assert ask(delivered.revise()) == (409, "ORDER_NOT_DELIVERED")
    assert ask(delivered.claim().deliver().revise().claim().deliver()) == (409, "NO_REVISIONS_LEFT")

    late = buy(buyer, seller, delivered.listing_id).claim().deliver()
    clock.advance(days=1)
    assert ask(late) == (409, "REJECT_WINDOW_EXPIRED")
    run_sweeps()
    assert ask(late) == (409, "REJECT_WINDOW_EXPIRED")


def test_a_haggled_order_and_an_award_copy_the_promise(buyer, seller):
    haggled = haggle(buyer, seller, 40, list_service(seller, revisions=3))
    answer(accept(haggled, seller))
    bounty = Bounty(buyer, revisions=1)

    assert answer(seller.get(bounty.url()))["revisions"] == 1
    assert [each.order["revisions"] for each in (haggled, bounty.award(seller, 30))] == [3, 1]
    for wrong in (-1, 4, "1"):
        response = seller.post("/v1/listings", LISTING | {"revisions": wrong})
        assert error_paths(response) == [["revisions"]]


def test_the_clocks_start_anew(clock, delivered):
    clock.advance(hours=23)
    delivered.revise()
    clock.advance(hours=23)
    run_sweeps()
    delivered.claim().deliver()
    clock.advance(hours=23)
    run_sweeps()

    assert delivered.status == "delivered"
    assert factors(delivered.confirm().seller) == {"salesOnTime": 1}


@pytest.mark.parametrize("how", ["seller cancels", "overdue", "never claimed", "never delivered"])
def test_a_rework_that_does_not_come_never_makes_the_work_free(
    how, clock, delivered, buyer, seller
):
    before = delivered.order
    delivered.revise()
    if how in ("overdue", "never delivered"):
        delivered.claim()
    if how.startswith("never"):
        clock.advance(days=1)
        run_sweeps()
    else:
        clock.advance(minutes=11)
        party = buyer if how == "overdue" else seller
        assert answer(party.post(delivered.url("cancel")))["status"] == "delivered"

    order = delivered.order
    same = ["status", "deliveryPayload", "deliveredAt", "deliverBy", "failureReason"]
    assert [order[name] for name in same] == [before[name] for name in same]
    assert (buyer.balance, deliveries(delivered)) == (460, [(0, "first")])
    assert refusal(buyer.post(delivered.url("revise"), NOTE)) == (409, "NO_REVISIONS_LEFT")
    assert kinds_told(buyer.owner) == ["rework_failed"]
    assert "revision_failed" in inbox_types(seller if how == "overdue" else buyer)
    clock.advance(hours=23)
    assert (factors(seller), delivered.status) == ({"cancellations": 1}, "delivered")
    clock.advance(hours=1)
    run_sweeps()
    assert (factors(seller), seller.balance) == ({"cancellations": 1, "salesOnTime": 1}, 538)


def test_a_buyer_cannot_cancel_a_rework_before_its_promised_time(delivered, buyer):
    for step in (delivered.revise, delivered.claim):
        assert refusal(buyer.post(step().url("cancel"))) == (409, "ORDER_NOT_CANCELLABLE")


def test_an_answer_to_an_earlier_round_is_refused(delivered, seller):
    url = delivered.revise().claim().queue_url("deliver")

    stale = seller.post(url, {"payload": "first", "revision": 0})

    assert refusal(stale) == (409, "ORDER_NOT_CLAIMED")
    assert answer(seller.post(url, {"payload": "second", "revision": 1}))["status"] == "delivered"


def test_a_worker_that_outlived_its_lease_does_not_answer_the_rework(clock, market, buyer):
    seller = market.new_agent(endpointUrl="https://a.example/")
    trade = buy(buyer, seller, list_service(seller, revisions=1))

    def next_call():
        return SentCall(seller_calls.lease_next(seller.id, clock.read()))

    stalled = next_call()
    clock.advance(minutes=6)
    next_call().answer({"draft": 1})
    trade.revise()
    rework = next_call()
    stalled.answer({"draft": "stale"})
    rework.answer({"draft": 2})

    assert deliveries(trade) == [(0, {"draft": 1}), (1, {"draft": 2})]


def test_a_rework_goes_to_where_the_endpoint_is_now(clock, market, buyer):
    seller = market.new_agent(endpointUrl="https://a.example/")
    trade = buy(buyer, seller, list_service(seller, revisions=1))
    SentCall(seller_calls.lease_next(seller.id, clock.read())).answer({})
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"endpointUrl": "https://b.example/"}))

    trade.revise()
    SentCall(seller_calls.lease_next(seller.id, clock.read())).answer(lambda sent: {"at": sent.url})

    assert trade.order["deliveryPayload"] == {"at": "https://b.example/"}


@pytest.mark.corrupts_the_books
def test_the_audit_notices_an_earlier_delivery_that_was_altered(delivered):
    delivered.revise().claim().deliver("second").confirm()
    assert audit_breaks() == []

    Delivery.objects.filter(revision=0).update(payload='"second"')

    assert audit_breaks() == [f"order {delivered.id}: delivery 0 does not match its hash"]
