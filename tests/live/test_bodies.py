import json
import socket
from contextlib import ExitStack

import pytest

from tests.support.api import answer, refusal
from tests.support.trading import REQUEST, buy, list_service

MIB = 1024 * 1024


def in_chunks(content):
    return (content[start : start + 65_536] for start in range(0, len(content), 65_536))


def padded(body, size):
    return json.dumps(body).encode().ljust(size)


framings = pytest.mark.parametrize("framed", [bytes, in_chunks], ids=["sized", "chunked"])


@framings
def test_a_body_may_hold_1_mib_and_no_more(buyer, seller, framed):
    order = {"listingId": list_service(seller), "requestPayload": REQUEST}

    over = buyer.post("/v1/orders", content=framed(padded(order, MIB + 1)))
    full = buyer.post("/v1/orders", content=framed(padded(order, MIB)))

    assert refusal(over) == (413, "PAYLOAD_TOO_LARGE")
    assert answer(full, 201)["status"] == "escrowed"
    assert buyer.balance == 460


@framings
def test_a_delivery_may_hold_8_mib_and_no_more(buyer, seller, framed):
    url = buy(buyer, seller).claim().queue_url("deliver")

    over = seller.post(url, content=framed(padded({"payload": 1}, 8 * MIB + 1)))
    full = seller.post(url, content=framed(padded({"payload": 1}, 8 * MIB)))

    assert refusal(over) == (413, "PAYLOAD_TOO_LARGE")
    assert answer(full)["status"] == "delivered"


def begin_upload(site, length):
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=30)
    head = f"POST /v1/orders HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n{{"
    connection.sendall(head.encode())
    return connection


def test_a_body_declared_too_large_is_refused_before_it_is_sent(site):
    with begin_upload(site, 10**12) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_stalled_uploads_do_not_keep_others_waiting(site, buyer):
    with ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(begin_upload(site, 100))

        assert answer(buyer.request("GET", "/v1/me", timeout=20))["balancePoints"] == 500
