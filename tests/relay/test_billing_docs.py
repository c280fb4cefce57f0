"""The manual's worked examples, read from each language's page and run on the product.

An example is what follows `<!-- example: name -->`: a paragraph, a table, or both in that order.
"""

import csv
import json
import re
from datetime import timedelta
from decimal import Decimal

import pytest

from relay_billing.rules.calendar import SHANGHAI
from tests.support.api import answer, refusal
from tests.support.booking import (
    ACCEPTED,
    COMPLETED,
    SELECTED,
    action,
    failed,
    flat_fee,
    offers,
    query,
)
from tests.support.books import run_sweeps
from tests.support.live import CHECKOUT

pytestmark = pytest.mark.runs_once

FIGURE = re.compile(r"-?¥[\d,]+\.\d\d|[\d.]+%|`\w+`|(?<=\| )\d+(?= \|)")


def figures(text):
    """Yuan as fen, rates as basis points, cells that are counts, and words in backticks."""

    def read(found):
        if found.startswith("`"):
            return found.strip("`")
        return int(found) if found.isdigit() else int(Decimal(re.sub("[¥,%]", "", found)) * 100)

    return [read(found) for found in FIGURE.findall(text)]


class Page:
    def __init__(self, name):
        self.text = (CHECKOUT / "docs" / name).read_text(encoding="utf-8")

    def _paragraphs_after(self, name):
        _, after = self.text.split(f"<!-- example: {name} -->\n")
        return after.split("\n\n")

    def sentence(self, name):
        return figures(self._paragraphs_after(name)[0])

    def rows(self, name):
        table = next(each for each in self._paragraphs_after(name)[:2] if each.startswith("|"))
        _headings, _rule, first, *rest = table.splitlines()
        return [figures(line) for line in (first, *rest)]

    def code(self, language):
        """The first fenced block in that language."""
        return re.search(rf"```{language}\n(.*?)```", self.text, re.DOTALL)[1]


@pytest.fixture(params=["md", "zh.md"])
def suffix(request):
    return request.param


@pytest.fixture
def page(suffix):
    return Page(f"billing.{suffix}")


def test_fees(page, relay, guest, clock):
    for price, rate_bp, *discount, fee in page.rows("fees"):
        shop = relay.live_supplier()
        relay.set_pricing(rate_bp=rate_bp)
        if discount:
            body = {"rate_bp": discount[0], "until": (clock.now + timedelta(days=1)).isoformat()}
            answer(relay.staff.request("PUT", f"{shop.staff_path}/discount", body))

        billed = shop.order(guest, price_cents=price).answer(COMPLETED).billed

        assert (billed["status"], billed["charged_cents"]) == ("completed", fee)


def test_onboarding(page, relay):
    for kind, paid, fee, trial, balance in page.rows("onboarding"):
        shop = relay.new_supplier(action(), kind=kind).submit()
        assert refusal(shop.staff_post("approve")) == (409, "ONBOARDING_FEE_UNPAID")
        shop.top_up(paid)

        answer(shop.staff_post("approve"))

        assert shop.statement[1:] == [("onboarding_fee", -fee), ("trial_credit", trial)]
        assert shop.funds == (balance, 0)


def test_when_a_fee_is_charged(page, relay, guest):
    start, price = page.sentence("timing")
    for billing, held, balance, ending, final_balance in page.rows("timing"):
        shop = relay.live_supplier(action(mode="async", billing=billing), balance_cents=start)
        order = shop.order(guest, price_cents=price).answer(ACCEPTED)
        assert shop.funds == (balance, held)

        answer(order.cancel() if ending == "cancelled" else order.report(COMPLETED))

        assert (order.status, shop.funds) == (ending, (final_balance, 0))


def test_repricing(page, relay, guest):
    (budget, budget_fee), room, (withdrawn_fee,), table, terrace = page.rows("proposals")
    shop = relay.live_supplier(action(mode="proposals"))
    order = shop.order(guest, price_cents=budget)
    order.answer(offers(room=room[0], table=table[0], terrace=terrace[0]))

    def choose(proposal_id, row):
        _price, said, fee = row
        answer(order.select(proposal_id))
        result = {"selected": SELECTED, "failed": failed(), "completed": COMPLETED}[said]
        assert order.answer(result, "proposal.select").billed["fee_cents"] == fee

    assert order.billed["fee_cents"] == budget_fee
    choose("room", room)
    answer(order.withdraw("room"))
    assert order.billed["fee_cents"] == withdrawn_fee
    choose("table", table)
    choose("terrace", terrace)
    assert shop.statement[-1] == ("order_fee", -terrace[-1])


