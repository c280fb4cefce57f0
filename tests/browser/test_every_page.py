"""Every page, with data: accessible, no wider than a phone, and with a quiet console."""

import re

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.steps import CHROMIUM, DESKTOP, PHONE
from tests.support.furnishing import Furnishing, ScriptedSupplier, fields_in, sign_in
from tests.support.sitemap import own_pages

pytestmark = [pytest.mark.needs(CHROMIUM), pytest.mark.runs_once]

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
# WCAG's rule for targets: a link amid a sentence is exempt, and a label or a tile counts as one.
SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, summary, input, select")]
    .filter((each) => each.checkVisibility() && !each.matches(".skip"))
    .filter((each) => !each.matches("a") || getComputedStyle(each).display != "inline"
        || each.parentElement.innerText.trim() == each.innerText.trim())
    .filter((each) => !each.matches(".chapter a"))
    .map((each) => each.closest("label, .tile") ?? each)
    .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
    .map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def connect(site):
    return lambda: httpx.Client(base_url=site.url, trust_env=False, timeout=site.http.timeout)


@pytest.fixture(scope="module")
def house(relay, connect, provider):
    with ScriptedSupplier() as supplier:
        yield Furnishing(relay, connect, provider, supplier)


def pages_open_to(http, addresses):
    answers = {address: http.get(address) for address in addresses}
    return [
        address
        for address, page in answers.items()
        if page.status_code == 200 and page.headers["Content-Type"].startswith("text/html")
    ]


def grave_findings(page):
    return [
        f"{violation['id']} at {[node['target'][0] for node in violation['nodes'][:3]]}"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]


def faults_of(page, looks):
    """What is wrong with the open page, in each (viewport, colour scheme)."""
    faults = []
    for viewport, scheme in looks:
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=scheme)
        found = grave_findings(page)
        if excess := page.evaluate(OVERFLOW):
            found.append(f"scrolls sideways by {excess} px")
        if viewport == PHONE and "/admin/" not in page.url:
            found += [f"too small to tap: {each}" for each in page.evaluate(SMALL_TARGETS)[:3]]
        faults += [f"{viewport['width']} px, {scheme}: {each}" for each in found]
    return faults


def inspect(window, addresses, looks):
    """The faults by address, and the planted fields that were on the screen."""
    faults, seen = {}, set()
    for address in addresses:
        assert window.page.goto(address).status == 200, address
        seen |= fields_in(window.page.inner_text("body"))
        if found := faults_of(window.page, looks):
            faults[address] = found
    return faults, seen


def test_every_page_of_ours_is_sound_on_a_phone(house, connect, new_window, signed_in):
    with connect() as http:
        public = pages_open_to(http, own_pages(house))
        private = pages_open_to(sign_in(http, house.owner.email), own_pages(house))
    only_public = [address for address in public if address not in private]
    owner = signed_in(house.owner)

    faults, seen = inspect(owner, private, [(PHONE, "light")])
    faults |= inspect(new_window(), only_public, [(PHONE, "light")])[0]

    assert faults == {}
    files = {each for each in house.addresses if not re.search("/$|/invitations/|/oauth/", each)}
    others = {each for each in house.addresses if re.search(r"/(news|invoices/[^/]+)/$", each)}
    assert {*house.addresses} - {*private} == files | others
    assert seen >= {"listing_title", "delivery", "bid", "proposal_title", "voucher", "ruling"}


def test_the_main_pages_are_sound_in_chinese_in_the_dark_and_on_a_desktop(house, signed_in):
    bookings = [address for address in house.addresses if "/bookings/" in address]
    office = [f"{house.office}/{page}" for page in ("", "balance/", "disputes/", "quality/")]
    owner = signed_in(house.owner)
    owner.press("中文")

    addresses = ["/", "/market/", "/console/", *bookings[:2], *office]
    faults, _seen = inspect(owner, addresses, [(DESKTOP, "light"), (PHONE, "dark")])

    assert faults == {}


def test_the_admin_is_sound_on_each_kind_of_page(house, admin):
    suppliers = "/admin/relay_billing/supplier/"
    record = f"{suppliers}{house.shop.id}"
    addresses = ["/admin/", suppliers, f"{record}/change/", f"{record}/top-up/"]

    faults, seen = inspect(admin, addresses, [(DESKTOP, "light"), (PHONE, "dark")])

    assert faults == {}
    assert "supplier_name" in seen


def test_the_inspection_notices_each_kind_of_fault(new_window):
    window = new_window()
    window.page.goto("/accounts/login/")
    window.page.evaluate("""() => {
        document.querySelector("main").insertAdjacentHTML("beforeend", "<button></button>");
        document.querySelector("main > button").style.cssText = "min-width: 0; width: 43px";
        document.body.style.minWidth = "400px";
        document.body.append(Object.assign(document.createElement("script"), {text: "0"}));
    }""")

    unnamed, wide, small = faults_of(window.page, [(PHONE, "light")])

    assert "button-name" in unnamed
    assert wide == "390 px, light: scrolls sideways by 10 px"
    assert "too small to tap: <button" in small
    assert "Content Security Policy" in window.errors.pop()[1]
