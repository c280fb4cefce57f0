"""The arithmetic of fees, thresholds, alerts and quality, at its boundaries."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from relay_billing.rules import calendar, credit, fees, money, quality
from relay_billing.rules.credit import Funds
from relay_billing.rules.fees import Tariff
from relay_billing.rules.terms import Terms, needs_review

USUAL = Tariff(300, 0, 5_000, order_fee_waived=False, onboarding_fee_waived=False)
PAID_QUERIES = replace(USUAL, query_price_cents=7)
PROMOTION = replace(PAID_QUERIES, order_fee_waived=True)

FLAT = Terms("a", "t", "d", "{}", "{}", "sync", False, "medium", "on_complete", 1_000, 60)
SHARE = replace(FLAT, amount_field="price_cents")
FREE = replace(SHARE, billing="none")
QUERY = replace(FREE, read_only=True)


def fixed(cents):
    return replace(FLAT, fixed_amount_cents=cents)


@pytest.mark.parametrize(
    ("amount", "rate", "fee"),
    [
        (0, 300, 0),
        (16, 300, 0),
        (17, 300, 1),
        (149, 300, 4),
        (150, 300, 5),
        (250, 100, 3),
        (12_800, 300, 384),
        (10**10, 10_000, 10**10),
    ],
)
def test_a_commission_is_rounded_half_up(amount, rate, fee):
    assert fees.commission_cents(amount_cents=amount, rate_bp=rate) == fee


@pytest.mark.parametrize(
    ("terms", "amount", "tariff", "quote"),
    [
        (SHARE, 12_800, USUAL, (384, 300)),
        (SHARE, 0, USUAL, (0, 300)),
        (FLAT, None, USUAL, (1_000, 0)),
        (FREE, 12_800, PAID_QUERIES, (0, 0)),
        (QUERY, 12_800, USUAL, (0, 0)),
        (QUERY, 12_800, PAID_QUERIES, (7, 0)),
        (SHARE, 12_800, PROMOTION, (0, 0)),
        (FLAT, None, PROMOTION, (0, 0)),
        (QUERY, None, PROMOTION, (0, 0)),
    ],
)
def test_each_kind_of_action_has_its_fee_and_rate(terms, amount, tariff, quote):
    assert fees.quote(terms, amount, tariff) == quote


@pytest.mark.parametrize(
    ("terms", "tariff", "threshold"),
    [
        (SHARE, USUAL, 1),
        (fixed(10_000), USUAL, 300),
        (fixed(16), USUAL, 1),
        (FLAT, USUAL, 1_000),
        (QUERY, PAID_QUERIES, 7),
        (QUERY, USUAL, None),
        (FREE, PAID_QUERIES, None),
        (FLAT, PROMOTION, None),
    ],
)
def test_each_kind_of_action_needs_its_credit_to_be_found(terms, tariff, threshold):
    assert credit.threshold_cents(terms, tariff) == threshold


@pytest.mark.parametrize(
    ("amount", "trial", "topups", "shortfall"),
    [
        (333_333, 10_000, 3_000, 0),
        (400_000, 10_000, 3_000, 2_000),
        (400_000, 10_000, 4_999, 1),
        (400_000, 10_000, 5_000, 0),
        (400_000, 0, 3_000, 0),
    ],
)
def test_the_overdraft_does_not_stretch_trial_credit_over_a_dearer_fee(
    amount, trial, topups, shortfall
):
    funds = Funds(USUAL, 10_000, 0, topups, 3_000, trial)
    assert credit.shortfall_cents(fixed(amount), funds) == shortfall


@pytest.mark.parametrize(
    ("actions", "tariff", "line"),
    [
        ([], USUAL, 5_000),
        ([SHARE, FREE, QUERY], USUAL, 5_000),
        ([replace(FLAT, fee=250)], USUAL, 5_000),
        ([replace(FLAT, fee=251)], USUAL, 5_020),
        ([FLAT, fixed(100_000)], USUAL, 60_000),
        ([QUERY], replace(USUAL, query_price_cents=300), 6_000),
    ],
)
def test_the_alert_line_is_twenty_of_the_highest_known_fee(actions, tariff, line):
    assert credit.alert_line(actions, tariff).cents == line


@pytest.mark.parametrize(
    ("terms", "funds", "level"),
    [
        (SHARE, Funds(USUAL, 5_000, 0), "none"),
        (SHARE, Funds(USUAL, 5_000, 1), "low"),
        (SHARE, Funds(USUAL, -4_999, 0), "low"),
        (SHARE, Funds(USUAL, -5_000, 0), "exhausted"),
        (FLAT, Funds(USUAL, 0, 4_000), "low"),
        (FLAT, Funds(USUAL, 0, 4_001), "exhausted"),
        (FLAT, Funds(USUAL, 0, 0, 3_000, 3_000, 10_000), "none"),
        (FLAT, Funds(USUAL, 0, 0, 3_001, 3_000, 10_000), "low"),
        (FLAT, Funds(USUAL, 0, 1, 3_000, 3_000, 10_000), "low"),
        (FLAT, Funds(PROMOTION, -9_000, 0), "none"),
        (FREE, Funds(USUAL, 0, 0), "none"),
        (FREE, Funds(USUAL, -9_000, 0), "low"),
    ],
)
def test_the_alert_level_follows_the_funds(terms, funds, level):
    assert credit.alert_level([terms], funds).label == level


@pytest.mark.parametrize(
    ("new", "waits"),
    [
        ([replace(SHARE, title="new", fee=100, mode="async")], False),
        ([replace(SHARE, risk="high")], False),
        ([], False),
        ([SHARE, replace(SHARE, id="b")], True),
        ([replace(SHARE, risk="low")], True),
        ([FREE], True),
        ([FLAT], True),
        ([replace(SHARE, read_only=True)], True),
    ],
)
def test_only_a_new_or_looser_action_needs_review(new, waits):
    assert needs_review([SHARE], new, approved=[SHARE]) is waits


@pytest.mark.parametrize(
    ("figures", "breaches"),
    [
        (quality.Figures(19, 19, 19, 60_000), []),
        (quality.Figures(20, 4, 4, 30_000), []),
        (quality.Figures(20, 5, 0, 1), ["success_rate"]),
        (quality.Figures(20, 0, 5, 1), ["timeout_rate"]),
        (quality.Figures(20, 0, 0, 30_001), ["first_answer_p95_ms"]),
        (quality.Figures(35, 7, 7, 1), []),
    ],
)
def test_a_figure_exactly_at_its_limit_does_not_suspend(figures, breaches):
    assert list(figures.breaches()) == breaches


@pytest.mark.parametrize(("orders", "p95"), [(0, None), (1, 1), (19, 19), (20, 19), (21, 20)])
def test_the_p95_is_by_nearest_rank(orders, p95):
    samples = [quality.Sample("completed", "", False, False, ms) for ms in range(orders, 0, -1)]
    assert quality.measure(samples).first_answer_p95_ms == p95


@pytest.mark.parametrize(
    ("cents", "plain", "signed"),
    [
        (0, "0.00", "¥0.00"),
        (-5, "-0.05", "-¥0.05"),
        (-384, "-3.84", "-¥3.84"),
        (123_456_789, "1234567.89", "¥1,234,567.89"),
    ],
)
def test_fen_are_written_as_yuan(cents, plain, signed):
    assert (money.yuan(cents), money.with_sign(cents)) == (plain, signed)


def test_rates_are_written_without_trailing_zeros():
    written = [money.percent(each) for each in (0, 1, 250, 300, 1_000, 10_000)]
    assert written == ["0%", "0.01%", "2.5%", "3%", "10%", "100%"]


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [("2028-02", (2028, 1, 31), (2028, 2, 29)), ("2030-12", (2030, 11, 30), (2030, 12, 31))],
)
def test_a_month_starts_and_ends_at_midnight_in_shanghai(name, start, end):
    assert calendar.month_named(name) == tuple(datetime(*d, 16, tzinfo=UTC) for d in (start, end))
