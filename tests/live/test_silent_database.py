"""How requests fare while PostgreSQL says nothing at all, and while it is only slow."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tavern.core.db.postgres.silence import ANSWER_SECONDS, ASK_AFTER_SECONDS
from tests.live.test_outages import at_once
from tests.support.api import answer, refusal
from tests.support.database_proxy import DatabaseProxy
from tests.support.live import Site, wait_until
from tests.support.trading import list_service

pytestmark = pytest.mark.production


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """It has no worker, so every COMMIT is a request's."""
    with (
        Site(tmp_path_factory.mktemp("silence")) as site,
        DatabaseProxy(site.env["DATABASE_URL"]) as site.proxy,
    ):
        site.configure(DATABASE_URL=site.proxy.url)
        site.start_web()
        yield site


@pytest.fixture
def order(buyer, seller):
    """Sends one order, under one key."""
    body = {"listingId": list_service(seller), "requestPayload": {}}
    return lambda: buyer.post("/v1/orders", body, headers={"Idempotency-Key": "once"})


def recover(site):
    site.proxy.recover()
    wait_until(lambda: site.http.get("/readyz").status_code == 200, "the site to recover")


@pytest.mark.parametrize("silence", [DatabaseProxy.freeze, DatabaseProxy.drop_packets])
def test_every_request_is_refused_in_bounded_time_however_many_queue(site, buyer, silence):
    at_once(16, lambda: buyer.get("/v1/me"))

    silence(site.proxy)
    try:
        answers = at_once(160, lambda: buyer.get("/v1/me"))
        page = site.http.get("/market/")
    finally:
        recover(site)

    assert {refusal(each) for each in answers} == {(503, "UNAVAILABLE")}
    assert (page.status_code, page.headers["Retry-After"]) == (503, "2")
    # Trying to connect for each, eight at a time, would take a minute.
    assert max(each.elapsed.total_seconds() for each in answers) < 25
    assert buyer.balance == 500


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_write_that_is_cut_off_at_its_commit_is_safe_to_send_again(site, buyer, order, side):
    site.proxy.at_commit = side
    try:
        cut_off = order()
    finally:
        recover(site)

    again = answer(order(), 201)

    assert refusal(cut_off) == (503, "UNAVAILABLE")
    assert [each["id"] for each in answer(buyer.get("/v1/orders"))["orders"]] == [again["id"]]
    assert buyer.statement == [("signup_bonus", 500), ("escrow_freeze", -40)]


def test_a_slow_statement_is_waited_for_while_the_server_answers_others(site, order):
    with ThreadPoolExecutor() as threads, psycopg.connect(site.proxy.url) as holder:
        holder.execute("LOCK marketplace_order")
        slow = threads.submit(order)
        time.sleep(ASK_AFTER_SECONDS + ANSWER_SECONDS + 2)
        assert not slow.done()

    assert slow.result().status_code == 201


def test_a_command_outlasts_a_freeze(site):
    with psycopg.connect(site.proxy.url) as holder:
        holder.execute("LOCK marketplace_order")
        audit = site.spawn("tavern-server", "audit")
        waiting = "SELECT 1 FROM pg_locks WHERE relation = 'marketplace_order'::regclass"
        audit.wait_for(lambda: holder.execute(f"{waiting} AND NOT granted").fetchone(), "the audit")
        site.proxy.freeze()
        time.sleep(ASK_AFTER_SECONDS + ANSWER_SECONDS + 2)
        site.proxy.recover()

    assert audit.wait() == 0, audit.output
