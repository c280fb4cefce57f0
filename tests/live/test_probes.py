"""What a load balancer and a visitor are told when the site can serve them, and when not."""

import subprocess

import pytest

from tests.support.api import answer, fresh_name, refusal
from tests.support.live import Site, wait_until

TOKEN = "m" * 32


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    settings = {"TAVERN_METRICS_TOKEN": TOKEN, "TAVERN_BASE_URL": "http://tavern.example.org"}
    with Site(tmp_path_factory.mktemp("probed"), production=False, **settings) as site:
        site.start()
        yield site


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics"])
@pytest.mark.parametrize("host", ["10.0.0.7:8100", "[fd00::7]", "tavern_web_1"])
def test_a_probe_may_name_any_host_and_use_head(embedded, path, host):
    headers = {"Host": host, "Authorization": f"Bearer {TOKEN}"}

    get, head = (embedded.http.request(each, path, headers=headers) for each in ("GET", "HEAD"))

    assert (get.status_code, head.status_code) == (200, 200)
    assert int(head.headers["Content-Length"]) > len(head.content) == 0


def test_only_probes_may(embedded):
    elsewhere = {"Host": "10.0.0.7"}

    assert embedded.http.get("/", headers=elsewhere).status_code == 400
    assert embedded.http.get("/metrics", headers=elsewhere).status_code == 401
    assert embedded.http.head("/v1/queue/next").status_code == 405


def limit_files(process, size):
    subprocess.run(["prlimit", f"--pid={process.pid}", f"--fsize={size}:"], check=True)


@pytest.mark.needs("prlimit")
def test_a_site_is_not_ready_while_its_disk_is_full(embedded):
    owner = embedded.market.new_owner()
    log = embedded.folder / "data/tavern.sqlite3-wal"
    answer(embedded.http.get("/readyz"))

    def failed_write():
        response = owner.post("/v1/feedback", {"category": "bug", "content": fresh_name("x" * 900)})
        return not response.is_success and response

    limit_files(embedded.web, log.stat().st_size + 50_000)
    try:
        write = wait_until(failed_write, "the disk to fill")
        probes = [embedded.http.get(path) for path in ("/readyz", "/readyz", "/healthz")]
    finally:
        limit_files(embedded.web, "unlimited")

    assert refusal(write) == (503, "UNAVAILABLE")
    assert [each.status_code for each in probes] == [503, 503, 200]
    assert answer(embedded.http.get("/readyz"))["ok"]


@pytest.mark.production
def test_every_door_says_to_come_back_while_the_database_is_down(site, buyer):
    session = {"Cookie": f"sessionid={'s' * 32}"}
    key = {"Authorization": f"Bearer {buyer.token}"}

    with site.database_away():
        paths = ["/", "/console/", "/supplier/", "/admin/", "/no-such-page/"]
        pages = [site.http.get(path, headers=session) for path in paths]
        english = site.http.get("/", headers={"Cookie": f"{session['Cookie']}; django_language=en"})
        calls = [buyer.get("/v1/me"), site.http.post("/mcp", json={}, headers=key)]

    wait_until(lambda: all(buyer.get("/v1/me").is_success for _ in range(30)), "good answers")
    assert {(each.status_code, each.headers["Retry-After"]) for each in pages + calls} == {
        (503, "2")
    }
    assert {refusal(each)[1] for each in calls} == {"UNAVAILABLE"}
    assert all('lang="zh-Hans"' in each.text and ">503<" in each.text for each in pages)
    assert "Briefly unavailable" in english.text
