"""The supplier market's staff forms, each sent by someone who has only its permission."""

from datetime import UTC, datetime
from functools import partial

import pytest
from django.utils import timezone

from relay_billing.models import Action, Dispute, Manifest, Order, Pricing, Quality, Supplier
from tests.admin.pages import hidden_fields, page_text, staff_log, submit, url
from tests.support.api import answer
from tests.support.booking import COMPLETED, ROOT, action
from tests.support.books import race


@pytest.fixture
def shop(relay):
    return relay.live_supplier()


def last_logged():
    return staff_log()[-1][1]


def errors(response):
    return {name: list(each) for name, each in response.context["form"].errors.items()}


def test_a_supplier_is_approved_only_once_it_has_paid(relay, browser_of):
    shop, reviewer = relay.new_supplier(action()).submit(), browser_of("review_supplier")
    form = url(Supplier, "approve", shop.id)

    unpaid = submit(reviewer, form)
    shop.top_up(3_000)
    submit(reviewer, form)

    assert "¥30.00" in errors(unpaid)["__all__"][0]
    assert (shop.read()["status"], shop.funds) == ("live", (10_000, 0))
    assert staff_log()[-1] == (reviewer.owner.email, "批准了供给方。理由：核实过")


def test_an_approval_does_not_cover_a_later_submission(relay, browser_of):
    relay.set_pricing(onboarding_fee_waived=True)
    shop, reviewer = relay.new_supplier(action()).submit(), browser_of("review_supplier")
    form = url(Supplier, "approve", shop.id)
    opened = hidden_fields(reviewer, form)
    answer(shop.publish(action(billing="none")))
    shop.submit()

    refused = reviewer.post(form, opened | {"reason": "Looks fine"})

    assert "又有改动" in errors(refused)["__all__"][0]
    assert shop.read()["status"] == "pending_review"


def test_a_rejected_supplier_is_told_why(relay, browser_of):
    shop = relay.new_supplier(action()).submit()

    submit(browser_of("review_supplier"), url(Supplier, "reject", shop.id), reason="缺执照")

    assert (shop.read()["status"], shop.read()["status_reason"]) == ("rejected", "缺执照")


def test_staff_suspend_and_resume(shop, browser_of):
    staff = browser_of("suspend_supplier")

    submit(staff, url(Supplier, "suspend", shop.id))
    while_suspended = shop.listed
    submit(staff, url(Supplier, "resume", shop.id))

    assert (while_suspended, shop.listed) == ([], ["book"])


def test_staff_delist_and_relist(shop, browser_of):
    staff, pk = browser_of("delist_action"), Action.objects.get().pk

    submit(staff, url(Action, "delist", pk))
    while_delisted = shop.listed
    submit(staff, url(Action, "relist", pk))

    assert (while_delisted, shop.listed) == ([], ["book"])


def test_clearing_takes_a_supplier_off_the_review_queue(shop, browser_of):
    Quality.objects.update(under_review_since=timezone.now())

    submit(browser_of("clear_review"), url(Supplier, "clear", shop.id))

    assert shop.read("quality")["under_review"] is False


def test_a_payment_is_typed_in_yuan_and_its_voucher_counts_once(shop, browser_of):
    finance, form = browser_of("top_up_supplier"), url(Supplier, "top-up", shop.id)

    submit(finance, form, amount_cents="1,234.56", reason="ICBC-77")
    again = submit(finance, form, amount_cents="5", reason="icbc-77")

    assert list(errors(again)) == ["__all__"]
    assert shop.funds == (133_456, 0)
    assert last_logged() == "登记了充值 · ¥1,234.56。理由：ICBC-77"


def test_a_clawback_sent_twice_acts_once_and_a_new_form_acts_again(shop, browser_of):
    finance, form = browser_of("claw_back_supplier"), url(Supplier, "claw-back", shop.id)
    filled = hidden_fields(finance, form) | {"amount_cents": "19.99", "reason": "多充了"}

    finance.post(form, filled)
    again = finance.post(form, filled, follow=True)
    after_both = shop.funds
    submit(finance, form, amount_cents="19.99", reason="多充了")

    assert "提交过" in again.text
    assert (after_both, shop.funds) == ((8_001, 0), (6_002, 0))


