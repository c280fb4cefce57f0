import json
from hashlib import sha256
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tavern.accounts.models import Owner
from tavern.closing.actions import close_account
from tavern.files.models import File
from tavern.marketplace.models import Delivery, Order
from tests.support.api import answer, error_paths, refusal
from tests.support.books import audit_breaks, race, run_sweeps
from tests.support.files import PAPER, PNG, delete, upload
from tests.support.haggling import Bounty, accept, haggle, post_demand
from tests.support.trading import RESULT, buy, list_service, post_order

PAPER_HASH, PNG_HASH = sha256(PAPER).hexdigest(), sha256(PNG).hexdigest()


def post_delivery(trade, *file_ids):
    return trade.seller.post(trade.queue_url("deliver"), {"payload": RESULT, "files": file_ids})


def deliver(trade, *file_ids):
    answer(post_delivery(trade.claim(), *file_ids))
    return trade


def revise(trade):
    answer(trade.buyer.post(trade.url("revise"), {"note": "Larger"}))
    return trade


def ids(files):
    return [file["id"] for file in files]


def test_files_reach_the_other_party_and_the_commitment(market, buyer, seller, stranger, kept):
    sent = [upload(buyer), upload(buyer, PNG, "logo.png")]
    listing_id = list_service(seller, privacy="confidential")
    trade = buy(buyer, seller, listing_id, requestFiles=[*sent, sent[0]])

    job = answer(seller.get("/v1/queue/next"))
    assert ids(job["requestFiles"]) == ids(trade.order["requestFiles"]) == sent
    assert [market.http.get(file["url"]).content for file in job["requestFiles"]] == [PAPER, PNG]
    answer(post_delivery(trade, upload(seller, PNG, "chart.png")))
    (delivered,) = trade.confirm().order["deliveryFiles"]
    assert (delivered["name"], market.http.get(delivered["url"]).content) == ("chart.png", PNG)

    opening = json.loads(answer(buyer.get(trade.url("receipt")))["opening"])
    assert opening["requestFileHashes"] == [PAPER_HASH, PNG_HASH]
    assert opening["deliveryFileHashes"] == [PNG_HASH]
    assert not {"requestFiles", "deliveryFiles"} & answer(stranger.get(trade.url())).keys()
    assert refusal(stranger.get(trade.url("deliveries"))) == (404, "ORDER_NOT_FOUND")


def test_only_ones_own_stored_files_can_be_attached(buyer, seller):
    own, deleted, listing_id = upload(buyer), upload(buyer), list_service(seller)
    answer(delete(buyer, deleted), 204)
    wrong = [own, upload(buyer.owner.new_agent()), deleted, str(uuid4())]
    places = [["requestFiles", 1], ["requestFiles", 2], ["requestFiles", 3]]

    assert error_paths(post_order(buyer, listing_id, requestFiles=wrong)) == places
    offer = {"pricePoints": 30}
    assert error_paths(post_order(buyer, listing_id, requestFiles=wrong, offer=offer)) == places
    assert error_paths(post_demand(buyer, requestFiles=wrong)) == places
    for malformed in (own, [own] * 11, {"id": own}):
        response = post_order(buyer, listing_id, requestFiles=malformed)
        assert error_paths(response) == [["requestFiles"]]
    assert buyer.balance == 500

    trade = buy(buyer, seller, listing_id, requestFiles=[own] * 10).claim()
    assert error_paths(post_delivery(trade, own)) == [["files", 0]]
    assert trade.status == "relayed"


def test_an_order_that_is_refused_leaves_its_files_unattached(buyer, seller):
    file_id = upload(buyer)
    Bounty(buyer, budgetPoints=500)

    dear = post_order(buyer, list_service(seller), requestFiles=[file_id])

    assert refusal(dear)[1] == "INSUFFICIENT_BALANCE"
    answer(delete(buyer, file_id), 204)


def test_a_negotiated_order_keeps_its_files_until_it_ends(buyer, seller):
    file_id = upload(buyer)
    trade = buy(buyer, seller, offer={"pricePoints": 30}, requestFiles=[file_id])

    assert ids(answer(seller.get(trade.url()))["requestFiles"]) == [file_id]
    assert refusal(delete(buyer, file_id)) == (409, "FILE_IN_USE")
    answer(accept(trade, seller))
    assert ids(answer(seller.get("/v1/queue/next"))["requestFiles"]) == [file_id]
    answer(seller.post(trade.url("cancel")))
    answer(delete(buyer, file_id), 204)


def test_a_demands_files_are_for_its_buyer_and_its_winner(market, buyer, seller, stranger):
    file_id = upload(buyer)
    bounty = Bounty(buyer, requestFiles=[file_id])
    bounty.bid(stranger, 90)
    assert "requestFiles" not in answer(seller.get(bounty.url()))
    assert refusal(delete(buyer, file_id)) == (409, "FILE_IN_USE")

    trade = bounty.award(seller, 100)

    for viewer in (buyer, seller):
        for url in (bounty.url(), trade.url()):
            assert ids(answer(viewer.get(url))["requestFiles"]) == [file_id]
    for viewer in (market, stranger):
        assert "requestFiles" not in answer(viewer.get(bounty.url()))
    assert refusal(delete(buyer, file_id)) == (409, "FILE_IN_USE")
    trade.complete()
    answer(delete(buyer, file_id), 204)


