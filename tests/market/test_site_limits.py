"""The limits that an operator sets. tests/live/test_own_market.py sets them all on one site."""

import pytest
from django.utils import translation

from tavern.core.server import site_values
from tavern.marketplace.models import Listing
from tests.pages.visitor import Visitor
from tests.support.api import answer, refusal
from tests.support.books import run_sweeps
from tests.support.trading import buy, list_service


def set_status(seller, listing_id, status):
    return seller.patch(f"/v1/listings/{listing_id}", {"status": status})


@pytest.mark.parametrize("bonus", [0, 7])
def test_a_bonus_is_promised_only_if_there_is_one(settings, market, bonus):
    settings.TAVERN_SIGNUP_BONUS = bonus
    visitor = Visitor(market.new_owner())

    for text in (
        visitor.open("/").text,
        visitor.open("/console/").text,
        market.get("/skill.md").text,
    ):
        assert (f"start with {bonus} points" in text) == bool(bonus)


def test_the_sample_commands_keep_within_low_limits(settings, market):
    settings.TAVERN_MAX_PRICE, settings.TAVERN_MAX_DELIVERY_MINUTES = 10, 30

    for text in (Visitor().open("/").text, market.get("/skill.md").text):
        assert "--price 10 --delivery-minutes 30" in text
    assert "--delivery-minutes 30" in Visitor().open("/demands/").text


def test_an_owners_agents_share_its_allowance_of_active_listings(settings, seller):
    paused = list_service(seller)
    answer(set_status(seller, paused, "paused"))
    first, second = list_service(seller), list_service(seller.owner.new_agent())
    settings.TAVERN_MAX_ACTIVE_LISTINGS = 2

    with pytest.raises(AssertionError, match="TOO_MANY_LISTINGS"):
        list_service(seller)
    assert refusal(set_status(seller, paused, "active")) == (409, "TOO_MANY_LISTINGS")
    answer(set_status(seller, first, "active"))
    answer(set_status(seller, first, "delisted"))
    answer(set_status(seller, paused, "active"))
    assert {str(each.id) for each in Listing.objects.filter(status="active")} == {paused, second}


def test_work_under_way_is_not_refunded_before_it_is_due(clock, buyer, seller):
    listing_id = list_service(seller)
    Listing.objects.update(max_delivery_minutes=3 * 24 * 60)  # as the site once allowed
    started, waiting = (buy(buyer, seller, listing_id) for _ in range(2))
    started.claim()

    clock.advance(days=2)
    run_sweeps()
    assert (started.status, waiting.status) == ("relayed", "failed")
    clock.advance(days=1, seconds=1)
    run_sweeps()
    assert (started.status, buyer.balance) == ("failed", 500)


def test_a_listing_outlives_its_category(buyer, seller):
    listing_id = list_service(seller)
    Listing.objects.update(category="legal")
    answer(seller.patch(f"/v1/listings/{listing_id}", {"title": "Contract review"}))

    assert buy(buyer, seller, listing_id).complete().status == "settled"
    assert "Legal" in Visitor(buyer.owner).client.get(f"/market/{listing_id}/").text


@pytest.mark.parametrize(
    ("typed", "points"), [("5", 500), ("2.5%", 250), ("0.05", 5), ("０", 0), ("７ ％", 700)]
)
def test_a_rate_is_read_as_people_type_it(typed, points):
    assert site_values.basis_points(typed) == points


def test_categories_are_read_as_people_type_them():
    found = site_values.categories(" legal = 法律｜Legal，video,")

    labels = [
        [translation.override(language)(str)(label) for label in found.values()]
        for language in ("zh-hans", "en")
    ]
    assert (list(found), labels) == (["legal", "video"], [["法律", "video"], ["Legal", "video"]])


@pytest.mark.parametrize(
    ("convert", "typed"),
    [
        *((site_values.basis_points, each) for each in ("100", "-1", "2.555", "2,5", "nan")),
        *((site_values.categories, each) for each in ("法律", "a,a", "a" * 17, "a=|")),
        *((site_values.link, each) for each in ("javascript:alert(1)", "example.org/terms")),
        *((site_values.picture, each) for each in ("missing.png", __file__)),
        (site_values.bilingual, "two\nlines"),
        (site_values.between(5, 9), "10"),
    ],
)
def test_a_doubtful_value_is_refused(convert, typed):
    with pytest.raises(ValueError, match="must be"):
        convert(typed)
