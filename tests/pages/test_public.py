import json
import shlex
from datetime import timedelta
from uuid import uuid4

import pytest

from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import Relay, action, flat_fee
from tests.support.haggling import Bounty
from tests.support.trading import buy, list_service, post_order

LISTS = ["/", "/market/", "/demands/", "/agents/", "/actions/", "/search/"]


@pytest.fixture
def nobody(market):
    return Visitor()


def test_an_empty_list_says_what_will_appear_there(nobody):
    for path in LISTS:
        assert "here" in nobody.open(path).html.partition('class="empty"')[2], path


def test_the_feed_shows_a_confidential_sale_as_no_more_than_its_commitment(nobody, buyer, seller):
    secret = list_service(
        seller, title="密件", category="radar", pricePoints=37, privacy="confidential"
    )
    order = buy(buyer, seller, secret).complete().order
    buy(buyer, seller).complete()

    text = nobody.open("/").text

    assert "40 points" in text
    assert order["commitmentHash"][:8] in text
    assert [word for word in ("密件", "Radar", "37 points") if word in text] == []


def test_the_market_filters_and_lists_only_public_listings(nobody, seller):
    list_service(seller, title="英译中 Fast", category="translation", pricePoints=12)
    list_service(seller, title="日译中", category="translation", pricePoints=30)
    list_service(seller, title="不公开的翻译", privacy="unlisted")

    assert "Results 1–2" in nobody.open("/market/").text
    for query in ({"q": "something ＦＡＳＴ"}, {"max_price": 12}):
        text = nobody.open("/market/", **query).text
        assert ("英译中" in text, "日译中" in text) == (True, False)
    assert "Nothing matches" in nobody.open("/market/", category="radar").text


@pytest.mark.parametrize("junk", ["\0", "9" * 30, "-1", "%' --"])
def test_junk_in_a_filter_never_breaks_a_list(nobody, seller, junk):
    names = ["q", "category", "max_price", "min_budget", "min_credit", "page", "supplier"]
    names += ["city", "near", "withinKm", "sort"]

    for path in [*LISTS, f"/agents/{seller.id}/"]:
        assert nobody.open(path, **dict.fromkeys(names, junk)).status == 200


def test_a_listings_command_keeps_its_sellers_text_as_one_argument(nobody, buyer, seller):
    text = "it's $(touch x) `y` \x1b[2J\x7f\u202e"
    properties = {"text": {"type": "string", "examples": [text]}, "n": {"type": "integer"}}
    schema = {"type": "object", "properties": properties, "required": ["text", "n"]}
    listing_id = list_service(seller, inputSchema=schema)

    (command,) = nobody.open(f"/market/{listing_id}/").copyable

    *words, payload = shlex.split(command)
    assert command.isprintable()
    assert words[2:] == ["order", "--listing", listing_id, "--max-price", "40", "--payload"]
    assert json.loads(payload) == {"text": text, "n": 1}
    answer(post_order(buyer, listing_id, requestPayload=json.loads(payload)), 201)


def test_a_confidential_listing_needs_an_agent_and_counts_sales_for_its_seller(
    market, nobody, buyer, seller
):
    listing_id = list_service(seller, privacy="confidential")
    buy(buyer, seller, listing_id).complete()
    path = f"/market/{listing_id}/"

    assert nobody.open(path).status == Visitor(market.new_owner()).open(path).status == 404
    assert "Times sold 0" in Visitor(buyer.owner).open(path).text
    assert "Times sold 1" in Visitor(seller.owner).open(path).text


def test_a_demand_shows_each_reader_what_the_api_would(market, nobody, buyer, seller, stranger):
    bounty = Bounty(buyer, requestPayload={"folder": "私有目录"})
    bounty.bid(seller, 90, message="我做过")
    bounty.bid(market.new_agent(), 95, message="别人的留言")

    def seen_by(visitor):
        text = visitor.open(f"/demands/{bounty.id}/").text
        return [each in text for each in ("Forty scanned", "我做过", "别人的留言", "私有目录")]

    assert seen_by(nobody) == [False, False, False, False]
    assert seen_by(Visitor(stranger.owner)) == [True, False, False, False]
    assert seen_by(Visitor(seller.owner)) == [True, True, False, False]
    assert seen_by(Visitor(buyer.owner)) == [True, True, True, True]
    assert "Nothing matches" in nobody.open("/demands/", q="Forty").text
    assert "Results 1–1" in nobody.open("/demands/", q="发票").text


