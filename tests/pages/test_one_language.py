"""What the platform stored is read in the reader's language. What a person wrote is left alone."""

import json
import re

import pytest
from django.contrib.admin.models import LogEntry
from django.utils import translation

from tavern.core.admin.log_words import entry_in_words
from tavern.core.outbound.calls import CallError
from tavern.core.phrases import ours_reworded, reworded
from tests.pages.visitor import Visitor
from tests.support.booking import Relay, action, failed, query

pytestmark = pytest.mark.runs_once

ENGLISH = re.compile(r"\b[A-Z]?[a-z]+ [a-z]{2,}\b")


@pytest.fixture
def relay(market, staff):
    return Relay(market, staff)


# Each text is as the first release stored it.
@pytest.mark.parametrize(
    ("stored", "english"),
    [
        ("体验额度(首次审核通过赠送)", "Trial credit, given at the first approval"),
        ("充值,付款凭证:工行-01", "Top-up, with payment voucher 工行-01"),
        ("在线充值,支付宝交易号:2030", "Online top-up, Alipay number 2030"),
        ("争议退款:没到店:{0} %s\n已核实", "Dispute refund: 没到店:{0} %s\n已核实"),
        (
            "最近 24 小时成功率 75.0%,低于 80% (success rate under the limit)",
            "The success rate over the last 24 hours was 75.0%, under 80%",
        ),
        ("已完成", "已完成"),
        ("他说体验额度(首次审核通过赠送)没到账", "他说体验额度(首次审核通过赠送)没到账"),
    ],
)
def test_a_stored_note_reads_in_english(stored, english):
    with translation.override("en"):
        assert reworded(stored) == english


@pytest.mark.parametrize(
    ("stored", "chinese"),
    [
        ("""'payload.first name: the value is not of type "string"'""", "payload.first name: "),
        ("""'payload: "text" is a required property'""", '"text"'),
        (""""payload: Additional properties are not allowed ('a' was unexpected)\"""", "'a'"),
        ("'payload.0: the value is shorter than 1 character'", "1"),
        ("""'payload: "text" is a required property.'""", '"text"'),
    ],
)
def test_a_deliverys_schema_fault_reads_in_chinese(stored, chinese):
    cause = f"the answer fails the output schema: {stored}"

    with translation.override("zh-hans"):
        shown = ours_reworded(cause)

    assert shown.startswith("应答不符合约定的输出格式：payload")
    assert chinese in shown
    assert not ENGLISH.search(shown.replace(chinese, ""))


def test_a_text_that_nests_our_words_without_end_is_still_shown():
    assert reworded("the answer is not a valid result: " * 2000 + "尾").endswith("尾")


@pytest.mark.parametrize(
    ("stored", "english"),
    [
        ("下架了动作 · book。理由：已完成", "Delisted the action · book. Reason: 已完成"),
        ("名字 → 已完成; 有效 → 是。理由：a. Reason: b", "→ 已完成; "),
        ("透支额度 ¥1.00 → ¥2.00", " ¥1.00 → ¥2.00"),
    ],
)
def test_the_staff_log_reads_in_english_but_for_what_was_typed(stored, english):
    with translation.override("en"):
        shown = entry_in_words(LogEntry(change_message=stored))

    assert english.casefold() in shown.casefold()
    assert shown.replace("已完成", "").replace("→", "").replace("·", "").replace("¥", "").isascii()


def test_every_fault_of_an_endpoint_is_chinese_on_pages_and_english_in_the_api(relay, staff):
    shop, buyer = relay.live_supplier(query(mode="proposals")), relay.new_buyer()
    replies = [
        *CallError,
        404,
        b"<html>",
        b"\xff",
        b"NaN",
        [],
        {},
        {"status": "done", "output": {"text": 1}},
        {"status": "completed"},
        {"status": "failed"},
        {"status": "failed", "error": {"code": "x" * 65}},
        {"status": "proposals", "proposals": [{"proposal_id": "a", "title": " "}]},
        {"status": "accepted", "expires_in_seconds": -1},
    ]
    user, supplier, admin = (Visitor(each, "zh-hans") for each in (buyer.owner, shop.owner, staff))
    for reply in replies:
        order = shop.order(buyer, "look")
        with translation.override(None):  # as the worker has it
            order.answer(reply)
        stored = order.seen["error"]["message"]

        assert stored.isascii()
        for page in (
            user.open(f"/console/bookings/{order.id}/"),
            supplier.open(f"/supplier/{shop.id}/orders/{order.id}/"),
        ):
            assert ENGLISH.findall(page.text.replace(buyer.name, "")) == [], stored
    story = admin.open(f"/admin/relay_billing/order/{order.id}/change/")
    assert "expires_in_seconds: 不能小于 1。" in story.html


def test_a_suppliers_own_message_is_not_translated(relay):
    said = failed() | {"error": {"code": "full", "message": "This must be a string."}}
    order = relay.live_supplier().order(relay.new_buyer()).answer(said)

    page = Visitor(order.buyer.owner, "zh-hans").open(f"/console/bookings/{order.id}/")

    assert "This must be a string." in page.text


@pytest.mark.parametrize(
    ("reply", "words"), [(CallError.UNREACHABLE, "连不上接口"), (b"ok", "应答不是合法的结果")]
)
def test_the_acceptance_checks_faults_are_chinese(relay, reply, words):
    shop = relay.new_supplier(action())
    with translation.override(None):
        shop.check(reply)

    assert words in Visitor(shop.owner, "zh-hans").open(f"/supplier/{shop.id}/acceptance/").text


def test_a_schemas_faults_are_chinese_in_the_manifests_form(relay):
    shop = relay.new_supplier()
    schemas = [{"type": "text"}, {"pattern": "(?=a)"}, {"$ref": "#/a"}, {"required": ["date"]}]
    actions = [query(f"a{place}", input_schema=each) for place, each in enumerate(schemas)]
    page = Visitor(shop.owner, "zh-hans").open(f"/supplier/{shop.id}/manifest/")

    refused = page.press("保存", text=json.dumps({"actions": actions}))

    faults = re.findall(r"<li>(.*?\(a\d\).*?)</li>", refused.html)
    assert len(faults) == len(schemas)
    assert ENGLISH.findall(" ".join(faults)) == []


def test_a_clawbacks_reason_stays_as_staff_wrote_it(relay):
    shop = relay.live_supplier()
    shop.claw_back(100, "争议退款:多退了")

    page = Visitor(shop.owner).open(f"/supplier/{shop.id}/balance/")

    assert "争议退款:多退了" in page.text
    assert "Trial credit, given at the first approval" in page.text
    assert "体验额度(首次审核通过赠送)" in [row["note"] for row in shop.read("ledger")["rows"]]
