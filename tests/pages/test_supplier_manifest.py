import json
import re
import subprocess

import pytest
from django.db import connection
from django.utils import timezone

from relay_billing.actions.manifests import publish_manifest
from relay_billing.models import Manifest, Supplier
from tavern.core.db import slow_work
from tavern.core.errors import InvalidBody
from tests.pages.visitor import Visitor
from tests.support.api import answer, error_paths
from tests.support.booking import Relay, action, flat_fee


@pytest.fixture
def relay(market, staff):
    return Relay(market, staff)


def page_text(shop):
    return Visitor(shop.owner).open(f"/supplier/{shop.id}/manifest/").text


def dated(day, id="book", **schema):
    schema = {"properties": {"day": {"type": "string", "format": "date"}}} | schema
    return flat_fee(100, id, input_schema=schema, example_input={"day": day})


def test_a_stored_schema_keeps_its_meaning_until_it_changes(relay):
    shop, misfit = relay.new_supplier(dated("2027-02-03")), [["actions", 0, "example_input", "day"]]
    assert error_paths(shop.publish(dated("tomorrow"))) == misfit
    stored = Manifest.objects.get().actions_json
    Manifest.objects.update(actions_json=stored.replace(',"checks_formats":true', ""))
    reordered = {"day": {"format": "date", "type": "string"}}

    assert answer(shop.publish(dated("2027-02-03")))["version"] == 1
    assert answer(shop.publish(dated("tomorrow", properties=reordered)))["version"] == 2
    assert error_paths(shop.publish(dated("tomorrow", required=["day"]))) == misfit
    assert error_paths(shop.publish(dated("tomorrow", "other"))) == misfit


def test_a_manifest_is_read_once_and_outside_the_transaction(committed_db, relay, monkeypatch):
    supplier = Supplier.objects.get(id=relay.new_supplier().id)
    actions = [dated("2027-02-03", unevaluatedItems=False) | {"mode": "async"}]
    run, in_transaction = subprocess.run, []

    def lower_the_tier_meanwhile(*arguments, **options):
        in_transaction.append(connection.in_atomic_block)
        Supplier.objects.update(tier="L1")
        return run(*arguments, **options)

    monkeypatch.setattr(subprocess, "run", lower_the_tier_meanwhile)
    with pytest.raises(InvalidBody) as refused:
        slow_work.atomically(
            lambda: publish_manifest(supplier=supplier, actions=actions, now=timezone.now())
        )

    assert [fault.path for fault in refused.value.errors] == [("actions", 0, "mode")]
    assert in_transaction == [False, False]


@pytest.mark.runs_once
def test_an_amount_with_no_maximum_is_warned_of(relay):
    shop = relay.new_supplier(action(), flat_fee(100, "park"), action("free", billing="none"))
    assert page_text(shop).count("one order could hold ¥3,000,000.00") == 1

    bounded = action()
    bounded["input_schema"]["properties"]["price_cents"]["maximum"] = 50_000
    answer(shop.publish(bounded))

    assert "no maximum" not in page_text(shop)


@pytest.mark.runs_once
def test_faults_are_chinese_on_a_chinese_page_and_english_in_the_api(relay):
    shop = relay.new_supplier()
    actions = [
        action(input_schema={"type": "OBJECT"}),
        dated("2027-02-30", "day"),
        7,
        action("fee", fee=-1),
    ]
    visitor = Visitor(shop.owner, language="zh-hans")

    page = visitor.open(f"/supplier/{shop.id}/manifest/").press("保存", text=json.dumps(actions))

    for words in ("type 只能是小写的", "必须是真实存在的日期", "JSON 对象"):
        assert words in page.text
    assert "Ensure" not in page.text
    assert all(each["message"].isascii() for each in shop.publish(*actions).json()["details"])


def edit(shop, manifest):
    editor = Visitor(shop.owner).open(f"/supplier/{shop.id}/manifest/")
    return editor.press("Save the manifest", text=json.dumps(manifest))


def test_what_one_order_could_hold_stops_at_the_limit_for_one_user(relay):
    shop = relay.new_supplier(action(), max_held_per_user_cents=5_000)

    assert "one order could hold ¥50.00" in page_text(shop)