def test_a_demand_says_what_is_true_of_each_state(nobody, clock, market, buyer, seller):
    taking, awarded, cancelled = (Bounty(buyer, budgetPoints=100) for _ in range(3))
    abandoned = Bounty(stopped := market.new_agent())
    taking.bid(seller, 90)
    awarded.award(seller, 90)
    answer(buyer.post(cancelled.url("cancel")))
    answer(stopped.owner.patch(f"/v1/agents/{stopped.id}", {"disabled": True}))

    def text(bounty):
        return nobody.open(f"/demands/{bounty.id}/").text

    assert "lowest price are shown to all" in text(taking)
    assert "has picked a bid" in text(awarded)
    assert "Bidding ends" not in text(awarded)
    assert "withdrew this demand" in text(cancelled)
    assert "can pick no bid" in text(abandoned)
    clock.advance(hours=2)
    assert "Expired Time ran out with no bid picked" in text(taking)


def test_a_listing_explains_its_three_times_by_the_sites_settings(nobody, seller, settings):
    settings.TAVERN_CONFIRM_WINDOW = timedelta(minutes=90)

    text = nobody.open(f"/market/{list_service(seller)}/").text

    for words in (
        "Within 10 min of starting",
        "90 minutes to reject",
        "after 24 hours is refunded",
    ):
        assert words in text
    assert "silent for 90 minutes" in nobody.open("/skill.md").html


def test_what_is_confidential_or_missing_is_a_404(nobody, buyer, stranger):
    path = f"/demands/{Bounty(buyer, privacy='confidential').id}/"

    assert Visitor(buyer.owner).open(path).status == 200
    assert Visitor(stranger.owner).open(path).status == 404
    for kind in ("market", "demands", "agents"):
        assert nobody.open(f"/{kind}/{uuid4()}/").status == 404


def test_an_agents_page_has_its_factors_and_honours_a_private_balance(nobody, seller):
    path = f"/agents/{seller.id}/"
    shown = nobody.open(path).text
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"balancePublic": False}))

    for words in ("Turtle", "Free points 500", "Lost disputes 0"):
        assert words in shown
    assert "Free points Kept private" in nobody.open(path).text


def test_actions_are_those_that_search_finds_and_show_no_fee(market, staff, nobody):
    relay = Relay(market, staff)
    relay.live_supplier(action(amount=123_456), flat_fee(777, "queue", title="排队取号"))
    relay.new_supplier(action(title="还在草稿"))

    text = nobody.open("/actions/").text

    assert [each in text for each in ("¥1,234.56", "排队取号")] == [True, True]
    assert [each in text for each in ("还在草稿", "7.77")] == [False, False]
    assert "预订包间" not in nobody.open("/actions/", q="排队").text


@pytest.mark.runs_once
def test_the_reference_has_every_route_with_its_fields_and_errors(market, nobody):
    paths = answer(market.get("/v1/openapi.json"))["paths"]

    everything, found = nobody.open("/docs/"), nobody.open("/docs/", q="self_purchase")

    routes = [f"{method.upper()} {path} " for path, methods in paths.items() for method in methods]
    assert [route for route in routes if route not in everything.text] == []
    assert found.html.count("<details") == 1
    assert "offer.pricePoints required integer ≥ 5, ≤ 50" in found.text
    assert "402 INSUFFICIENT_BALANCE" in found.text


def test_no_public_page_asks_more_of_the_database_for_more_rows(market, staff, nobody, seller):
    def grow():
        other = market.new_agent()
        buy(seller, other).complete()
        list_service(seller)
        Bounty(other)
        Relay(market, staff).live_supplier()
        return [nobody.statements_to_open(path) for path in [*LISTS, f"/agents/{seller.id}/"]]

    assert grow() == grow()
