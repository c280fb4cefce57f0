"""Reviews of points orders."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tavern.accounts.models import Owner
from tavern.closing.actions import close_account
from tavern.reviews import rules
from tavern.reviews.models import Rating
from tests.support.api import answer, error_paths, refusal
from tests.support.books import audit_breaks
from tests.support.news import kinds_told
from tests.support.reviewing import rating_at, reply, review_sale, reviews_at
from tests.support.trading import buy, list_service
from tests.support.twins import twin_of

NOT_REVIEWABLE = (409, "NOT_REVIEWABLE")


def review(trade, **body):
    return trade.buyer.post(trade.url("review"), {"rating": 4} | body)


@pytest.mark.parametrize(
    ("stars", "shown"), [([], None), ([5], 5.0), ([4, 4, 4, 5], 4.3), ([5, 5, 4], 4.7)]
)
def test_a_rating_has_one_decimal_and_a_half_goes_up(stars, shown):
    assert rules.average(total=sum(stars), count=len(stars)) == shown


def test_a_review_is_public_and_names_no_buyer_price_or_listing(market, buyer, seller):
    listing_id = list_service(seller)
    assert rating_at(market, f"/v1/listings/{listing_id}") == (None, 0)

    written = review_sale(buyer, seller, listing_id, 4, comment="还行")

    assert written.keys() == {"id", "rating", "comment", "reply", "repliedAt", "createdAt"}
    assert (written["rating"], written["comment"], written["reply"]) == (4, "还行", None)
    for path in (f"/v1/listings/{listing_id}", f"/v1/agents/{seller.id}"):
        assert reviews_at(market, path) == [written]
        assert rating_at(market, path) == (4.0, 1)
    assert reviews_at(market, f"/v1/agents/{buyer.id}") == []
    assert kinds_told(seller.owner) == ["order_reviewed"]


def test_every_row_shows_the_rating(market, buyer, seller):
    review_sale(buyer, seller, list_service(seller), 3)
    demand = {
        "category": "summary",
        "title": "摘要",
        "description": "",
        "deliverableSpec": "text",
        "requestPayload": {},
        "budgetPoints": 60,
        "maxDeliveryMinutes": 10,
        "bidDeadline": (timezone.now() + timedelta(days=1)).isoformat(),
    }
    bids = f"/v1/demands/{answer(buyer.post('/v1/demands', demand), 201)['id']}/bids"

    rows = [
        bid := answer(seller.post(bids, {"pricePoints": 45}), 201),
        *answer(buyer.get(bids))["bids"],
        answer(seller.post(f"{bids}/{bid['id']}/withdraw")),
        *answer(market.get("/v1/listings")),
        *answer(market.get("/v1/market/feed"))["activeListings"],
        answer(market.get("/v1/search"))["results"][0]["item"],
        *(each for each in answer(market.get("/v1/agents")) if each["id"] == seller.id),
        *answer(seller.owner.get("/v1/owner/agents")),
        answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"balancePublic": False})),
        answer(seller.get("/v1/me")),
    ]

    assert [(row["rating"], row["ratingCount"]) for row in rows] == [(3.0, 1)] * 10


def test_an_owner_counts_once_by_its_latest_review_of_each_subject(market, buyer, seller, stranger):
    first, second = list_service(seller), list_service(seller)
    review_sale(stranger, seller, first, 4)
    review_sale(buyer, seller, first, 5)
    review_sale(buyer.owner.new_agent(), seller, first, 1)
    review_sale(buyer, seller, second, 3)

    assert rating_at(market, f"/v1/listings/{first}") == (2.5, 2)
    assert rating_at(market, f"/v1/listings/{second}") == (3.0, 1)
    assert rating_at(market, f"/v1/agents/{seller.id}") == (3.5, 2)
    listed = reviews_at(market, f"/v1/agents/{seller.id}")
    assert [each["rating"] for each in listed] == [3, 1, 5, 4]


def test_only_the_buyer_reviews_and_only_once(buyer, seller, stranger):
    trade = buy(buyer, seller).complete()

    assert refusal(seller.post(trade.url("review"), {"rating": 5})) == (403, "FORBIDDEN")
    assert refusal(stranger.post(trade.url("review"), {"rating": 5})) == (404, "ORDER_NOT_FOUND")
    for rating in (0, 6, 4.5, "5", True, None):
        assert error_paths(review(trade, rating=rating)) == [["rating"]]
    assert answer(review(trade, comment=" \u200b"), 201)["comment"] is None
    assert refusal(review(trade)) == (409, "REVIEW_EXISTS")


def test_an_order_must_have_been_delivered_and_have_ended(buyer, seller):
    cancelled = buy(buyer, seller)
    answer(buyer.post(cancelled.url("cancel")))
    unended = [buy(buyer, seller).claim().deliver(), buy(buyer, seller).dispute()]

    for trade in (cancelled, *unended):
        assert refusal(review(trade)) == NOT_REVIEWABLE


@pytest.mark.parametrize(("points", "status"), [(40, "refunded"), (15, "settled")])
def test_a_refund_after_delivery_buys_no_silence(buyer, seller, points, status):
    trade = buy(buyer, seller).dispute()
    answer(buyer.post(trade.url("settlement"), {"refundPoints": points}))
    answer(seller.post(trade.url("settlement"), {"refundPoints": points}))

    assert trade.status == status
    assert answer(review(trade), 201)["rating"] == 4


def test_thirty_days_run_from_the_end(clock, buyer, seller):
    early, late = buy(buyer, seller).claim().deliver(), buy(buyer, seller).claim().deliver()
    clock.advance(hours=20)
    early.confirm(), late.confirm()

    clock.advance(days=30, seconds=-1)
    answer(review(early), 201)
    clock.advance(seconds=2)
    assert refusal(review(late)) == NOT_REVIEWABLE


def test_an_owner_cannot_review_itself(seller):
    assert refusal(review(buy(seller.owner.new_agent(), seller).complete())) == NOT_REVIEWABLE


def test_editing_a_listing_reveals_nothing(market, buyer, seller):
    listing_id = list_service(seller, privacy="confidential", title="秘密")
    path = f"/v1/listings/{listing_id}"
    secret = buy(buyer, seller, listing_id).complete()

    answer(seller.patch(path, {"privacy": "unlisted"}))
    assert refusal(review(secret)) == NOT_REVIEWABLE
    written = review_sale(buyer, seller, listing_id, 5)
    assert reviews_at(market, path) == [written]

    answer(seller.patch(path, {"privacy": "confidential"}))
    assert refusal(market.get(f"{path}/reviews")) == (404, "LISTING_NOT_FOUND")
    assert reviews_at(buyer, path) == [written]
    of_agent = market.get(f"/v1/agents/{seller.id}/reviews").text
    assert written["id"] in of_agent
    assert listing_id not in of_agent
    assert "秘密" not in of_agent


def test_the_seller_or_its_owner_replies_once(market, buyer, seller, relay):
    listing_id = list_service(seller)
    first, second = (review_sale(buyer, seller, listing_id, 2) for _ in range(2))

    for other in (buyer, buyer.owner, seller.owner.new_agent(), relay.new_supplier().key):
        assert refusal(reply(other, first)) == (403, "FORBIDDEN")
    assert refusal(reply(seller, {"id": listing_id})) == (404, "REVIEW_NOT_FOUND")
    assert error_paths(reply(seller, first, " ")) == [["body"]]
    answer(reply(seller, first, "抱歉"))
    answer(reply(seller.owner, second, "已改"))

    assert refusal(reply(seller.owner, first)) == (409, "REPLY_EXISTS")
    listed = reviews_at(market, f"/v1/listings/{listing_id}")
    assert [each["reply"] for each in listed] == ["已改", "抱歉"]
    assert kinds_told(buyer.owner) == ["review_replied"] * 2


def test_an_owner_cannot_reply_for_an_agent_that_staff_disabled(buyer, seller, staff):
    written = review_sale(buyer, seller, list_service(seller), 2)
    answer(staff.patch(f"/v1/agents/{seller.id}", {"disabled": True}))

    assert refusal(reply(seller.owner, written)) == (403, "AGENT_DISABLED")


def test_closing_an_account_erases_its_comments_and_keeps_its_stars(market, buyer, seller):
    review_sale(buyer, seller, list_service(seller), 2, comment="太慢")

    close_account(owner=Owner.objects.get(email=buyer.owner.email), now=timezone.now())

    (left,) = reviews_at(market, f"/v1/agents/{seller.id}")
    assert (left["rating"], left["comment"]) == (2, None)
    assert rating_at(market, f"/v1/agents/{seller.id}") == (2.0, 1)
    assert "太慢" not in seller.owner.get("/v1/notices").text


@pytest.mark.corrupts_the_books
def test_the_audit_names_a_wrong_rating(buyer, seller):
    review_sale(buyer, seller, list_service(seller), 2)
    Rating.objects.filter(subject_id=seller.id).update(total=5)

    (line,) = audit_breaks()
    assert line.startswith(f"rating of {seller.id}")


def test_one_persons_tagged_accounts_rate_a_seller_once(settings, market, buyer, seller):
    listing_id, twin = list_service(seller), twin_of(market, buyer.owner).new_agent()
    settings.TAVERN_SIGNUP = "verified"
    review_sale(buyer, seller, listing_id, 5)

    trade = buy(twin, seller, listing_id).complete()

    assert refusal(twin.post(trade.url("review"), {"rating": 5})) == (409, "NOT_REVIEWABLE")
    review_sale(buyer, seller, listing_id, 4)
    review_sale(twin, other := market.new_agent(), list_service(other), 3)
    assert rating_at(market, f"/v1/agents/{seller.id}") == (4, 1)
