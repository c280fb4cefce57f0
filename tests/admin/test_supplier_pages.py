"""What staff read about the supplier market, and who may read it."""

import re
from datetime import UTC, datetime

import pytest
from django.contrib import admin
from django.utils import timezone

from ledger.models import Entry
from relay_billing.actions.adjustments import claw_back
from relay_billing.actions.disputes import add_statement
from relay_billing.models import (
    Action,
    Adjustment,
    Dispute,
    Manifest,
    Order,
    Pricing,
    Quality,
    Supplier,
    SupplierRequest,
)
from tavern.accounts.models import Owner
from tavern.core.models import Mail
from tests.admin.pages import MODELS, fill_the_supplier_market, page_text, url
from tests.support.api import answer
from tests.support.booking import ACCEPTED, COMPLETED, action, failed, query


def test_each_queue_counts_and_lists_what_waits_oldest_first(clock, relay, root):
    first, second = (relay.new_supplier(action()).submit() for _ in range(2))
    shop, buyer = relay.live_supplier(), relay.new_buyer()
    answer(shop.publish(action(), action("more")))
    unknown = [shop.order(buyer).answer(500) for _ in range(4)]
    answer(unknown[0].reconcile("completed"))
    answer(unknown[0].dispute(), 201)
    Quality.objects.filter(supplier=shop.id).update(under_review_since=timezone.now())

    queues = [each for each in root.get("/admin/").context["queues"] if each["count"]]
    lists = {each["title"]: root.get(each["url"]).context["cl"].result_list for each in queues}

    assert [(each["title"], each["count"]) for each in queues] == [
        ("待审核的供给方", 2),
        ("待审核的清单", 1),
        ("待核对的订单", 3),
        ("待裁决的手续费争议", 1),
        ("待复核的供给方", 1),
    ]
    assert [str(each.pk) for each in lists["待审核的供给方"]] == [first.id, second.id]
    assert [str(each.pk) for each in lists["待核对的订单"]] == [each.id for each in unknown[1:]]


def test_a_pending_manifest_is_shown_as_what_it_changes(relay, root):
    shop = relay.live_supplier(action("same"), action("title"), action("free"), action("gone"))
    new = [action("same"), action("title", title="订大厅"), action("free", billing="none")]
    answer(shop.publish(*new, action("extra")))

    page = root.get(url(Manifest, "approve", Manifest.objects.get(version=2).pk))

    assert [(each.terms.id, each.kind) for each in page.context["differences"]] == [
        ("free", "loosened"),
        ("extra", "added"),
        ("title", "changed"),
        ("gone", "dropped"),
    ]
    assert "<del>预订包间</del><ins>订大厅</ins>" in page.text
    assert page.text.count("<del>") == 2


def test_a_dispute_shows_each_side_its_own_words_and_the_timeline(relay, root):
    shop, buyer = relay.live_supplier(), relay.new_buyer()
    order = shop.order(buyer, price_cents=123_456).answer(COMPLETED)
    pk = answer(order.dispute("没到店"), 201)["id"]
    user = Owner.objects.get(email=buyer.owner.email)
    for author, body in [(user, "我到了"), (Supplier.objects.get(), "有监控")]:
        add_statement(order_id=order.id, author=author, body=body, now=timezone.now())

    text = page_text(root, url(Dispute, "rule", pk))

    supplier_side, user_side, *_, timeline = text.split('<section class="panel">')[1:]
    assert re.findall("<blockquote>(.*?)<", supplier_side) == ["没到店", "有监控"]
    assert re.findall("<blockquote>(.*?)<", user_side) == ["我到了"]
    titles = re.findall("<strong>(.*?)<", timeline)
    assert titles[-4:] == ["已扣手续费", "供给方对手续费提出争议", "陈述", "陈述"]
    assert "¥1,234.56" in text
    assert "¥37.04" in timeline


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("permission", "model", "slugs"),
    [
        ("view_supplier", Supplier, set()),
        ("review_supplier", Supplier, {"approve", "reject"}),
        ("suspend_supplier", Supplier, {"suspend", "resume"}),
        ("clear_review", Supplier, {"clear"}),
        ("top_up_supplier", Supplier, {"top-up"}),
        ("claw_back_supplier", Supplier, {"claw-back"}),
        ("discount_supplier", Supplier, {"discount", "first-year", "end-discount"}),
        ("review_manifest", Manifest, {"approve", "reject"}),
        ("delist_action", Action, {"delist", "relist"}),
        ("reconcile_order", Order, {"reconcile", "poll"}),
        ("relay_billing.rule_dispute", Dispute, {"rule"}),
        ("view_pricing", Pricing, set()),
    ],
)
def test_a_permission_opens_its_own_list_and_forms(relay, browser_of, permission, model, slugs):
    fill_the_supplier_market(relay, "text")
    staff, pk = browser_of(permission), model.objects.first().pk
    forms = [each.slug for each in admin.site.get_model_admin(model).staff_forms]

    lists = [each for each in MODELS if staff.get(url(each, "changelist")).status_code != 403]
    allowed = {slug for slug in forms if staff.post(url(model, slug, pk)).status_code != 403}

    # Who moves money sees what staff have moved, and who does a thing sees the requests for it.
    also = {Adjustment: {"top-up", "claw-back"}, SupplierRequest: {"top-up", "resume", "relist"}}
    assert {*lists} == {model, *(each for each in also if also[each] & slugs)}
    assert allowed == slugs
    assert "finance" not in staff.get("/admin/").context


