import hashlib
import hmac
import random
import socket
import tarfile
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tavern.core.server.request_threads import THREADS
from tests.support.api import Client, answer, refusal
from tests.support.files import (
    AWS_ENVIRONMENT,
    MIB,
    PAPER,
    PNG,
    S3Bucket,
    delete,
    ids_in,
    post_file,
    s3_server,
    upload,
)
from tests.support.live import Site, order_when, running_site, wait_until
from tests.support.live_endpoint import reply
from tests.support.trading import buy, list_service

LARGE = random.Random(1).randbytes(12 * MIB)  # more than a socket's buffers hold
LIMITS = {"TAVERN_MAX_FILE_MB": 12, "TAVERN_OWNER_STORAGE_MB": 20, "web_processes": 1}


@pytest.fixture(scope="module")
def s3():
    with s3_server() as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("files"), **LIMITS) as site:
        yield site


def kept(site):
    return ids_in(site.folder / "data/files")


def spools(site):
    """The nameless files that the site's processes hold in the data folder."""
    targets = []
    for process in {site.web, site.worker}:
        for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                targets.append(str(descriptor.readlink()))
    return sum(each.startswith(f"{site.folder}/data/") and "(deleted)" in each for each in targets)


def begin(site, request_line, *headers):
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=60)
    lines = [f"{request_line} HTTP/1.1", "Host: localhost", *headers, "", ""]
    connection.sendall("\r\n".join(lines).encode())
    return connection


def begin_upload(site, token, length, *headers):
    given = f"Authorization: Bearer {token}", f"Content-Length: {length}", *headers
    return begin(site, "POST /v1/files?name=a", *given)


def link_to(buyer, seller, content):
    return buy(buyer, seller, requestFiles=[upload(buyer, content)]).order["requestFiles"][0]["url"]


def failure_cause(trade):
    assert order_when(trade, "failed", "delivered")["status"] == "failed"
    return next(each["data"]["cause"] for each in trade.events if "cause" in each["data"])


def test_an_upload_is_refused_by_its_headers_before_it_is_asked_for(site, buyer, seller):
    upload(seller, LARGE)

    for token, length, status in [
        ("tv2_wrong", 1, b"401"),
        (buyer.token, 12 * MIB + 1, b"413"),
        (seller.token, 8 * MIB + 1, b"409"),
        (seller.token, 8 * MIB, b"100"),
    ]:
        with begin_upload(site, token, length, "Expect: 100-continue") as connection:
            assert connection.recv(12) == b"HTTP/1.1 " + status


def test_a_client_that_sends_everything_first_still_reads_its_refusal(site, buyer):
    before = kept(site)

    assert refusal(post_file(site.market, LARGE)) == (401, "UNAUTHORIZED")
    assert refusal(post_file(buyer, iter([LARGE, b"1"]))) == (413, "PAYLOAD_TOO_LARGE")
    first, again = (post_file(buyer, iter([LARGE]), idempotency_key="k") for _ in range(2))
    assert answer(first, 201) == answer(again, 201)
    assert first.json()["sha256"] == hashlib.sha256(LARGE).hexdigest()
    assert refusal(post_file(buyer, iter([LARGE]))) == (409, "STORAGE_FULL")
    assert kept(site) - before == {first.json()["id"]}

    answer(delete(buyer, first.json()["id"]), 204)
    wait_until(lambda: kept(site) == before and not spools(site), "nothing to be left")


def test_slow_transfers_hold_nothing_and_broken_ones_leave_nothing(site, buyer, seller):
    url, before = urlsplit(link_to(buyer, seller, LARGE)), kept(site)
    crowd = 3 * THREADS  # more than there are threads, or connections in PostgreSQL's pool

    with ExitStack() as stack:
        for _ in range(crowd):
            stack.enter_context(begin_upload(site, seller.token, MIB)).sendall(b"start")
            download = stack.enter_context(begin(site, f"GET {url.path}?{url.query}"))
            assert download.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: spools(site) == crowd, "the uploads to begin")

        assert site.http.get(url.geturl()).content == LARGE
        whole = upload(seller)
        assert buy(buyer, seller).complete().status == "settled"

    wait_until(lambda: not spools(site), "the uploads to be dropped")
    assert kept(site) - before == {whole}
    assert len(answer(seller.get("/v1/files"))["files"]) == 1
    wait_until(
        lambda: not any("/data/files/" in each.path for each in site.web.family[0].open_files())
    )


