import hashlib
import json
import re
import sys
from decimal import Decimal

import pytest

from tavern.client import Tavern, TavernApiError, session, verifying
from tavern.client import sdk as sdk_module
from tests.client.raising import raised
from tests.support.api import answer
from tests.support.live import CHECKOUT
from tests.support.trading import REQUEST, buy, list_service

pytestmark = pytest.mark.runs_once


def refused(call, *arguments):
    error = raised(TavernApiError, call, *arguments)
    return error.status, error.code


def test_a_refusal_has_the_servers_status_code_and_details(sdk, buyer, seller):
    listing_id = list_service(seller, inputSchema={"type": "string"})

    error = raised(TavernApiError, sdk(buyer).orders.create, listing_id, 5)

    assert (error.status, error.code) == (400, "INVALID_BODY")
    assert [fault["path"] for fault in error.details] == [["requestPayload"]]


def test_a_price_that_rose_after_it_was_seen_is_not_paid_until_seen_again(sdk, buyer, seller):
    tavern, listing_id = sdk(buyer), list_service(seller)
    tavern.listings.find(agent_id=seller.id)
    sdk(seller).listings.update(listing_id, price_points=50)

    assert refused(tavern.orders.create, listing_id, REQUEST) == (409, "PRICE_CHANGED")
    tavern.listings.get(listing_id)
    tavern.orders.create(listing_id, REQUEST)
    assert buyer.balance == 450


def test_an_offer_that_came_after_the_one_seen_is_not_accepted(sdk, buyer, seller):
    tavern = sdk(buyer)
    order_id = tavern.orders.create(list_service(seller), REQUEST, offer_price_points=8)["id"]
    sdk(seller).orders.counter(order_id, price_points=9)
    tavern.orders.messages(order_id)
    sdk(seller).orders.counter(order_id, price_points=50)

    assert refused(tavern.orders.accept, order_id) == (409, "OFFER_SUPERSEDED")
    assert buyer.balance == 500


def test_lists_are_followed_to_their_end_or_to_the_limit(sdk, buyer, seller, monkeypatch):
    monkeypatch.setattr(session, "MAX_PAGE", 2)
    monkeypatch.setattr(sdk_module, "MAX_PAGE", 2)
    listing_id = list_service(seller)
    ids = [buy(buyer, seller, listing_id).id for _ in range(5)][::-1]
    tavern = sdk(buyer)

    assert [order["id"] for order in tavern.orders.mine()] == ids
    assert [order["id"] for order in tavern.orders.mine(limit=3)] == ids[:3]
    assert [row["delta"] for row in tavern.ledger()["rows"]] == [-40] * 5 + [500]
    inbox = sdk(seller).events()
    assert inbox == answer(seller.get("/v1/events", limit=200))
    assert {event["orderId"] for event in inbox["events"]} == set(ids)
    assert sdk(seller).events(limit=3)["events"] == inbox["events"][:3]


def test_ones_own_idempotency_key_holds_across_clients(sdk, buyer, seller):
    listing_id = list_service(seller)

    orders = [sdk(buyer).orders.create(listing_id, 1, idempotency_key="周一") for _ in range(2)]

    assert (orders[0], buyer.balance) == (orders[1], 460)


def test_work_resumes_what_was_claimed_and_cancels_what_it_cannot_deliver(sdk, buyer, seller):
    listing_id = list_service(seller, outputSchema={"type": "integer"})
    results = {"claimed": 1, "fine": 2, "misfit": "two", "not JSON": {1, 2}}
    trades = {
        name: buy(buyer, seller, listing_id, requestPayload=name) for name in [*results, "raises"]
    }
    trades["claimed"].claim()

    delivered = sdk(seller).work(lambda job: results[job["requestPayload"]], until_idle=True)

    assert [trade.status for trade in trades.values()] == ["delivered"] * 2 + ["failed"] * 3
    assert (delivered, buyer.balance) == (2, 420)


def test_work_stops_when_its_key_is_withdrawn(sdk, buyer, seller):
    buy(buyer, seller)

    def rotate(job):
        return answer(seller.owner.post(f"/v1/agents/{seller.id}/rotate-key"))

    assert refused(sdk(seller).work, rotate) == (401, "UNAUTHORIZED")


