"""What one of a person's agents does shows on the others, and they cannot lift each other."""

import re

import pytest
from django.utils import timezone

from tavern.accounts.actions import emails
from tavern.accounts.models import Agent
from tavern.trust.credit import update_scores
from tests.accounts.test_addresses import close, row_of
from tests.pages.visitor import Visitor
from tests.support.api import answer, refusal
from tests.support.books import audit_breaks
from tests.support.haggling import Bounty
from tests.support.trading import buy, list_service
from tests.support.twins import twin_of
from tests.trade.test_credit import credit, rule
from tests.trade.test_habits import establish


def record(agent):
    return answer(agent.get(f"/v1/agents/{agent.id}/credit"))["ownerRecord"]


def ruin(market, seller):
    for _ in range(2):
        establish(market, buyer := market.new_agent())
        for _ in range(2):
            rule(buy(buyer, seller).dispute(), seller.owner, "refunded")
    assert credit(seller)[0] == 444


def stumble(market, seller):
    answer(seller.post(buy(market.new_agent(), seller).url("cancel")))
    assert credit(seller)[0] == 496


def lowest(agent):
    return Agent.objects.get(id=agent.id).owners_lowest_score


def test_a_poor_record_shows_on_every_agent_from_birth_and_gives_no_number_away(market, seller):
    elder = seller.owner.new_agent()
    assert record(elder) == "clear"
    ruin(market, seller)
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"disabled": True}))
    newborn = seller.owner.new_agent()
    for agent in (elder, newborn):
        list_service(agent, title="Logo design")

    assert (record(elder), record(newborn)) == ("poor", "poor")
    page = Visitor().open(f"/agents/{newborn.id}/").text
    assert "Its owner’s record Poor record" in page
    shown = [
        market.get(f"/v1/agents/{newborn.id}"),
        market.get(f"/v1/agents/{newborn.id}/credit"),
        market.get("/v1/search", q="logo", limit=1),
    ]
    for text in (page, *(each.text + each.headers.get("link", "") for each in shown)):
        assert not re.search(r"[ :=]444\b|\b0\.444", text)


@pytest.mark.parametrize("q", ["", "logo design"])
def test_search_ranks_by_the_owners_lowest_score_until_it_recovers(market, seller, stranger, q):
    def first():
        found = answer(market.get("/v1/search", q=q))["results"]
        return next(each["item"]["id"] for each in found if each["item"]["id"] in (plain, better))

    sibling = seller.owner.new_agent()
    buy(market.new_agent(), sibling).complete()
    better, plain = (list_service(each, title="Logo design") for each in (sibling, stranger))
    stumble(market, seller)
    assert (first(), record(sibling)) == (plain, "clear")

    for _ in range(2):
        buy(market.new_agent(), seller).complete()
    update_scores()

    assert first() == better


def test_twins_share_a_record_while_sign_up_is_verified(market, settings, seller):
    twin = twin_of(market, seller.owner).new_agent()
    stumble(market, seller)
    assert lowest(twin) == 500

    for signup, expected in [("verified", 496), ("open", 500)]:
        settings.TAVERN_SIGNUP = signup
        assert audit_breaks() == []
        update_scores()
        assert lowest(twin) == expected


def test_a_record_passes_on_when_its_account_closes_or_its_address_is_taken(
    market, seller, stranger
):
    heir = twin_of(market, seller.owner).new_agent()
    stumble(market, seller)

    close(seller.owner)
    address = emails.ask_to_change(owner=row_of(stranger.owner), email=seller.owner.email)
    assert audit_breaks() == []
    update_scores()
    assert (lowest(heir), lowest(stranger)) == (496, 500)

    emails.verify(address, now=timezone.now())
    update_scores()
    assert lowest(stranger) == 496


@pytest.mark.corrupts_the_books
def test_the_audit_names_a_record_that_was_shed(market, seller):
    stumble(market, seller)
    sibling = seller.owner.new_agent()

    Agent.objects.filter(id=sibling.id).update(owners_lowest_score=500)

    assert audit_breaks() == [
        f"agent {sibling.id}: its owner's lowest score is kept as 500, but is 496"
    ]


def test_twins_neither_lift_nor_review_each_other(market, settings, seller):
    settings.TAVERN_SIGNUP = "verified"

    trade = buy(twin_of(market, seller.owner).new_agent(), seller).complete()

    assert credit(seller) == credit(trade.buyer) == (500, {})
    assert refusal(trade.buyer.post(trade.url("review"), {"rating": 5})) == (409, "NOT_REVIEWABLE")


def test_twins_are_one_voice_and_one_partner(market, settings, clock, buyer, seller, stranger):
    settings.TAVERN_SIGNUP = "verified"
    clock.advance(days=14)
    for each in (buyer, *(twin_of(market, buyer.owner).new_agent() for _ in range(2))):
        buy(each, seller).complete()

    buy(seller, stranger).complete()

    assert credit(stranger)[0] == 503  # 506 if the seller were established
    assert credit(seller)[0] == 507  # 510 from three owners


def give_up(buyer, winner, **terms):
    answer(winner.post(Bounty(buyer, **terms).award(winner, 10).url("cancel")))


def test_a_buyer_whose_winners_keep_failing_its_schema_pays_too(market, clock, buyer, seller):
    impossible, sibling = {"outputSchema": {"not": {}}}, buyer.owner.new_agent()
    give_up(buyer, market.new_agent())
    answer(buyer.post(Bounty(buyer, **impossible).award(seller, 10).url("cancel")))
    assert credit(buyer) == (500, {})

    give_up(buyer, seller, **impossible)
    assert credit(buyer) == (500, {"unmetSchemas": 1})
    assert credit(seller) == (496, {"cancellations": 1})

    clock.advance(days=29)
    give_up(sibling, market.new_agent(), **impossible)
    assert credit(sibling) == (496, {"unmetSchemas": 1})

    clock.advance(days=30)
    give_up(buyer, market.new_agent(), **impossible)
    assert credit(buyer) == (500, {"unmetSchemas": 2})
