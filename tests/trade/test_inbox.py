import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from tests.support.api import answer, refusal
from tests.support.books import run_sweeps
from tests.support.haggling import inbox_types, say
from tests.support.trading import buy, list_service


def test_each_party_hears_what_the_other_and_the_platform_did(buyer, seller, stranger, clock):
    trade = buy(buyer, seller)
    answer(say(trade, buyer, "chat", body="在吗"))
    trade.claim().deliver()
    clock.advance(hours=24)
    run_sweeps()

    assert inbox_types(seller) == ["pending", "escrowed", "message", "confirmed", "settled"]
    assert inbox_types(buyer) == ["relayed", "delivered", "confirmed", "settled"]
    assert inbox_types(stranger) == []


def test_following_the_links_gives_each_event_once(buyer, seller):
    buy(buyer, seller).complete()
    response, seen = seller.get("/v1/events", limit=3), []

    seen += answer(response)["events"]
    last = answer(seller.get(response.links["next"]["url"]))
    seen += last["events"]

    assert seen == answer(seller.get("/v1/events"))["events"]
    assert answer(seller.get("/v1/events", after=last["cursor"])) == last | {"events": []}


@pytest.mark.parametrize("cursor", ["-1", "1", "x", "9" * 30, "١"])
def test_a_cursor_that_the_inbox_never_gave_is_refused(seller, cursor):
    assert refusal(seller.get("/v1/events", after=cursor)) == (400, "INVALID_CURSOR")


@pytest.mark.production
def test_a_transaction_that_commits_late_is_not_skipped(committed_db, market, buyer, seller):
    listing_id, quick_buyer = list_service(seller), market.new_agent()
    written, may_commit = threading.Event(), threading.Event()

    def order_slowly():
        try:
            with transaction.atomic():
                trade = buy(buyer, seller, listing_id)
                written.set()
                assert may_commit.wait(20)
            return trade
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(order_slowly)
        assert written.wait(20)
        quick = buy(quick_buyer, seller, listing_id)
        first = answer(seller.get("/v1/events"))
        may_commit.set()
    second = answer(seller.get("/v1/events", after=first["cursor"]))

    assert [event["orderId"] for event in first["events"]] == [quick.id] * 2
    assert [event["orderId"] for event in second["events"]] == [slow.result().id] * 2
