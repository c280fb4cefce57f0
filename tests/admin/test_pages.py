import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from relay_billing.models import Supplier
from tavern.accounts.models import Agent, Owner
from tavern.core.server.error_handlers import server_error
from tavern.demands.models import Demand
from tavern.marketplace.models import Order
from tavern.negotiation.models import Negotiation
from tests.admin.pages import LISTED, MODELS, every_page, fill_every_page, page_text, url
from tests.support.api import answer
from tests.support.trading import buy

MARKUP = "\"><xss a='1'>"


@pytest.mark.runs_once
def test_every_page_renders_with_markup_as_text_and_without_secrets(market, root):
    fill_every_page(market, root, MARKUP)
    secrets = [
        *Owner.objects.values_list("password", flat=True),
        *Agent.objects.values_list("key_hash", flat=True),
        *Agent.objects.values_list("encrypted_signing_secret", flat=True),
        *Order.objects.exclude(commitment_salt="").values_list("commitment_salt", flat=True),
        *Supplier.objects.values_list(
            "key_hash", "encrypted_signing_secret", "user_ref_salt"
        ).get(),
    ]

    pages = {address: page_text(root, address) for address in every_page()}

    assert [address for address, text in pages.items() if "<xss" in text] == []
    assert [address for address, text in pages.items() if any(s in text for s in secrets)] == []
    assert [model for model in LISTED if "&lt;xss" not in pages[url(model, "changelist")]] == []


def test_every_list_renders_before_any_trade_and_can_be_searched(root):
    for model in LISTED:
        page_text(root, url(model, "changelist"))
        assert "暂无记录" in page_text(root, url(model, "changelist") + "?q=nothing%25'")


def test_every_link_to_a_narrowed_list_opens(market, root):
    fill_every_page(market, root)
    rows = [url(model, "change", model._default_manager.first().pk) for model in MODELS]
    links = {
        unescape(link)
        for address in ["/admin/", *rows]
        for link in re.findall(r'href="(/admin/[^"]*\?[^"]*)"', page_text(root, address))
        if "_popup" not in link
    }

    assert len(links) >= 8
    assert [link for link in links if root.get(link).status_code != 200] == []


def list_queries(browser):
    queries = {}
    for address in ["/admin/", *(url(model, "changelist") for model in LISTED)]:
        with CaptureQueriesContext(connection) as captured:
            page_text(browser, address)
        queries[address] = [query["sql"] for query in captured]
    return queries


@pytest.mark.runs_once
def test_no_list_makes_more_queries_for_more_rows(market, root):
    fill_every_page(market, root)
    few = {address: len(sql) for address, sql in list_queries(root).items()}

    fill_every_page(market, root)
    fill_every_page(market, root)

    assert {address: len(sql) for address, sql in list_queries(root).items()} == few


@pytest.mark.runs_once
def test_no_list_reads_a_payload_or_a_schema(market, root):
    fill_every_page(market, root)

    queries = list_queries(root)

    bulky = re.compile('_payload|put_schema|deliverable_spec|actions_json|"(in|out)put"')
    assert [address for address, sql in queries.items() if bulky.search(" ".join(sql))] == []


def test_a_large_delivery_is_cut_short_and_says_so(root, buyer, seller):
    trade = buy(buyer, seller).claim().deliver({"text": "x" * 500_000})

    text = page_text(root, url(Order, "change", trade.id))

    assert "共 500,011 个字符，仅显示前 4,000 个" in text
    assert "x" * 3990 in text
    assert "x" * 4000 not in text


def test_an_orders_timeline_lists_its_events_in_order(root, buyer, seller):
    trade = buy(buyer, seller).complete()

    text = page_text(root, url(Order, "change", trade.id))

    titles = re.findall("<strong>(.*?)</strong>", text)
    assert titles == ["已下单", "已托管", "卖方处理中", "已交付", "已确认", "已结算"]
    assert "平台手续费 2 积分" in text


def test_negotiations_are_the_orders_that_began_with_an_offer(root, buyer, seller):
    fixed = buy(buyer, seller)
    haggle = buy(buyer, seller, offer={"pricePoints": 30})
    counter = {"type": "offer", "pricePoints": 35, "body": "Meet me halfway"}
    answer(seller.post(haggle.url("messages"), counter))

    listed = page_text(root, url(Negotiation, "changelist"))
    text = page_text(root, url(Negotiation, "change", haggle.id))

    assert (haggle.id in listed, fixed.id in listed) == (True, False)
    assert re.findall(r"(\d+) 积分 · 开工后 10 分钟内交付", text) == ["30", "35"]
    assert "Meet me halfway" in text


def test_a_demand_shows_its_bids(market, root):
    fill_every_page(market, root)

    text = page_text(root, url(Demand, "change", Demand.objects.get().id))

    assert "45 积分，开工后 10 分钟内交付" in text


def test_the_front_pages_lead_staff_to_the_api_and_the_admin_and_to_no_other_host(root):
    text = root.get("/").text + root.get("/docs/").text

    links = set(re.findall(r'(?:href|src)="(.*?)"', text))

    assert {"/docs/", "/v1/openapi.json", "/admin/", "/static/tavern/tavern.css"} <= links
    assert [link for link in links if not re.match("#|/(?!/)", link)] == []


def test_a_wrong_address_gets_our_own_page(client):
    response = client.get("/nowhere")

    assert response.status_code == 404
    assert "没有这个页面" in response.text


def test_a_crash_gets_our_own_page(rf):
    response = server_error(rf.get("/"))

    assert response.status_code == 500
    assert "服务器出错了" in response.text


def test_a_search_of_any_length_works_or_is_refused_in_words(market, root):
    fill_every_page(market, root)
    words = [chr(ord("一") + n) for n in range(51)]
    longest = " ".join(words[:50]).ljust(1000, "长")

    for model in LISTED:
        address = url(model, "changelist")
        pages = [root.get(address, {"q": q}) for q in (longest, f"{longest}长", " ".join(words))]

        assert [page.status_code for page in pages] == [200, 200, 200]
        assert ["最多 1000 个字符、50 个词" in page.text for page in pages] == [False, True, True]