def test_the_ledger_reads_in_words_and_yuan(relay, buyer, root):
    relay.live_supplier().top_up(123_456)

    text = page_text(root, url(Entry, "changelist"))

    assert [each for each in ["+¥1,234.56", "-¥30.00", "注册赠送"] if each not in text] == []
    assert re.findall("signup_bonus|trial_credit|onboarding_fee", text) == []


def report(browser, month):
    finance = browser.get("/admin/", {"month": month}).context["finance"]
    return [amount for _, amount, _ in finance["headlines"]], [
        amount for _, amount, _ in finance["lines"]
    ]


def test_the_finance_report_keeps_each_kind_of_money_apart(clock, relay, browser_of):
    relay.set_pricing(query_price_cents=10)
    shop = relay.live_supplier(action(), action("hold", mode="async", billing="on_accept"), query())
    shop.top_up(100_000)
    buyer = relay.new_buyer()
    sold = shop.order(buyer, price_cents=20_000).answer(COMPLETED)
    answer(sold.dispute(), 201)
    answer(sold.rule("refund", amount_cents=150))
    answer(shop.order(buyer, "hold").answer(ACCEPTED).report(failed()))
    shop.order(buyer, "look").answer(COMPLETED)
    relay.live_supplier().claw_back(12_000)

    headlines, lines = report(browser_of("view_entry"), "")

    assert headlines == ["¥1,060.00", "¥64.60", "¥200.00", "¥20.00"]
    assert lines == [
        "¥0.00",
        *["¥1,060.00", "¥200.00", "-¥9.00", "-¥0.10", "-¥60.00", "¥3.00", "¥1.50", "-¥120.00"],
        *["¥0.00", "¥0.00"],  # payouts and reversals
        *["¥1,075.40", "¥1,095.40", "-¥20.00"],
    ]


def test_a_month_ends_at_midnight_in_shanghai_with_the_debt_of_that_moment(relay, root):
    shop = relay.live_supplier()
    for cents, now in [
        (10_100, datetime(2040, 1, 31, 15, 59, 59, 999_999, tzinfo=UTC)),
        (200, datetime(2040, 1, 31, 16, tzinfo=UTC)),
    ]:
        by = Owner.objects.get(id=root.owner.id)
        claw_back(supplier_id=shop.id, amount_cents=cents, reason="多充了", by=by, now=now)

    january, february = (report(root, month)[1] for month in ("2040-01", "2040-02"))

    assert [january[0], january[8], *january[-3:]] == [
        "¥100.00",
        "-¥101.00",
        "-¥1.00",
        "¥0.00",
        "-¥1.00",
    ]
    assert [february[0], february[8], *february[-3:]] == [
        "-¥1.00",
        "-¥2.00",
        "-¥3.00",
        "¥0.00",
        "-¥3.00",
    ]


@pytest.mark.parametrize("month", ["2030-13", "0001-01", "\x00"])
def test_a_month_that_is_none_gives_this_one(root, month):
    shown = root.get("/admin/", {"month": month}).context["finance"]["month"]

    assert shown == f"{timezone.localtime():%Y-%m}"


def test_sweep_lag_is_the_age_of_the_oldest_due_work(clock, relay, root):
    relay.new_supplier()  # a draft, whose quality is never measured
    clock.advance(minutes=10)
    idle = root.get("/admin/").context["lag"]
    answer(relay.new_supplier(action()).post("acceptance"), 202)
    clock.advance(minutes=5)

    front = root.get("/admin/")

    assert (idle.seconds, idle.is_alarming) == (0, False)
    assert front.context["lag"].seconds == 300
    assert "拖延最久的是：调用供给方" in front.text


def test_the_mail_backlog_counts_what_will_be_tried_again(root, browser_of):
    now = timezone.now()
    for times in [{"due_at": now}, {"due_at": now}, {"sent_at": now}, {}]:
        Mail.objects.create(to="a@example.org", headers={}, created_at=now, **times)

    backlog = root.get("/admin/").context["mail"]

    assert (backlog.waiting, backlog.oldest, backlog.refused) == (2, now, 1)
    assert "邮件积压" not in page_text(browser_of(), "/admin/")