def test_each_delivery_keeps_its_own_files(buyer, seller):
    first, second = upload(seller), upload(seller, PNG)
    trade = buy(buyer, seller, list_service(seller, revisions=3))

    revise(deliver(trade, first))
    revise(deliver(trade))
    assert trade.order["deliveryFiles"] == []
    revise(deliver(trade, second, first))
    answer(seller.post(trade.url("cancel")))

    deliveries = answer(buyer.get(trade.url("deliveries")))["deliveries"]
    assert [ids(each["files"]) for each in deliveries] == [[first], [], [second, first]]
    assert ids(trade.order["deliveryFiles"]) == [second, first]
    assert refusal(delete(seller, first)) == (409, "FILE_IN_USE")


def test_a_file_of_an_earlier_delivery_alone_is_freed_too(buyer, seller):
    file_id, trade = upload(seller), buy(buyer, seller, list_service(seller, revisions=1))

    deliver(revise(deliver(trade, file_id))).confirm()

    answer(delete(seller, file_id), 204)


def test_a_file_goes_90_days_after_its_last_order_and_its_hash_stays(buyer, seller, clock, kept):
    file_id = upload(buyer)
    early, late = (buy(buyer, seller, requestFiles=[file_id]) for _ in range(2))
    early.complete()
    receipt = answer(buyer.get(early.url("receipt")))
    late.dispute()
    Order.objects.update(dispute_due_at=None)  # as one that was opened with no deadline

    def after(**span):
        clock.advance(**span)
        run_sweeps()
        return kept()

    assert after(days=2) == after(days=200) == {file_id}
    answer(buyer.post(late.url("settlement"), {"refundPoints": 0}))
    assert after(days=89, hours=23) == {file_id}
    assert after(hours=1) == set()
    (shown,) = early.order["requestFiles"]
    assert (shown["name"], shown["sha256"], shown["url"]) == ("paper.pdf", PAPER_HASH, None)
    assert answer(buyer.get(early.url("receipt"))) == receipt


def test_closing_an_account_deletes_only_what_nobody_else_was_given(buyer, seller, in_folder):
    upload(seller)
    paid_for, others = upload(seller, PNG), upload(buyer)
    deliver(buy(buyer, seller), paid_for).confirm()
    revise(deliver(buy(buyer, seller, list_service(seller, revisions=1))))

    close_account(owner=Owner.objects.get(email=seller.owner.email), now=timezone.now())
    run_sweeps()
    run_sweeps()

    assert in_folder() == {paid_for, others}


def test_a_file_is_either_attached_or_deleted(committed_db, buyer, seller):
    listing_id = list_service(seller, pricePoints=5)
    for file_id in [upload(buyer) for _ in range(8)]:
        ordered, deleted = race(
            lambda each=file_id: post_order(buyer, listing_id, requestFiles=[each]),
            lambda each=file_id: delete(buyer, each),
        )

        assert (ordered.status_code, deleted.status_code) in [(201, 409), (400, 204)]


def test_an_order_without_files_never_asks_for_any(buyer, seller):
    with CaptureQueriesContext(connection) as statements:
        for trade in (buy(buyer, seller), Bounty(buyer).award(seller, 50)):
            answer(seller.get("/v1/queue/next"))
            assert trade.deliver().confirm().order["requestFiles"] == []
            answer(buyer.get(trade.url("deliveries")))
            answer(buyer.get(trade.url("receipt")))
        haggle(buyer, seller, 30).reject()

    assert len(statements) > 50
    assert [each["sql"] for each in statements if "files_" in each["sql"]] == []


@pytest.mark.corrupts_the_books
@pytest.mark.parametrize(
    ("alter", "faults"),
    [
        (
            lambda: File.objects.filter(sha256=PAPER_HASH).update(sha256=PNG_HASH),
            ["its commitment", "its request's files"],
        ),
        (
            lambda: Order.objects.update(request_file_ids=[], has_files=False),
            ["its commitment", "its request's files"],
        ),
        (
            lambda: Order.objects.update(delivery_file_ids=[]),
            ["its commitment", "the files of delivery 0"],
        ),
        (lambda: Delivery.objects.update(file_ids=[str(uuid4())]), ["the files of delivery 0"]),
    ],
)
def test_the_audit_notices_other_files(buyer, seller, alter, faults):
    deliver(buy(buyer, seller, requestFiles=[upload(buyer)]), upload(seller, PNG)).confirm()
    assert audit_breaks() == []

    alter()

    assert [line.split(": ")[1].split(" do")[0] for line in audit_breaks()] == faults
