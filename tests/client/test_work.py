"""`tavern work`, and both clients on a network that loses answers."""

import os
import signal
import sys
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from tavern.client import Tavern
from tavern.client.cli.program import ProgramFailed, Running, run_program
from tests.support.api import answer
from tests.support.live import PATIENCE_SECONDS, wait_until
from tests.support.lossy_proxy import LossyProxy
from tests.support.trading import buy, list_service


def orders_of(agent, status):
    return answer(agent.get("/v1/orders", status=status, limit=200))["orders"]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_100_orders_through_a_lossy_proxy_are_100_and_a_killed_worker_delivers_them_all(
    site, shells, buyer, seller
):
    listing = list_service(seller, pricePoints=5)
    with LossyProxy(site.url) as proxy:
        tavern = Tavern(proxy.url, agent_key=buyer.token)
        ids = [tavern.orders.create(listing, number)["id"] for number in range(100)]
        assert proxy.dropped > 25
        assert sorted(each["id"] for each in orders_of(buyer, "escrowed")) == sorted(set(ids))
        assert (len(set(ids)), buyer.balance) == (100, 0)

        shell = shells(proxy.url, seller)
        stalls_midway = 'read n; [ "$n" != 50 ] || { touch midway; sleep 60; }; echo "$n"'
        first = shell.start("tavern", "work", "--", "sh", "-c", stalls_midway)
        first.wait_for((shell.home / "midway").exists, "the 51st order")
        first.crash()
        assert ids[50] in [each["id"] for each in orders_of(buyer, "relayed")]
        second = shell.start("tavern", "work", "--", "cat")
        second.wait_for(lambda: len(orders_of(buyer, "delivered")) == 100, "every delivery")

    assert "No answer from" in second.output
    deliveries = [answer(buyer.get(f"/v1/orders/{each}"))["deliveryPayload"] for each in ids]
    assert deliveries == list(range(100))


def test_what_the_program_prints_is_delivered_and_its_failure_refunds(shell, buyer, seller):
    scripts = {
        """echo '{"n": 1}'""": {"n": 1},
        "echo plain 文字": "plain 文字",
        'echo "key=$TAVERN_AGENT_KEY ${#TAVERN_ORDER_ID}"': "key= 36",
        "echo half; exit 3": None,
        "true": None,
        "yes": None,
        'ln -s /dev/null "$TAVERN_OUTPUT_DIR/link"; echo 1': None,
        r"printf '\377'": {},
        'echo 1 > "$TAVERN_OUTPUT_DIR/only"': {},
    }
    listing = list_service(seller)
    trades = [buy(buyer, seller, listing, requestPayload=script) for script in scripts]
    runs_its_request = "import json, os; os.execlp('sh', 'sh', '-c', json.loads(input()))"

    finished = shell(seller).run(
        ["tavern", "work", "--until-idle", "--", sys.executable, "-Sc", runs_its_request]
    )

    assert [trade.order["deliveryPayload"] for trade in trades] == list(scripts.values())
    assert (finished.returncode, buyer.balance) == (0, 300)
    files = [trade.order["deliveryFiles"] for trade in trades[-2:]]
    assert [(each["name"], each["size"]) for (each,) in files] == [("output", 1), ("only", 2)]
    assert f"Order {trades[3].id} failed: the program ended with status 3\n" in finished.stderr
    assert "Traceback" not in finished.stderr


def test_with_text_a_string_goes_in_bare_and_the_output_stays_a_string(shell, buyer, seller):
    trade = buy(buyer, seller, requestPayload="$(one) two; three")

    assert shell(seller)("tavern work --text --until-idle -- wc -w") == {"delivered": 1}
    assert trade.order["deliveryPayload"].strip() == "3"


def test_a_program_that_cannot_start_stops_the_worker_and_cancels_nothing(shell, buyer, seller):
    trade, tavern = buy(buyer, seller), shell(seller)
    (tavern.home / "job").write_text("echo no first line\n")
    (tavern.home / "job").chmod(0o755)

    assert tavern.fails("tavern work -- ./job")[0] == 2
    assert trade.status == "relayed"


@pytest.mark.runs_once
@pytest.mark.parametrize("thread", [min, max], ids=["the first thread", "another"])
def test_a_stopped_worker_ends_its_program_and_keeps_the_order(shell, buyer, seller, thread):
    trade, tavern = buy(buyer, seller), shell(seller)
    worker = tavern.start("tavern", "work", "--", "sh", "-c", "sleep 600 & echo $! >&2; wait")
    pid = int(worker.wait_for(lambda: worker.output, "the program"))

    # Linux lets any thread take a signal, and prefers the one that is named.
    threads = psutil.Process(worker.pid).threads()
    os.kill(thread(each.id for each in threads), signal.SIGTERM)

    assert (worker.wait(PATIENCE_SECONDS), trade.status) == (130, "relayed")
    wait_until(lambda: has_ended(pid), "the program's child to end")


@pytest.mark.parametrize(("seconds", "cause"), [(0.5, "overran"), (-1, "time has passed")])
def test_a_program_gets_no_longer_than_the_promised_time(seconds, cause):
    due = (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()
    job = {"orderId": "a", "listingId": "b", "demandId": None, "requestPayload": 1}
    job |= {"requestFiles": [], "revision": 0, "revisionNote": None, "deliverBy": due}

    with pytest.raises(ProgramFailed, match=cause):
        run_program(
            ["sh", "-c", "echo early; sleep 600 &"],
            job,
            files=None,
            as_text=False,
            running=Running(),
        )
