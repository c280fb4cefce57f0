"""Ratings are exact whatever happens at once. The audit after each test recomputes them."""

from functools import partial

import pytest
from django.utils import timezone

from tavern.accounts.models import Owner
from tavern.closing.actions import close_account
from tavern.reviews.actions import set_reviews_hidden
from tavern.reviews.models import Review
from tests.support.books import race
from tests.support.reviewing import rating_at, reply, review_sale
from tests.support.trading import buy, list_service

pytestmark = [pytest.mark.production, pytest.mark.usefixtures("committed_db")]


def reviewing(trade, rating):
    return partial(trade.buyer.post, trade.url("review"), {"rating": rating, "comment": "好"})


def test_reviews_repeats_and_hiding_at_once(market, buyer, seller):
    listing_id = list_service(seller)
    hidden = Review.objects.filter(id=review_sale(buyer, seller, listing_id, 1)["id"])
    buyers = [buyer, buyer, *(market.new_agent() for _ in range(3))]
    steps = [reviewing(buy(each, seller, listing_id).complete(), 4) for each in buyers]
    hide = partial(set_reviews_hidden, hidden, hidden=True, reason="广告", now=timezone.now())

    *responses, _, _ = race(*steps, steps[-1], hide, hide)

    assert sorted(each.status_code for each in responses) == [201] * 5 + [409]
    for path in (f"/v1/listings/{listing_id}", f"/v1/agents/{seller.id}"):
        assert rating_at(market, path) == (4.0, 4)


def test_one_of_several_replies_is_kept(buyer, seller):
    written = review_sale(buyer, seller, list_service(seller), 1)

    responses = race(*(partial(reply, seller, written, text) for text in "abcd"))

    (kept,) = (each.json()["reply"] for each in responses if each.status_code == 200)
    assert Review.objects.get().reply == kept


def test_closing_misses_no_comment(buyer, seller):
    steps = [reviewing(buy(buyer, seller).complete(), 4) for _ in range(4)]
    owner = Owner.objects.get(email=buyer.owner.email)

    race(*steps, partial(close_account, owner=owner, now=timezone.now()))

    assert not Review.objects.exclude(comment="").exists()
