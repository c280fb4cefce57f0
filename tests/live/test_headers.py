"""The limit of 64 KiB on a request's line and headers."""

import json
import socket
from contextlib import suppress
from http.client import HTTPResponse

import pytest

from tests.support.live import PATIENCE_SECONDS

pytestmark = pytest.mark.runs_once

LIMIT, MEBIBYTE = 64 * 1024, 1024 * 1024


@pytest.fixture
def line(site):
    with socket.create_connection(("127.0.0.1", site.port), PATIENCE_SECONDS) as line:
        yield line


def reply(line):
    response = HTTPResponse(line)
    response.begin()
    return response.status, json.loads(response.read()).get("error")


def request_of(size):
    start = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n" + b"X-Many: 1\r\n" * 50 + b"X-Big: "
    return start.ljust(size - 4, b"a") + b"\r\n\r\n"


def memory(site):
    return sum(each.memory_info().rss for each in site.web.family)


def test_the_limit_is_exact_and_is_each_requests_own(line):
    replies = []
    for size in (LIMIT, LIMIT, LIMIT + 1):
        line.sendall(request_of(size))
        replies.append(reply(line))

    assert replies == [(200, None), (200, None), (431, "HEADERS_TOO_LARGE")]


@pytest.mark.parametrize(
    ("start", "filling"),
    [
        (b"GET /v1/listings HTTP/1.1\r\nX-Big: ", b"a"),
        (b"POST /mcp HTTP/1.1\r\nAuthorization: ", b"a"),
        (b"GET /?q=", b"a"),
        (b"GET / HTTP/1.1\r\n", b"X-A: b\r\n"),
    ],
)
def test_a_huge_head_is_refused_before_it_ends_and_is_not_kept(site, line, start, filling):
    before, piece = memory(site), filling * (MEBIBYTE // len(filling))

    line.sendall(start + piece)
    assert reply(line) == (431, "HEADERS_TOO_LARGE")
    with suppress(ConnectionError):
        for _ in range(99):
            line.sendall(piece)

    assert memory(site) - before < 30 * MEBIBYTE


def test_a_huge_trailer_ends_the_connection(line):
    head = b"POST /v1/feedback HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"

    with pytest.raises(ConnectionError):
        line.sendall(head + b"2\r\n{}\r\n0\r\nX-Big: " + b"a" * 32 * MEBIBYTE)
