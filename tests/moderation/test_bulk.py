"""One form for many rows of a list."""

import re
from html import unescape

from django.utils import timezone

from tavern.core.models import Mail
from tavern.demands.models import Demand
from tavern.marketplace.admin.listings import TakeDownListing
from tavern.marketplace.models import Listing
from tavern.notices.mailing import mail_due_notices
from tavern.reviews.models import Review
from tests.admin.pages import staff_log
from tests.moderation.steps import Selection, report, restore, take_down, told
from tests.support.api import answer
from tests.support.haggling import Bounty
from tests.support.reviewing import rating_at, review_sale
from tests.support.trading import list_service


def on_sale():
    return Listing.objects.filter(status="active").count()


def undo_query(confirmation):
    return unescape(re.search(r'(\?[^"]+)">List these, to undo it', confirmation)[1])


def test_52_listings_go_under_one_reason_and_one_mail_and_come_back(
    buyer, seller, staff, moderator
):
    spam = [list_service(seller) for _ in range(53)]
    list_service(buyer)
    answer(take_down(staff, "listing", spam.pop(), reason="Earlier"))
    for each in spam[:3]:
        answer(report(buyer, "listing", each), 201)
    form = Selection(moderator, Listing, "take-down", f"?q={seller.owner.email}")
    list_service(seller)  # after the form was opened

    done, again = form.send(), form.send()
    mail_due_notices(now=timezone.now())

    assert "This applies to 52 of" in form.text
    assert ("× 52" in done, "× 52" in again, on_sale()) == (True, False, 2)
    assert told(seller)[1:] == [("Staff took down 52 of your listings", "Advertising")]
    assert told(buyer) == [("Staff acted on 3 of your reports", "")]
    assert Mail.objects.filter(to=seller.owner.email, body__contains="Advertising").count() == 1
    assert len(staff_log()) == 1 + 52

    Selection(moderator, Listing, "restore", undo_query(done)).send("Our mistake")
    form.send()

    assert on_sale() == 54
    assert told(seller)[2:] == [("Staff restored 52 of your listings", "Our mistake")]


def test_a_long_selection_is_worked_in_parts(seller, moderator, monkeypatch):
    monkeypatch.setattr(TakeDownListing, "most", 2)
    for _ in range(3):
        list_service(seller)

    form = Selection(moderator, Listing, "take-down")
    assert "Select again for the other 1" in form.text
    form.send()
    assert on_sale() == 1
    Selection(moderator, Listing, "take-down").send()
    assert on_sale() == 0
    assert "no longer applies" in Selection(moderator, Listing, "take-down").text


def test_a_restore_left_open_undoes_no_later_takedown(seller, staff, moderator):
    listing_id = list_service(seller)
    answer(take_down(staff, "listing", listing_id))
    form = Selection(moderator, Listing, "restore")
    answer(restore(staff, "listing", listing_id))
    answer(take_down(staff, "listing", listing_id, reason="Fraud this time"))

    assert "Nothing was changed" in form.send()
    assert on_sale() == 0


def test_it_needs_a_reason_and_the_permission(seller, moderator, browser_of):
    list_service(seller)
    form = Selection(moderator, Listing, "take-down")

    assert "This field is required" in form.send(" ")
    form.browser = browser_of("view_listing")
    form.send()

    assert on_sale() == 1


def test_demands_and_reviews_go_in_bulk_too(market, buyer, seller, stranger, moderator):
    for each in (buyer, buyer, stranger):
        review_sale(each, seller, list_service(seller, pricePoints=10), 1)
        Bounty(each).bid(seller, 10)

    Selection(moderator, Demand, "take-down").send()
    done = Selection(moderator, Review, "hide").send()

    assert (buyer.balance, stranger.balance) == (480, 490)
    assert [title for title, _ in told(buyer)] == [
        "Staff took down 2 of your demands",
        "Staff hid 2 of your reviews",
    ]
    assert rating_at(market, f"/v1/agents/{seller.id}") == (None, 0)
    Selection(moderator, Review, "restore", undo_query(done)).send()
    assert rating_at(market, f"/v1/agents/{seller.id}") == (1.0, 2)
