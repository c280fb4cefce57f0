"""Writing, reading and answering reviews on the pages."""

from datetime import timedelta

import pytest

from tavern.reviews.models import Review
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import ACCEPTED, COMPLETED, action, details, failed
from tests.support.reviewing import rating_at, review_sale, review_visit
from tests.support.trading import buy, list_service

SEND, PUBLISH = "Send my review", "Publish my reply"


@pytest.fixture
def confirmed(clock, relay):
    booking = relay.live_supplier(action(mode="async")).order(relay.new_buyer())
    return booking.answer(ACCEPTED | details(clock.now + timedelta(hours=5)))


def test_the_buyers_owner_reviews_and_the_sellers_replies(market, buyer, seller):
    trade = buy(buyer, seller).complete()
    path = f"/console/orders/{trade.id}/review/"
    assert not Visitor(seller.owner).open(path).offers(PUBLISH)
    form = Visitor(buyer.owner).open(path)

    unrated = form.press(SEND, comment="Quick")
    assert unrated.fault("rating")
    assert unrated.holds("comment") == "Quick"
    assert "Your review is saved." in unrated.press(SEND, rating="4").text
    late = form.press(SEND, rating="1", comment="Second thoughts")
    assert "reviewed already" in late.text
    assert "Second thoughts" in late.text
    Visitor(seller.owner).open(path).press(PUBLISH, body="Thank you")

    assert rating_at(market, f"/v1/agents/{seller.id}") == (4.0, 1)
    assert not Visitor(seller.owner).open(path).offers(PUBLISH)
    for public in (f"/market/{trade.listing_id}/", f"/agents/{seller.id}/"):
        text = Visitor().open(public).text
        assert all(each in text for each in ("4.0 (1 customer)", "Quick", "Thank you"))
        assert buyer.name not in text


def test_no_form_is_offered_or_taken_for_an_agent_that_staff_disabled(buyer, seller, staff):
    path = f"/console/orders/{buy(buyer, seller).complete().id}/review/"
    form = Visitor(buyer.owner).open(path)
    answer(staff.patch(f"/v1/agents/{buyer.id}", {"disabled": True}))

    assert not form.press(SEND, rating="4").offers(SEND)
    assert not Review.objects.exists()


def test_an_agents_page_names_no_unlisted_listing(buyer, seller):
    listing_id = list_service(seller, privacy="unlisted", title="Hush")
    review_sale(buyer, seller, listing_id, 5, comment="Fine")

    html = Visitor().open(f"/agents/{seller.id}/").html

    assert "Fine" in html
    assert "Hush" not in html
    assert listing_id not in html


def test_a_user_reviews_a_booking_and_the_supplier_replies(relay):
    shop, guest = relay.live_supplier(), relay.new_buyer()
    path = f"/console/bookings/{shop.order(guest).answer(COMPLETED).id}/"
    Visitor(guest.owner).open(path).press(SEND, rating="2", comment="Cold soup")
    office, listed = Visitor(shop.owner), f"/supplier/{shop.id}/reviews/"
    assert "Cold soup" in office.open(listed, replied="no").text

    office.open(Review.objects.get().seller_path).press(PUBLISH, body="We are sorry")

    assert "Cold soup" not in office.open(listed, replied="no").text
    assert "We are sorry" in Visitor(guest.owner).open(path).text
    assert "We are sorry" in Visitor().open(f"/shops/{shop.id}/").text


def test_a_failed_booking_takes_any_part_of_a_review_but_not_none(confirmed):
    answer(confirmed.report(failed()))
    form = Visitor(confirmed.buyer.owner).open(f"/console/bookings/{confirmed.id}/")

    assert "cannot be empty" in form.press(SEND).text
    assert "that the booking took place" in form.press(SEND, happened="yes").text
    billed = Visitor(confirmed.shop.owner).open(Review.objects.get().seller_path)
    assert 'id="review"' not in billed.html


def test_a_cancelled_booking_asks_only_what_happened_once_its_time_has_come(clock, confirmed):
    answer(confirmed.cancel())
    user, path = Visitor(confirmed.buyer.owner), f"/console/bookings/{confirmed.id}/"
    assert 'id="review"' not in user.open(path).html
    clock.advance(hours=6)

    user.open(path).press("It did not", rating="1")

    assert Review.objects.values_list("rating", "happened").get() == (None, False)


def test_the_search_pages_filter_by_rating(relay, buyer, seller):
    review_sale(buyer, seller, list_service(seller, title="Liked"), 5)
    list_service(seller, title="Unheard of")
    shop = relay.live_supplier(action(title="Liked too"), action("new", title="Unheard of"))
    review_visit(relay.new_buyer(), shop, rating=4)

    for path in ("/search/", "/market/", "/actions/"):
        text = Visitor().open(path, minRating="4", sort="rating").text
        assert "Liked" in text
        assert "(1 customer)" in text
        assert "Unheard of" not in text


def test_more_reviews_cost_a_page_no_more_queries(buyer, seller):
    listing_id = list_service(seller)
    paths = ("/market/", "/agents/", f"/market/{listing_id}/", f"/agents/{seller.id}/")
    review_sale(buyer, seller, listing_id, 5)
    Visitor().open("/market/")
    with_one = [Visitor().statements_to_open(path) for path in paths]

    for each in (listing_id, list_service(seller)):
        review_sale(buyer, seller, each, 3)

    assert [Visitor().statements_to_open(path) for path in paths] == with_one


def test_a_rating_that_no_longer_counts_says_so(buyer, seller):
    first, second = list_service(seller), list_service(seller)
    for listing_id in (first, first, second):
        review_sale(buyer, seller, listing_id, 5)

    paths = (f"/market/{first}/", f"/market/{second}/", f"/agents/{seller.id}/")

    assert [Visitor().open(path).text.count("counts instead") for path in paths] == [1, 0, 2]
