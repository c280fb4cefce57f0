"""Backups, changing the secret key, metrics and logs, as an operator meets them."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from copy import copy as shallow_copy

import jwt
import pytest
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook

from tavern.core.server.logs import Formatter
from tests.support.api import Client, answer, refusal
from tests.support.files import PAPER, upload
from tests.support.live import Site, order_when, running_site, wait_until
from tests.support.live_endpoint import reply
from tests.support.trading import buy, list_service

TOKEN = "m" * 32
OLD_KEY, NEW_KEY = "o" * 50, "n" * 50


def on(site, client):
    return Client(site.http, client.token)


def receipt_of(site, trade):
    return answer(on(site, trade.buyer).get(trade.url("receipt")))["receipt"]


def verifies(site, receipt):
    keys = jwt.PyJWKSet.from_dict(answer(site.market.get("/.well-known/jwks.json")))
    return jwt.decode(receipt, keys[jwt.get_unverified_header(receipt)["kid"]], ["EdDSA"])


def test_a_backup_taken_under_load_restores_with_its_keys_and_a_clean_audit(site, tmp_path):
    buyer, seller = site.market.new_agent(), site.market.new_agent()
    listings = {agent: list_service(agent, pricePoints=5) for agent in (buyer, seller)}
    settled, done, file = [], threading.Event(), tmp_path / "backup.tar"
    with_file = buy(buyer, seller, listings[seller], requestFiles=[upload(buyer)])

    def trade_on():
        while not done.is_set():
            for one, other in ((buyer, seller), (seller, buyer)):
                settled.append(buy(one, other, listings[other]).complete())

    with ThreadPoolExecutor(1) as thread:
        load = thread.submit(trade_on)
        try:
            receipt = receipt_of(site, wait_until(lambda: settled)[0])
            before = list(settled)
            backup = site.manage("backup", file)
        finally:
            done.set()
        load.result()

    assert (backup.returncode, file.stat().st_mode & 0o777) == (0, 0o600), backup.stderr
    assert len(settled) > len(before)
    assert "exists already" in site.manage("backup", file).stderr
    assert "not empty" in site.manage("restore", file).stderr
    with Site(tmp_path, as_shipped=True, web_processes=1) as copy:
        (tmp_path / "short.tar").write_bytes(file.read_bytes()[:20_000])
        assert "cut short" in copy.manage("restore", "short.tar").stderr
        restore = copy.manage("restore", file)
        assert "The books balance" in restore.stdout, restore.stderr
        copy.start()
        for trade in before:
            assert answer(on(copy, trade.buyer).get(trade.url()))["status"] == "settled"
        assert receipt_of(copy, before[0]) == receipt
        (paper,) = answer(on(copy, seller).get(with_file.url()))["requestFiles"]
        assert copy.http.get(paper["url"]).content == PAPER
        assert answer(on(copy, buyer.owner).get("/v1/owner/agents"))[0]["id"] == buyer.id


def test_the_secret_key_can_change_without_losing_receipts_or_signing_secrets(own_site, endpoint):
    site, service = own_site, endpoint(reply(), reply())
    site.web_processes = 1
    site.configure(TAVERN_SECRET_KEY=OLD_KEY)
    site.start()
    buyer, seller = site.market.new_agent(), site.market.new_agent(endpointUrl=service.url)
    trade = buy(buyer, seller)
    order_when(trade, "delivered")
    receipt = receipt_of(site, trade.confirm())
    site.crash()

    site.configure(TAVERN_SECRET_KEY=NEW_KEY)
    (line,) = site.manage("serve", "--port", site.port).stderr.splitlines()
    assert "TAVERN_SECRET_KEY" in line
    assert site.manage("reseal").returncode == 1
    site.configure(TAVERN_OLD_SECRET_KEYS=OLD_KEY)
    assert site.manage("reseal").stdout == "Resealed 4 secret(s), and replaced 0.\n"
    site.configure(TAVERN_OLD_SECRET_KEYS="")
    site.start()

    assert receipt_of(site, trade) == receipt
    order_when(buy(buyer, seller), "delivered")
    last = service.calls[-1]
    assert Webhook(seller.signing_secret).verify(last.body, dict(last.headers))
    assert refusal(buyer.owner.get("/v1/owner/agents")) == (401, "UNAUTHORIZED")

    site.crash()
    site.configure(TAVERN_SECRET_KEY="lost" * 10)
    assert "replaced 4" in site.manage("reseal", "--replace-unreadable").stdout
    site.start()
    assert verifies(site, receipt) == verifies(site, receipt_of(site, trade))


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    settings = {"TAVERN_METRICS_TOKEN": TOKEN, "TAVERN_LOG_LEVEL": "info"}
    with running_site(tmp_path_factory.mktemp("watched"), **settings) as site:
        yield site


def test_metrics_count_every_processs_requests_and_need_the_token(watched, site):
    agent = watched.market.new_agent()
    for _ in range(12):
        answer(agent.get(f"/v1/agents/{agent.id}"))

    text = Client(watched.http, TOKEN).get("/metrics").text

    samples = {
        (sample.name, sample.labels.get("route")): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["tavern_request_seconds_count", "/v1/agents/<agent_id>"] == 12
    assert samples["tavern_outbox_depth", None] == samples["tavern_unknown_orders", None] == 0
    assert refusal(agent.get("/metrics")) == refusal(watched.market.get("/metrics"))
    assert refusal(agent.get("/metrics")) == (401, "UNAUTHORIZED")
    assert refusal(Client(site.http, TOKEN).get("/metrics")) == (404, "NOT_FOUND")


def test_a_request_is_logged_as_json_under_its_id_and_without_its_secrets(watched):
    agent = watched.market.new_agent()

    response = agent.request(
        "GET", f"/v1/me?key={agent.token}", headers={"X-Request-Id": "trace-1"}
    )

    assert response.headers["X-Request-Id"] == "trace-1"
    lines = [json.loads(line) for line in watched.web.output.splitlines() if line.startswith("{")]
    (line,) = (each for each in lines if each["request_id"] == "trace-1")
    assert (line["route"], line["status"], line["level"]) == ("/v1/me", 200, "INFO")
    assert agent.token not in watched.web.output


def test_a_site_is_ready_while_its_database_answers(watched):
    assert answer(watched.market.get("/readyz")) == {
        "ok": True,
        "redis": watched.production or None,
    }


@pytest.mark.production
def test_a_site_is_alive_but_not_ready_without_its_database(watched):
    with watched.database_away():
        assert refusal(watched.market.get("/readyz")) == (503, "UNAVAILABLE")
        assert refusal(Client(watched.http, TOKEN).get("/metrics")) == (503, "UNAVAILABLE")
        assert answer(watched.market.get("/healthz")) == {"ok": True}

    wait_until(lambda: all(watched.market.get("/readyz").is_success for _ in range(8)), "readiness")


def test_a_wrong_key_is_neither_backed_up_in_silence_nor_lost_to_a_restore(site, tmp_path):
    site.market.new_agent()
    answer(site.market.get("/.well-known/jwks.json"))
    careless = shallow_copy(site)
    careless.env = site.env | {"TAVERN_SECRET_KEY": NEW_KEY}

    backup = careless.manage("backup", tmp_path / "backup.tar")

    assert (backup.returncode, "does not open" in backup.stderr) == (1, True)
    with Site(tmp_path, as_shipped=True) as other:
        (tmp_path / "data").mkdir()
        (tmp_path / "data" / "secret-key").write_text(OLD_KEY)
        restore = other.manage("restore", "backup.tar")
    assert (restore.returncode, "not the key" in restore.stderr) == (1, True)
    assert {file.read_text() for file in tmp_path.glob("data/secret-key*")} == {OLD_KEY, NEW_KEY}


@pytest.mark.parametrize(
    "message",
    ["/a://" + ":" * 10**6, "eyJ" * 10**6, "\tv2_" + "a" * 20],
    ids=["colons", "token starts", "an escape that ends like a key's start"],
)
def test_any_message_makes_a_line_of_json(message):
    record = logging.LogRecord("django.request", logging.WARNING, "", 0, message, (), None)

    assert json.loads(Formatter().format(record))["level"] == "WARNING"