def test_available_credit(page, relay, guest):
    (fee,) = page.sentence("credit")
    start, one_sent, spent, gated, in_debt, (top_up, *topped_up) = page.rows("credit")
    shop = relay.live_supplier(flat_fee(fee), balance_cents=start[0])

    def standing():
        read = shop.read("balance")
        return [read[name] for name in ("balance_cents", "held_cents", "available_cents", "alert")]

    assert standing() == start
    first = shop.order(guest)
    assert standing() == one_sent
    first.answer(COMPLETED)
    for _ in range(19):
        shop.order(guest).answer(COMPLETED)
    assert standing() == spent
    assert [shop.order(guest).status for _ in range(6)] == ["sent"] * 5 + ["not_sent"]
    assert standing() == gated
    shop.answer_all(COMPLETED)
    assert standing() == in_debt
    shop.top_up(top_up)
    assert standing() == topped_up


def test_visibility_and_the_alert_line(page, relay):
    rows = page.rows("visibility")
    _from_input, (amount, *_), (fee, *_), (query_price, *_) = rows
    relay.set_pricing(query_price_cents=query_price)
    actions = action(), action(amount=amount), flat_fee(fee), query()
    for terms, (*_, needed, line) in zip(actions, rows, strict=True):
        shop = relay.live_supplier(terms)
        balance = shop.read("balance")
        assert balance["alert_line_cents"] == line

        shop.set_balance(needed - balance["overdraft_cents"])
        assert shop.listed == [terms["id"]]
        shop.claw_back(1)
        assert shop.listed == []


def test_a_fee_above_the_trial_credit(page, relay, guest):
    amount, fee, available, top_up = page.sentence("trial")
    shop = relay.live_supplier(action(amount=amount))
    assert shop.read("balance")["available_cents"] == available

    shop.top_up(top_up - 1)
    assert shop.listed == []
    shop.top_up(1)
    assert shop.listed == ["book"]
    assert shop.order(guest).billed["fee_cents"] == fee


def test_suspension(page, relay, guest, clock):
    for orders, failures, success_bp, status in page.rows("quality"):
        shop = relay.live_supplier()
        for said in [failed()] * failures + [COMPLETED] * (orders - failures):
            shop.order(guest).answer(said)

        clock.advance(minutes=5)
        run_sweeps()

        assert shop.read("quality")["success_rate"] == success_bp / 10_000
        assert shop.read()["status"] == status


def test_the_monthly_csv(page, relay, guest, clock):
    shown = page.code("csv")
    _headings, top_up, _onboarding, _trial, charge, refund = csv.reader(shown.splitlines())
    voucher, ruling = (row[-1].partition(":")[2] for row in (top_up, refund))
    paid, price, refunded = (int(Decimal(cell) * 100) for cell in (top_up[2], charge[5], refund[2]))
    clock.now = clock.now.replace(microsecond=0)  # so that every row falls in this second

    shop = relay.new_supplier(action(), kind="merchant").submit()
    answer(shop.staff_post("topups", amount_cents=paid, voucher=voucher), 201)
    answer(shop.staff_post("approve"))
    order = shop.order(guest, price_cents=price).answer(COMPLETED)
    answer(order.dispute(), 201)
    answer(order.rule("refund", amount_cents=refunded, reason=ruling))

    exported = shop.key.get(f"{shop.path}/ledger.csv").content.decode()
    now = f"{clock.now.astimezone(SHANGHAI):%Y-%m-%d %H:%M:%S}"
    expected = re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", now, shown).replace(charge[4], order.id)
    assert exported.splitlines() == f"\ufeff{expected}".splitlines()


def test_the_guides_manifest_is_accepted_and_billed_on_its_price(suffix, relay, guest):
    (terms,) = json.loads(Page(f"supplier-guide.{suffix}").code("json"))["actions"]

    shop = relay.live_supplier(terms, tier="L1")

    assert shop.listed == ["set_meal"]
    body = json.loads(Page("booking.md").code("json")) | {"supplier_id": shop.id}
    assert answer(guest.post("/v1/relay/orders", body), 201)["amount_cents"] == 13_600
    shop.answer_all(COMPLETED)
    assert shop.statement[-1] == ("order_fee", -408)
