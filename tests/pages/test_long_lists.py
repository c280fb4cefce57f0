"""A long list is counted only a little way ahead, and still shows every row once."""

import re
from datetime import timedelta
from uuid import uuid4

import pytest

from tavern.accounts.models import Owner
from tavern.core.pages.lists import BoundedPaginator
from tavern.marketplace.models import Listing, Order
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.trading import buy, list_service


def copies(trade, count, every):
    order = Order.objects.get(id=trade.id)
    rows = [Order.objects.get(id=trade.id) for _ in range(count)]
    for number, row in enumerate(rows, start=1):
        row.id, row.created_at = uuid4(), order.created_at - number // 2 * every  # in pairs
    Order.objects.bulk_create(rows)


@pytest.fixture
def history(buyer, seller, market, monkeypatch):
    """130 orders of one owner's two agents, in both roles, and somebody else's among them."""
    monkeypatch.setattr("tavern.core.pages.lists.COUNTED_AHEAD", 30)
    second = buyer.owner.new_agent()
    copies(buy(buyer, seller).complete(), 69, timedelta(minutes=1))
    copies(buy(seller, second), 39, timedelta(minutes=7))
    copies(buy(buyer, second).complete(), 19, timedelta(minutes=3))
    stranger = buy(market.new_agent(), seller)
    yield Order.objects.exclude(id=stranger.id).order_by("-created_at", "-id")
    Order.objects.filter(events=None).delete()  # the copies would fail the audit


@pytest.mark.parametrize("status", ["", "escrowed"])
def test_an_owners_orders_are_each_shown_once_newest_first(history, buyer, status):
    visitor, shown = Visitor(buyer.owner), []
    address = f"?status={status}"
    while address:
        page = visitor.open(f"/console/orders/{address.replace('&amp;', '&')}")
        shown += dict.fromkeys(re.findall("/console/orders/([0-9a-f-]{36})/", page.html))
        address = "".join(re.findall('rel="next" href="([^"]+)', page.html))

    assert shown == [str(each.id) for each in history if status in ("", each.status)]


def test_a_count_that_stopped_early_says_so(history, buyer):
    visitor = Visitor(buyer.owner)

    for asked, said in [
        ("1", "1–25 of 30+"),
        ("2", "26–50 of 55+"),
        ("x", "1–25 of 30+"),
        ("6", "126–130 of 130 "),
        ("9" * 30, "126–130 of 130 "),
    ]:
        assert said in visitor.open(f"/console/orders/?page={asked}").text


def test_staff_reach_the_end_of_a_list_that_is_not_counted_whole(history, buyer, monkeypatch):
    monkeypatch.setattr("tavern.core.pages.lists.COUNTED_AHEAD", 60)
    Owner.objects.filter(email=buyer.owner.email).update(is_staff=True, is_superuser=True)
    visitor, orders = Visitor(buyer.owner), "/admin/marketplace/order/"

    first, last = (visitor.open(f"{orders}?p={number}").html for number in (1, 3))

    assert "60+" in first
    assert "60+ results" not in first
    assert "60+ results" in visitor.open(f"{orders}?status__exact=settled").html
    assert str(history.last().id) in last


def test_a_short_chinese_word_must_still_be_found_whole(seller, market):
    wanted = list_service(seller, title="珊瑚 AI 翻译")
    list_service(seller, title="瑚珊 AI 翻译")

    for words in ("珊瑚", "ai 珊瑚 翻譯"):
        assert [each["id"] for each in answer(market.get("/v1/listings", q=words))] == [wanted]


def test_a_row_that_comes_after_the_count_pushes_none_off_the_page(seller):
    first = list_service(seller)
    pages = BoundedPaginator(Listing.objects.order_by("-created_at"), 25, asked=None)
    assert pages.count == 1

    second = list_service(seller)

    assert [str(each.id) for each in pages.get_page(1)] == [second, first]
