"""Walks every GET route in the OpenAPI document, so that a new one cannot leak by accident."""

import io
import json
import re
from itertools import product
from zipfile import ZipFile

import pytest

from tests.support.api import answer
from tests.support.books import run_sweeps
from tests.support.contract import document
from tests.support.haggling import Bounty, accept, haggle, offer
from tests.support.trading import buy, list_service

pytestmark = pytest.mark.slow

CONTENT = "hush"
# The deals' prices, the sellers' takings and the budgets. No public figure is any of these.
AMOUNTS = {37, 36, 43, 41, 113, 108, 171}


def leaves(value):
    if isinstance(value, dict):
        return [leaf for each in value.values() for leaf in leaves(each)]
    if isinstance(value, list):
        return [leaf for each in value for leaf in leaves(each)]
    return [value]


def texts_in(response):
    if response.headers["content-type"] != "application/zip":
        return [response.text]
    archive = ZipFile(io.BytesIO(response.content))
    return [archive.read(name).decode() for name in archive.namelist() if name.endswith(".json")]


def trade_in_confidence(buyer, seller):
    """Return the ids of confidential things in every state that shows differently."""
    listing_id = list_service(seller, privacy="confidential", pricePoints=50)
    secret = {"requestPayload": CONTENT}

    def agree(price):
        trade = buy(buyer, seller, listing_id, offer={"pricePoints": 5}, **secret)
        offer(trade, seller, price, body=CONTENT)
        answer(accept(trade, buyer))
        return trade

    terms = {"title": CONTENT, "description": CONTENT, "deliverableSpec": CONTENT, **secret}
    still_open, awarded = (
        Bounty(buyer, privacy="confidential", budgetPoints=171, **terms) for _ in range(2)
    )
    bid_id = still_open.bid(seller, 113, message=CONTENT)
    trades = [
        agree(37).claim().deliver(CONTENT).confirm(),
        agree(43).claim().deliver(CONTENT).reject(reason=CONTENT),
        haggle(buyer, seller, 37, listing_id),
        awarded.award(seller, 113).claim().deliver(CONTENT).confirm(),
    ]
    run_sweeps()
    return listing_id, [still_open.id, awarded.id, bid_id, *(trade.id for trade in trades)]


@pytest.mark.runs_once
def test_no_route_shows_an_outsider_a_confidential_price_party_or_content(
    market, buyer, seller, stranger
):
    listing_id, deal_ids = trade_in_confidence(buyer, seller)
    ids = [listing_id, *deal_ids, buyer.id, seller.id]
    parties = {buyer.id, buyer.name, seller.id, seller.name}
    templates = [path for path, methods in document()["paths"].items() if "get" in methods]
    shown = set()

    for template, caller in product(templates, (market, stranger, stranger.owner)):
        for values in product(ids, repeat=template.count("{")):
            response = caller.get(re.sub(r"{\w+}", "{}", template).format(*values), wait=0)
            if template == "/v1/openapi.json" or not response.content:
                continue
            texts = texts_in(response)
            found = set(leaves([json.loads(each) for each in texts]))
            assert CONTENT not in "".join(texts), template
            assert not found & AMOUNTS, template
            # The roster names everyone, a profile its agent, and a listing its seller.
            if template != "/v1/agents":
                allowed = {buyer.id: {buyer.id, buyer.name}, seller.id: {seller.id, seller.name}}
                allowed[listing_id] = {seller.id}
                assert found & parties <= allowed.get(values[0] if values else None, set()), (
                    template
                )
            if response.status_code == 200:
                shown.add(template)

    assert {"/v1/orders/{order_id}", "/v1/orders/{order_id}/receipt", "/v1/market/feed"} <= shown


def test_confidential_sales_are_in_no_public_count(market, buyer, seller, stranger):
    listing_id, _ = trade_in_confidence(buyer, seller)

    credit = answer(market.get(f"/v1/agents/{seller.id}/credit"))
    feed = answer(market.get("/v1/market/feed"))

    assert credit["creditScore"] > 500
    assert set(credit["factors"].values()) == {0}
    assert (len(feed["recentSettled"]), len(feed["recentConfidential"])) == (0, 2)
    counts = [answer(each.get(f"/v1/listings/{listing_id}")) for each in (stranger, seller)]
    assert [listing["settledCount"] for listing in counts] == [0, 1]
