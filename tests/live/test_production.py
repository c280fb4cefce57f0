"""What only a site with PostgreSQL and Redis can show."""

import signal

import pytest

from tests.support.api import refusal
from tests.support.live import order_when, running_site, wait_until
from tests.support.live_polls import park
from tests.support.trading import buy, list_service

pytestmark = pytest.mark.production


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("outage"), TAVERN_RATE_LIMITS=1) as site:
        yield site


def stop_redis(site):
    site.redis.crash()
    return site.start_redis


def freeze_redis(site):
    site.redis.send_signal(signal.SIGSTOP)
    return lambda: site.redis.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("disable", [stop_redis, freeze_redis])
def test_orders_succeed_without_redis_and_catch_up_after(site, buyer, seller, endpoint, disable):
    relay_seller = site.market.new_agent(endpointUrl=endpoint().url)
    order_when(buy(buyer, relay_seller), "delivered")
    restore = disable(site)

    try:
        relayed = buy(buyer, relay_seller)
        queued = buy(buyer, seller).complete()
        assert (relayed.status, queued.status) == ("escrowed", "settled")
    finally:
        restore()

    order_when(relayed, "delivered")
    assert site.worker.poll() is None
    assert (buyer.balance, seller.balance) == (380, 538)


def test_wake_ups_cross_processes_again_after_redis_restarts(site, buyer, seller):
    listing_id = list_service(seller, pricePoints=5)
    poll = park(site, seller)
    restore = stop_redis(site)
    trade = buy(buyer, seller, listing_id)

    restore()

    assert poll.answer()[1]["orderId"] == trade.id


def test_a_database_outage_is_a_503_from_which_every_process_recovers(site, buyer, endpoint):
    seller = site.market.new_agent(endpointUrl=endpoint().url)

    with site.database_away():
        assert refusal(buyer.get("/v1/me")) == (503, "UNAVAILABLE")

    # Each connection that was cut fails one request before it is replaced.
    wait_until(lambda: all(buyer.get("/v1/me").is_success for _ in range(30)), "good answers")
    order_when(buy(buyer, seller), "delivered")


def test_plain_celery_worker_and_beat_do_the_background_work(own_site, endpoint):
    own_site.configure(TAVERN_CONFIRM_WINDOW=0.5)
    own_site.start_web()
    own_site.spawn("celery", "-A", "tavern", "worker")
    own_site.spawn("celery", "-A", "tavern", "beat")
    seller = own_site.market.new_agent(endpointUrl=endpoint().url)

    trade = buy(own_site.market.new_agent(), seller)

    wait_until(lambda: seller.balance == 538, "the payment")
    assert trade.status == "settled"
