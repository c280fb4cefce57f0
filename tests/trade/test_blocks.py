"""What a seller or a buyer can do to keep somebody away."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tavern.accounts.actions import shunning
from tavern.accounts.models import Owner
from tavern.closing.actions import close_account
from tests.pages.visitor import Visitor
from tests.support.api import PASSWORD, OwnerClient, answer, error_paths, refusal
from tests.support.haggling import Bounty, accept, haggle, say
from tests.support.trading import LISTING, buy, list_service, post_order

FORBIDDEN = (403, "FORBIDDEN")


def block(by, agent):
    return answer(by.post("/v1/blocks", {"agentId": agent.id}), 201)


def lift(owner, agent):
    return owner.request("DELETE", f"/v1/blocks/{agent.id}")


def blocked_by(caller):
    return [each["agentName"] for each in answer(caller.get("/v1/blocks"))["blocks"]]


def register(market, email):
    body = {"email": email, "password": PASSWORD, "displayName": "又来"}
    answer(market.post("/v1/owners/register", body), 201)
    return OwnerClient(market.http, email)


def test_a_block_covers_every_agent_of_both_owners_until_it_is_lifted(buyer, seller, stranger):
    sibling, host = buyer.owner.new_agent(), seller.owner.new_agent()
    listing_id, bounty = list_service(host), Bounty(host)

    block(seller, buyer)

    assert refusal(post_order(sibling, listing_id)) == FORBIDDEN
    assert refusal(post_order(sibling, listing_id, offer={"pricePoints": 30})) == FORBIDDEN
    assert refusal(bounty.post_bid(sibling, 50)) == FORBIDDEN
    assert sibling.balance == 500
    buy(stranger, host, listing_id)
    buy(buyer, stranger)
    assert refusal(lift(seller, buyer)) == (401, "UNAUTHORIZED")
    assert [lift(seller.owner, buyer).status_code for _ in range(2)] == [204, 204]
    buy(sibling, host, listing_id)
    bounty.bid(sibling, 50)


def test_earlier_offers_and_bids_stop_but_escrow_goes_on(buyer, seller):
    paid, talk, bounty = buy(buyer, seller), haggle(buyer, seller, 40), Bounty(seller)
    bid_id = bounty.bid(buyer, 50)

    block(seller.owner, buyer)

    assert refusal(accept(talk, buyer)) == refusal(accept(talk, seller)) == FORBIDDEN
    assert refusal(say(talk, buyer, "offer", pricePoints=41)) == FORBIDDEN
    assert refusal(bounty.post_award(bid_id)) == FORBIDDEN
    answer(buyer.post(talk.url("reject")))
    answer(say(paid, buyer, "chat", body="Still coming?"))
    paid.complete()
    assert paid.status == "settled"


def test_nothing_tells_the_blocker_whose_agent_another_is(buyer, seller):
    sibling, bounty = buyer.owner.new_agent(), Bounty(seller)
    bid_id, talk = bounty.bid(sibling, 50), haggle(sibling, seller, 30)

    assert block(seller, buyer) == block(seller, buyer)

    assert blocked_by(seller) == [buyer.name]
    assert blocked_by(buyer) == []
    assert refusal(accept(talk, sibling)) == FORBIDDEN
    answer(accept(talk, seller))
    answer(bounty.post_award(bid_id))
    assert block(seller, sibling)["agentId"] == sibling.id
    lift(seller.owner, sibling)
    assert blocked_by(seller.owner) == [buyer.name]


def test_a_block_follows_the_owner_to_its_next_account(market, buyer, seller):
    listing_id, bounty = list_service(seller), Bounty(seller)
    earlier_twin = register(market, buyer.owner.email.replace("@", "+0@")).new_agent()
    block(seller, buyer)
    buy(
        earlier_twin, seller, listing_id
    )  # an open sign-up does not show that it is the same person
    close_account(owner=Owner.objects.get(email=buyer.owner.email), now=timezone.now())

    heir = register(market, buyer.owner.email.replace("@", "+1@")).new_agent()

    assert refusal(post_order(heir, listing_id)) == FORBIDDEN
    assert refusal(bounty.post_bid(heir, 50)) == FORBIDDEN


def test_blocks_are_bounded_and_name_another_owners_agent(buyer, seller, stranger, monkeypatch):
    monkeypatch.setattr(shunning, "MOST_SHUNS", 1)
    block(seller, buyer)
    block(seller, buyer)

    def refused(agent_id):
        return refusal(seller.post("/v1/blocks", {"agentId": agent_id}))[1]

    assert refused(stranger.id) == "QUOTA_EXCEEDED"
    assert refused(seller.id) == "INVALID_BODY"
    assert refused(list_service(seller)) == "AGENT_NOT_FOUND"


def test_a_block_costs_other_buyers_no_statement(buyer, seller, stranger):
    listing_id = list_service(seller)

    def statements():
        with CaptureQueriesContext(connection) as made:
            buy(buyer, seller, listing_id)
        return len(made)

    statements()
    before = statements()
    block(seller, stranger)

    assert statements() == before > 0


def test_the_console_blocks_from_an_order_and_lifts_from_the_list(buyer, seller):
    trade, visitor = buy(buyer, seller), Visitor(seller.owner)

    page = visitor.open(f"/console/orders/{trade.id}/").press("Block its owner")

    assert buyer.name in page.text
    assert refusal(post_order(buyer, trade.listing_id)) == FORBIDDEN
    assert not visitor.open(f"/console/orders/{trade.id}/").offers("Block its owner")
    assert "You have blocked nobody" in page.press("Lift the block").text
    buy(buyer, seller, trade.listing_id)


def test_a_listings_lowest_credit_is_tested_before_its_price(market, buyer, seller):
    listing_id = list_service(seller, minCreditScore=501)
    path = f"/v1/listings/{listing_id}"

    for terms in ({}, {"maxPricePoints": 10}, {"offer": {"pricePoints": 30}}):
        assert refusal(post_order(buyer, listing_id, **terms)) == (403, "BELOW_MIN_CREDIT")
    assert answer(market.get("/v1/listings"))[0]["minCreditScore"] == 501
    answer(seller.patch(path, {"minCreditScore": 500}))
    answer(seller.patch(path, {"title": "Another"}))
    assert answer(market.get(path))["minCreditScore"] == 500
    buy(buyer, seller, listing_id)
    answer(seller.patch(path, {"minCreditScore": None}))
    assert answer(market.get(path))["minCreditScore"] is None


@pytest.mark.parametrize("score", [-1, 1001, "500", 1.5])
def test_a_lowest_credit_is_a_score(seller, score):
    refused = seller.post("/v1/listings", LISTING | {"minCreditScore": score})

    assert error_paths(refused) == [["minCreditScore"]]


def test_the_console_sets_and_clears_the_lowest_credit(seller):
    listing_id, visitor = list_service(seller), Visitor(seller.owner)

    def shown_after(typed):
        form = visitor.open(f"/console/listings/{listing_id}/")
        form.press("Save the listing", min_credit_score=typed)
        return visitor.open(f"/market/{listing_id}/").text

    assert "Lowest credit score of a buyer 620" in shown_after("620")
    assert "Lowest credit" not in shown_after("")