@pytest.mark.runs_once
@pytest.mark.parametrize(
    ("slug", "typed", "faulty"),
    [
        ("claw-back", {"amount_cents": "0"}, "amount_cents"),
        ("claw-back", {"amount_cents": "1.005"}, "amount_cents"),
        ("claw-back", {"amount_cents": "1", "reason": " "}, "reason"),
        ("claw-back", {"amount_cents": "1", "request_id": ""}, "request_id"),
        ("top-up", {"amount_cents": "100000000.01"}, "amount_cents"),
        ("discount", {"rate_bp": "100.01", "until": "2999-01-01"}, "rate_bp"),
        ("discount", {"rate_bp": "NaN", "until": "2999-01-01"}, "rate_bp"),
        ("discount", {"rate_bp": "1", "until": "2020-01-01"}, "until"),
        ("discount", {"rate_bp": "1", "until": "9999-12-31"}, "until"),
    ],
)
def test_a_fault_is_shown_at_its_field_and_changes_nothing(shop, root, slug, typed, faulty):
    before = (shop.read("balance"), staff_log())

    refused = submit(root, url(Supplier, slug, shop.id), **typed)

    assert list(errors(refused)) == [faulty]
    assert (shop.read("balance"), staff_log()) == before


def test_a_discount_runs_through_its_last_day_in_shanghai_and_can_be_ended(shop, browser_of):
    sales = browser_of("discount_supplier")

    submit(sales, url(Supplier, "discount", shop.id), rate_bp="1.25", until="2999-01-31")
    given = Supplier.objects.values_list("discount_rate_bp", "discount_until").get()
    submit(sales, url(Supplier, "end-discount", shop.id))

    assert given == (125, datetime(2999, 1, 31, 16, tzinfo=UTC))
    assert shop.read("balance")["pricing"]["rate_bp"] == 300


@pytest.mark.parametrize(
    ("today", "end"), [((2040, 1, 31), (2041, 1, 31)), ((2040, 2, 29), (2041, 3, 1))]
)
def test_the_first_year_discount_is_one_percent_for_a_year(clock, shop, browser_of, today, end):
    sales = browser_of("discount_supplier")
    clock.now = datetime(*today, 4, tzinfo=UTC)
    sales.force_login(sales.owner)

    submit(sales, url(Supplier, "first-year", shop.id))

    rate_bp, until = Supplier.objects.values_list("discount_rate_bp", "discount_until").get()
    assert (rate_bp, until.replace(microsecond=0)) == (100, datetime(*end, 4, tzinfo=UTC))


def test_prices_are_typed_in_yuan_and_percent_before_any_are_stored(relay, browser_of):
    finance, form = browser_of("change_pricing"), url(Pricing, "prices", 1)
    offered = page_text(finance, form)

    submit(finance, form, rate_bp="2.5", query_price_cents="0", overdraft_cents="1,000")

    prices = answer(relay.staff.get(f"{ROOT}/admin/pricing"))
    assert 'value="3%"' in offered
    assert 'value="50.00"' in offered
    assert (prices["rate_bp"], prices["overdraft_cents"]) == (250, 100_000)
    assert "3% → 2.5%" in last_logged()
    assert "¥1,000.00" in finance.get(url(Pricing, "changelist"), follow=True).text


@pytest.mark.parametrize(
    ("column", "on", "off"),
    [
        ("order_fee_waived", "waive-order-fees", "charge-order-fees"),
        ("onboarding_fee_waived", "waive-onboarding-fee", "charge-onboarding-fee"),
        ("online_topup", "open-online-top-up", "close-online-top-up"),
    ],
)
def test_each_switch_moves_itself_alone(relay, browser_of, column, on, off):
    finance, states = browser_of("change_pricing"), []

    for slug in (on, off):
        submit(finance, url(Pricing, slug, 1))
        prices = answer(relay.staff.get(f"{ROOT}/admin/pricing"))
        states.append([name for name, value in prices.items() if value is True])

    assert states == [[column], []]


