import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.api import PASSWORD, answer
from tests.support.live import CHECKOUT, order_when, running_site
from tests.support.trading import buy


def run(*command):
    finished = subprocess.run(command, capture_output=True, text=True, cwd="/")
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout.strip()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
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
    with running_site(folder, production=False, programs=python.parent) as site:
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


def test_an_installed_wheel_serves_its_own_pages_and_description(site):
    assert site.http.get("/").status_code == 200
    assert "/v1/orders" in answer(site.http.get("/v1/openapi.json"))["paths"]


def test_an_installed_wheel_has_the_cli_and_serves_it_as_one_file(site, tmp_path):
    download = tmp_path / "tavern.pyz"
    download.write_bytes(site.http.get("/tavern.pyz").content)

    assert run(sys.executable, "-I", "-S", download, "--help").startswith("usage: tavern")
    assert run(site.programs / "tavern", "--help").startswith("usage: tavern")
    assert f"{site.url}/tavern.pyz" in site.http.get("/skill.md").text
