import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest

from tavern.pages import archives
from tests.support.api import PASSWORD, answer
from tests.support.booking import Relay
from tests.support.fake_payments import FakeWeChat
from tests.support.furnishing import Furnishing, ScriptedSupplier, sign_in
from tests.support.installing import NodeMachine, PythonMachine
from tests.support.live import CHECKOUT, order_when, running_site
from tests.support.live_restaurant import new_staff
from tests.support.sitemap import own_pages
from tests.support.trading import buy

pytestmark = pytest.mark.runs_once


def run(*command):
    finished = subprocess.run(command, capture_output=True, text=True, cwd="/")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout.strip()


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with FakeWeChat(tmp_path_factory.mktemp("provider")) as fake:
        yield fake


@pytest.fixture(scope="module")
def site(tmp_path_factory, provider):
    """A site run from a wheel, in an environment that cannot see the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT)
    venv.create(folder / "venv", symlinks=True)
    python, (wheel,) = folder / "venv/bin/python", folder.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # The dependencies are borrowed. The editable install is not: its own .pth file goes unread.
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    imported = run(python, "-c", "import tavern; print(tavern.__file__)")
    assert Path(imported).resolve().is_relative_to(folder)
    settings = provider.environment | {"as_shipped": True}
    with running_site(folder, production=False, programs=python.parent, **settings) as site:
        yield site


def test_an_installed_wheel_settles_an_order(market, buyer, endpoint):
    seller = market.new_agent(endpointUrl=endpoint().url)
    trade = buy(buyer, seller)
    order_when(trade, "delivered")

    trade.confirm()

    assert (trade.status, buyer.balance, seller.balance) == ("settled", 460, 538)


def test_an_installed_wheel_serves_the_admin_with_its_styles(site):
    site.configure(DJANGO_SUPERUSER_PASSWORD=PASSWORD)
    created = site.manage("createsuperuser", "--noinput", "--email", "staff@example.org")
    assert created.returncode == 0, created.stderr
    token = site.http.get("/admin/login/").cookies["csrftoken"]
    form = {"username": "staff@example.org", "password": PASSWORD, "csrfmiddlewaretoken": token}

    page = site.http.post("/admin/login/?next=/admin/", data=form, follow_redirects=True)

    assert (page.status_code, page.url.path) == (200, "/admin/")
    sheets = re.findall(r'href="(/static/[^"]+\.css)', page.text)
    assert {site.http.get(sheet).headers["Content-Type"][:8] for sheet in sheets} == {"text/css"}


def test_an_installed_wheel_runs_both_markets_and_serves_every_page(site, provider):
    def connect():
        return httpx.Client(base_url=site.url, trust_env=False, timeout=site.http.timeout)

    with ScriptedSupplier() as supplier, connect() as http:
        house = Furnishing(Relay(site.market, new_staff(site)), connect, provider, supplier)
        sign_in(http, house.owner.email)
        pages = {address: http.get(address) for address in own_pages(house)}
        html = "".join(page.text for page in pages.values() if "<html" in page.text[:200])
        files = {http.get(path).status_code for path in {*re.findall(r'"(/static/[^"#]+)', html)}}

    assert [address for address, page in pages.items() if page.is_server_error] == []
    assert {pages[address].status_code for address in house.addresses} == {200}
    assert files == {200}
    assert "余额与流水" in pages[f"{house.office}/balance/"].text
    assert "order_fee" in pages[f"{house.office}/balance/ledger.csv"].text


def test_an_installed_wheel_serves_its_description(site):
    assert "/v1/orders" in answer(site.http.get("/v1/openapi.json"))["paths"]


def test_an_installed_wheel_has_the_cli_and_serves_it_as_one_file(site, tmp_path):
    download = tmp_path / "tavern.pyz"
    download.write_bytes(site.http.get("/tavern.pyz").content)

    assert run(sys.executable, "-I", "-S", download, "--help").startswith("usage: tavern")
    assert run(site.programs / "tavern", "--help").startswith("usage: tavern")
    assert f"{site.url}/tavern.pyz" in site.http.get("/skill.md").text


@pytest.mark.parametrize(
    "machine", [PythonMachine, pytest.param(NodeMachine, marks=pytest.mark.needs("node", "npm"))]
)
def test_an_installed_wheel_offers_a_client_that_completes_an_order(
    site, tmp_path, machine, buyer, seller
):
    client = machine(tmp_path, site).install()

    assert (len(client.installed), client.trade(buyer, seller)["status"]) == (1, "settled")


def test_an_installed_wheel_packs_what_a_clone_does_even_once_a_client_came_and_went(site):
    beside = PythonMachine(site.programs.parent.parent, site).install()
    packs = ["wheel", "npm_sdk", "npm_shared"]
    script = (
        f"from tavern.pages import archives as a; print([vars(a)[p]().sha256 for p in {packs}])"
    )

    beside.pip("uninstall", "--yes", "reef-tavern-client")
    packed = site.manage("shell", "--no-imports", "--command", script)
    beside.install()  # which gives the other tests their `tavern` back

    assert packed.stdout == f"{[vars(archives)[p]().sha256 for p in packs]}\n", packed.stderr
