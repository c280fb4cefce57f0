"""The ledger by month, as rows and as a spreadsheet."""

import csv
import io
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from relay_billing.queries import statements
from tests.support.api import refusal
from tests.support.booking import COMPLETED


def spreadsheet(shop, **filters):
    response = shop.key.get(f"{shop.path}/ledger.csv", **filters)
    assert response.content.startswith(b"\xef\xbb\xbf")
    headings, *rows = csv.reader(io.StringIO(response.content.decode("utf-8-sig"), newline=""))
    assert headings[:2] == ["时间", "类型"]
    return rows


def test_a_month_ends_at_midnight_in_shanghai(relay, monkeypatch):
    shop = relay.new_supplier()
    for cents, time in ((1, (15, 59, 59, 999_999)), (2, (16, 0, 0, 0))):
        moment = datetime(2090, 12, 31, *time, tzinfo=UTC)
        monkeypatch.setattr(timezone, "now", lambda moment=moment: moment)
        shop.top_up(cents)

    for month, cents, time in (("2090-12", 1, "-31 23:59:59"), ("2091-01", 2, "-01 00:00:00")):
        assert [row["delta_cents"] for row in shop.read("ledger", month=month)["rows"]] == [cents]
        assert [row[0] for row in spreadsheet(shop, month=month)] == [month + time]
    assert spreadsheet(shop) == spreadsheet(shop, month="2091-01")


def test_the_spreadsheet_has_the_whole_month_oldest_first(relay, guest, clock, monkeypatch):
    monkeypatch.setattr(statements, "ROWS_AT_ONCE", 3)
    clock.now = datetime(2090, 5, 6, 1, 30, tzinfo=UTC)
    shop = relay.live_supplier()
    order = shop.order(guest, price_cents=12_800).answer(COMPLETED)

    *earlier, fee = spreadsheet(shop)

    assert [row[1:4] for row in earlier] == [
        ["topup", "30.00", "30.00"],
        ["onboarding_fee", "-30.00", "0.00"],
        ["trial_credit", "100.00", "100.00"],
    ]
    assert fee == [
        "2090-05-06 09:30:00",
        "order_fee",
        "-3.84",
        "96.16",
        order.id,
        "128.00",
        "3%",
        "",
    ]


def test_no_note_runs_as_a_formula_or_leaves_its_cell(relay):
    shop = relay.new_supplier()
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"]
    plain = ['a",=1', "a\n=1", "多充了"]
    for note in formulas + plain:
        shop.claw_back(1, note)

    assert [row[7:] for row in spreadsheet(shop)] == [
        *([f"'{note}"] for note in formulas),
        *([note] for note in plain),
    ]


@pytest.mark.parametrize("route", ["ledger", "ledger.csv"])
def test_a_month_that_does_not_exist_is_refused(relay, route):
    shop = relay.new_supplier()
    for month in ("2030-13", "0001-01", "9999-12", "2030", "2030-01-01", "\0"):
        assert refusal(shop.key.get(f"{shop.path}/{route}", month=month)) == (400, "INVALID_QUERY")