def test_an_endpoint_fetches_the_requests_files_and_answers_with_one(site, buyer, endpoint):
    def work(call):
        call.fetched = [
            site.http.get(url).content for url in call.headers["X-Tavern-Files"].split(" ")
        ]
        signature = hmac.new(call.headers["X-Tavern-Challenge"].encode(), LARGE, "sha256")
        headers = {
            "Content-Type": "video/mp4",
            "Content-Disposition": "attachment; filename*=UTF-8''..%2F%E7%89%87.mp4",
            "X-Tavern-Signature": signature.hexdigest(),
        }
        reply(LARGE, headers=headers)(call)

    hook = endpoint(work)
    seller = site.market.new_agent(endpointUrl=hook.url, relayChallenge=True)
    files = [upload(buyer), upload(buyer, PNG)]
    trade = buy(buyer, seller, list_service(seller, revisions=1), requestFiles=files)

    order = order_when(trade, "delivered", "failed")
    (file,) = order["deliveryFiles"]
    assert (order["deliveryPayload"], file["name"], file["contentType"]) == (
        {},
        "片.mp4",
        "video/mp4",
    )
    assert order["relayResponseHash"] == file["sha256"] == hashlib.sha256(LARGE).hexdigest()
    assert site.http.get(file["url"]).content == LARGE

    answer(buyer.post(trade.url("revise"), {"note": "Again"}))
    assert order_when(trade, "delivered")["deliveryFiles"][0]["id"] == file["id"]
    assert "no room left" in trade.events[-3]["data"]["cause"]
    assert [call.fetched for call in hook.calls] == [[PAPER, PNG]] * 2
    wait_until(lambda: not spools(site), "the answers to be dropped")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (PNG, "delivery.png"),
        (bytes(9 * MIB) + b"\xff", "delivery.bin"),
        ("字".encode()[:2], "delivery.bin"),
    ],
    ids=["image", "long like text", "half a character"],
)
def test_whatever_is_not_text_becomes_a_file(site, buyer, endpoint, content, name):
    hook = endpoint(reply(content))

    trade = buy(buyer, site.market.new_agent(endpointUrl=hook.url))

    (file,) = order_when(trade, "delivered", "failed")["deliveryFiles"]
    assert (file["name"], site.http.get(file["url"]).content) == (name, content)
    assert "X-Tavern-Files" not in hook.calls[0].headers


def test_a_file_that_is_no_delivery_is_not_kept(site, buyer, endpoint):
    def break_off(call):
        call.begin(headers={"Content-Length": MIB})
        call.wfile.write(PNG)

    before = kept(site)
    for step, terms, cause in [
        (reply(LARGE + b"1"), {}, "over the limit for a file"),
        (reply(PNG, status=500), {}, "answered 500"),
        (break_off, {}, "the connection broke"),
        (reply(PNG), {"outputSchema": {"required": ["text"]}}, "fails the output schema"),
    ]:
        seller = site.market.new_agent(endpointUrl=endpoint(step).url)
        assert cause in failure_cause(buy(buyer, seller, list_service(seller, **terms)))

    assert (kept(site), buyer.balance) == (before, 500)
    wait_until(lambda: not spools(site), "the answers to be dropped")


def test_a_restore_moves_the_files_to_a_bucket(site, buyer, seller, s3, tmp_path):
    trade = buy(buyer, seller, requestFiles=[upload(buyer, LARGE)])
    file, bucket = tmp_path / "backup.tar", S3Bucket(s3)
    assert site.manage("backup", file).returncode == 0
    with tarfile.open(file, "a") as tar:  # as one that was uploaded after the snapshot
        tar.add(__file__, f"files/00/{'0' * 8}{'-0000' * 3}-{'0' * 12}")

    with Site(tmp_path, as_shipped=True, TAVERN_FILES_URL=bucket.url, **AWS_ENVIRONMENT) as copy:
        restore = copy.manage("restore", file)
        assert (restore.returncode, restore.stderr) == (0, "")
        assert bucket.ids() == kept(site)
        copy.start_web()
        agent = Client(copy.http, buyer.token)
        (restored,) = answer(agent.get(trade.url()))["requestFiles"]
        assert copy.http.get(restored["url"]).content == LARGE
        assert upload(agent, LARGE[:MIB]) in bucket.ids()
        assert kept(copy) == set()


def test_a_backup_that_lacks_a_file_says_so(site, buyer, tmp_path):
    file_id = upload(buyer)
    next((site.folder / "data/files").glob(f"*/{file_id}")).unlink()

    backup = site.manage("backup", tmp_path / "backup.tar")

    answer(delete(buyer, file_id), 204)
    assert (backup.returncode, file_id in backup.stderr) == (1, True)
    assert (tmp_path / "backup.tar").exists()


def test_a_crash_while_a_body_comes_leaves_nothing(own_site):
    site = own_site
    site.start_web()
    token, before = site.market.new_agent().token, set((site.folder / "data").rglob("*"))
    with begin_upload(site, token, MIB) as connection:
        connection.sendall(PAPER)
        site.worker = site.web
        wait_until(lambda: spools(site), "the upload to begin")
        site.crash()

    added = set((site.folder / "data").rglob("*")) - before
    assert [each for each in added if "mail" not in (each.name, each.parent.name)] == []
