"""The SDK against a real HTTP server that misbehaves from a script."""

import json
import time
from contextlib import contextmanager

import pytest

from tavern.client import Tavern, TavernApiError, TavernConnectionError
from tests.client.raising import raised
from tests.support.live import free_port
from tests.support.live_endpoint import Endpoint, reply

DONE = {"id": "1", "status": "escrowed"}


def hang_up(call):
    pass


def cut_short(call):
    call.begin(200, {"Content-Length": 100})
    call.wfile.write(b'{"id"')


def refuse(status, code="BUSY", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return reply({"error": code, "message": "Not now."}, status, headers)


@contextmanager
def scripted(*script, **options):
    with Endpoint(*script) as server:
        yield Tavern(server.url, agent_key="tv2_a", owner_token="eyJ", **options), server.calls


def test_an_agents_post_is_repeated_under_one_key_and_the_next_post_gets_another():
    script = hang_up, cut_short, refuse(503), refuse(429), reply(b"<html>", 502), reply(DONE, 201)
    with scripted(*script) as (tavern, calls):
        assert tavern.orders.create("a", {"text": "你好"}) == DONE
        tavern.orders.create("a", {"text": "你好"})

    *tries, later = [(call.headers["Idempotency-Key"], call.body) for call in calls]
    assert (len(tries), len(set(tries))) == (6, 1)
    assert later[0] != tries[0][0]


def test_a_repeat_waits_for_as_long_as_retry_after_says(monkeypatch):
    pauses = []
    with scripted(refuse(429, Retry_After=7), reply(DONE)) as (tavern, _):
        monkeypatch.setattr(time, "sleep", pauses.append)
        tavern.orders.confirm("a")

    assert pauses == [7]


def test_a_wait_longer_than_the_clients_patience_is_left_to_the_caller():
    with scripted(refuse(429, "RATE_LIMITED", Retry_After=3600)) as (tavern, calls):
        error = raised(TavernApiError, tavern.me)

    assert (error.code, error.retry_after, len(calls)) == ("RATE_LIMITED", 3600, 1)


@pytest.mark.parametrize(
    ("step", "error"), [(hang_up, TavernConnectionError), (refuse(503), TavernApiError)]
)
def test_a_post_with_no_credential_that_may_have_landed_is_not_repeated(step, error):
    with scripted(step, reply(DONE)) as (tavern, calls), pytest.raises(error):
        tavern.owners.register(email="a@example.org", password="p", display_name="A")

    assert len(calls) == 1


@pytest.mark.parametrize("step", [hang_up, refuse(503), refuse(429)])
def test_an_owners_post_is_repeated_under_one_key(step):
    with scripted(step, reply(DONE)) as (tavern, calls):
        assert tavern.staff.claw_back("a", amount_cents=1, reason="r") == DONE

    first, second = (call.headers["Idempotency-Key"] for call in calls)
    assert first == second


def test_a_poll_whose_answer_is_lost_says_that_it_may_have_claimed():
    with scripted(hang_up, reply(DONE)) as (tavern, calls):
        error = raised(TavernConnectionError, tavern.queue.next)

    assert (error.maybe_done, len(calls)) == (True, 1)


def test_retrying_ends_with_the_clients_patience():
    with scripted(hang_up, patience=0.2) as (tavern, _):
        assert raised(TavernConnectionError, tavern.me).maybe_done


def test_a_server_that_is_down_has_certainly_done_nothing():
    tavern = Tavern(f"http://127.0.0.1:{free_port()}", agent_key="tv2_a")

    assert not raised(TavernConnectionError, tavern.orders.confirm, "a").maybe_done


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_reported_and_never_followed(status):
    with (
        Endpoint() as elsewhere,
        scripted(reply(b"", status, {"Location": elsewhere.url})) as (tavern, _),
    ):
        error = raised(TavernApiError, tavern.me)

    assert (error.status, error.code, elsewhere.calls) == (status, "REDIRECTED", [])
    assert elsewhere.url in error.message


def test_a_link_to_another_server_does_not_lead_the_key_there():
    with Endpoint() as elsewhere:
        first = reply({"orders": [1]}, headers={"Link": f'<{elsewhere.url}?cursor=c>; rel="next"'})
        with scripted(first, reply({"orders": [2]})) as (tavern, calls):
            assert tavern.orders.mine() == [1, 2]

    assert (calls[1].path, elsewhere.calls) == ("/hook/v1/orders?cursor=c", [])


def test_an_id_cannot_lead_to_another_route():
    with scripted(reply(DONE)) as (tavern, calls):
        tavern.orders.cancel("a/confirm?")

    assert calls[0].path == "/hook/v1/orders/a%2Fconfirm%3F/cancel"


@pytest.mark.parametrize("status", [200, 404])
def test_a_page_from_some_other_site_is_named_as_such(status):
    with scripted(reply(b"<html>", status)) as (tavern, _):
        assert raised(TavernApiError, tavern.me).code == "UNEXPECTED_ANSWER"


def test_a_client_given_one_credential_takes_no_other_from_the_environment(monkeypatch):
    monkeypatch.setenv("TAVERN_AGENT_KEY", "tv2_other")
    with Endpoint(reply(DONE)) as server:
        Tavern(server.url, owner_token="eyJ").relay.cancel("a")

    assert server.calls[0].headers["Authorization"] == "Bearer eyJ"


@pytest.mark.parametrize(
    "line",
    [
        "order --supplier s --action table",
        "select --order 1 --proposal hall",
        "change --order 1 --input {}",
        "confirm --order 1 --token eyJ",
        "confirm-change --order 1 --change c --token eyJ",
    ],
)
def test_a_booking_is_printed_though_waiting_for_its_supplier_fails(shells, line):
    with Endpoint(reply(DONE), refuse(503, Retry_After=3600)) as server:
        finished = shells(server.url).run(f"tavern relay {line} --key tv2_a")

    assert (finished.returncode, json.loads(finished.stdout)) == (0, DONE)
    assert "This is done" in finished.stderr
