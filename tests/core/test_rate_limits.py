import gc

import pytest

from tavern.core.server import ratelimits, redis_link
from tests.support.api import PASSWORD, answer, refusal
from tests.support.live import Process, free_port, is_listening


@pytest.fixture(autouse=True)
def limits_on(settings):
    settings.TAVERN_RATE_LIMITS = True
    ratelimits._in_memory().storage.reset()


@pytest.mark.parametrize(
    ("url", "allowed", "seconds"), [("/v1/owners/register", 20, 3600), ("/v1/feedback", 5, 60)]
)
def test_an_address_is_limited_whatever_it_sends_or_claims(market, url, allowed, seconds):
    *counted, over = [
        market.post(url, headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(allowed + 1)
    ]

    assert {each.status_code for each in counted} == {400}
    assert refusal(over) == (429, "RATE_LIMITED")
    assert seconds / 2 < int(over.headers["Retry-After"]) <= seconds


@pytest.fixture
def redis_port(settings):
    port = free_port()
    settings.REDIS_URL = f"redis://127.0.0.1:{port}"
    yield port
    redis_link.client.cache_clear()
    ratelimits._in_redis.cache_clear()
    redis_link._resting_until = 0.0


def test_limits_hold_while_redis_is_away(market, redis_port):
    assert [market.post("/v1/feedback").status_code for _ in range(6)] == [400] * 5 + [429]


@pytest.mark.needs("redis-server")
@pytest.mark.runs_once
def test_a_client_that_lost_the_race_to_be_kept_leaves_the_limiter_connected(
    redis_port, tmp_path, request
):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""]
    redis = Process(command, folder=tmp_path, env=None)
    request.addfinalizer(redis.crash)
    redis.wait_for(lambda: is_listening(redis_port), "Redis")
    limiters = ratelimits._in_redis().storage.storage
    connection_id = limiters.client_id()

    redis_link.client.cache_clear()
    gc.collect()

    assert limiters.client_id() == connection_id


def test_ten_failed_logins_lock_that_email_alone(market):
    owner, other = market.new_owner(), market.new_owner()

    def log_in(email, password):
        return market.post("/v1/auth/login", {"email": email, "password": password}).status_code

    assert [log_in(owner.email.upper(), "wrong") for _ in range(10)] == [401] * 10
    assert log_in(owner.email, PASSWORD) == 429
    assert [log_in(other.email, PASSWORD) for _ in range(11)] == [200] * 11


def test_an_agent_makes_1200_requests_a_minute(buyer, seller):
    for _ in range(1199):
        ratelimits.AGENT_REQUESTS.count(buyer.id)

    answer(buyer.get("/v1/me"))
    assert refusal(buyer.get("/v1/me")) == (429, "RATE_LIMITED")
    answer(seller.get("/v1/me"))
