"""Walks of every page that the URLconf serves, the admin's included."""

import re
from contextlib import ExitStack
from html import unescape
from uuid import UUID, uuid4

import httpx
import pytest
from django.contrib.auth.models import Group
from django.core.handlers.wsgi import WSGIHandler
from django.utils import timezone

from relay_billing.actions.calls import supplier_calls
from relay_billing.desk.words import not_yet_confirmed
from relay_billing.payments import merchants
from relay_billing.wire import bots
from tavern.accounts.models import Owner
from tests.support.booking import Relay
from tests.support.books import run_sweeps
from tests.support.failures import put_aside
from tests.support.fake_payments import FakeWeChat
from tests.support.furnishing import (
    MARKUP,
    Furnishing,
    ScriptedSupplier,
    fields_in,
    send_form,
    sign_in,
)
from tests.support.sitemap import admin_pages, own_pages

pytestmark = pytest.mark.usefixtures("committed_db")  # no provider is called in a transaction

PUBLIC = {
    *("agent_name", "listing_title", "listing_description", "input_schema", "output_schema"),
    *("demand_title", "supplier_name", "action_title", "action_description", "field_title"),
    *("shop_description", "shop_city", "shop_address"),
    *("sale_review", "sale_reply", "visit_review", "visit_reply"),
}
FOR_ANY_AGENT = {"demand_description", "deliverable"}
FOR_STAFF = {
    "report",
    *("feedback", "feedback_category", "feedback_contact", "pricing_reason", "group_name"),
}
CHINESE = "[\u3000-\u9fff\uff00-\uffef]+"
PRIVATE_RECORD = re.compile(r"/(console|supplier)/.*[0-9a-f-]{36}/")


def connect():
    return httpx.Client(transport=httpx.WSGITransport(WSGIHandler()), base_url="http://localhost")


def work(shop):
    while call := supplier_calls.lease_next(UUID(shop.id), timezone.now()):
        call()


@pytest.fixture
def house(market, staff, tmp_path, monkeypatch, settings):
    with FakeWeChat(tmp_path) as provider, ScriptedSupplier() as supplier:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        settings.RELAY_WECHAT = merchants.read_wechat()
        house = Furnishing(Relay(market, staff), connect, provider, supplier, work)
        Group.objects.create(name=house.short("group_name"))
        put_aside(uuid4(), MARKUP)
        run_sweeps()
        run_sweeps()  # sends the mail that the first wrote
        yield house


@pytest.fixture
def visitor():
    """A client of the pages, signed in if it is given an owner."""
    with ExitStack() as stack:

        def arrive(owner=None):
            http = stack.enter_context(connect())
            return sign_in(http, owner.email) if owner else http

        yield arrive


def walk(http, addresses):
    pages = {address: http.get(address) for address in addresses}
    assert [address for address, page in pages.items() if page.status_code >= 500] == []
    return pages


def shown_in(pages):
    return set().union(*(fields_in(page.text) for page in pages.values()))


def html_of(pages):
    return {
        address: page.text
        for address, page in pages.items()
        if page.headers.get("Content-Type", "").startswith("text/html")
    }


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("who", "may_read", "at_a_record", "in_the_admin"),
    [
        ("nobody", PUBLIC, 302, 302),
        ("another owner", PUBLIC | FOR_ANY_AGENT, 404, 302),
        ("staff without permissions", PUBLIC | FOR_ANY_AGENT, 404, 403),
    ],
    ids=["nobody", "another owner", "staff without permissions"],
)
def test_an_outsider_reads_only_what_is_public(
    house, market, visitor, who, may_read, at_a_record, in_the_admin
):
    outsider = None if who == "nobody" else market.new_agent().owner
    if who.startswith("staff"):
        Owner.objects.filter(email=outsider.email).update(is_staff=True)
    http = visitor(outsider)
    records = [address for address in house.addresses if PRIVATE_RECORD.match(address)]
    secrets = [house.owner.email, house.partner.email, house.supplier.url, house.draft.id]

    pages = walk(http, own_pages(house) + admin_pages())

    leaks = {
        address: leaked
        for address, page in pages.items()
        for text in [page.text.replace(address, "")]  # the language switch returns to the address
        if (leaked := [*fields_in(text) - may_read, *(each for each in secrets if each in text)])
    }
    assert leaks == {}
    assert shown_in(pages) == may_read
    assert {pages[address].status_code for address in records} == {at_a_record}
    assert {send_form(http, address).status_code for address in records} == {at_a_record}
    rows = [page for address, page in pages.items() if re.match("/admin/.*/change/", address)]
    assert {page.status_code for page in rows} == {in_the_admin}


def test_markup_in_any_field_is_text_on_every_page(house, staff, visitor):
    owners = walk(visitor(house.owner), own_pages(house))
    staffs = walk(visitor(staff), admin_pages())

    pages = html_of(owners | staffs)

    assert [address for address in house.addresses if owners[address].status_code != 200] == []
    assert [address for address, html in pages.items() if "<xss" in html] == []
    assert [address for address, html in pages.items() if "&amp;lt;xss" in html] == []
    assert shown_in(owners) == house.planted - FOR_STAFF
    assert shown_in(staffs) >= FOR_STAFF


def test_markup_typed_into_any_search_or_form_comes_back_as_text(house, visitor):
    http, typed, echoes = visitor(house.owner), f"{MARKUP}typed", {}

    for address, html in html_of(walk(http, own_pages(house))).items():
        main = html.partition("<main")[2]
        names = set(re.findall(r'<(?:input|textarea|select)[^>]* name="([\w-]+)"', main))
        values = dict.fromkeys(names - {"csrfmiddlewaretoken", "form", "once"}, typed)
        if values:
            echoes[address, "GET"] = http.get(address, params=values)
            echoes[address, "POST"] = send_form(http, address, **values)

    assert [each for each, page in echoes.items() if page.status_code >= 500] == []
    assert [each for each, page in echoes.items() if "<xss" in page.text] == []
    for each in [
        ("/market/", "GET"),
        ("/supplier/new/endpoint/", "POST"),
        ("/accounts/login/", "POST"),
    ]:
        assert "typed" in fields_in(echoes[each].text)


@pytest.mark.runs_once
def test_english_pages_hold_no_chinese(house, staff, visitor):
    nobody, owner, admin = visitor(), visitor(house.owner), visitor(staff)
    chinese, meant = {}, {"简体中文", "中文", bots.KEYWORD}  # the way back, and a word to copy
    meant.add("测试")  # a test order's title is marked in both languages
    # The desk answers in both, and staff can read an answer as it was sent.
    bilingual = set(re.findall(CHINESE, not_yet_confirmed(timezone.now())))

    for http, addresses in [
        (nobody, own_pages(house)),
        (owner, own_pages(house)),
        (admin, admin_pages()),
    ]:
        assert send_form(http, "/language/", language="en").is_redirect
        for address, html in html_of(walk(http, addresses)).items():
            words = set(re.findall(CHINESE, unescape(html))) - meant
            if address.startswith("/admin/relay_billing/order/"):
                words -= bilingual
            if not address.startswith("/manual/billing/"):  # it quotes the CSV's headings
                chinese |= dict.fromkeys(words, address)

    assert chinese == {}, str(chinese)
    assert "Balance and statement" in owner.get(f"{house.office}/balance/").text
