"""The back office, from opening a supplier to closing it."""

import json
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from relay_billing.actions.requests import report_transfer
from relay_billing.models import Supplier
from tests.pages.visitor import Visitor
from tests.support.api import Client, answer
from tests.support.booking import ACCEPTED, Relay, action, flat_fee

PROFILE = {"name": "江城小馆", "endpoint_url": "https://shop.example/relay"}
TEXT = json.dumps({"actions": [action()]}, ensure_ascii=False, indent=2)


@pytest.fixture
def relay(market, staff):
    return Relay(market, staff)


def visit(shop, page="", /, **query):
    return Visitor(shop.owner).open(f"/supplier/{shop.id}/{page}", **query)


def upload(shop, content):
    file = SimpleUploadedFile("manifest.json", content)
    return visit(shop, "manifest/").press("Save the manifest", file=file)


def test_signing_up_twice_opens_one_supplier_and_shows_its_keys_both_times(market):
    form = Visitor(market.new_owner()).open("/supplier/new/endpoint/")

    first, second = form.press("Create", **PROFILE), form.press("Create", **PROFILE)

    as_supplier = Client(market.http, first.copyable[0])
    path = f"/v1/relay/suppliers/{Supplier.objects.get().id}"
    assert answer(as_supplier.get(path))["name"] == "江城小馆"
    assert "no-store" in first.response.headers["Cache-Control"]
    assert (second.path, second.copyable) == (first.path, first.copyable)


@pytest.mark.runs_once
def test_a_refused_sign_up_keeps_what_was_typed(market):
    form = Visitor(market.new_owner()).open("/supplier/new/endpoint/")

    page = form.press("Create", **PROFILE | {"endpoint_url": "shop.example"})

    assert "starts with https://" in page.fault("endpoint_url")
    assert 'value="江城小馆"' in page.html
    assert not Supplier.objects.exists()


@pytest.mark.runs_once
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_manifest_is_read_as_editors_save_it(relay, encoding):
    shop = relay.new_supplier()

    upload(shop, TEXT.replace("\n", "\r\n").encode(encoding))

    assert [each["title"] for each in shop.read("manifest")["actions"]] == ["预订包间"]


@pytest.mark.runs_once
def test_a_file_in_another_encoding_is_refused_and_not_misread(relay):
    assert "Save it as UTF-8" in upload(relay.new_supplier(), TEXT.encode("gbk")).fault("file")


@pytest.mark.runs_once
def test_a_syntax_fault_names_its_line_and_the_upload_stays_in_the_editor(relay):
    page = upload(relay.new_supplier(), TEXT.replace('"book",', '"book"，').encode())

    assert page.fault("text").startswith("Line 4, column 19 is not JSON")
    assert "&quot;book&quot;，" in page.html.partition("<textarea")[2].partition("</textarea")[0]


@pytest.mark.runs_once
def test_every_faulty_field_is_named_with_its_action(relay):
    text = json.dumps([action(), flat_fee(5, "park", risk="none"), 7])

    page = visit(relay.new_supplier(), "manifest/").press("Save the manifest", text=text)

    assert "Action 2 (park) · risk: Write one of: low, medium, high." in page.text
    assert "Action 2 (park) · fee: A billed action with no amount needs a fee" in page.text
    assert "Action 3: This must be a JSON object." in page.text


@pytest.mark.runs_once
@pytest.mark.parametrize("tier", ["L1", "L2"])
def test_the_editors_example_is_valid_and_a_saved_version_saves_as_itself(relay, tier):
    shop = relay.new_supplier(tier=tier)
    example = re.search("<textarea.*?>(.*?)</textarea", visit(shop, "manifest/").html, re.DOTALL)
    visit(shop, "manifest/").press("Save the manifest", text=unescape(example[1]))

    (saved,) = visit(shop, "manifest/1/").html.split('"copyable"><code>')[1:]
    again = visit(shop, "manifest/").press("Save the", text=unescape(saved.partition("</code")[0]))

    assert "The manifest is saved." in again.text
    assert shop.read("manifest")["actions"][0]["changeable"] == (tier == "L2")
    assert shop.read("manifest")["version"] == 1


def test_each_action_shows_its_fee_and_the_top_up_that_would_list_it(relay):
    shop = relay.live_supplier(action(), flat_fee(8_000, "park"), balance_cents=1_000)

    text = visit(shop, "manifest/", price="128").text

    assert "¥3.84 for example ¥128.00 × 3% In search now" in text
    assert "Top up ¥20.00 to list it." in text


def test_a_supplier_is_checked_and_submitted_from_its_pages(relay):
    shop = relay.new_supplier(action())

    running = visit(shop, "acceptance/").press("Start the check")
    shop.answer_all(500)
    failed = visit(shop, "acceptance/")
    failed.press("Check again")
    shop.answer_all(shop.behave)
    home = visit(shop, "acceptance/").press("Submit for review")

    assert "data-watch" in running.html
    assert "What came back 500 What was expected a 2xx status" in failed.text
    assert not failed.offers("Submit for review")
    assert "You need ¥30.00 more." in home.text
    assert shop.read()["status"] == "pending_review"


def test_the_home_page_says_why_it_is_suspended_and_an_action_delisted(relay):
    shop = relay.live_supplier()
    answer(shop.staff_post("actions/book/delist", reason="描述不符"))
    answer(shop.staff_post("suspend", reason="投诉太多"))

    text = visit(shop).text

    assert "not in search 投诉太多" in text
    assert "Staff delisted “预订包间” 描述不符" in text


def test_an_actions_refusal_lands_beside_its_field(relay):
    shop = relay.new_supplier(action(mode="async"))

    page = visit(shop, "settings/").press("Save the settings", tier="L1")

    assert page.fault("tier") == "The action book needs a higher tier. Drop it first."


def test_the_keys_are_not_replaced_until_that_is_confirmed(relay):
    shop = relay.new_supplier()

    page = visit(shop, "settings/").press("Revoke the keys")

    assert page.fault("sure")
    assert shop.key.get(shop.path).status_code == 200


def test_replacing_the_keys_twice_leaves_those_shown_working(relay, market):
    shop = relay.new_supplier()
    form = visit(shop, "settings/")

    shown = form.press("Revoke the keys", sure="on")
    form.press("Revoke the keys", sure="on")

    assert Client(market.http, shown.copyable[0]).get(shop.path).status_code == 200
    assert shop.key.get(shop.path).status_code == 401


def test_settings_name_what_blocks_closing_and_close_once_nothing_does(relay):
    shop = relay.live_supplier(action(mode="async"), balance_cents=-250)
    order = shop.order(relay.new_buyer()).answer(ACCEPTED)

    blocked = visit(shop, "settings/")
    order.cancel()
    shop.top_up(250)
    visit(shop, "settings/").press("for good", sure="on")

    assert "Open now: 1." in blocked.text
    assert "you owe ¥2.50" in blocked.text
    assert not blocked.offers("for good")
    assert shop.read()["status"] == "closed"


def test_a_shop_that_reported_its_transfer_is_not_asked_to_pay_again(relay):
    shop = relay.new_supplier(action(mode="async"), channel="desk")
    answer(shop.post("submit"))
    assert "Pay the onboarding fee" in visit(shop).text

    report_transfer(
        supplier_id=shop.id, amount_cents=3000, voucher="1", note="", now=timezone.now()
    )

    assert "Pay the onboarding fee" not in visit(shop).text
    assert "Do not pay it again" in visit(shop).text
