from functools import partial
from uuid import uuid4

import pytest
from django.utils import timezone

from tavern.accounts.models import Owner
from tavern.marketplace.actions.takedowns import restore_listings, take_down_listings
from tavern.marketplace.models import Listing
from tavern.moderation.models import Case
from tests.admin.pages import permission, staff_log
from tests.moderation.steps import report, restore, take_down, told
from tests.pages.visitor import Visitor
from tests.support.api import answer, refusal
from tests.support.books import race
from tests.support.haggling import Bounty, accept, haggle, inbox_types
from tests.support.reviewing import rating_at, review_sale
from tests.support.trading import buy, list_service, post_order

SPAM = {"title": "cheap pills", "description": "cheap pills", "outputSchema": {"title": "pills"}}


def set_status(seller, listing_id, status):
    return seller.patch(f"/v1/listings/{listing_id}", {"status": status})


def test_a_listing_leaves_every_public_place_and_its_orders_go_on(market, buyer, seller, staff):
    listing_id = list_service(seller, **SPAM, inputSchema={"title": "pills"})
    buy(buyer, seller, listing_id).complete()
    under_way = buy(buyer, seller, listing_id)
    routes = ["/v1/listings", f"/v1/listings/{listing_id}", "/v1/market/feed", "/v1/search?q=cheap"]
    pages = ["/", "/market/", f"/market/{listing_id}/", f"/agents/{seller.id}/"]

    def shown():
        texts = [market.http.get(each).text for each in routes + pages]
        return ["pills" in text for text in [*texts, buyer.get(routes[1]).text]]

    assert all(shown())
    for _ in range(2):
        assert answer(take_down(staff, "listing", listing_id))["status"] == "delisted"

    assert not any(shown())
    assert len(answer(market.get(routes[2]))["recentSettled"]) == 1  # a sale names no listing
    assert refusal(post_order(buyer, listing_id)) == (409, "LISTING_NOT_ACTIVE")
    assert under_way.complete().status == "settled"
    assert told(seller) == [("Staff took down your listing: cheap pills", "Advertising")]
    assert len(staff_log()) == 1
    reasons = [answer(each.get(routes[1]))["takedownReason"] for each in (seller, buyer)]
    assert reasons == ["Advertising", None]

    for _ in range(2):
        assert answer(restore(staff, "listing", listing_id))["status"] == "active"
    assert all(shown())
    assert told(seller)[1:] == [("Staff restored your listing: cheap pills", "Our mistake")]


@pytest.mark.parametrize(
    ("before", "since", "after"),
    [
        ("paused", None, "paused"),
        ("active", "paused", "paused"),
        ("active", "delisted", "delisted"),
    ],
)
def test_a_restore_gives_the_owners_last_choice(seller, staff, before, since, after):
    listing_id = list_service(seller)
    answer(set_status(seller, listing_id, before))
    answer(take_down(staff, "listing", listing_id))
    if since:
        assert answer(set_status(seller, listing_id, since))["status"] == "delisted"

    assert answer(restore(staff, "listing", listing_id))["status"] == after


def test_its_owner_cannot_put_it_back_by_either_door(seller, staff, settings):
    listing_id = list_service(seller)
    answer(set_status(seller, listing_id, "paused"))
    answer(take_down(staff, "listing", listing_id))
    settings.TAVERN_MAX_ACTIVE_LISTINGS = 1
    list_service(seller)
    page = Visitor(seller.owner).open(f"/console/listings/{listing_id}/")

    assert refusal(set_status(seller, listing_id, "active")) == (403, "FORBIDDEN")
    assert "Their reason: Advertising" in page.text
    assert "only they can put it back" in page.press("Save the listing", status="active").text
    page.press("Save the listing", title="Mended")
    listing = answer(seller.get(f"/v1/listings/{listing_id}"))
    assert (listing["title"], listing["status"]) == ("Mended", "delisted")


def test_a_negotiation_becomes_no_order_while_the_listing_is_down(buyer, seller, staff):
    trade = haggle(buyer, seller, 30)
    answer(take_down(staff, "listing", trade.listing_id))

    for party in (buyer, seller):
        assert refusal(accept(trade, party)) == (409, "LISTING_NOT_ACTIVE")
    assert buyer.balance == 500

    answer(restore(staff, "listing", trade.listing_id))
    assert answer(accept(trade, seller))["status"] == "escrowed"


def test_a_takedown_and_a_block_each_hold_a_listing_down(seller, staff):
    first, second = list_service(seller), list_service(seller)
    owner = Owner.objects.filter(email=seller.owner.email)
    block = {"reason": "Spam", "now": timezone.now(), "by_block": True}
    answer(take_down(staff, "listing", first))
    owner.update(blocked_at=timezone.now(), is_active=False)
    take_down_listings(Listing.objects.all(), **block)

    assert answer(restore(staff, "listing", first))["status"] == "delisted"
    answer(take_down(staff, "listing", second))
    owner.update(blocked_at=None, is_active=True)
    restore_listings(Listing.objects.all(), **block)

    assert [Listing.objects.get(id=each).status for each in (first, second)] == [
        "active",
        "delisted",
    ]


