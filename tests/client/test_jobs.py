"""Several orders at once, a worker for each listing, and a handler's questions."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event, current_thread, get_ident

import pytest

from tavern.client import Tavern, TavernConnectionError, Unanswered, ask
from tests.client.test_work import has_ended
from tests.support.api import answer
from tests.support.live import PATIENCE_SECONDS, order_when, wait_until
from tests.support.live_polls import Poll, park
from tests.support.lossy_proxy import LossyProxy
from tests.support.trading import buy, list_service

once = pytest.mark.runs_once


def said(trade):
    return [each["body"] for each in answer(trade.buyer.get(trade.url("messages")))["messages"]]


def say(trade, body, type="clarify"):
    answer(trade.buyer.post(trade.url("messages"), {"type": type, "body": body}))


@pytest.fixture
def working(sdk, seller):
    """Starts `work` in a thread, and gives its future and the event that stops it."""
    stop = Event()
    with ThreadPoolExecutor() as pool:
        yield lambda handler, **options: (
            pool.submit(sdk(seller).work, handler, stop=stop, until_idle=True, **options),
            stop,
        )
        stop.set()


@once
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_jobs_claim_no_more_than_they_run_and_a_signal_keeps_their_orders(
    shell, buyer, seller, stop
):
    listing, tavern = list_service(seller), shell(seller)
    trades = [buy(buyer, seller, listing) for _ in range(5)]
    trades[0].claim()
    (scratch := tavern.home / "scratch").mkdir()
    tavern.env["TMPDIR"] = str(scratch)
    waits = "sleep 600 & echo $! >&2; wait"
    worker = tavern.start("tavern", "work", "--jobs", 3, "--", "sh", "-c", waits)
    worker.wait_for(lambda: len(worker.output.split()) == 3, "three programs")

    worker.send_signal(stop)

    assert worker.wait(PATIENCE_SECONDS) == 130
    assert [trade.status for trade in trades] == ["relayed"] * 3 + ["escrowed"] * 2
    wait_until(lambda: all(has_ended(int(pid)) for pid in worker.output.split()), "their end")
    assert not list(scratch.iterdir())
    assert tavern("tavern work --jobs 2 --until-idle -- cat") == {"delivered": 5}


@once
def test_a_signal_that_does_not_wake_the_waiting_thread_still_stops_the_worker(sdk, buyer, seller):
    listing = list_service(seller)
    trades = [buy(buyer, seller, listing) for _ in range(2)]
    both_run, has_stopped = Barrier(2), Event()

    def handler(job):
        if both_run.wait(PATIENCE_SECONDS):
            time.sleep(0.2)  # for the caller's thread to begin its wait
            signal.pthread_kill(get_ident(), signal.SIGINT)
        has_stopped.wait(PATIENCE_SECONDS)
        raise RuntimeError("It ran to its end.")

    with pytest.raises(KeyboardInterrupt):
        sdk(seller).work(handler, jobs=2)
    has_stopped.set()

    assert [trade.status for trade in trades] == ["relayed"] * 2


@once
def test_each_job_runs_once_though_answers_are_lost(site, buyer, seller):
    listing = list_service(seller, pricePoints=5)
    trades = [buy(buyer, seller, listing, requestPayload=number) for number in range(12)]
    runs, the_rest_ran = [], Event()

    def handler(job):
        runs.append(job["requestPayload"])
        if len(runs) == 12:
            the_rest_ran.set()
        assert job["requestPayload"] or the_rest_ran.wait(PATIENCE_SECONDS)
        return job["requestPayload"]

    with LossyProxy(site.url) as proxy:
        delivered = Tavern(proxy.url, agent_key=seller.token).work(handler, jobs=4, until_idle=True)

    assert (delivered, sorted(runs), proxy.dropped > 0) == (12, list(range(12)), True)
    assert [trade.order["deliveryPayload"] for trade in trades] == list(range(12))


@once
def test_a_lone_handler_runs_in_the_callers_thread_and_its_result_outlasts_an_outage(
    sdk, buyer, seller, monkeypatch
):
    trade, tavern, threads = buy(buyer, seller), sdk(seller), []

    def away(*_, **__):
        monkeypatch.undo()
        raise TavernConnectionError("No answer")

    monkeypatch.setattr(tavern.queue, "deliver", away)

    assert tavern.work(lambda _: threads.append(current_thread()) or 1, until_idle=True) == 1
    assert (threads, trade.status) == ([current_thread()], "delivered")


@once
def test_each_listing_has_its_own_program(shell, buyer, seller):
    listings, tavern = [list_service(seller) for _ in range(3)], shell(seller)
    trades = [buy(buyer, seller, each) for each in listings * 2]
    for trade in trades[:3]:
        trade.claim()

    first = tavern(f"tavern work --until-idle --listing {listings[1].upper()} -- echo b")
    both = f"--listing {listings[0]} --listing {listings[2]}"
    second = tavern(f"tavern work --until-idle --jobs 2 {both} -- echo a")

    assert (first, second) == ({"delivered": 2}, {"delivered": 4})
    assert [trade.order["deliveryPayload"] for trade in trades] == list("abaaba")


def test_an_order_goes_to_the_parked_poll_for_its_listing(site, buyer, seller):
    one, two = list_service(seller), list_service(seller)
    for_one = Poll(site, seller, f"/v1/queue/next?listing={one}")
    for_two = park(site, seller, f"/v1/queue/next?listing={two}")

    trade = buy(buyer, seller, two)
    assert for_two.answer()[1]["orderId"] == trade.id
    trade = buy(buyer, seller, one)
    assert for_one.answer()[1]["orderId"] == trade.id


@once
def test_a_worker_that_cannot_work_says_why_and_cancels_nothing(shell, buyer, seller):
    trade, tavern, strange = buy(buyer, seller), shell(seller), list_service(buyer)
    (tavern.home / "job").write_text("echo no first line\n")
    (tavern.home / "job").chmod(0o755)

    assert tavern.fails("tavern work --jobs 0 -- cat") == (
        2,
        "The number of jobs must be 1 to 256.",
    )
    assert tavern.fails(f"tavern work --listing {strange} -- cat") == (
        1,
        f"INVALID_QUERY: This agent has no listing {strange}.",
    )
    assert tavern.fails("tavern work --jobs 2 --until-idle -- ./job")[0] == 2
    assert trade.status == "relayed"


@once
def test_what_cannot_be_delivered_from_the_output_folder_fails_that_order_alone(
    shell, buyer, seller
):
    scripts = {
        "mkdir folder": "folder in the output folder is not a plain file",
        "mkfifo pipe": "pipe in the output folder is not a plain file",
        'cd ..; rmdir output; ln -s "$HOME" output': "the output folder was replaced by a link",
        "for n in $(seq 11); do echo 1 > $n; done": "a delivery takes a list of at most 10 files",
        "truncate -s 51M large": "413 PAYLOAD_TOO_LARGE",
    }
    listing = list_service(seller)
    *bad, good = [buy(buyer, seller, listing, requestPayload=each) for each in [*scripts, "true"]]
    runs_its_request = 'cd "$TAVERN_OUTPUT_DIR"; sh; echo 1'

    finished = shell(seller).run(
        ["tavern", "work", "--jobs=6", "--text", "--until-idle", "--", "sh", "-c", runs_its_request]
    )

    for trade, cause in zip(bad, scripts.values(), strict=True):
        assert f"Order {trade.id} failed: {cause}" in finished.stderr
    assert (good.status, buyer.balance) == ("delivered", 460)


@once
def test_a_handler_gets_each_answer_and_a_resumed_one_does_not_ask_again(
    sdk, working, buyer, seller
):
    trade = buy(buyer, seller)
    say(trade, "said before", "chat")

    def handler(job):
        return [ask("Which?"), ask("Which?")]

    worker, stop = working(handler, jobs=2)
    wait_until(lambda: len(said(trade)) == 2, "the question")
    say(trade, "蓝色")
    wait_until(lambda: len(said(trade)) == 4, "the second question")
    stop.set()
    assert (worker.result(PATIENCE_SECONDS), trade.status) == (0, "relayed")
    say(trade, "dark", "chat")

    assert sdk(seller).work(handler, until_idle=True) == 1
    assert trade.order["deliveryPayload"] == ["蓝色", "dark"]
    assert said(trade) == ["said before", "Which?", "蓝色", "Which?", "dark"]


@once
def test_a_question_with_no_answer_raises(working, buyer, seller):
    listing, causes = list_service(seller), {}
    silent, full, cancelled = [
        buy(buyer, seller, listing, requestPayload=seconds) for seconds in (0.1, 60, 60)
    ]
    for _ in range(5):
        say(full, "Mind this")

    def handler(job):
        try:
            return ask("Which?", timeout=job["requestPayload"])
        except Unanswered as error:
            causes[job["orderId"]] = str(error)
            if job["orderId"] == silent.id:
                return "a guess"
            raise

    worker, _ = working(handler, jobs=3)
    wait_until(lambda: said(cancelled), "the question")
    answer(seller.post(cancelled.url("cancel")))

    assert worker.result(PATIENCE_SECONDS) == 1
    assert causes == {
        silent.id: "the buyer did not answer in time",
        full.id: "the buyer cannot be asked: An order takes 5 messages of type clarify in all.",
        cancelled.id: "the order no longer waits for this delivery",
    }
    assert (order_when(silent, "delivered")["deliveryPayload"], buyer.balance) == ("a guess", 460)
    with pytest.raises(RuntimeError, match="Only a handler"):
        ask("Anyone?")
