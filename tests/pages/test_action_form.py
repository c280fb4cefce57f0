"""Adding, changing and removing an action without JSON."""

import json

import pytest

from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import ROOT, Relay, action, query

pytestmark = pytest.mark.runs_once


@pytest.fixture
def relay(market, staff):
    return Relay(market, staff)


def visit(shop, page):
    return Visitor(shop.owner).open(f"/supplier/{shop.id}/{page}")


def add(shop, template="table", **typed):
    return visit(shop, f"actions/new/?template={template}").press("Save the service", **typed)


def edit(shop, key="book_table"):
    return visit(shop, f"actions/{key}/edit/")


def row(name, **parts):
    return {f"{name}-{part}": value for part, value in parts.items()}


def saved(shop):
    return {each["id"]: each for each in shop.read("manifest")["actions"]}


@pytest.mark.parametrize(
    ("template", "key", "mode", "amount", "fee"),
    [
        ("table", "book_table", "async", "none", "¥2.00"),
        ("appointment", "book_appointment", "async", "none", "¥2.00"),
        ("quote", "get_quote", "proposals", {"from": "input.budget_cents"}, "¥3.00"),
    ],
)
def test_a_template_saves_as_it_opens_and_again_as_itself(relay, template, key, mode, amount, fee):
    shop = relay.new_supplier()
    assert f"Fee for one order {fee}" in visit(shop, f"actions/new/?template={template}").text

    add(shop, template)
    again = edit(shop, key).press("Save the service")

    assert "The service is saved" in again.text
    assert (saved(shop)[key]["mode"], saved(shop)[key]["amount"]) == (mode, amount)
    assert shop.read("manifest")["version"] == 1


def test_a_template_comes_down_to_the_suppliers_tier(relay):
    shop = relay.new_supplier(tier="L1")

    add(shop)

    assert saved(shop)["book_table"]["mode"] == "sync"


def test_an_order_is_held_to_fields_of_all_six_kinds(relay):
    shop, buyer = relay.live_supplier(), relay.new_buyer()
    room = row("new-0", title="Room", kind="choice", options="大厅、包间\r\n 露台 \r\n大厅")
    spend = row("new-1", title="Spend", kind="price", is_required="on", most="１,０００元")
    assert "sent to staff" in add(shop, **room, **spend).text
    answer(shop.staff_post("manifest/approve", version=2))
    good = {"time": "2031-02-01T18:30:00+08:00", "guests": 4, "name": "王", "choice": "露台"}
    good |= {"phone": "+86 138-0013-8000", "price_cents": 100_000}
    bad = {"time": "tonight", "guests": 21, "name": "", "choice": "屋顶", "phone": "call me"}
    bad |= {"price_cents": 100_001}

    def order(given):
        body = {"supplier_id": shop.id, "action": "book_table", "input": given}
        return buyer.post(f"{ROOT}/orders", body)

    assert answer(order(good), 201)["amount_cents"] == 100_000
    assert {each["path"][1] for each in answer(order(bad), 400)["details"]} == {*bad}
    assert edit(shop).holds("price_cents-most") == "1000.00"


def test_the_preview_follows_what_is_typed_and_saves_nothing(relay):
    shop = relay.new_supplier()
    typed = {"price_cents": "128"} | row("new-1", title="Allergies")

    page = visit(shop, "actions/new/").press("Update the preview", **typed)

    assert "Fee for one order ¥3.84 On an order of ¥128.00, at 3%." in page.text
    assert "Allergies Text · optional" in page.text.partition("What an agent will see")[2]
    assert page.holds("new-3-title") == ""
    assert shop.read("manifest")["version"] is None


def test_the_preview_warns_of_a_price_whose_fee_passes_the_limit_for_one_user(relay):
    form = visit(relay.new_supplier(max_held_per_user_cents=5000), "actions/new/?template=quote")

    dearer = form.press("Update the preview", **row("budget_cents", most="1700"))

    assert "may be refused" not in form.text
    assert "passes your limit of ¥50.00" in dearer.text


