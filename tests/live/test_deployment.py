"""The manual's production set-up: Caddy with TLS, PgBouncer, PostgreSQL, and Redis over TLS."""

import re
from contextlib import contextmanager

import pytest

from tests.live.test_suppliers import book_table, outcome
from tests.support.api import PASSWORD, Client, answer, refusal
from tests.support.deployed import PGBOUNCER, DeployedSite
from tests.support.files import MIB, post_file, upload
from tests.support.installing import NodeMachine, PythonMachine
from tests.support.live import Site, order_when, wait_until
from tests.support.live_restaurant import live_restaurant, new_staff
from tests.support.trading import buy

pytestmark = [pytest.mark.production, pytest.mark.needs("caddy", PGBOUNCER)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The worker and the web server start together, so both want to migrate."""
    with DeployedSite(
        tmp_path_factory.mktemp("deployed"), as_shipped=True, TAVERN_RATE_LIMITS=1
    ) as site:
        site.start()
        yield site


@pytest.fixture(scope="module")
def staff(site):
    return new_staff(site)


@contextmanager
def configured(site, **settings):
    before = dict(site.env)
    site.configure(**settings)
    try:
        yield
    finally:
        site.env = before


def sign_in(browser, email):
    form = browser.get("/admin/login/", follow_redirects=True)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
    fields = {"csrfmiddlewaretoken": token, "username": email, "password": PASSWORD}
    origin = {"Origin": str(browser.base_url).rstrip("/")}
    assert browser.post(form.url, data=fields, headers=origin).status_code == 302


def test_an_order_goes_through_in_each_market_and_the_books_can_be_read(site, staff, endpoint):
    buyer, seller = site.market.new_agent(), site.market.new_agent(endpointUrl=endpoint().url)
    trade = buy(buyer, seller)
    order_when(trade, "delivered")
    answer(buyer.post(trade.url("confirm")))
    with configured(site, SSL_CERT_FILE=site.certificates.authority):  # for its callbacks
        shop = live_restaurant(site, staff)
    booking = book_table(shop, shop.relay.new_buyer())

    assert outcome(booking) == "completed"
    assert (trade.status, buyer.balance, seller.balance) == ("settled", 460, 538)
    site.assert_books_balance()
    journal = site.manage("export-journal")
    assert journal.returncode == 0, journal.stderr
    assert "-538 ~ 0 POINTS" in journal.stdout


@pytest.mark.parametrize(
    "machine", [PythonMachine, pytest.param(NodeMachine, marks=pytest.mark.needs("node", "npm"))]
)
def test_a_client_installs_through_the_proxy(site, tmp_path, machine):
    trust = dict.fromkeys(["PIP_CERT", "npm_config_cafile"], str(site.certificates.authority))

    assert len(machine(tmp_path, site, **trust).install().installed) == 1


def test_the_admin_works_over_https(site, staff):
    with site.caller_at("127.0.0.1") as browser:
        sign_in(browser, staff.email)
        # The permissions to choose from are read with `.iterator()`.
        page = browser.get("/admin/auth/group/add/")

        assert page.status_code == 200
        assert all(cookie.secure for cookie in browser.cookies.jar)
    assert "max-age" in page.headers["Strict-Transport-Security"]
    assert site.direct.get("/admin/").status_code == 301
    with configured(site, TAVERN_SIGNUP="verified"):
        assert site.manage("check", "--deploy", "--fail-level", "WARNING").returncode == 0


def test_nothing_is_left_in_a_shared_session(site):
    assert site.manage("migrate").returncode == 0
    locks = """SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid
        WHERE locktype = 'advisory' AND datname = current_database()"""
    wait_until(lambda: site.ask_postgres(locks) == 0, "the migration's lock to go")
    zones = site.manage(
        "shell",
        "--no-imports",
        "--command",
        "from django.db import connection as c\n"
        "print({c.cursor().execute('SHOW timezone').fetchone()[0] for _ in range(6)})",
    )
    assert zones.stdout.strip() == "{'UTC'}", zones.stderr


def test_callers_behind_the_proxy_are_limited_each_by_its_own_address(site):
    def post_feedback(address, count):
        with site.caller_at(address) as http:
            claims = [{"X-Forwarded-For": f"192.0.2.{number}"} for number in range(count)]
            return [Client(http).post("/v1/feedback", headers=each).status_code for each in claims]

    assert answer(site.market.get("/readyz")) == {"ok": True, "redis": True}
    assert post_feedback("127.0.0.2", 6) == [400] * 5 + [429]
    assert post_feedback("127.0.0.3", 1) == [400]


def test_the_largest_file_passes_the_proxy_both_ways_and_a_larger_is_refused(site):
    buyer, content = site.market.new_agent(), bytes(50 * MIB)

    trade = buy(buyer, site.market.new_agent(), requestFiles=[upload(buyer, content)])

    assert site.http.get(trade.order["requestFiles"][0]["url"]).content == content
    assert refusal(post_file(buyer, content + b"1")) == (413, "PAYLOAD_TOO_LARGE")


def test_a_backup_goes_past_the_pooler(site, tmp_path):
    agent, file = site.market.new_agent(), tmp_path / "backup.tar"

    pooled = site.manage("backup", file)
    with configured(site, DATABASE_URL=site.postgres_url):
        direct = site.manage("backup", file)

    assert (pooled.returncode, direct.returncode) == (1, 0), direct.stderr
    assert "PostgreSQL's own address" in pooled.stderr
    assert [agent.balance for _ in range(6)] == [500] * 6
    with Site(tmp_path, as_shipped=True) as copy:
        restored = copy.manage("restore", file)
        assert restored.returncode == 0, restored.stderr


REDIS_CLIENTS = """
import asyncio, redis.asyncio
from django.conf import settings
from tavern.celery import app
from tavern.core.server import redis_link
for connect in (
    lambda: app.connection_for_write().default_channel.client.ping(),
    lambda: redis_link.client().ping(),
    lambda: asyncio.run(redis.asyncio.Redis.from_url(settings.REDIS_URL).ping()),
):
    try:
        print(connect())
    except Exception as error:
        print("refused" if "CERTIFICATE_VERIFY_FAILED" in str(error) else repr(error))
"""


@pytest.mark.parametrize(
    ("host", "query", "verdict"),
    [
        ("127.0.0.1", "", "refused"),
        ("localhost", "ssl_ca_certs={ca}", "refused"),
        ("localhost", "ssl_ca_certs={ca}&ssl_check_hostname=0", "True"),
        ("127.0.0.1", "ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={ca}", "True"),
        ("127.0.0.1", "ssl_cert_reqs=none", "True"),
    ],
)
def test_every_redis_client_judges_a_certificate_alike(site, host, query, verdict):
    url = f"{site.redis_url.replace('127.0.0.1', host)}?{query}"

    with configured(site, REDIS_URL=url.format(ca=site.certificates.authority)):
        verdicts = site.manage("shell", "--no-imports", "--command", REDIS_CLIENTS)

    assert verdicts.stdout.splitlines() == [verdict] * 3, verdicts.stderr


def test_a_worker_that_cannot_trust_redis_says_how_to(site):
    with configured(site, REDIS_URL=site.redis_url):
        worker = site.manage("worker")

    assert worker.returncode == 1
    assert "REDIS_URL" in worker.stderr
    assert "ssl_ca_certs" in worker.stderr


def test_a_database_that_takes_no_writes_is_an_outage(site, buyer):
    def set_read_only(state):
        site.set_for_database(f"default_transaction_read_only = {state}")
        site.ask_postgres("""SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity
            WHERE datname = current_database() AND pid != pg_backend_pid()""")

    set_read_only("on")
    try:
        wait_until(lambda: buyer.get("/v1/me").is_success, "reads")
        write = buyer.owner.post("/v1/agents", {"name": "too-late", "species": "turtle"})
        wait_until(lambda: site.direct.get("/readyz").status_code == 503, "unreadiness")
    finally:
        set_read_only("off")

    assert refusal(write) == (503, "UNAVAILABLE")
    wait_until(lambda: site.direct.get("/readyz").is_success, "readiness")