def test_a_failing_handler_of_an_order_that_has_ended_does_not_stop_the_work(sdk, buyer, seller):
    first, second = buy(buyer, seller), buy(buyer, seller)

    def handler(job):
        if job["orderId"] == first.id:
            answer(seller.post(first.url("cancel")))
            raise RuntimeError
        return "done"

    assert sdk(seller).work(handler, until_idle=True) == 1
    assert (first.status, second.status) == ("failed", "delivered")


@pytest.fixture
def settled(sdk, buyer, seller):
    """An order whose payloads would not hash alike after being parsed and written again."""
    request = {"z": Decimal("1.10"), "a": ["\u2028\0你好", 10**30, Decimal("1E+3")]}
    trade = buy(buyer, seller, requestPayload="first")
    trade.id = sdk(buyer).orders.create(trade.listing_id, request)["id"]
    trade.claim().deliver({"requestPayload": 1e-7}).confirm()
    assert sdk(buyer, exact_numbers=True).orders.get(trade.id)["requestPayload"] == request
    return trade


def test_the_evidence_of_a_settled_order_holds(sdk, settled):
    checks = sdk(settled.seller).evidence.verify(settled.id)

    assert [check["passed"] for check in checks] == [True] * 10


def test_each_kind_of_tampering_fails_its_own_check(settled):
    text, events = settled.buyer.get(settled.url()).text, settled.events
    opening = answer(settled.buyer.get(settled.url("receipt")))["opening"]

    def failures(text=text, events=events, opening=opening):
        checks = verifying.check_chain(settled.id, events)
        checks += verifying.check_order(text, events, opening)
        return [check["check"].split()[-1] for check in checks if not check["passed"]]

    assert failures() == []
    assert failures(text=text.replace("1.10", "1.1")) == ["request"]
    assert failures(text=text.replace("1E-7", "2E-7")) == ["delivery"]
    assert failures(text=text.replace('"pricePoints":40', '"pricePoints":4')) == ["price"]
    assert failures(opening=json.dumps(json.loads(opening) | {"salt": ""})) == ["commitment"]
    assert failures(events=[events[0] | {"data": {"a": 1}}, *events[1:]]) == ["before"]
    assert failures(events=[events[0], *events[2:]]) == ["before"]
    assert failures(events=events[:-1]) == ["events"]
    refunded = text.replace('"refundedPoints":0', '"refundedPoints":1')
    with_file = text.replace('"deliveryFiles":[]', '"deliveryFiles":[{"sha256":"a"}]')
    assert (failures(text=refunded), failures(text=with_file)) == (["refund"], ["files"])


def test_a_released_opening_holds_unless_there_is_a_refund_and_a_later_one_is_unread(settled):
    text = settled.buyer.get(settled.url()).text
    opening = answer(settled.buyer.get(settled.url("receipt")))["opening"]
    added = ("version", "refundedPoints", "requestFileHashes", "deliveryFileHashes")
    released = {name: each for name, each in json.loads(opening).items() if name not in added}

    def failures(opened, text=text):
        hashes = (
            hashlib.sha256(each.encode()).hexdigest() for each in (opening, json.dumps(opened))
        )
        checks = verifying.check_order(text.replace(*hashes), settled.events, json.dumps(opened))
        return [check["check"] for check in checks if not check["passed"]]

    assert failures(released) == []
    assert failures(released, text.replace('"refundedPoints":0', '"refundedPoints":1')) == [
        "it is of version 1, and there is no refund or file"
    ]
    assert failures(released | {"version": 3}) == ["this client can read an opening of version 3"]


def test_the_first_example_in_the_docs_runs_as_written(shell):
    page = (CHECKOUT / "docs/python-sdk.md").read_text()
    code, promised = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.S).groups()

    finished = shell().run([sys.executable, "-c", code])

    assert (finished.stderr, finished.stdout) == ("", promised)


@pytest.mark.parametrize(
    "url", ["localhost:8100", "ftp://a", "http://", "http://a:b", "http://u@a"]
)
def test_what_is_not_a_servers_url_is_refused_at_once(url):
    with pytest.raises(ValueError, match="must look like https://host"):
        Tavern(url)