@pytest.mark.parametrize(
    ("typed", "field", "words"),
    [
        ({"fee_cents": ""}, "fee_cents", "give a fee"),
        ({"title": "\u200b"}, "title", "required"),
        ({"mode": "sync"}, "changeable", "cannot be changed"),
        (row("new-0", title="Guests"), "new-0-title", "earlier item"),
        (row("new-0", title="Room", kind="choice"), "new-0-options", "1 to 50 options"),
        (row("new-0", title="Spend", kind="price"), "new-0-most", "highest price"),
        (row("guests", least="30"), "guests-most", "less than the least"),
        (row("guests", most="many"), "guests-most", "whole number"),
        ({f"new-{at}-title": f"Item {at}" for at in range(16)}, "new-15-title", "at most 20"),
    ],
)
def test_a_slip_is_named_beside_its_field(relay, typed, field, words):
    shop = relay.new_supplier()

    assert words in add(shop, **typed).fault(field)
    assert shop.read("manifest")["version"] is None


def test_an_action_that_the_form_cannot_express_is_left_untouched(relay):
    shop = relay.new_supplier(action(), query())
    before = saved(shop)

    add(shop)
    edit(shop).press("Remove this service", sure="on")

    assert "cannot express this service" in edit(shop, "book").text
    assert (saved(shop), shop.read("manifest")["version"]) == (before, 3)


@pytest.mark.parametrize(
    "change",
    [
        lambda terms: terms.update(billing="on_accept"),
        lambda terms: terms["input_schema"].update(additionalProperties=False),
        lambda terms: terms["input_schema"]["properties"]["guests"].update(multipleOf=2),
        lambda terms: terms["input_schema"]["properties"]["guests"].update(maximum=20.5),
        lambda terms: terms["input_schema"]["properties"]["note"].pop("title"),
        lambda terms: terms["input_schema"]["properties"].update(a=True),
        lambda terms: terms["input_schema"]["properties"].update(a={"title": "A", "enum": [[1]]}),
        lambda terms: terms.update(amount={"from": "input.guests"}, fee=0),
    ],
)
def test_a_change_in_json_that_the_form_would_lose_closes_the_form(relay, change):
    shop = relay.new_supplier()
    add(shop)
    left_open, terms = edit(shop), saved(shop)["book_table"]
    change(terms)
    answer(shop.publish(terms))

    assert "cannot express this service" in left_open.press("Save the service", title="新").text
    assert shop.read("manifest")["version"] == 2


def test_a_form_left_open_undoes_nothing(relay):
    shop = relay.new_supplier()
    add(shop)
    left_open = edit(shop)
    add(shop, "quote")
    room = row("new-0", title="Room", kind="choice", options="Hall")
    edit(shop).press("Save the service", price_cents="50", **room, **row("note", title=""))

    refused = left_open.press("Save the service", title="Dinner")
    assert "Nothing was saved" in refused.text
    refused.press("Save the service")

    table, _quote = saved(shop).values()
    assert (table["title"], table["amount"]) == ("Dinner", 5000)
    assert [*table["input_schema"]["properties"]] == ["time", "guests", "name", "phone", "choice"]


def test_a_form_left_open_neither_removes_a_changed_action_nor_revives_a_removed_one(relay):
    shop = relay.new_supplier(action())
    add(shop)
    left_open = edit(shop)
    edit(shop).press("Save the service", title="Dinner")

    refused = left_open.press("Remove this service", sure="on")
    assert "so it was not removed" in refused.text
    refused.press("Remove this service", sure="on")

    assert "no longer among yours" in left_open.press("Save the service").text
    assert [*saved(shop)] == ["book"]


def test_sending_twice_adds_once_and_a_later_one_takes_no_old_id(relay):
    shop = relay.new_supplier(action())
    form = visit(shop, "actions/new/")
    form.press("Save the service"), form.press("Save the service")
    assert [*saved(shop)] == ["book", "book_table"]

    edit(shop).press("Remove this service", sure="on")
    add(shop)

    assert [*saved(shop)] == ["book", "book_table_2"]


def test_the_only_action_is_not_removed(relay):
    shop = relay.new_supplier()
    add(shop)

    assert "your only service" in edit(shop).press("Remove this service", sure="on").text


def test_a_rejected_action_is_mended_without_typing_it_again(relay):
    shop = relay.live_supplier()
    add(shop, title="Best table in town")
    answer(shop.staff_post("manifest/reject", version=2, reason="No boasting"))

    assert edit(shop).holds("title") == "Best table in town"
    edit(shop).press("Save the service", title="A table")

    assert "A table" in json.dumps(shop.read("manifest")["pending"])
