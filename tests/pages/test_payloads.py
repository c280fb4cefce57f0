"""JSON is shown by its schema's titles, and the supplier market's amounts in yuan."""

import json

import pytest
from django.utils import translation

from relay_billing.pages.payloads import plain_lines
from tavern.core.pages.payloads import MAX_LINES, lines_of
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import COMPLETED, ROOT, Booking, Relay, action

pytestmark = pytest.mark.runs_once

SCHEMA = {
    "$defs": {"dish": {"properties": {"name": {"title": "菜名"}}}},
    "properties": {
        "guests": {"title": "人数"},
        "seats": {"title": "人数"},
        "blank": {"title": " \u200b"},
        "anything": True,
        "dishes": {"title": "菜品", "items": {"$ref": "#/$defs/dish"}},
    },
}


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ({"guests": 2, "other": "x"}, [("人数", "2"), ("other", "x")]),
        ({"guests": 2, "seats": 3}, [("人数 (guests)", "2"), ("人数 (seats)", "3")]),
        (
            {"blank": None, "anything": True, "": 0},
            [("blank", "—"), ("anything", "是"), ('""', "0")],
        ),
        ({"dishes": [{"name": "藕汤"}, {}]}, [("菜品 1 · 菜名", "藕汤"), ("菜品 2", "{}")]),
        ({"tags": ["靠窗", 1.5]}, [("tags", "靠窗、1.5")]),
        ("一句话", [("", "一句话")]),
        (0, [("", "0")]),
        (None, []),
    ],
)
def test_a_value_is_read_by_its_schema(value, lines):
    with translation.override("zh-hans"):
        assert lines_of(json.dumps(value), json.dumps(SCHEMA)) == lines


@pytest.mark.parametrize(
    "value",
    [
        {f"f{n}": f"<{n}>" for n in range(1000)},
        {"k" * 50_000: {f"f{n}": f"<{n}>" for n in range(100)}},
        {f"f{n}": [{"a": f"<{n * 10 + m}>"} for m in range(10)] for n in range(100)},
    ],
    ids=["many fields", "a long name", "many rows"],
)
def test_a_large_value_is_whole_in_few_lines(value):
    text = json.dumps(value)

    lines = lines_of(text)

    assert len(lines) <= 2 * MAX_LINES
    assert str(lines).count("<") == text.count("<")
    assert len(str(lines)) < 2 * len(text)


def test_only_whole_fen_become_yuan():
    fields = {"deposit_cents": 5000, "tip_cents": 0.5, "free_cents": True, "guests": 100}

    with translation.override("en"):
        assert dict(plain_lines(json.dumps(fields))) == {
            "deposit": "¥50.00",
            "tip_cents": "0.5",
            "free_cents": "Yes",
            "guests": "100",
        }


def test_no_page_of_an_order_shows_fen(market, staff):
    relay = Relay(market, staff)
    fields = {"price_cents": {"type": "integer", "title": "总价(分)"}, "n": {"title": "人数"}}
    schema = {"properties": fields, "required": ["price_cents"]}
    shop, buyer = relay.live_supplier(action(input_schema=schema)), relay.new_buyer()
    body = {"supplier_id": shop.id, "action": "book", "input": {"price_cents": 12_800, "n": 4}}
    order = Booking(shop, buyer, answer(buyer.post(f"{ROOT}/orders", body), 201)["id"])
    order.answer(COMPLETED | {"output": {"text": "已留位", "data": {"price_cents": 12_000}}})

    pages = [
        Visitor(buyer.owner).open(f"/console/bookings/{order.id}/"),
        Visitor(shop.owner).open(f"/supplier/{shop.id}/orders/{order.id}/"),
    ]
    catalogue = Visitor().open("/actions/")

    for page in pages:
        assert "总价 ¥128.00 人数 4" in page.text
        assert "已留位 Price ¥120.00" in page.text
    assert "It asks for 总价 · 人数" in catalogue.text
    assert [page.path for page in pages if "_cents" in page.text] == []
    # A line to paste must use the field's own name.
    assert catalogue.text.count("_cents") == "".join(catalogue.copyable).count("_cents")
