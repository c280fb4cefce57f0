"""How requests fare while PostgreSQL or Redis is away, and just after."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.live.test_production import freeze_redis, stop_redis
from tests.support.api import refusal
from tests.support.live import running_site
from tests.support.trading import list_service, post_order

pytestmark = pytest.mark.production


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("outage"), TAVERN_RATE_LIMITS=1) as site:
        yield site


def at_once(count, send):
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(lambda _: send(), range(count)))


def test_requests_do_not_queue_behind_a_database_that_is_down(site, buyer):
    at_once(32, lambda: buyer.get("/v1/me"))

    with site.database_away():
        answers = at_once(100, lambda: buyer.get("/v1/me"))

    assert {refusal(each) for each in answers} == {(503, "UNAVAILABLE")}
    # Waiting out the pool's 5 s in each of 16 threads would take half a minute.
    assert max(each.elapsed.total_seconds() for each in answers) < 10
    time.sleep(0.5)  # for attempts to connect that began before it was back
    assert {each.status_code for each in at_once(32, lambda: buyer.get("/v1/me"))} == {200}


def test_connections_that_were_cut_while_idle_fail_no_request(site, buyer):
    at_once(32, lambda: buyer.get("/v1/me"))

    with site.database_away():
        time.sleep(0.5)  # until the server's processes have gone

    assert [buyer.get("/v1/me").status_code for _ in range(30)] == [200] * 30


@pytest.mark.parametrize("disable", [stop_redis, freeze_redis])
def test_no_order_waits_two_seconds_for_redis(site, buyer, endpoint, disable):
    listing_id = list_service(site.market.new_agent(endpointUrl=endpoint().url), pricePoints=5)
    restore = disable(site)

    try:
        answers = []
        for _ in range(10):  # long enough for each process to try Redis again
            answers += at_once(2, lambda: post_order(buyer, listing_id))
            time.sleep(0.4)
    finally:
        restore()

    assert {each.status_code for each in answers} == {201}
    assert max(each.elapsed.total_seconds() for each in answers) < 2