@pytest.mark.parametrize(("slug", "version"), [("approve", 3), ("reject", 1)])
def test_only_the_manifest_that_staff_read_is_decided(shop, browser_of, slug, version):
    reviewer = browser_of("review_manifest")
    answer(shop.publish(action(), action("second")))
    answer(shop.publish(action(), action("third")))
    read, latest = (Manifest.objects.get(version=each).pk for each in (2, 3))

    stale = submit(reviewer, url(Manifest, slug, read))
    waiting = shop.read("manifest")["pending"]["version"]
    submit(reviewer, url(Manifest, slug, latest))

    assert (list(errors(stale)), waiting) == (["__all__"], 3)
    assert (shop.read("manifest")["version"], shop.read("manifest")["pending"]) == (version, None)


@pytest.mark.parametrize(("outcome", "balance"), [("completed", 9_700), ("failed", 10_000)])
def test_reconciling_settles_an_unknown_order(relay, shop, browser_of, outcome, balance):
    order, staff = shop.order(relay.new_buyer()).answer(500), browser_of("reconcile_order")
    form = url(Order, "reconcile", order.id)

    not_for_sync = submit(staff, form, outcome="accepted")
    submit(staff, form, outcome=outcome)

    assert list(errors(not_for_sync)) == ["outcome"]
    assert (order.status, shop.funds) == (outcome, (balance, 0))


def test_poll_now_sent_twice_asks_once_and_the_answer_settles_it(relay, shop, browser_of):
    order, staff = shop.order(relay.new_buyer()).answer(500), browser_of("reconcile_order")
    form = url(Order, "poll", order.id)
    filled = hidden_fields(staff, form) | {"reason": "It is back up"}

    staff.post(form, filled)
    staff.post(form, filled)

    assert [call["type"] for call in shop.answer_all(COMPLETED)] == ["task.poll"]
    assert order.status == "completed"


@pytest.mark.parametrize(
    ("typed", "faults", "status", "balance"),
    [
        ({"outcome": "refund", "amount_cents": "1.5"}, [], "refunded", 9_850),
        ({"outcome": "refund"}, [], "refunded", 10_000),
        ({"outcome": "dismiss"}, [], "dismissed", 9_700),
        ({"outcome": "refund", "amount_cents": "3.01"}, ["amount_cents"], "open", 9_700),
        ({"outcome": "refund", "amount_cents": "0"}, ["amount_cents"], "open", 9_700),
        ({"outcome": "dismiss", "amount_cents": "1"}, ["amount_cents"], "open", 9_700),
    ],
)
def test_a_ruling_refunds_at_most_the_fee(relay, shop, browser_of, typed, faults, status, balance):
    pk = answer(shop.order(relay.new_buyer()).answer(COMPLETED).dispute(), 201)["id"]
    arbiter = browser_of("relay_billing.rule_dispute")

    response = submit(arbiter, url(Dispute, "rule", pk), **typed)

    assert (list(errors(response)) if response.status_code == 200 else []) == faults
    assert (shop.read("disputes")["disputes"][0]["status"], shop.funds) == (status, (balance, 0))


def test_a_double_click_acts_once(committed_db, relay, shop, browser_of):
    order, staff = shop.order(relay.new_buyer()).answer(500), browser_of("reconcile_order")
    form = url(Order, "poll", order.id)
    click = partial(staff.post, form, hidden_fields(staff, form) | {"reason": "It is back up"})

    statuses = [response.status_code for response in race(click, click)]

    assert (statuses, len(shop.send_due_calls())) == ([302, 302], 1)


def test_the_log_shows_the_api_and_the_admin_alike(relay, shop, root):
    shop.claw_back(500, reason="多充了")
    submit(root, url(Supplier, "claw-back", shop.id), amount_cents="5", reason="多充了")

    logged = "扣回了余额 · ¥5.00。理由：多充了"
    assert staff_log()[-2:] == [(relay.staff.email, logged), (root.owner.email, logged)]
    assert page_text(root, "/admin/admin/logentry/").count(logged) == 2
