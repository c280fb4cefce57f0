"""Whom the server calls, and whom it believes about a caller's address."""

import pytest

from tests.support.api import refusal
from tests.support.live import Site, order_when
from tests.support.live_endpoint import Endpoint
from tests.support.trading import buy


@pytest.fixture(scope="module")
def hook():
    with Endpoint() as hook:
        yield hook


@pytest.fixture(scope="module")
def site(tmp_path_factory, hook):
    """The default guards, and two `sellers` whose endpoints were saved before they were on."""
    with Site(tmp_path_factory.mktemp("guarded")) as site:
        site.start_web()
        urls = [hook.url, hook.url.replace("127.0.0.1", "localhost")]
        site.sellers = [site.market.new_agent(endpointUrl=url) for url in urls]
        site.crash()
        site.configure(TAVERN_ALLOW_PRIVATE_ENDPOINTS="", TAVERN_RATE_LIMITS="")
        site.start()
        yield site


def test_a_private_address_is_refused_when_the_call_is_made(site, buyer, hook):
    trades = [buy(buyer, seller) for seller in site.sellers]

    assert [order_when(each, "failed", "delivered")["status"] for each in trades] == ["failed"] * 2
    assert (hook.calls, buyer.balance) == ([], 500)


def post_feedback(market, forwarded_for):
    """An empty post: refused, but counted against the address's five a minute."""
    response = market.post("/v1/feedback", {}, headers={"X-Forwarded-For": forwarded_for})
    return refusal(response)[0]


def test_forwarded_addresses_count_only_from_a_named_proxy(own_site):
    own_site.configure(TAVERN_RATE_LIMITS=1, TAVERN_TRUSTED_PROXIES="127.0.0.1")
    own_site.start_web()
    proxy = own_site.market

    callers = [post_feedback(proxy, f"192.0.2.{number}") for number in range(6)]
    # The proxy appends the address that it saw to whatever the caller claimed.
    one_caller = [post_feedback(proxy, f"192.0.2.{number}, 192.0.2.99") for number in range(6)]

    assert callers == [400] * 6
    assert one_caller == [400] * 5 + [429]


def test_no_proxy_is_believed_by_default_not_even_on_loopback(market):
    statuses = [post_feedback(market, f"192.0.2.{number}") for number in range(6)]

    assert statuses == [400] * 5 + [429]