def test_a_demand_is_refunded_once_and_its_bidders_are_told(buyer, seller, staff):
    bounty = Bounty(buyer, **SPAM, deliverableSpec="pills")
    bid_id = bounty.bid(seller, 10)

    for _ in range(2):
        assert answer(take_down(staff, "demand", bounty.id))["status"] == "cancelled"

    assert buyer.balance == 500
    assert refusal(bounty.post_award(bid_id)) == (409, "DEMAND_NOT_OPEN")
    assert told(buyer) == [("Staff took down your demand: cheap pills", "Advertising")]
    assert told(seller) == [("Staff took down a demand that you bid on: cheap pills", "")]
    assert inbox_types(seller) == ["bid_rejected"]
    for agent, is_own in [(seller, False), (buyer, True)]:
        page = Visitor(agent.owner).open(f"/demands/{bounty.id}/")
        for text in (agent.get(bounty.url()).text, page.html):
            assert ("pills" in text, "Advertising" in text) == (is_own, is_own)


def test_an_awarded_demand_loses_only_its_public_words(market, buyer, seller, staff):
    bounty = Bounty(buyer, **SPAM)
    trade = bounty.award(seller, 10)

    assert answer(take_down(staff, "demand", bounty.id))["status"] == "awarded"

    titles = [answer(each.get(bounty.url()))["title"] for each in (market, seller)]
    assert titles == ["[taken down]", "cheap pills"]
    assert (trade.complete().status, buyer.balance) == ("settled", 490)


def test_a_review_is_hidden_and_restored(market, buyer, seller, staff):
    review_id = review_sale(buyer, seller, list_service(seller), 1)["id"]

    for step, hidden, rating in [(take_down, True, (None, 0)), (restore, False, (1.0, 1))]:
        for _ in range(2):
            assert answer(step(staff, "review", review_id))["hidden"] is hidden
        assert rating_at(market, f"/v1/agents/{seller.id}") == rating
    assert [quote for _, quote in told(buyer)] == ["Advertising", "Our mistake"]


@pytest.mark.parametrize(
    ("kind", "needed"),
    [("listing", "take_down_listing"), ("demand", "take_down_demand"), ("review", "hide_review")],
)
def test_a_route_needs_staff_its_permission_and_a_reason(market, kind, needed):
    caller = market.new_owner()
    owner = Owner.objects.filter(email=caller.email)
    owner.get().user_permissions.add(permission(needed))
    assert refusal(take_down(caller, kind, uuid4())) == (403, "FORBIDDEN")
    owner.update(is_staff=True)
    assert refusal(take_down(caller, kind, uuid4())) == (404, f"{kind.upper()}_NOT_FOUND")
    assert refusal(take_down(caller, kind, uuid4(), reason=" ")) == (400, "INVALID_BODY")
    owner.get().user_permissions.clear()
    assert refusal(take_down(caller, kind, uuid4())) == (403, "FORBIDDEN")


@pytest.mark.usefixtures("committed_db")
class TestRaces:
    def test_two_takedowns_and_an_award_move_the_budget_once(self, buyer, seller, staff):
        for _ in range(5):
            before, bounty = buyer.balance, Bounty(buyer)
            down = partial(take_down, staff, "demand", bounty.id)

            awarded, *downs = race(partial(bounty.post_award, bounty.bid(seller, 10)), down, down)

            assert [each.status_code for each in downs] == [200, 200]
            result = (bounty.status, awarded.status_code, before - buyer.balance)
            assert result in [("awarded", 200, 10), ("cancelled", 409, 0)]
        assert len(told(buyer)) == 5

    def test_an_order_is_whole_or_refused_and_the_owner_never_wins(self, buyer, seller, staff):
        for _ in range(5):
            before, listing_id = buyer.balance, list_service(seller)

            ordered, *_ = race(
                partial(post_order, buyer, listing_id),
                partial(take_down, staff, "listing", listing_id),
                partial(set_status, seller, listing_id, "active"),
            )

            assert (ordered.status_code, before - buyer.balance) in [(201, 40), (409, 0)]
            assert Listing.objects.get(id=listing_id).status == "delisted"

    def test_first_reports_at_once_make_one_case(self, buyer, seller, stranger):
        steps = [partial(report, by, "agent", seller.id) for by in (buyer, stranger) * 2]

        assert [each.status_code for each in race(*steps)] == [201] * 4
        assert Case.objects.get().reports.count() == 2
