"""Pausing, the alert line, the call log and an overlap of keys, as the pages offer them."""

import json
from uuid import UUID

import pytest
from django.utils import timezone
from standardwebhooks import Webhook

from tavern.core.outbound.calls import Answer
from tavern.marketplace.delivery.calls import seller_calls
from tests.pages.visitor import Visitor
from tests.support.api import answer
from tests.support.booking import COMPLETED, Relay
from tests.support.live_endpoint import Endpoint, reply
from tests.support.trading import buy


@pytest.fixture
def relay(market, staff):
    return Relay(market, staff)


def visit(shop, page="", language="en", **query):
    return Visitor(shop.owner, language).open(f"/supplier/{shop.id}/{page}", **query)


def test_one_tap_pauses_and_one_resumes(relay):
    shop = relay.live_supplier()
    left_open = visit(shop)

    home = visit(shop).press("Pause new orders")
    left_open.press("Pause new orders")

    assert "You have paused new orders" in home.text
    assert shop.listed == []
    assert "This shop is on a break" in Visitor().open(f"/shops/{shop.id}/").text
    assert "You are live" in home.press("Take orders again").text
    assert shop.listed == ["book"]


def test_a_suspended_supplier_is_not_promised_orders_for_ending_its_pause(relay):
    shop = relay.live_supplier()
    visit(shop).press("Pause new orders")
    answer(shop.staff_post("suspend", reason="投诉太多"))

    home = visit(shop)

    assert "You have also paused new orders yourself" in home.text
    assert not home.offers("Take orders again")
    assert not home.press("End my own pause").offers("Pause new orders")


def test_the_balance_page_says_where_the_line_comes_from(relay):
    shop = relay.live_supplier()

    def said_with(typed):
        visit(shop, "settings/").press("Save the alert line", min_alert_line_cents=typed)
        return visit(shop, "balance/").text

    assert "is ¥1,000.00, as you set it. The platform’s would be ¥50.00." in said_with("1,000")
    assert "The ¥20.00 that you set is lower" in said_with("20")
    assert "you set" not in said_with("")


def test_a_supplier_and_the_staff_read_what_its_server_said(relay):
    shop, guest = relay.live_supplier(), relay.new_buyer()
    shop.order(guest).answer(COMPLETED)
    order = shop.order(guest).answer(Answer(500, {}, b"<script>boom</script>"))

    assert f"calls/?order_id={order.id}" in visit(shop, f"orders/{order.id}/").html
    for query in ({"order_id": order.id[:8]}, {"only": "faults"}):
        page = visit(shop, "calls/", **query)
        assert page.html.count('class="finding"') == 1
        assert "the endpoint answered 500" in page.text
        assert "&lt;script&gt;boom" in page.html
    assert "识别为 completed 结果" in visit(shop, "calls/", "zh-hans").text
    assert Visitor(guest.owner).open(f"/supplier/{shop.id}/calls/").status == 404
    in_admin = Visitor(relay.staff).open(f"/admin/relay_billing/order/{order.id}/change/")
    assert "&lt;script&gt;boom" in in_admin.html


def test_a_seller_sees_each_try_and_none_of_its_headers(committed_db, market, buyer):
    def echo(call):
        reply(json.dumps(dict(call.headers)).encode(), 503)(call)

    with Endpoint(echo, reply("done")) as endpoint:
        seller = market.new_agent(endpointUrl=endpoint.url, relayChallenge=True)
        rotation = seller.owner.post(f"/v1/agents/{seller.id}/rotate-key", {"overlapSeconds": 60})
        trade = buy(buyer, seller)
        seller_calls.lease_next(UUID(seller.id), timezone.now())()

    first, route = endpoint.calls[0], f"/console/agents/{seller.id}/calls/"
    for secret in (seller.signing_secret, answer(rotation)["signingSecret"]):
        assert Webhook(secret).verify(first.body, dict(first.headers))
    page = Visitor(seller.owner).open(route, order_id=trade.id)
    assert page.html.count('class="finding"') == 2
    assert "not taken as a delivery: the endpoint answered 503" in page.text
    assert "reef-tavern" in page.text
    for hidden in (
        first.headers["X-Tavern-Challenge"],
        *first.headers["webhook-signature"].split(),
    ):
        assert hidden[3:] not in page.text
    assert route in Visitor(seller.owner).open(f"/console/orders/{trade.id}/").html
    assert route not in Visitor(buyer.owner).open(f"/console/orders/{trade.id}/").html
    assert Visitor(buyer.owner).open(route).status == 404


def test_both_pages_replace_keys_with_an_overlap(relay, buyer, clock):
    shop, agents_page = relay.new_supplier(), f"/console/agents/{buyer.id}/"

    shown = [
        visit(shop, "settings/").press("Revoke the keys", sure="on", overlap_seconds="3600"),
        Visitor(buyer.owner).open(f"{agents_page}key/").press("Replace", overlap_seconds="3600"),
    ]

    def statuses():
        return shop.key.get(shop.path).status_code, buyer.get("/v1/me").status_code

    assert all("The previous key and signing secret work too" in page.text for page in shown)
    assert statuses() == (200, 200)
    clock.advance(hours=1)
    assert statuses() == (401, 401)
    assert "work too" not in Visitor(buyer.owner).open(agents_page).text
