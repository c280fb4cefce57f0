import subprocess

import pytest
from django.db import connection

from tests.support.api import answer, error_paths, refusal
from tests.support.trading import REQUEST, RESULT, buy, list_service


def poll(seller):
    return seller.get("/v1/queue/next", wait=0)


def test_a_poll_claims_the_sellers_oldest_order(buyer, seller):
    cancelled, first, second = [buy(buyer, seller) for _ in range(3)]
    answer(buyer.post(cancelled.url("cancel")))
    assert poll(buyer).status_code == 204

    job = answer(poll(seller))

    assert (job["orderId"], job["requestPayload"], job["pricePoints"]) == (first.id, REQUEST, 40)
    assert (first.status, first.order["deliverBy"]) == ("relayed", job["deliverBy"])
    assert answer(poll(seller))["orderId"] == second.id
    assert poll(seller).status_code == 204


def test_an_order_keeps_the_channel_that_it_was_escrowed_on(buyer, seller):
    queued = buy(buyer, seller)
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"endpointUrl": "https://a.invalid/"}))
    relayed = buy(buyer, seller)
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"endpointUrl": None}))

    assert answer(poll(seller))["orderId"] == queued.id
    assert poll(seller).status_code == 204
    assert refusal(seller.post(relayed.queue_url("claim"))) == (409, "ORDER_NOT_CLAIMED")


@pytest.mark.parametrize(("payload", "path"), [(None, []), ({"summary": 1}, ["summary"])])
def test_a_delivery_that_misses_the_output_schema_can_be_tried_again(buyer, seller, payload, path):
    schema = {"properties": {"summary": {"type": "string"}}}
    trade = buy(buyer, seller, list_service(seller, outputSchema=schema)).claim()

    refused = seller.post(trade.queue_url("deliver"), {"payload": payload})

    assert error_paths(refused) == [["payload", *path]]
    order = trade.deliver().order
    assert (order["deliveryPayload"], order["relayResponseHash"]) == (RESULT, None)


def test_no_lock_is_held_while_a_costly_schema_is_checked(committed_db, monkeypatch, buyer, seller):
    costly = {"unevaluatedItems": False}
    listing_id = list_service(seller, inputSchema=costly, outputSchema=costly)
    run, in_transaction = subprocess.run, []

    def watched(*arguments, **options):
        in_transaction.append(connection.in_atomic_block)
        return run(*arguments, **options)

    monkeypatch.setattr(subprocess, "run", watched)
    buy(buyer, seller, listing_id).complete()

    assert in_transaction == [False, False]


def test_a_poll_for_some_listings_leaves_the_other_orders(buyer, seller):
    listings = [list_service(seller) for _ in range(3)]
    other, second, first = [buy(buyer, seller, each) for each in reversed(listings)]
    wanted = {"wait": 0, "listing": f"{listings[0].upper()}, {listings[1]}"}

    claimed = [answer(seller.get("/v1/queue/next", **wanted))["orderId"] for _ in range(2)]

    assert claimed == [second.id, first.id]
    assert (seller.get("/v1/queue/next", **wanted).status_code, other.status) == (204, "escrowed")


def test_a_poll_for_what_is_not_the_sellers_listing_claims_nothing(buyer, seller):
    own = list_service(seller)
    trade = buy(buyer, seller, own)

    for listing in ["", "word-count", f"{own},{list_service(buyer)}", ",".join([own] * 101)]:
        polled = seller.get("/v1/queue/next", wait=0, listing=listing)
        assert refusal(polled) == (400, "INVALID_QUERY")
    assert trade.status == "escrowed"
