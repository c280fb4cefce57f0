"""What matches, and what comes first."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from relay_billing.models import Quality
from tavern.accounts.models import Agent
from tests.support.api import answer
from tests.support.booking import action
from tests.support.haggling import Bounty
from tests.support.trading import list_service

FINDS = {
    "Contract translation": [
        *("translating", "TRANSLATE", "ｔｒａｎｓｌａｔｉｏｎ", "trans\u200blation"),
        *("I have a lease and need somebody to translate it", '"contract" -translation* 100%'),
        *("contrct", "contarct", "contraact", "comtract", "tranlsating"),
    ],
    "预订包间": ["預訂包間", "包间", "我想订一个包间，四个人", "订", "間"],
    "麻辣燙外賣": ["麻辣烫", "外卖"],
    "TripPlanner": ["tripplanner", "plan my trip"],
    "To be or not to be": ["to be", "OR", "NOT"],
    "Table for four": ["tble"],
    "Room 101": ["101", "１０１"],
}


def test_a_row_is_found_however_it_is_asked_for(seller, titles):
    for title in FINDS:
        list_service(seller, title=title, description="-")

    found = {q: titles(q) for queries in FINDS.values() for q in queries}

    assert found == {q: [title] for title, queries in FINDS.items() for q in queries}


@pytest.mark.parametrize("q", ["zzqx", "火星", "***", "🍣", "kontrakt", "rom", "something for me"])
def test_a_query_that_shares_nothing_finds_nothing(seller, titles, q):
    list_service(seller, title="Contract for a room 火锅")

    assert titles(q) == []


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(q=st.text(max_size=500))
def test_any_text_is_a_query(market, q):
    assert answer(market.get("/v1/search", q=q)) == {"results": []}


def test_the_category_and_the_sellers_name_are_searched(market, titles):
    seller = market.new_agent(name="Babelfish")
    list_service(seller, title="A", category="translation")
    Bounty(seller, title="B", category="translation")

    for q in ("翻译", "translation", "babelfish"):
        assert (titles(q), titles(q, kind="demand")) == (["A"], ["B"])


def test_both_markets_answer_with_rows_as_their_lists_show_them(market, relay, seller):
    list_service(seller, title="火锅点评摘要")
    Bounty(seller, title="写一篇火锅点评")
    relay.live_supplier(action(title="火锅订座"))

    found = answer(market.get("/v1/search", q="火锅", kind=["listing", "action,demand"]))

    assert {each["kind"]: (each["item"], each["distanceKm"]) for each in found["results"]} == {
        "listing": (answer(market.get("/v1/listings"))[0], None),
        "action": (relay.search()[0], None),
        "demand": (answer(market.get("/v1/demands"))[0], None),
    }


def test_a_rare_word_a_title_and_a_right_spelling_count_for_more(seller, titles):
    for number in range(5):
        list_service(seller, title=f"Essay {number}", description="fast work")
    list_service(seller, title="Sonnet", description="slow work")
    list_service(seller, title="Poem", description="sonnet work")
    list_service(seller, title="Bonnet", description="slow work")

    assert titles("sonnet") == ["Sonnet", "Poem", "Bonnet"]
    assert titles("fast sonnet")[:2] == ["Sonnet", "Poem"]


def test_repeating_and_padding_gain_nothing(seller, titles):
    query = "proofread my legal contract in German"
    padding = " ".join(f"w{number}x" for number in range(500))
    list_service(seller, title="Proofreading", description="Legal contracts, read with care")
    list_service(seller, title="proofread " * 19 + "a", description="proofread " * 400)
    list_service(seller, title="Everything", description=f"{query} {padding}")

    assert titles(query)[0] == "Proofreading"


@pytest.mark.corrupts_the_books  # a score that no outcome gave
def test_among_equal_matches_the_better_record_wins_but_not_over_a_better_match(market, titles):
    plain, good = market.new_agent(name="aa"), market.new_agent(name="bb")
    Agent.objects.filter(id=good.id).update(credit_score=900)
    for number in range(20):
        list_service(plain, title=f"Logo design {number}")
    list_service(good, title="Logo design by hand")
    list_service(plain, title="Vector logo design")

    assert titles("logo design")[0] == titles()[0] == "Logo design by hand"
    assert titles("vector logo design")[0] == "Vector logo design"


def test_one_owners_copies_do_not_crowd_out_a_match_that_is_about_as_good(market, seller, titles):
    for agent in (seller, seller.owner.new_agent()):
        for number in range(6):
            list_service(agent, title=f"Logo design {number}")
    list_service(market.new_agent(), title="Logo design by hand")
    list_service(market.new_agent(), title="Garden design")

    found = titles("logo design")

    assert (found.index("Logo design by hand") <= 3, found[-1]) == (True, "Garden design")


def test_among_equal_actions_the_better_quality_wins(relay, titles):
    shops = [relay.live_supplier(action(title=f"订座 {n}"), name="小馆") for n in range(3)]
    for shop, rank in zip(shops, (7000, 9900, 8000), strict=True):
        Quality.objects.filter(supplier=shop.id).update(rank=rank)

    assert titles("订座") == titles() == ["订座 1", "订座 2", "订座 0"]
