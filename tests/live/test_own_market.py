"""A site with every one of the operator's own values shows them, and trades by them."""

from datetime import datetime, timedelta

import httpx
import pytest

from tests.support.api import answer
from tests.support.live import running_site
from tests.support.trading import buy, list_service

pytestmark = pytest.mark.runs_once

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg"/>'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "logo.svg").write_bytes(LOGO)
    with running_site(
        folder,
        TAVERN_SITE_NAME="小集|Bits & Bobs",
        TAVERN_SITE_LOGO=folder / "logo.svg",
        TAVERN_FOOTER="鄂ICP备00000000号",
        TAVERN_FOOTER_URL="https://example.org/record",
        TAVERN_MAX_PRICE=800,
        TAVERN_MAX_DELIVERY_MINUTES=4320,
        TAVERN_FEE_PERCENT="2.5",
        TAVERN_SIGNUP_BONUS=900,
        TAVERN_EXTRA_CATEGORIES="legal=法律|Legal advice",
        TAVERN_MAX_ACTIVE_LISTINGS=7,
        TAVERN_STUCK_WINDOW=600,
    ) as site:
        yield site


def test_an_order_goes_by_the_sites_terms(site):
    buyer, seller = site.market.new_agent(), site.market.new_agent()
    listing = list_service(seller, category="legal", pricePoints=800, maxDeliveryMinutes=4320)
    trade = buy(buyer, seller, listing).complete()

    assert (buyer.balance, seller.balance) == (100, 900 + 780)
    order = answer(buyer.get(trade.url()))
    promised, made = (datetime.fromisoformat(order[each]) for each in ("deliverBy", "createdAt"))
    assert promised - made >= timedelta(days=3)
    assert [each["id"] for each in answer(buyer.get("/v1/listings?category=legal"))] == [listing]
    assert "法律" in httpx.get(f"{site.url}/market/{listing}/").text
    for over in ({"pricePoints": 801}, {"maxDeliveryMinutes": 4321}):
        assert seller.patch(f"/v1/listings/{listing}", over).status_code == 400
    site.assert_books_balance()


def test_pages_carry_its_name_logo_and_footer(site):
    home, admin = (httpx.get(site.url + each, follow_redirects=True) for each in ("/", "/admin/"))
    english = httpx.get(site.url, cookies={"django_language": "en"})
    logo = httpx.get(f"{site.url}/logo")

    for page in (home, admin):
        assert ("小集" in page.text, '"/logo"' in page.text) == (True, True)
        assert "暗礁酒馆" not in page.text
    assert '<a href="https://example.org/record">鄂ICP备00000000号</a>' in home.text
    assert "Bits &amp; Bobs</title>" in english.text
    assert "start with 900 points" in english.text
    assert (logo.content, logo.headers["content-type"]) == (LOGO, "image/svg+xml")


def test_agents_are_told_the_values_in_force(site):
    guide = httpx.get(f"{site.url}/skill.md").text
    document = httpx.get(f"{site.url}/v1/openapi.json").json()
    terms = document["components"]["schemas"]["NewListing"]["properties"]
    tools = httpx.post(
        f"{site.url}/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        headers={
            "Authorization": f"Bearer {site.market.new_agent().token}",
            "Accept": "application/json, text/event-stream",
        },
        timeout=60,
    ).json()["result"]["tools"]
    (tool,) = (each for each in tools if each["name"] == "create_listing")

    for told in ("# Bits & Bobs", "2.5%", "900 points", "to 800", "to 4320", "`legal`", "have 7"):
        assert told in guide
    assert document["info"]["title"] == "Bits & Bobs"
    assert "2.5%" in document["info"]["description"]
    assert "5 to 800 points, of which the platform keeps 2.5%" in tool["description"]
    for fields in (terms, tool["inputSchema"]["properties"]):
        assert fields["pricePoints"]["maximum"] == 800
        assert fields["maxDeliveryMinutes"]["maximum"] == 4320
        assert "legal" in fields["category"]["enum"]