@pytest.mark.runs_once
def test_unknown_keys_are_named_at_each_of_our_levels_and_the_api_ignores_them(relay):
    shop = relay.new_supplier()
    strays = {"price": 19_800, "readOnly": False, "价格": 1, "ＴＩＴＬＥ": "", "zzz": None}
    sloppy = action(amount={"from": "input.price_cents", "form": 1}, **strays)
    sloppy["input_schema"]["x-mine"] = sloppy["example_input"]["mine"] = 1

    page = edit(shop, {"actions": [sloppy], "action": []})

    assert re.findall(r"(\S+): This key is not known. Did you mean (\w+)\?", page.text) == [
        ("action", "actions"),
        ("price", "amount"),
        ("readOnly", "read_only"),
        ("价格", "amount"),
        ("ＴＩＴＬＥ", "title"),
        ("amount.form", "from"),
    ]
    assert "Action 1 (book) · zzz: This key is not known. The keys here are: id, title" in page.text
    assert "mine: This key" not in page.text
    assert "is saved" not in page.text
    assert shop.read("manifest")["version"] is None
    assert answer(shop.publish(sloppy))["version"] == 1


@pytest.mark.runs_once
def test_saving_without_unknown_keys_covers_only_those_that_were_named(relay):
    shop = relay.new_supplier()

    again = edit(shop, [action(price=1)]).press("Save without", text=json.dumps([action(cost=1)]))
    assert shop.read("manifest")["version"] is None
    again.press("Save without")

    assert shop.read("manifest")["version"] == 1


@pytest.mark.runs_once
def test_a_misspelt_key_is_named_beside_the_one_that_it_leaves_missing(relay):
    misspelt = action()
    misspelt["titel"] = misspelt.pop("title")

    page = edit(relay.new_supplier(), [misspelt])

    assert "Did you mean title? Action 1 (book) · title: This field is required." in page.text
    assert not page.offers("Save without")


def after_a_rejection(relay, *actions):
    shop = relay.live_supplier(action(amount=12_800, risk="medium"), flat_fee(200, "old"))
    assert "not in force yet" in edit(shop, actions).text
    answer(shop.staff_post("manifest/reject", version=2, reason="风险不能调低"))
    return shop, Visitor(shop.owner).open(f"/supplier/{shop.id}/")


def in_force(shop):
    return [(each["id"], each["amount"], each["risk"]) for each in shop.read("manifest")["actions"]]


def test_the_home_page_says_what_a_rejection_took_with_it_and_applies_the_rest(relay):
    shop, home = after_a_rejection(relay, action(amount=19_800, risk="low"))

    assert "rejected version 2 of your manifest 风险不能调低" in home.text
    assert "Orders still follow version 1" in home.text
    assert "approval: 预订包间 risk medium → low These need no approval" in home.text
    assert "amount ¥128.00 → ¥198.00 预订包间 · dropped" in home.text
    home.press("Put only these in force")
    assert in_force(shop) == [("book", 19_800, "medium")]
    assert "rejected" not in home.visitor.open(home.path).text


def test_the_rest_neither_adds_an_action_nor_drops_the_one_that_it_may_replace(relay):
    shop, home = after_a_rejection(relay, action(amount=19_800, risk="high"), flat_fee(200, "new"))

    home.press("Put only these in force")

    assert in_force(shop) == [("book", 19_800, "high"), ("old", "none", "low")]


def test_a_price_that_needs_review_is_no_part_of_the_rest(relay):
    _, home = after_a_rejection(relay, action(amount=100, risk="medium"), flat_fee(200, "old"))

    assert "approval: 预订包间 amount ¥128.00 → ¥1.00" in home.text
    assert not home.offers("Put only these in force")


def test_the_rest_of_a_rejected_version_does_not_undo_a_later_one(relay):
    shop, left_open = after_a_rejection(relay, action(amount=19_800, risk="low"))
    answer(shop.publish(action(amount=25_000, risk="medium")))

    assert "nothing was changed" in left_open.press("Put only these in force").text
    assert in_force(shop) == [("book", 25_000, "medium")]


def test_the_top_up_that_the_page_names_gets_a_usual_order_through(relay):
    shop, buyer = relay.live_supplier(balance_cents=-5_000), relay.new_buyer()
    assert shop.order(buyer, price_cents=12_800).status == "not_sent"

    yuan, fen = re.search(r"Top up ¥(\d+)\.(\d\d) to list it", page_text(shop)).groups()
    shop.top_up(int(yuan + fen))

    assert shop.listed == ["book"]
    assert shop.order(buyer, price_cents=12_800).status == "sent"
