"""The SDKs that a site offers at /sdk/."""

import csv
import gzip
import re
import sysconfig
from base64 import urlsafe_b64decode
from hashlib import sha256
from importlib.metadata import version
from io import BytesIO
from zipfile import ZipFile

import pytest

from tavern.pages import archives, commands
from tests.support.installing import NodeMachine, PythonMachine
from tests.support.live import CHECKOUT

pytestmark = pytest.mark.runs_once

VERSION = version("reef-tavern")
WHEEL = f"reef_tavern_client-{VERSION}-py3-none-any.whl"


@pytest.fixture(scope="module")
def python(tmp_path_factory, site):
    return PythonMachine(tmp_path_factory.mktemp("python"), site).install()


@pytest.fixture(scope="module")
def node(tmp_path_factory, site):
    return NodeMachine(tmp_path_factory.mktemp("node"), site).install()


def test_pip_installs_the_client_alone_and_it_completes_an_order(python, buyer, seller):
    order = python.trade(buyer, seller)

    assert python.installed == [f"reef_tavern_client-{VERSION}"]
    assert (order["status"], order["deliveryPayload"], seller.balance) == ("settled", "HELLO", 538)


def test_the_client_does_not_hide_a_server_that_is_installed_from_a_clone(python):
    (packages,) = python.folder.glob("venv/lib/*/site-packages")
    script = f"""
import site; site.addsitedir({sysconfig.get_path("purelib")!r})
import tavern.ops; print(tavern.ops.__file__)"""

    assert (packages / "tavern/client/py.typed").is_file()
    assert python.run(python.python, "-c", script) == f"{CHECKOUT}/tavern/ops/__init__.py\n"


@pytest.mark.needs("node", "npm")
def test_npm_installs_the_sdk_alone_and_it_completes_an_order(node, buyer, seller):
    order = node.trade(buyer, seller)

    assert node.installed == [f"@tavern/sdk@{VERSION}"]
    assert (order["status"], order["deliveryPayload"], seller.balance) == ("settled", "HELLO", 538)


@pytest.mark.needs("node", "npm")
def test_the_sdks_types_import_nothing_from_outside_it(node):
    package = node.folder / "node_modules/@tavern/sdk"
    types = "".join(each.read_text() for each in package.glob("types/*.d.ts"))

    node.run("node", "--input-type=module", "-e", 'import "@tavern/sdk/shared"')

    assert set(re.findall(r"""["'](@tavern/.*?)["']""", types)) == {"@tavern/sdk/shared"}
    assert "export interface paths" in (package / "shared/index.d.ts").read_text()


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        (WHEEL, archives.wheel),
        ("tavern-sdk.tgz", archives.npm_sdk),
        ("tavern-shared.tgz", archives.npm_shared),
    ],
)
def test_two_processes_pack_the_same_bytes_and_a_cache_need_not_fetch_them_again(site, name, pack):
    first = site.http.get(f"/sdk/{name}")
    again = site.http.get(f"/sdk/{name}", headers={"If-None-Match": first.headers["ETag"]})
    stale = site.http.get(f"/sdk/{name}", headers={"If-None-Match": '"older"'})

    assert first.content == stale.content == pack().content
    assert (again.status_code, again.content) == (304, b"")
    assert first.headers["Cache-Control"] == "no-cache"


def test_the_wheel_is_as_its_link_and_its_record_say(site):
    page, content = site.http.get("/sdk/").text, site.http.get(f"/sdk/{WHEEL}").content
    wheel, own = ZipFile(BytesIO(content)), f"reef_tavern_client-{VERSION}.dist-info/RECORD"

    *rows, last = csv.reader(wheel.read(own).decode().splitlines())

    assert f'href="/sdk/{WHEEL}#sha256={sha256(content).hexdigest()}"' in page
    assert ([row[0] for row in rows] + [own], last) == (wheel.namelist(), [own, "", ""])
    for name, digest, size in rows:
        recorded = urlsafe_b64decode(digest.removeprefix("sha256=") + "="), int(size)
        assert recorded == (sha256(wheel.read(name)).digest(), len(wheel.read(name)))
    assert {entry.date_time for entry in wheel.infolist()} == {(1980, 1, 1, 0, 0, 0)}


@pytest.mark.parametrize("size", [1, 65_534, 65_535, 65_536, 131_070])
def test_a_tarball_of_any_size_is_valid_gzip(size):
    assert gzip.decompress(archives._stored_gzip(b"x" * size)) == b"x" * size


@pytest.mark.parametrize(
    ("url", "trust"),
    [
        ("https://tavern.example", ""),
        ("http://localhost:8100", ""),
        ("http://tavern.example", " --trusted-host tavern.example"),
        ("http://192.0.2.7:8100", " --trusted-host 192.0.2.7:8100"),
    ],
)
def test_the_printed_line_has_pip_trust_plain_http_on_another_machine(settings, url, trust):
    settings.TAVERN_BASE_URL = url

    line = f"pip install --no-index --find-links {url}/sdk/{trust} reef-tavern-client"
    assert commands.pip_install() == line
