"""Vouchers, payouts and reversals."""

import pytest
from django.utils import timezone

from relay_billing.models import Adjustment, Supplier
from relay_billing.queries.finance import month_report
from relay_billing.rules.calendar import month_of
from tests.support.api import OwnerClient, answer, error_paths, refusal
from tests.support.booking import COMPLETED, Relay, action
from tests.support.books import audit_breaks, race


def top_up(shop, cents, voucher):
    return shop.staff_post("topups", amount_cents=cents, voucher=voucher)


def pay_out(shop, cents, voucher="OUT-1"):
    return shop.staff_post("payouts", amount_cents=cents, voucher=voucher, reason="退还余额")


def reverse(shop, row):
    return shop.staff_post("reversals", row_id=row["id"], reason="记错了")


def cash_this_month():
    return month_report(month_of(timezone.now())).cash_cents


@pytest.mark.parametrize(
    "spelling",
    [
        "BANK-1\u200b",
        "\ufeffBANK-1",
        "BA\u00adNK-1",
        "bank-1",
        "ＢＡＮＫ－１",
        "BANK\u3164 -1\ufe0f",
    ],
)
def test_a_voucher_counts_once_however_it_is_spelled_and_says_where_it_went(relay, spelling):
    first, second = relay.new_supplier(name="老店"), relay.new_supplier()
    row = answer(top_up(first, 30_000, "BANK-1"), 201)

    again = top_up(second, 30_000, spelling)

    assert refusal(again) == (409, "VOUCHER_USED")
    assert (again.json()["supplier_id"], again.json()["row_id"]) == (first.id, row["id"])
    assert again.json()["message"].endswith("for 老店: top-up ¥300.00.")
    assert second.funds == (0, 0)


def test_a_voucher_needs_something_visible(relay):
    assert error_paths(top_up(relay.new_supplier(), 1, "\u200b\u2060")) == [["voucher"]]


def test_a_closed_supplier_is_paid_what_it_put_in_and_not_its_trial_credit(relay):
    shop = relay.live_supplier()
    shop.top_up(35_308)
    answer(shop.post("close"))

    too_much = pay_out(shop, 35_309)
    row = answer(pay_out(shop, 35_308), 201)

    assert refusal(too_much) == (409, "PAYOUT_TOO_LARGE")
    assert "¥353.08" in too_much.json()["message"]
    assert (row["kind"], row["delta_cents"], row["balance_after_cents"]) == (
        "payout",
        -35_308,
        10_000,
    )
    assert refusal(pay_out(shop, 1, "OUT-2")) == (409, "PAYOUT_TOO_LARGE")
    assert cash_this_month() == 3_000


def test_a_payout_leaves_what_is_held_and_what_was_clawed_back(relay, guest):
    shop = relay.live_supplier()
    shop.top_up(20_000)
    shop.claw_back(5_000)
    assert refusal(pay_out(shop, 15_001)) == (409, "PAYOUT_TOO_LARGE")

    shop.order(guest, price_cents=400_000)

    assert shop.funds == (25_000, 12_000)
    assert refusal(pay_out(shop, 13_001)) == (409, "PAYOUT_TOO_LARGE")
    answer(pay_out(shop, 13_000), 201)


def test_payouts_and_top_ups_share_their_vouchers(relay):
    shop = relay.new_supplier()
    answer(top_up(shop, 500, "IN-1"), 201)
    answer(pay_out(shop, 100, "OUT-1"), 201)

    for again in (pay_out(shop, 100, "out-1"), pay_out(shop, 1, "IN-1"), top_up(shop, 1, "OUT-1")):
        assert refusal(again) == (409, "VOUCHER_USED")


def test_a_transfer_moves_from_the_wrong_supplier_and_cash_equals_the_bank(relay):
    wrong, right = relay.new_supplier(), relay.new_supplier()
    mistake = answer(top_up(wrong, 300_000, "BANK-1"), 201)
    answer(wrong.post("close"))

    undone = answer(reverse(wrong, mistake), 201)
    answer(top_up(right, 30_000, "BANK-1"), 201)

    assert (undone["kind"], undone["delta_cents"]) == ("reversal", -300_000)
    assert (wrong.funds, right.funds, cash_this_month()) == ((0, 0), (30_000, 0), 30_000)
    assert refusal(top_up(right, 30_000, "BANK-1")) == (409, "VOUCHER_USED")


def test_every_rule_treats_a_reversed_row_as_never_made(relay):
    shop = relay.live_supplier(action(amount=400_000))  # a fee of ¥120, over the trial credit
    before = (shop.read("balance"), shop.listed)
    mistake = shop.top_up(50_000)
    assert shop.listed == ["book"]
    taken = [shop.claw_back(40_000), answer(pay_out(shop, 10_000), 201)]

    for row in taken:
        answer(reverse(shop, row), 201)
    answer(reverse(shop, answer(pay_out(shop, 50_000), 201)), 201)
    answer(reverse(shop, mistake), 201)

    assert (shop.read("balance"), shop.listed) == before
    assert before[1] == []
    assert refusal(pay_out(shop, 1)) == (409, "PAYOUT_TOO_LARGE")
    assert cash_this_month() == 3_000


def test_only_staffs_own_rows_of_that_supplier_are_reversed_and_once(relay, guest):
    shop, other = relay.live_supplier(), relay.live_supplier()
    shop.order(guest).answer(COMPLETED)
    answer(reverse(shop, shop.claw_back(1)), 201)
    rows = [row for row in shop.read("ledger")["rows"] if row["kind"] != "topup"]
    assert len(rows) == 5

    for row in (*rows, other.top_up(1)):
        assert refusal(reverse(shop, row)) == (409, "NOT_REVERSIBLE"), row["kind"]


def test_a_reversal_leaves_a_past_months_report_as_it_was(clock, relay):
    shop = relay.new_supplier()
    mistake, month = shop.top_up(300_000), month_of(clock.now)
    report = month_report(month)
    clock.now = month[1]
    relay.staff = OwnerClient(relay.market.http, relay.staff.email)

    answer(reverse(shop, mistake), 201)

    assert month_report(month) == report
    latest = month_report(month_of(clock.now))
    assert (latest.cash_cents, latest.cash_to_date_cents) == (-300_000, 0)


def test_racing_staff_use_a_voucher_a_balance_and_a_reversal_once(committed_db, market, staff):
    shops = [Relay(market, staff).new_supplier() for _ in range(3)]

    def statuses(*steps):
        return sorted(each.status_code for each in race(*steps))

    assert statuses(*[lambda s=shop: top_up(s, 900, "BANK-1") for shop in shops]) == [201, 409, 409]
    (shop,) = (each for each in shops if each.funds[0])
    assert statuses(*[lambda v=v: pay_out(shop, 500, v) for v in "abc"]) == [201, 409, 409]
    row = shop.read("ledger")["rows"][0]
    assert statuses(*[lambda: reverse(shop, row)] * 3) == [201, 409, 409]
    assert shop.funds == (900, 0)


@pytest.mark.corrupts_the_books
def test_the_audit_finds_a_reversal_that_is_forgotten(relay):
    shop = relay.new_supplier()
    undone = answer(reverse(shop, shop.top_up(500)), 201)
    assert audit_breaks() == []

    Adjustment.objects.update(reversal=None)
    Supplier.objects.update(topups_cents=500)

    assert undone["kind"] == "reversal"
    assert [line.partition(": ")[2] for line in audit_breaks()] == ["no adjustment accounts for it"]
