import pytest

from tests.support.api import answer
from tests.support.booking import COMPLETED, ROOT, action, failed, flat_fee, query
from tests.support.books import run_sweeps


def test_search_needs_every_word_in_any_script_and_case(relay):
    noodles = action("noodles", title="热干面外卖", description="Hot dry NOODLES, 100% sesame")
    relay.live_supplier(noodles, action("room", description="Noodles too"), name="Café 江城")
    expected = {
        "热干面": ["noodles"],
        "noodles 包间": ["room"],
        "CAFÉ ｓｅｓａｍｅ": ["noodles"],
        "%": ["noodles"],
        "_": [],
        "热干面 包间": [],
    }
    assert {q: [each["id"] for each in relay.search(q=q)] for q in expected} == expected


def test_equal_matches_rank_by_quality_below_a_better_match(relay, guest):
    good, bad = (relay.live_supplier(action(description="火锅")) for _ in range(2))
    titled = relay.live_supplier(action(title="火锅"))
    for shop, said in ((good, COMPLETED), (bad, failed()), (titled, failed())):
        shop.order(guest).answer(said)
    run_sweeps()

    assert [each["supplier_id"] for each in relay.search(q="火锅")] == [titled.id, good.id, bad.id]


def test_each_action_is_hidden_at_its_own_threshold(relay):
    relay.set_pricing(query_price_cents=7)
    actions = [flat_fee(500, "flat"), action("fixed", amount=10_000), query(), action("share")]
    shop = relay.live_supplier(*actions, action("free", billing="none"))
    listed = {"flat", "fixed", "look", "share", "free"}

    for threshold, hidden in ((500, "flat"), (300, "fixed"), (7, "look"), (1, "share")):
        shop.set_balance(threshold - 5_000)
        assert set(shop.listed) == listed
        shop.claw_back(1)
        listed.remove(hidden)
        assert set(shop.listed) == listed

    assert "¥5.00" in shop.read("manifest")["actions"][0]["unlisted_reason"]


def test_a_fee_above_the_trial_credit_is_listed_after_a_top_up(relay):
    shop = relay.live_supplier(action(amount=400_000))
    shop.top_up(1_999)
    assert shop.listed == []
    shop.top_up(1)
    assert shop.listed == ["book"]


@pytest.mark.parametrize("words", ["", "包间"])
def test_pages_stay_full_past_hidden_actions(relay, words):
    shown = ["a00", "a01", "a17", "a18", "a39"]
    ids = [f"a{n:02}" for n in range(40)]
    fees = [flat_fee(100 if each in shown else 10_000, each) for each in ids]
    relay.live_supplier(*fees, balance_cents=0)
    relay.new_supplier(action("draft"))

    pages = [relay.market.get(f"{ROOT}/actions", limit=2, q=words)]
    while "next" in pages[-1].links:
        pages.append(relay.market.get(pages[-1].links["next"]["url"]))

    found = [[each["id"] for each in answer(page)["actions"]] for page in pages]
    assert found == [["a39", "a18"], ["a17", "a01"], ["a00"]]
